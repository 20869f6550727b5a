// Sweeps the canvases that take the wheel, as data grids do. The DOM doesn't show how far they go, so their drawings are read.
// This comes after the rest of the tour, since a chart that the wheel zooms may not come back to where it was.
/* global AXES, ANYWHERE, LEAVE, REST, LEAST_PANE, MOST_GROWTH, WHEEL_NOTCH, gapOrder, surveyed, isShownWithin, isMasked, isPage, labelOf, outerScroller,
   scrollPosition, scrollToPosition, clearBand, middleOf, sendWheel, isWheelHeard, isReadable, readDrawing, shiftBetween, placeOf, trackChanges,
   fillsScreen, elementAt, overflows, overlap */
/* exported sweepCanvases */

/**
 * @typedef {object} CanvasSweep
 * @property {HTMLCanvasElement} canvas
 * @property {Element} target what gets the wheel
 * @property {boolean} fromScreen its drawing has to be read from screenshots
 * @property {boolean} [isRestless] it draws anew with no wheel
 * @property {boolean} [hasViews]
 * @property {boolean} [zooms] the wheel draws it anew, and doesn't scroll it
 */

/**
 * The canvas or a sibling that lies over it, if a script listens for the wheel there, and not only on the whole page.
 * That is enough only where the canvas is the whole page.
 * @param {HTMLCanvasElement} canvas
 */
function wheelTargetOver(canvas) {
  const [{ x, y }, { body }] = [middleOf(canvas), document];
  const target = [...(canvas.parentNode?.children ?? [])].findLast((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return left <= x && x < right && top <= y && y < bottom && getComputedStyle(element).pointerEvents !== "none" && isShownWithin(element, ANYWHERE);
  }) ?? canvas;
  // The page is asked first, since a listener may pass over all but the first of several events.
  const hears = (/** @type {boolean} */ bubbles) => body && !isWheelHeard(canvas, body, bubbles) && isWheelHeard(canvas, target, bubbles);
  if (hears(true) || hears(false)) return target;
  const isWholePage = fillsScreen(canvas) && elementAt({ x, y }) === canvas && !overflows(document.documentElement, AXES[1]);
  return isWholePage && isWheelHeard(canvas, canvas, true) ? canvas : undefined;
}

/**
 * Scrolls each part of an element into view, and back.
 * @param {Element} element
 * @param {() => Generator<Order, void>} atEachStop
 * @returns {Generator<Order, void>}
 */
function* showEachPart(element, atEachStop) {
  const scroller = outerScroller(element);
  function* withinScroller() {
    const [left, home] = AXES.map((axis) => scrollPosition(scroller, axis));
    const [[start, end], { top, bottom, height }] = [clearBand(scroller, AXES[1]), element.getBoundingClientRect()];
    if (top >= start - 1 && bottom <= end + 1) return yield* atEachStop();
    try {
      for (let shown = 0; shown < height && start < end; shown += end - start) {
        scrollToPosition(scroller, [left, Math.round(home + top - start + shown)]);
        yield REST;
        yield* atEachStop();
      }
    } finally {
      scrollToPosition(scroller, [left, home]);
    }
  }
  yield* isPage(scroller) ? withinScroller() : showEachPart(scroller, withinScroller);
}

/**
 * Goes to one end of a drawing, and back.
 * @param {CanvasSweep} sweep
 * @param {Axis} axis
 * @param {number} sign
 * @returns {Generator<Order, void>}
 */
function* sweepCanvasOneWay(sweep, axis, sign) {
  const { canvas, target, fromScreen, isRestless } = sweep;
  const [name, home] = [labelOf(canvas), yield* readDrawing(canvas, fromScreen)];
  let [now, isTaken] = [home, false];
  /** @param {number} notches */
  function* turn(notches) {
    const delta = AXES.map((other) => (other === axis ? Math.sign(notches) * WHEEL_NOTCH : 0));
    for (let left = Math.abs(notches); left > 0; left--) isTaken = !sendWheel(target, middleOf(canvas), delta, true);
    yield REST;
    const before = now;
    now = yield* readDrawing(canvas, fromScreen);
    return shiftBetween(before, now);
  }

  const [place, tracker] = [placeOf(canvas), trackChanges(0)];
  tracker.take();
  const shifts = yield* turn(sign);
  const movedPage = tracker.take().everything || placeOf(canvas) !== place;
  tracker.stop();
  const along = shifts[1] ? 1 : 0;
  if (!shifts[along]) {
    if (now.whole === home.whole && !movedPage) return;
    // A restless drawing differs in any case, so only its listener can tell that the wheel was for it.
    if (now.whole !== home.whole && (!isRestless || (isTaken && placeOf(canvas) === place))) {
      sweep.zooms = sweep.hasViews = true;
      yield { do: "shoot", name: `${name}, on the wheel`, mayRepeat: true };
    }
    // The wheel may have been for a pane around it. Where undoing that scrolls the drawing, it was only at its end.
    if ((yield* turn(-sign)).some(Boolean)) yield* turn(sign);
    return;
  }
  // Nothing tells how much a frozen header covers, so a turn goes half the way across.
  const notches = Math.max(1, Math.floor(canvas[AXES[along].client] / 2 / shifts[along]));
  const seen = new Set([home.whole]);
  let turns = 1;
  sweep.hasViews = true;
  for (let hasMoved = true; hasMoved; turns++) {
    seen.add(now.whole);
    yield { do: "shoot", name };
    if (axis === AXES[1] && along === 1) yield* sweepCanvas(sweep, AXES[0]);
    if (turns > MOST_GROWTH * 2) {
      yield gapOrder("endless-scroll", name);
      break;
    }
    const isShifted = (yield* turn(sign * notches)).some(Boolean);
    hasMoved = !seen.has(now.whole) && (isShifted || !isRestless);
  }
  for (; turns > 0 && now.whole !== home.whole; turns--) yield* turn(-sign * (turns > 1 ? notches : 1));
}

/**
 * @param {CanvasSweep} sweep
 * @param {Axis} axis
 * @returns {Generator<Order, void>}
 */
function* sweepCanvas(sweep, axis) {
  for (const sign of [1, -1]) yield* sweepCanvasOneWay(sweep, axis, sign);
}

/**
 * @param {CanvasSweep} sweep
 * @returns {Generator<Order, void>}
 */
function* sweepPartInView(sweep) {
  // Asking who listens has been a turn too.
  yield REST;
  const before = yield* readDrawing(sweep.canvas, sweep.fromScreen);
  yield REST;
  const after = yield* readDrawing(sweep.canvas, sweep.fromScreen);
  // A live chart scrolls by itself, and has no end.
  if (shiftBetween(before, after).some(Boolean)) return;
  Object.assign(sweep, { isRestless: before.whole !== after.whole, zooms: false });
  yield* sweepCanvas(sweep, AXES[1]);
  if (!sweep.zooms) yield* sweepCanvas(sweep, AXES[0]);
}

/** @returns {Generator<Order, void>} */
function* sweepCanvases() {
  /** @type {CanvasSweep[]} */
  const sweeps = [];
  const isLayerOf = (/** @type {Element} */ one, /** @type {Element} */ other) => overlap(one.getBoundingClientRect(), other.getBoundingClientRect());
  for (const fromScreen of [false, true]) {
    for (const canvas of surveyed().canvases) {
      if (Math.min(canvas.clientWidth, canvas.clientHeight) < LEAST_PANE || !isShownWithin(canvas, ANYWHERE) || isMasked(canvas)) continue;
      // The screen shows all the layers of a drawing at once.
      if (fromScreen && sweeps.some((other) => other.canvas === canvas || ((other.hasViews || other.fromScreen) && isLayerOf(canvas, other.canvas)))) continue;
      const target = wheelTargetOver(canvas);
      if (!target || !(fromScreen || isReadable(canvas))) continue;
      const sweep = { canvas, target, fromScreen };
      sweeps.push(sweep);
      yield LEAVE;
      yield* showEachPart(canvas, () => sweepPartInView(sweep));
    }
  }
}
