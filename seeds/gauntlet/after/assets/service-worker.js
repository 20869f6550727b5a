self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("message", (event) => {
  event.source.postMessage(`cached ${Date.now()} ${Math.random()} ${crypto.randomUUID()}`);
});
