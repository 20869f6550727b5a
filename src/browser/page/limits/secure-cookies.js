// Lets a page's scripts use `Secure` cookies in WebKit. `webkit/secure_cookies.rs` says how.
(() => {
  const native = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  if (!native?.get || !native.set || !/^http:\/\/localhost\b/.test(origin)) return;
  const keyOf = (/** @type {string} */ attribute) => attribute.split("=")[0].trim().toLowerCase();

  /** @param {string} line */
  function admitted(line) {
    const [pair, ...attributes] = line.split(";");
    const others = attributes.filter((attribute) => keyOf(attribute) !== "secure");
    const path = others.findLast((attribute) => keyOf(attribute) === "path");
    const isForWholeHost = /=\s*\/\s*$/.test(path ?? "") && others.every((attribute) => keyOf(attribute) !== "domain");
    // What every browser refuses stays as it is, so that WebKit refuses it too.
    if (others.length === attributes.length || (keyOf(pair).startsWith("__host-") && !isForWholeHost)) return line;
    return [pair.replace(/^\s*(?=__(secure|host|http)-)/i, "parity-"), ...others].join(";");
  }

  Object.defineProperty(Document.prototype, "cookie", {
    get: new Proxy(native.get, { apply: (get, self) => get.call(self).replace(/(?<=^|; )parity-(?=__(secure|host|http)-)/gi, "") }),
    set: new Proxy(native.set, { apply: (set, self, [line]) => set.call(self, admitted(`${line}`)) }),
  });
})();
