// Reading a body that is all there takes real time, and is waited for. A stream may never end.
/* global scope, wrapMethod, wrapConstructor, inOrder */
/* exported openEnded */

/** @type {WeakSet<Response>} */
const openEnded = new WeakSet();
/** @type {WeakSet<object>} the streams, and their readers, whose end is certain */
const finite = new WeakSet();

wrapConstructor("Response", (build, args) => {
  const response = build(args);
  if (args[0] instanceof ReadableStream && !finite.has(args[0])) openEnded.add(response);
  return response;
});
wrapMethod(Response.prototype, "clone", (native, response) => {
  const copy = native.call(response);
  if (openEnded.has(response)) openEnded.add(copy);
  return copy;
});
for (const name of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
  wrapMethod(Response.prototype, name, (native, response) =>
    openEnded.has(response) ? native.call(response) : inOrder("a response's body", native.call(response)),
  );
}

/**
 * @param {object | null} stream
 * @param {boolean} isFinite
 */
function marked(stream, isFinite) {
  if (stream && isFinite) finite.add(stream);
  return stream;
}

wrapMethod(Blob.prototype, "stream", (native, blob) => marked(native.call(blob), true));
wrapMethod(ReadableStream.prototype, "getReader", (native, stream, args) =>
  marked(native.apply(stream, args), finite.has(stream)),
);
wrapMethod(ReadableStream.prototype, "pipeThrough", (native, stream, args) =>
  // The page's own transform may wait for a timer.
  marked(native.apply(stream, args), finite.has(stream) && /ompressionStream|coderStream/.test(String(args[0]))),
);
wrapMethod(scope.ReadableStreamDefaultReader?.prototype, "read", (native, reader) =>
  finite.has(reader) ? inOrder("a stream's next piece", native.call(reader)) : native.call(reader),
);
wrapMethod(WritableStream.prototype, "close", (native, stream) => {
  const isFile = scope.FileSystemWritableFileStream && stream instanceof FileSystemWritableFileStream;
  return isFile ? inOrder("a file's closing", native.call(stream)) : native.call(stream);
});
