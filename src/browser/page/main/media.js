// Video and audio stand at their start, or where the page put them. To the page they still play.
/* global scope, listen, wrapMethod, wrapAccessor, elementsNamed, drawing */
/* exported watchMedia, wrapMedia, loadingMedia */

/** @type {WeakMap<HTMLMediaElement, number>} */
const chosenTimes = new WeakMap();
/** @type {WeakSet<HTMLMediaElement>} paused by us */
const heldMedia = new WeakSet();
/** @type {WeakMap<HTMLMediaElement, number>} the rates that the page sees; the real ones are zero */
const mediaRates = new WeakMap();
const setRealMediaRate =
  globalThis.HTMLMediaElement && Object.getOwnPropertyDescriptor(HTMLMediaElement.prototype, "playbackRate")?.set;
const nativePause = globalThis.HTMLMediaElement?.prototype.pause;

/** @type {Record<string, (media: HTMLMediaElement, event: Event) => void>} */
const MEDIA_HANDLERS = {
  // Otherwise it would play until we hear of it, and its controls would remember how far.
  loadstart(media) {
    mediaRates.set(media, media.playbackRate);
    setRealMediaRate?.call(media, 0);
  },
  playing(media) {
    heldMedia.add(media);
    nativePause.call(media);
    media.currentTime = chosenTimes.get(media) ?? 0;
  },
  pause(media, event) {
    if (heldMedia.has(media)) event.stopImmediatePropagation();
  },
  // A frame is sure to be drawn only after a seek, which would also take a poster away.
  loadeddata(media) {
    if (media instanceof HTMLVideoElement && !media.poster) media.currentTime = chosenTimes.get(media) ?? 0;
  },
  seeked() {
    drawing.owed = true;
  },
  emptied(media) {
    heldMedia.delete(media);
    chosenTimes.delete(media);
  },
};

/** @param {Event} event */
function handleMediaEvent(event) {
  if (event.target instanceof HTMLMediaElement) MEDIA_HANDLERS[event.type](event.target, event);
}

/**
 * A frame's first page takes over the window of its empty document unannounced, so the window listens for a document.
 * @param {Node} root
 */
function watchMedia(root) {
  listen(root instanceof Document ? scope : root, Object.keys(MEDIA_HANDLERS).join(" "), handleMediaEvent);
}

function wrapMedia() {
  const { prototype } = HTMLMediaElement;
  wrapAccessor(prototype, "paused", "get", (native, media) => !heldMedia.has(media) && native.call(media));
  wrapAccessor(prototype, "currentTime", "set", (native, media, [time]) => {
    native.call(media, time);
    chosenTimes.set(media, time);
  });
  wrapAccessor(prototype, "playbackRate", "get", (native, media) => mediaRates.get(media) ?? native.call(media));
  wrapAccessor(prototype, "playbackRate", "set", (native, media, [rate]) => {
    native.call(media, rate);
    if (!mediaRates.has(media)) return;
    mediaRates.set(media, rate);
    native.call(media, 0);
  });
  wrapMethod(prototype, "pause", (native, media) => {
    if (heldMedia.delete(media)) queueMicrotask(() => media.dispatchEvent(new Event("pause")));
    return native.call(media);
  });
}

/** The address of a video or sound that has yet to show what it will. */
function loadingMedia() {
  const all = elementsNamed("video, audio");
  return /** @type {HTMLMediaElement[]} */ (all).find((media) => {
    // The page feeds these itself, and needs its turns to do so.
    if (media.error || media.srcObject || media.currentSrc.startsWith("blob:")) return false;
    const wantsData = media.networkState === media.NETWORK_LOADING && media.readyState < media.HAVE_ENOUGH_DATA;
    const wantsFrame = media.readyState === media.HAVE_METADATA && media instanceof HTMLVideoElement && !media.poster;
    return media.seeking || wantsData || (wantsFrame && media.autoplay);
  })?.currentSrc;
}
