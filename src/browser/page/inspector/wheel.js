// Finds the scripts that listen for the wheel, as custom scrollbars, code editors and sliders do, and sends it to them.
/* global AXES, pageIgnored, isPage, windowOf, scrollRange, scrollsAlong, viewportBox, spans, holds, elementAt, ancestryOf, surveyed */
/* exported LEAST_PANE, LEAST_MOVE, wheelEvents, overflows, middleOf, sendWheel, wheelTarget, isWheelHeard, takesWheel */

const LEAST_PANE = 32;
/** In pixels. Less is a border or a rail that sticks out, and some of those creep on without end. */
const LEAST_MOVE = 4;
/** @type {WeakMap<Element, Element>} the content that listens in a pane's place */
const wheelListeners = new WeakMap();
const wheelEvents = { sent: 0 };

/**
 * @param {Element} pane
 * @param {Axis} axis
 */
function overflows(pane, axis) {
  // A slider at its last slide has moved the others to where no scrolling reaches.
  const content = isPage(pane) ? null : pane.firstElementChild?.getBoundingClientRect();
  const movedOut = content?.width ? windowOf(pane)[axis.start] - content[axis.start] : 0;
  return Math.max(scrollRange(pane, axis), movedOut) > 2 * LEAST_MOVE;
}

/** @param {Element} pane */
function middleOf(pane) {
  const { left, top, right, bottom } = windowOf(pane);
  return { x: (left + right) / 2, y: (top + bottom) / 2 };
}

/**
 * A real wheel would also scroll the page around a pane that doesn't take it.
 * @param {Element} target
 * @param {Point} point
 * @param {number[]} delta
 * @param {boolean} bubbles
 */
function sendWheel(target, { x, y }, [deltaX, deltaY], bubbles) {
  wheelEvents.sent++;
  const legacy = { wheelDeltaX: -deltaX, wheelDeltaY: -deltaY };
  const place = { clientX: x, clientY: y, view: window };
  return target.dispatchEvent(new WheelEvent("wheel", { deltaX, deltaY, ...legacy, ...place, bubbles, cancelable: true, composed: true }));
}

/**
 * The elements that a wheel in the middle of a pane passes on its way out to it, down to the next box that is toured by itself.
 * @param {Element} pane
 */
function contentAtMiddle(pane) {
  const [hit, { scrollers, clipping }] = [elementAt(middleOf(pane)), surveyed()];
  const inside = hit ? ancestryOf(hit).filter((element) => element !== pane && holds(pane, element)) : [];
  const isBox = (/** @type {Element} */ element) => scrollers.includes(element) || clipping.includes(element);
  const end = inside.findIndex((element) => isBox(element) && AXES.some((axis) => overflows(element, axis)));
  return inside.slice(0, end < 0 ? undefined : end).filter((element) => !isBox(element));
}

/**
 * Of the page, this is the innermost wrapper around most of it.
 * @param {Element} pane
 */
function wheelTarget(pane) {
  if (wheelListeners.has(pane) || !isPage(pane)) return wheelListeners.get(pane) ?? pane;
  const length = innerHeight + (scrollsAlong(pane, AXES[1]) ? scrollRange(pane, AXES[1]) : 0);
  return contentAtMiddle(pane).findLast((element) => element.getBoundingClientRect().height >= length * 0.75) ?? document.body ?? pane;
}

/**
 * Turns the wheel by nothing, and says whether a script took notice.
 * @param {Element} pane
 * @param {Element} target
 * @param {boolean} bubbles
 */
function isWheelHeard(pane, target, bubbles) {
  pageIgnored("wheel");
  const isCancelled = !sendWheel(target, middleOf(pane), [0, 0], bubbles);
  return !pageIgnored("wheel") || isCancelled;
}

/**
 * Whether a script listens for the wheel on this pane or its content, and not only on the whole page.
 * @param {Element} pane
 */
function takesWheel(pane) {
  const { left, top, right, bottom } = windowOf(pane);
  if (Math.min(right - left, bottom - top) < LEAST_PANE) return false;
  /** @type {(target: Element, bubbles: boolean) => boolean} */
  const isHeard = (target, bubbles) => isWheelHeard(pane, target, bubbles);
  // A listener that captures on the window hears every element, whether or not the event bubbles.
  const hasOwnListener = (/** @type {Element} */ element) => isHeard(element, false) && !isHeard(document.body, false);
  if (hasOwnListener(pane)) return true;
  if (!AXES.some((axis) => overflows(pane, axis))) return false;
  const content = contentAtMiddle(pane).find(hasOwnListener);
  if (content) wheelListeners.set(pane, content);
  if (content) return true;
  if (AXES.every((axis) => isPage(pane) || spans(pane, viewportBox(), axis))) return isHeard(pane, true);
  // The page is asked first, since a listener may pass over all but the first of several events.
  return !isHeard(document.body, true) && isHeard(pane, true);
}
