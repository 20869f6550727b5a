// Whether a pointer can meet a control. The browser is asked wherever the control is in view, and the best answer is kept.
/* global obstacleAt, labelsOf, isVisible, overlap, viewportBox */
/* exported REACH, tryToReach, forgetReach, isReachable */

const REACH = /** @type {const} */ ({ none: 0, edge: 1, middle: 2 });
/** Shares of a box's width and height. */
const EDGE_POINTS = [0.15, 0.5, 0.85].flatMap((across) => [0.15, 0.5, 0.85].map((down) => [across, down]));
/** @type {WeakMap<Element, number>} */
let bestReach = new WeakMap();

function forgetReach() {
  bestReach = new WeakMap();
}

/**
 * How well a pointer meets a control, or a label of it, as the page stands. Nothing, if it is out of view.
 * @param {Element} control
 * @param {Box} view
 */
function reachInView(control, view) {
  const parts = [control, ...labelsOf(control)].flatMap((element) => [...element.getClientRects()]).flatMap((rect) => overlap(rect, view) ?? []);
  /** @type {(share: number[]) => boolean} */
  const meets = ([across, down]) =>
    parts.some(({ left, right, top, bottom }) => !obstacleAt(control, { x: left + (right - left) * across, y: top + (bottom - top) * down }));
  if (!parts.length) return undefined;
  return meets([0.5, 0.5]) ? REACH.middle : EDGE_POINTS.some(meets) ? REACH.edge : REACH.none;
}

/**
 * The best reach in the views of this capture so far. Nothing, if none had the control.
 * @param {Element} control
 */
function tryToReach(control, view = viewportBox()) {
  const reach = reachInView(control, view);
  if (reach !== undefined) bestReach.set(control, Math.max(reach, bestReach.get(control) ?? reach));
  return bestReach.get(control);
}

/**
 * A control that is scrolled out of view is judged by the last capture's tour. If that never met it, its own styles decide.
 * @param {Element} control
 */
function isReachable(control) {
  const reach = tryToReach(control);
  if (reach !== undefined) return reach !== REACH.none;
  const takesPointer = (/** @type {Element} */ element) => isVisible(element) && getComputedStyle(element).pointerEvents !== "none";
  const modal = document.querySelector("dialog:modal");
  const isInert = control.closest("[inert]") !== null || (modal !== null && !modal.contains(control));
  return !isInert && [control, ...labelsOf(control)].some(takesPointer);
}
