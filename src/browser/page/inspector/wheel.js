// Panes that a script scrolls on the wheel, as custom scrollbars and code editors do.
/* global AXES, LEAVE, REST, ownTextOf, MOST_GROWTH, gapOrder, pageIgnored, subtreeOf, isPage, windowOf, scrollRange, viewportBox, spans, trackChanges,
   touchedElements, holds, elementAt, ancestryOf, surveyed, clearBand, scrollPosition */
/* exported takesWheel, sweepPane */

/**
 * @typedef {object} Sweep
 * @property {Element} pane
 * @property {string} name
 * @property {() => Generator<Order, void>} atEachStop
 */

const WHEEL_NOTCH = 120;
/** How many of a pane's elements are measured, to see how far it moved. */
const MOST_MEASURED = 3000;
const LEAST_PANE = 32;
/** In pixels. Less is a border or a rail that sticks out, and some of those creep on without end. */
const LEAST_MOVE = 4;
/** How many texts have to change for new rows to have come. A map's scale has fewer. */
const LEAST_NEW_TEXTS = 3;
/** @type {WeakMap<Element, Element>} the content that listens in a pane's place */
const wheelListeners = new WeakMap();

/**
 * @param {Element} pane
 * @param {Axis} axis
 */
function overflows(pane, axis) {
  return scrollRange(pane, axis) > 2 * LEAST_MOVE;
}

/** @param {Element} pane */
function textsIn(pane) {
  return subtreeOf(pane).slice(0, MOST_MEASURED).map((element) => ownTextOf(element).trim()).filter(Boolean);
}

/**
 * @param {Element} pane
 * @param {string[]} before
 */
function hasNewRows(pane, before) {
  return textsIn(pane).filter((text, index) => text !== before[index]).length >= LEAST_NEW_TEXTS;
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
 * Whether a script listens for the wheel on this pane or its content, and not only on the whole page.
 * @param {Element} pane
 */
function takesWheel(pane) {
  const { left, top, right, bottom } = windowOf(pane);
  if (Math.min(right - left, bottom - top) < LEAST_PANE) return false;
  /** @type {(target: Element, bubbles: boolean) => boolean} */
  const isHeard = (target, bubbles) => {
    pageIgnored("wheel");
    const isCancelled = !sendWheel(target, middleOf(pane), [0, 0], bubbles);
    return !pageIgnored("wheel") || isCancelled;
  };
  // A listener that captures on the window hears every element, whether or not the event bubbles.
  const hasOwnListener = (/** @type {Element} */ element) => isHeard(element, false) && !isHeard(document.body, false);
  if (hasOwnListener(pane)) return true;
  if (!AXES.some((axis) => overflows(pane, axis))) return false;
  const content = contentAtMiddle(pane).find(hasOwnListener);
  if (content) wheelListeners.set(pane, content);
  if (content || !isHeard(pane, true)) return Boolean(content);
  const fillsScreen = AXES.every((axis) => isPage(pane) || spans(pane, viewportBox(), axis));
  return fillsScreen || !isHeard(document.body, true);
}

/**
 * @param {Element} pane
 * @param {Axis} axis
 */
function offsetsIn(pane, { start, end }) {
  const origin = windowOf(pane)[start];
  return new Map(subtreeOf(pane).slice(1, MOST_MEASURED).map((element) => {
    const rect = element.getBoundingClientRect();
    return [element, { at: rect[start] - origin, size: rect[end] - rect[start] }];
  }));
}

/**
 * Turns the wheel, and gives how far the pane's content went that way, in pixels.
 * @param {Element} pane
 * @param {Axis} axis
 * @param {number} notches
 * @returns {Generator<Order, number>}
 */
function* turnWheel(pane, axis, notches) {
  const [before, view, position] = [offsetsIn(pane, axis), windowOf(pane), scrollPosition(pane, axis)];
  const send = (/** @type {number} */ part) =>
    sendWheel(wheelListeners.get(pane) ?? pane, middleOf(pane), AXES.map((other) => (other === axis ? Math.sign(notches) * part * WHEEL_NOTCH : 0)), true);
  for (let left = Math.abs(notches); left > 0; left--) send(Math.min(left, 1));
  yield REST;
  const scrolled = Math.round((scrollPosition(pane, axis) - position) * view.scale * Math.sign(notches));
  // A scrollbar's thumb goes the other way, and a zoom changes sizes.
  const lengthMoved = new Map();
  for (const [element, { at, size }] of offsetsIn(pane, axis)) {
    const old = before.get(element);
    const distance = old && Math.abs(old.size - size) < 1 ? Math.round((old.at - at) * Math.sign(notches)) : 0;
    if (distance > 0) lengthMoved.set(distance, (lengthMoved.get(distance) ?? 0) + size);
  }
  const [distance, length] = [...lengthMoved].sort((one, other) => other[1] - one[1])[0] ?? [0, 0];
  return length >= (view[axis.end] - view[axis.start]) / 2 ? distance : Math.max(0, scrolled);
}

/**
 * Goes to one end of a pane, and back.
 * @param {Sweep} sweep
 * @param {Axis[]} axes the first is moved, and the others at each stop
 * @param {number} sign
 * @returns {Generator<Order, void>}
 */
function* sweepOneWay(sweep, [axis, ...across], sign) {
  const { pane, name } = sweep;
  const view = windowOf(pane);
  const length = view[axis.end] - view[axis.start];
  const farthest = scrollRange(pane, axis) + MOST_GROWTH * length;
  const tracker = trackChanges(Infinity);
  tracker.take();
  let [travelled, turns, perNotch, notches] = [0, 0, 0, 1];
  try {
    for (; ; turns++) {
      const texts = textsIn(pane);
      const distance = yield* turnWheel(pane, axis, sign * notches);
      // Some panes keep their rows in place, and write other text into them.
      const isRewritten = !distance && hasNewRows(pane, texts) && (yield* staysAsItIs(pane));
      if (!distance && !isRewritten) break;
      yield { do: "shoot", name };
      yield* sweep.atEachStop();
      yield* sweepPane(sweep, across);
      travelled += distance;
      if (distance > length + 1) yield { do: "gap", kind: "held-scroll", detail: `${name} moves by more than its own length at each turn of the wheel` };
      if (distance && distance <= LEAST_MOVE && turns) break;
      if (travelled > farthest || turns > MOST_GROWTH * 4) {
        yield gapOrder("endless-scroll", name);
        break;
      }
      perNotch = Math.max(perNotch, distance / notches);
      const [low, high] = clearBand(pane, axis);
      notches = perNotch ? Math.max(1, Math.floor(((high - low) * 0.9) / perNotch)) : 1;
    }
    // The wheel did something else, such as a zoom. Where undoing that scrolls, the pane was only at its end.
    const didSomething = !turns && [...touchedElements(tracker.take())].some((element) => holds(pane, element));
    const texts = textsIn(pane);
    if (didSomething && ((yield* turnWheel(pane, axis, -sign)) || hasNewRows(pane, texts))) yield* turnWheel(pane, axis, sign);
  } finally {
    tracker.stop();
  }
  for (turns += perNotch ? 1 : 0; turns > 0 && (travelled > 0 || !perNotch); turns--) {
    travelled -= yield* turnWheel(pane, axis, -sign * (perNotch ? travelled / perNotch : 1));
  }
}

/**
 * Tells text that the wheel changed from text that time changes.
 * @param {Element} pane
 * @returns {Generator<Order, boolean>}
 */
function* staysAsItIs(pane) {
  const texts = textsIn(pane);
  yield REST;
  return !hasNewRows(pane, texts);
}

/**
 * @param {Sweep} sweep
 * @param {Axis[]} axes
 * @returns {Generator<Order, void>}
 */
function* sweepPane(sweep, axes = overflows(sweep.pane, AXES[0]) ? [AXES[1], AXES[0]] : [AXES[1]]) {
  if (!axes.length) return;
  yield LEAVE;
  yield* sweepPane(sweep, axes.slice(1));
  for (const sign of [1, -1]) yield* sweepOneWay(sweep, axes, sign);
}
