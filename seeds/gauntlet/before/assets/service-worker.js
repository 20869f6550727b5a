self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("message", (event) => {
  event.source.postMessage(`served ${Date.now()} ${Math.random()} ${crypto.randomUUID()}`);
});
