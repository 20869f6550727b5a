// Work that the browser does on other threads, and that no request or timer announces.
/* global scope, listen, wrapMethod, enqueue, inOrder, awaitEvent */

const PROMISING_METHODS = {
  Blob: "arrayBuffer bytes text",
  BaseAudioContext: "decodeAudioData",
  Cache: "add addAll delete keys match matchAll put",
  CacheStorage: "delete has keys match open",
  Clipboard: "write writeText",
  CookieStore: "delete get getAll set",
  FileSystemDirectoryHandle: "getDirectoryHandle getFileHandle removeEntry",
  FileSystemFileHandle: "createSyncAccessHandle createWritable getFile",
  FileSystemWritableFileStream: "seek truncate write",
  FontFace: "load",
  FontFaceSet: "load",
  IDBFactory: "databases",
  LockManager: "query",
  MediaDevices: "enumerateDevices",
  NavigatorUAData: "getHighEntropyValues",
  OfflineAudioContext: "startRendering",
  OffscreenCanvas: "convertToBlob",
  Permissions: "query",
  ServiceWorkerContainer: "getRegistration getRegistrations",
  StorageManager: "estimate getDirectory persist persisted",
  SubtleCrypto: "decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey",
};

/**
 * @param {unknown} owner
 * @param {string} names
 */
function orderResultsOf(owner, names) {
  for (const name of names.split(" ")) {
    wrapMethod(owner, name, (native, self, args) => inOrder(`${name}()`, native.apply(self, args)));
  }
}

const queryLocks = scope.LockManager?.prototype.query;

for (const [kind, names] of Object.entries(PROMISING_METHODS)) orderResultsOf(scope[kind]?.prototype, names);
orderResultsOf(scope, "createImageBitmap");
orderResultsOf(WebAssembly, "compile instantiate");

wrapMethod(scope.HTMLImageElement?.prototype, "decode", async (native, image) => {
  const decoded = native.call(image);
  // A lazy image may never load, and must not keep the clock still.
  if (!image.complete) {
    await Promise.race([decoded, new Promise((resolve) => listen(image, "load error", resolve))]);
  }
  return inOrder("an image's decoding", decoded);
});

wrapMethod(scope.HTMLCanvasElement?.prototype, "toBlob", (native, canvas, [callback, ...format]) => {
  native.call(canvas, (/** @type {Blob} */ blob) => finish(() => callback(blob)), ...format);
  const finish = enqueue({ what: "toBlob()" });
});

/**
 * @param {unknown} owner
 * @param {string} names
 * @param {string} endings the events of which one ends the work
 */
function awaitEventsOf(owner, names, endings) {
  for (const name of names.split(" ")) {
    wrapMethod(owner, name, (native, self, args) => {
      const result = native.apply(self, args);
      awaitEvent({ what: `${name}()` }, result ?? self, endings);
      return result;
    });
  }
}

awaitEventsOf(scope.IDBFactory?.prototype, "open deleteDatabase", "success error blocked");
awaitEventsOf(scope.IDBDatabase?.prototype, "transaction", "complete abort");
awaitEventsOf(scope.FileReader?.prototype, "readAsArrayBuffer readAsBinaryString readAsDataURL readAsText", "load error abort");

// A lock that another holds may never come, so only one that is free is waited for.
wrapMethod(scope.LockManager?.prototype, "request", (native, locks, args) => {
  const [name, callback, finish] = [args[0], args.at(-1), enqueue({ what: "a lock" })];
  const granted = (/** @type {Lock} */ lock) => {
    finish();
    return callback(lock);
  };
  const released = native.call(locks, ...args.slice(0, -1), granted).finally(() => finish());
  queryLocks.call(locks).then(
    (/** @type {LockManagerSnapshot} */ { pending }) => pending?.some((lock) => lock.name === name) && finish(),
    () => finish(),
  );
  return released;
});

// The page must see the worker install, so it gets the registration at once.
wrapMethod(scope.ServiceWorkerContainer?.prototype, "register", (native, container, args) => {
  const finish = enqueue({ what: "a service worker's installation" });
  return native.apply(container, args).then(
    (/** @type {ServiceWorkerRegistration} */ registration) => {
      const worker = registration.installing;
      const check = () => {
        const waits = worker?.state === "installed" && registration.active;
        if (!worker || waits || ["activated", "redundant"].includes(worker.state)) finish();
      };
      if (worker) listen(worker, "statechange", check);
      check();
      return registration;
    },
    (/** @type {unknown} */ error) => {
      finish();
      throw error;
    },
  );
});
