// Walks a scroller through every view of its content, row by row.
/* global AXES, surveyed, isPage, scrollsAlong, windowOf, scrollPosition, scrollRange, scrollToPosition, clearBand,
   outerScroller, frameOwners, isVisible, overlap, labelOf, holds, boxOf, isMasked */
/* exported resetTours, beginTour, moveOn, checkStop, nextInside, endTour */

/**
 * @typedef {object} Lane the progress along one axis, counted from where its content starts
 * @property {Axis} axis
 * @property {boolean} scrolls
 * @property {number} sign -1 where offsets are negative, as they are from right to left
 * @property {number} seen how far the content has been shown
 * @property {number} left where it stood before its last move, or -1
 * @property {number} firstRange
 *
 * @typedef {object} Tour
 * @property {Element} element
 * @property {Lane[]} lanes
 * @property {number[]} home
 * @property {Animation | undefined} unsnapped
 * @property {boolean} started
 * @property {Lane} [moved] the lane that moved last
 * @property {number[]} [corrected] where it was sent back to at this stop
 * @property {Set<Element>} visited the scrollers and frames that were toured at this stop
 */

/** How many windows past its first length a growing scroller is followed. */
const MOST_GROWTH = 50;
/** @type {Tour[]} from the page inwards */
const tours = [];
/** @type {Map<Element, { at: string, part: Box | undefined }[]>} */
let toured = new Map();
/** @type {Element | undefined} what `nextInside` found */
let inner;

function resetTours() {
  toured = new Map();
}

/**
 * Starts on the page, or on the scroller that `nextInside` found. Gives its name.
 * @param {boolean} onPage
 */
function beginTour(onPage) {
  const element = onPage || !inner ? document.documentElement : inner;
  if (!element) return null;
  if (onPage) surveyed(true);
  const home = AXES.map((axis) => scrollPosition(element, axis));
  // An animation overrides the style and leaves no trace in the DOM.
  const snaps = getComputedStyle(element).scrollSnapType !== "none";
  const unsnapped = snaps ? element.animate({ scrollSnapType: ["none", "none"] }, { fill: "both" }) : undefined;
  const lanes = AXES.map((axis) => ({ axis, scrolls: scrollsAlong(element, axis), sign: 1, seen: 0, left: -1, firstRange: scrollRange(element, axis) }));
  if (lanes.some((lane) => lane.scrolls)) {
    scrollToPosition(element, lanes.map((lane, index) => (lane.scrolls ? -lane.firstRange : home[index])));
    for (const lane of lanes) if (scrollPosition(element, lane.axis) < -0.5) lane.sign = -1;
    scrollToPosition(element, home);
  }
  tours.push({ element, lanes, home, unsnapped, started: false, visited: new Set() });
  return isPage(element) ? "page" : labelOf(element);
}

/**
 * How far a lane has come, and which stretch of the window is clear, both from the content's start.
 * @param {Element} element
 * @param {Lane} lane
 */
function progress(element, { axis, sign }) {
  const view = windowOf(element);
  const [low, high] = clearBand(element, axis);
  const [near, far] = sign > 0 ? [low - view[axis.start], high - view[axis.start]] : [view[axis.end] - high, view[axis.end] - low];
  const length = (view[axis.end] - view[axis.start]) / view.scale;
  return { at: scrollPosition(element, axis) * sign, near: near / view.scale, far: far / view.scale, length };
}

/**
 * @param {Tour} tour
 * @param {(lane: Lane, at: number) => number} place
 */
function scrollLanes({ element, lanes }, place) {
  const position = lanes.map((lane) => {
    const now = scrollPosition(element, lane.axis);
    return lane.scrolls ? place(lane, now * lane.sign) * lane.sign : now;
  });
  scrollToPosition(element, position);
}

/**
 * Scrolls to the next stop.
 * @returns {"moved" | "home" | "done" | "endless" | "held"} `home` is the view that was already shot
 */
function moveOn() {
  const tour = tours[tours.length - 1];
  const { element, lanes } = tour;
  const before = AXES.map((axis) => scrollPosition(element, axis));
  tour.corrected = undefined;
  tour.visited.clear();
  if (!tour.started) {
    tour.started = true;
    scrollLanes(tour, () => 0);
    return AXES.every((axis, index) => scrollPosition(element, axis) === before[index]) ? "home" : "moved";
  }
  for (const lane of lanes.filter(({ scrolls }) => scrolls)) {
    const { at, near, far, length } = progress(element, lane);
    if (at >= scrollRange(element, lane.axis) - 1) {
      [lane.seen, lane.left] = [0, -1];
      continue;
    }
    if (at <= lane.left && lane === tour.moved) return "held";
    if (at > lane.firstRange + MOST_GROWTH * length) return "endless";
    [lane.seen, lane.left, tour.moved] = [at + far, at, lane];
    scrollLanes(tour, (other, now) => (other === lane ? Math.floor(lane.seen - near) : other.seen && now));
    return "moved";
  }
  return "done";
}

/**
 * A bar may have appeared with the scrolling, or the page may have scrolled on by itself.
 * @returns {"fine" | "moved" | "held"}
 */
function checkStop() {
  const tour = tours[tours.length - 1];
  const { element } = tour;
  const places = tour.lanes.map((lane) => progress(element, lane));
  const wanted = tour.corrected ?? places.map(({ at, near, length }, index) => {
    const { scrolls, seen, left } = tour.lanes[index];
    if (!scrolls || (seen && tour.lanes[index] !== tour.moved)) return at;
    return seen && Math.floor(Math.max(seen - near, left + length / 8));
  });
  if (places.every(({ at }, index) => at <= wanted[index] + 1)) return "fine";
  if (tour.corrected) return "held";
  tour.corrected = wanted;
  scrollLanes(tour, (lane, now) => Math.min(now, wanted[tour.lanes.indexOf(lane)]));
  return "moved";
}

/**
 * The next scroller or frame that shows a part of itself that no earlier stop showed.
 * @returns {{ owner: number | null } | null}
 */
function nextInside() {
  const tour = tours[tours.length - 1];
  const { element } = tour;
  const frames = frameOwners();
  const scrollers = surveyed().scrollers.filter((other) => AXES.some((axis) => scrollsAlong(other, axis)));
  const view = tours.map((outer) => windowOf(outer.element)).reduce(
    (/** @type {Box | undefined} */ shown, box) => shown && overlap(shown, box), windowOf(element));
  for (inner of [...scrollers, ...frames]) {
    const other = inner;
    if (other === element || tour.visited.has(other) || outerScroller(other) !== element) continue;
    const rect = other.getBoundingClientRect();
    const floats = surveyed().floating.some((floating) => holds(floating, other));
    const shown = view && overlap(rect, floats ? windowOf(document.documentElement) : view);
    if (!shown || !isVisible(other) || isMasked(other)) continue;
    /** @type {(box: Box) => Box} */
    const own = (box) => ({ left: box.left - rect.left, right: box.right - rect.left, top: box.top - rect.top, bottom: box.bottom - rect.top });
    const [wanted, at] = [own(shown), JSON.stringify([boxOf(rect), shown])];
    const earlier = toured.get(other) ?? [];
    const covers = (/** @type {Box} */ part) => AXES.every(({ start, end }) => part[start] <= wanted[start] + 1 && part[end] >= wanted[end] - 1);
    if (earlier.some((visit) => visit.at === at || (visit.part && covers(visit.part)))) continue;
    const [[left, right], [top, bottom]] = tour.lanes.map((lane) =>
      lane.scrolls && !floats ? clearBand(element, lane.axis) : [-Infinity, Infinity]);
    const clear = overlap(shown, { left, right, top, bottom });
    toured.set(other, [...earlier, { at, part: clear && own(clear) }]);
    // What is inside it will show other parts of itself too.
    for (const nested of toured.keys()) if (nested !== other && holds(other, nested)) toured.delete(nested);
    tour.visited.add(other);
    return { owner: frames.includes(other) ? frames.indexOf(other) : null };
  }
  return null;
}

/** Scrolls back, and says whether that moved anything. */
function endTour() {
  const { element, home, unsnapped } = /** @type {Tour} */ (tours.pop());
  const moved = AXES.some((axis, index) => scrollPosition(element, axis) !== home[index]);
  if (moved) scrollToPosition(element, home);
  unsnapped?.cancel();
  return moved;
}
