// Work that ends in real time. Its results reach the page in the order in which it was asked for.
/* global inSharedScope, listen, noteWork */
/* exported pending, enqueue, inOrder, awaitEvent, nextInLine, advanceLine, anyFinish */

/**
 * @typedef {object} Pending
 * @property {string} what for a message, if it never ends
 * @property {{ method: string, url: string }} [request]
 * @property {() => void} [start] set until it has started
 * @property {() => void} [deliver] set once it has ended
 */

/** @type {Set<Pending>} */
const pending = new Set();
let announceFinish = () => {};

/**
 * Puts work in line, and gives the function to call when it has ended: with what hands its result
 * to the page, or with nothing if the page already has that.
 * @param {Pending} entry
 */
function enqueue(entry) {
  pending.add(entry);
  if (inSharedScope) queueMicrotask(() => startEntry(entry));
  return (/** @type {(() => void) | void} */ deliver) => {
    if (deliver && !inSharedScope) {
      entry.deliver = deliver;
    } else {
      pending.delete(entry);
      if (deliver) noteWork();
      deliver?.();
    }
    announceFinish();
  };
}

/** @param {Pending} entry */
function startEntry(entry) {
  const { start } = entry;
  entry.start = undefined;
  start?.();
}

/**
 * @template T
 * @param {string} what
 * @param {Promise<T>} promise
 * @returns {Promise<T>}
 */
function inOrder(what, promise) {
  const finish = enqueue({ what });
  return new Promise((resolve, reject) => {
    promise.then(
      (value) => finish(() => resolve(value)),
      (error) => finish(() => reject(error)),
    );
  });
}

/**
 * Keeps the clock still until the target has sent one of the events.
 * @param {Pending} entry
 * @param {EventTarget} target
 * @param {string} types
 */
function awaitEvent(entry, target, types) {
  const finish = enqueue(entry);
  listen(target, types, () => finish());
  // The event comes at a real moment, so the work is noted as soon as the page waits for it.
  queueMicrotask(noteWork);
}

function nextInLine() {
  for (const entry of pending) if (entry.start || entry.deliver) return entry;
  return undefined;
}

/** @param {Pending} entry */
function advanceLine(entry) {
  noteWork();
  if (!entry.deliver) return startEntry(entry);
  pending.delete(entry);
  return entry.deliver();
}

/** @returns {Promise<void>} */
function anyFinish() {
  return new Promise((resolve) => (announceFinish = resolve));
}
