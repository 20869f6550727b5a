// A clipboard item may be made of promises that only the page's later turns can keep. The write
// begins once they have settled, because the clock stands still while it runs.
/* global scope, wrapMethod, wrapConstructor */

/** @type {WeakMap<object, unknown[]>} */
const promisedData = new WeakMap();

wrapConstructor("ClipboardItem", (build, args) => {
  const item = build(args);
  promisedData.set(item, Object.values(args[0]).filter((data) => typeof data?.then === "function"));
  return item;
});

wrapMethod(scope.Clipboard?.prototype, "write", (native, clipboard, args) => {
  const promises = Array.isArray(args[0]) ? args[0].flatMap((item) => promisedData.get(item) ?? []) : [];
  const write = () => native.apply(clipboard, args);
  return promises.length ? Promise.allSettled(promises).then(write) : write();
});
