// Some pages hold their scripts back until the first input, and then add to a view that has been shot.
/* global LEAVE, REST, pageIgnored, trackChanges, touchedElements */
/* exported wakeWith */

/**
 * Sends an event that moves nothing, and shoots what it brings.
 * @param {() => void} send
 * @param {(changes: Changes) => boolean} isNews of the changes that came at once
 * @param {string} name
 * @returns {Generator<Order, void>}
 */
function* wakeWith(send, isNews, name) {
  const tracker = trackChanges(Infinity);
  try {
    tracker.take();
    pageIgnored("first-input");
    send();
    const [wasAwaited, changes] = [!pageIgnored("first-input"), tracker.take()];
    const hasChanged = touchedElements(changes).size > 0;
    if (!wasAwaited && !(hasChanged && isNews(changes))) return;
    yield LEAVE;
    yield REST;
    if (hasChanged || touchedElements(tracker.take()).size) yield { do: "shoot", name: `${name}, after the first input`, mayRepeat: true };
  } finally {
    tracker.stop();
  }
}
