// Tells the isolated world when the page uses what WebKit can't give, so that it becomes a gap.
(() => {
  /**
   * @param {any} owner
   * @param {string} name
   * @param {(args: any[]) => string | false} need
   */
  function watch(owner, name, need) {
    const announce = (/** @type {any[]} */ args) => {
      const data = need(args);
      if (data) dispatchEvent(new CompositionEvent("parity-need", { data }));
      return args;
    };
    if (!owner?.[name]) return;
    owner[name] = new Proxy(owner[name], {
      apply: (native, self, args) => Reflect.apply(native, self, announce(args)),
      construct: (native, args, target) => Reflect.construct(native, announce(args), target),
    });
  }

  watch(globalThis, "SharedWorker", () => "shared-worker");
  watch(globalThis.ServiceWorkerContainer?.prototype, "register", () => "service-worker");
  watch(globalThis, "matchMedia", ([query]) => /\((any-)?(hover|pointer)\b/.test(query) && "pointer-query");
  watch(EventTarget.prototype, "addEventListener", ([type]) => /^touch(start|move|end)$/.test(type) && "touch-events");
})();
