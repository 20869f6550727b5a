// The page's own requests go out one at a time, so the server sees them in one order too.
/* global openEnded, scope, inDocument, listen, wrapMethod, wrapConstructor, pending, enqueue, inOrder, awaitEvent, advanceLine, noteWork */

const STREAM_TYPES = /event-stream|ndjson|jsonl|json-seq|stream\+json|mixed-replace/i;
const nativeClone = Response.prototype.clone;

/** @param {Response} response */
async function receiveBody(response) {
  if (STREAM_TYPES.test(response.headers.get("content-type") ?? "")) {
    openEnded.add(response);
    return response;
  }
  // If the body breaks off, the page learns that when it reads its own copy.
  await nativeClone.call(response).body?.pipeTo(new WritableStream()).catch(() => {});
  return response;
}

wrapMethod(scope, "fetch", (native, _self, args) =>
  new Promise((resolve, reject) => {
    const request = Reflect.construct(Request, args);
    const finish = enqueue({
      what: "fetch",
      request: { method: request.method, url: request.url },
      start: () =>
        native.call(scope, request).then(receiveBody).then(
          (/** @type {Response} */ response) => finish(() => resolve(response)),
          (/** @type {unknown} */ error) => finish(() => reject(error)),
        ),
    });
  }),
);

/** @type {WeakMap<XMLHttpRequest, { entry: Pending, finish?: () => void }>} */
const openedRequests = new WeakMap();
const xhrPrototype = scope.XMLHttpRequest?.prototype;

wrapMethod(xhrPrototype, "open", (native, xhr, args) => {
  openedRequests.get(xhr)?.finish?.();
  openedRequests.delete(xhr);
  if (args.length < 3 || args[2]) {
    const url = URL.parse(args[1], inDocument ? document.baseURI : location.href)?.href ?? "";
    const request = { method: String(args[0]).toUpperCase(), url };
    openedRequests.set(xhr, { entry: { what: "XMLHttpRequest", request } });
  }
  return native.apply(xhr, args);
});
wrapMethod(xhrPrototype, "send", (native, xhr, args) => {
  const opened = openedRequests.get(xhr);
  if (!opened || opened.finish) return native.apply(xhr, args);
  opened.entry.start = () => {
    listen(xhr, "loadend", () => xhr.readyState !== XMLHttpRequest.OPENED && opened.finish?.());
    // Its limit is in real time, which a loaded machine would reach.
    xhr.timeout = 0;
    native.apply(xhr, args);
  };
  opened.finish = enqueue(opened.entry);
  return undefined;
});
wrapMethod(xhrPrototype, "abort", (native, xhr) => {
  const entry = openedRequests.get(xhr)?.entry;
  if (entry?.start && pending.has(entry)) advanceLine(entry);
  return native.call(xhr);
});

for (const name of ["EventSource", "WebSocket"]) {
  wrapConstructor(name, (build, args) => {
    const stream = build(args);
    const entry = { what: name, request: { method: "GET", url: stream.url.replace(/^ws/, "http") } };
    awaitEvent(entry, stream, "open error close parity-closed");
    listen(stream, "message", noteWork);
    return stream;
  });
}
// An EventSource that is closed before it opens sends no event of its own.
wrapMethod(scope.EventSource?.prototype, "close", (native, source) => {
  source.dispatchEvent(new Event("parity-closed"));
  return native.call(source);
});

// A page that leaves has sent what it asked for.
listen(scope, "pagehide", () => {
  for (const entry of pending) if (entry.start) advanceLine(entry);
});
for (const name of ["compileStreaming", "instantiateStreaming"]) {
  wrapMethod(WebAssembly, name, async (native, self, [source, ...rest]) =>
    inOrder("WebAssembly", native.call(self, await source, ...rest)),
  );
}
