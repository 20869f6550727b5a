// Tells the isolated world when the page uses what an engine may lack, so that it becomes a gap.
(() => {
  const { debug } = console;

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(args: any[], result: unknown) => string | false} need
   */
  function watch(owner, name, need) {
    const announce = (/** @type {any[]} */ args, /** @type {any} */ result) => {
      const data = need(args, result);
      if (data && "document" in globalThis) dispatchEvent(new CompositionEvent("parity-need", { data }));
      // WebKit's inspector hears a worker's console, and passes the need on to the page.
      else if (data) debug(`parity-need ${data}`);
      return result;
    };
    if (!owner?.[name]) return;
    owner[name] = new Proxy(owner[name], {
      apply: (native, self, args) => announce(args, Reflect.apply(native, self, args)),
      construct: (native, args, target) => announce(args, Reflect.construct(native, args, target)),
    });
  }

  watch(globalThis.HTMLCanvasElement?.prototype, "getContext", ([kind], context) => !context && /^webgl/.test(kind) && "webgl");
  watch(globalThis, "SharedWorker", () => "shared-worker");
  watch(globalThis.ServiceWorkerContainer?.prototype, "register", () => "service-worker");
  watch(globalThis.StorageManager?.prototype, "getDirectory", () => "private-files");
  watch(globalThis, "matchMedia", ([query]) => /\((any-)?(hover|pointer)\b/.test(query) && "pointer-query");
  watch(EventTarget.prototype, "addEventListener", ([type]) => /^touch(start|move|end)$/.test(type) && "touch-events");
})();
