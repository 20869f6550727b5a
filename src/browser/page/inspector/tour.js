// Plans the tour of a frame: its page, and at each stop the scrollers, panes and frames that show inside it.
// So a wide table that is taller than the viewport is seen in all its parts. The worker carries out the orders.
/* global AXES, LEAVE, REST, surveyed, scrollsAlong, windowOf, clearBand, forgetLanes, outerScroller, frameOwners, isVisible, overlap, labelOf,
   holds, boxOf, isMasked, isPage, beginWalk, endWalk, goToStart, jumpOn, walkThrough, pageIgnored, takesWheel, sweepPane, beginPageSweeps, fillsScreen,
   nothingSeen, liftOverlays, hasChanged, sweepCanvases */
/* exported beginTour, nextOrder, endTour */

/**
 * @typedef {{ do: "leave" | "rest" | "pass" } | { do: "shoot", name: string, mayRepeat?: boolean } | { do: "frame", owner: number }
 *   | { do: "read", bounds: Box } | { do: "gap", kind: string, detail: string }} Order see `worker/tour.rs`
 */

/** @type {Generator<Order, void> | undefined} */
let orders = reportReplacedPage();
/** @type {Map<Element, { at: string, part: Box | undefined }[]>} */
let toured = new Map();
/** @type {Map<Element, boolean>} whether each box that clips its content scrolls on the wheel */
let wheelPanes = new Map();
/** @type {(atEachStop: Sweep["atEachStop"]) => Generator<Order, void>} */
let sweepPage;
const changedSinceView = hasChanged();
/** Empty until a tour's first stop, which is always read. */
let addressAtView = "";

/**
 * Gives the first order.
 * @param {boolean} isTop
 */
function beginTour(isTop) {
  [toured, wheelPanes, addressAtView] = [new Map(), new Map(), ""];
  orders = document.documentElement ? tourPage(isTop) : undefined;
  return nextOrder();
}

/** @param {ScreenPart} [answer] to the last order */
function nextOrder(answer) {
  const order = orders?.next(answer).value ?? null;
  if (order?.do !== "shoot") return order;
  const isAsRead = !changedSinceView() && location.href === addressAtView;
  addressAtView = location.href;
  return { ...order, isAsRead };
}

/** Puts back whatever a tour that was cut short has moved. */
function endTour() {
  orders?.return();
}

/**
 * A document that is asked for orders before its tour has begun has taken the place of the one that was being toured.
 * @returns {Generator<Order, void>}
 */
function* reportReplacedPage() {
  const name = self === top ? "page" : "frame";
  yield { do: "gap", kind: "held-scroll", detail: `${name} reloaded or left for another address while it was scrolled` };
  yield { do: "shoot", name };
}

/**
 * @param {boolean} isTop
 * @returns {Generator<Order, void>}
 */
function* tourPage(isTop) {
  const name = isTop ? "page" : "frame";
  // The first view has surveyed the top frame.
  surveyed(!isTop);
  forgetLanes();
  sweepPage = yield* beginPageSweeps(name);
  yield* tourScroller(beginWalk(document.documentElement, name), []);
  const lifted = isTop && liftOverlays();
  if (!lifted) return yield* sweepCanvases();
  try {
    if (lifted.hidOverlays) {
      toured = new Map([...toured].filter(([element]) => !element.checkVisibility({ opacityProperty: true })));
      yield LEAVE;
      yield REST;
      yield { do: "shoot", name: "page behind the dialog" };
    }
    yield* tourScroller(beginWalk(lifted.scroller, lifted.hidOverlays ? "page behind the dialog" : name, lifted.isLocked), []);
    yield* sweepCanvases();
  } finally {
    lifted.restore();
  }
}

/**
 * @param {Walk} walk
 * @param {Walk[]} outer
 * @returns {Generator<Order, void>}
 */
function* tourScroller(walk, outer) {
  let hasMovedBack;
  try {
    yield* walkThrough(walk, () => tourInside([...outer, walk]));
  } finally {
    hasMovedBack = endWalk(walk);
  }
  // A virtual list has to draw its first rows again before the tour around it goes on.
  if (hasMovedBack && outer.length && walk.reacts) yield REST;
}

/** @param {Box} view */
function wheelPanesIn(view) {
  const { clipping, scrollers } = surveyed();
  // With `overflow-x: hidden` alone, a box counts as a scroller.
  return [...clipping, ...scrollers].filter((pane) => {
    if (wheelPanes.get(pane) === false || !overlap(pane.getBoundingClientRect(), view) || AXES.some((axis) => scrollsAlong(pane, axis))) return false;
    if (!wheelPanes.has(pane) && isVisible(pane)) wheelPanes.set(pane, wheelPanesAround(pane).length === 0 && takesWheel(pane));
    return wheelPanes.get(pane);
  });
}

/** @param {Element} element */
function wheelPanesAround(element) {
  return [...wheelPanes].filter(([pane, takes]) => takes && pane !== element && !isPage(pane) && holds(pane, element)).map(([pane]) => pane);
}

/**
 * @param {Walk[]} walks from the page inwards
 * @param {Element} [swept] the pane that the wheel has just moved
 * @returns {Generator<Order, void>}
 */
function* tourInside(walks, swept) {
  /** @type {Set<Element>} */
  const visited = new Set();
  const hasMoved = (/** @type {Element} */ element) => !swept || (element !== swept && holds(swept, element));
  const claim = (/** @type {Element} */ element) => !visited.has(element) && hasMoved(element) && showsNewPart(element, walks) && visited.add(element);
  const scrolls = (/** @type {Element} */ element) => AXES.some((axis) => scrollsAlong(element, axis));
  const view = windowOf(walks[walks.length - 1].element);
  const claimPanes = () => wheelPanesIn(view).filter(claim);
  // Claiming a pane forgets what was toured inside it, so that comes first.
  const panes = claimPanes();
  // Scrolling one can bring out another, so the list is made again after each.
  for (let inner; (inner = [...surveyed().scrollers.filter(scrolls), ...frameOwners()].find(claim)); ) {
    if (frameOwners().includes(inner)) {
      yield { do: "frame", owner: frameOwners().indexOf(inner) };
      continue;
    }
    const group = [inner, ...(isPlainStrip(inner) ? surveyed().scrollers.filter((other) => isPlainStrip(other) && claim(other)) : [])];
    if (group.length > 1 && (yield* scrollTogether(group))) continue;
    for (const element of group) yield* tourScroller(beginWalk(element, labelOf(element)), walks);
  }
  for (const pane of [...panes, ...claimPanes()]) {
    yield* sweepPane({ pane, name: isPage(pane) ? "page" : labelOf(pane), atEachStop: () => tourInside(walks, pane), seen: nothingSeen() });
  }
  const [{ element: root }, ...nested] = walks;
  if (swept || nested.length || !isPage(root) || wheelPanesIn(view).some((pane) => isPage(pane) || fillsScreen(pane))) return;
  yield* sweepPage(() => tourInside(walks, root));
}

/**
 * A box that only scrolls sideways, as a block of code does, with nothing in it that scrolls.
 * @param {Element} element
 */
function isPlainStrip(element) {
  if (!scrollsAlong(element, AXES[0]) || scrollsAlong(element, AXES[1])) return false;
  const { scrollers, clipping } = surveyed();
  return ![...scrollers, ...clipping, ...frameOwners()].some((other) => other !== element && element.contains(other));
}

/**
 * Moves all strips that are in sight at once. It gives up if the page takes notice, which may tie one to another.
 * @param {Element[]} strips
 * @returns {Generator<Order, boolean>}
 */
function* scrollTogether(strips) {
  yield LEAVE;
  const walks = strips.map((strip) => beginWalk(strip, labelOf(strip)));
  try {
    pageIgnored("scroll");
    let moving = walks;
    for (let hasMoved = walks.filter(goToStart).length > 0; moving.length; hasMoved = true) {
      if (hasMoved) {
        yield REST;
        if (!pageIgnored("scroll")) return false;
        yield { do: "shoot", name: walks[0].name };
      }
      const moves = moving.map((walk) => jumpOn(walk));
      if (moves.some((move) => move === "held-scroll" || move === "endless-scroll")) return false;
      moving = moving.filter((_, index) => moves[index] !== "done");
    }
    return true;
  } finally {
    walks.forEach(endWalk);
  }
}

/**
 * Whether a scroller or frame shows a part of itself that no earlier stop showed. If so, that part now counts as toured.
 * @param {Element} other
 * @param {Walk[]} walks
 */
function showsNewPart(other, walks) {
  const { element, lanes } = walks[walks.length - 1];
  const rect = other.getBoundingClientRect();
  const screen = windowOf(document.documentElement);
  const around = outerScroller(other);
  if (!overlap(rect, screen) || (around !== element && !(isPage(around) && !scrollsAlong(element, AXES[1]) && holds(element, other)))) return false;
  if (other === element && !isPage(other)) return false;
  const floats = surveyed().floating.some((floating) => holds(floating, other));
  const windows = [...walks.map((walk) => walk.element), ...wheelPanesAround(other)].map(windowOf);
  const view = windows.reduce((/** @type {Box | undefined} */ shown, box) => shown && overlap(shown, box), screen);
  const shown = view && overlap(rect, floats ? screen : view);
  if (!shown || !isVisible(other) || isMasked(other)) return false;
  /** @type {(box: Box) => Box} */
  const own = (box) => ({ left: box.left - rect.left, right: box.right - rect.left, top: box.top - rect.top, bottom: box.bottom - rect.top });
  const [wanted, at] = [own(shown), isPage(other) ? "" : JSON.stringify([boxOf(rect), shown])];
  const earlier = toured.get(other) ?? [];
  const covers = (/** @type {Box} */ part) => AXES.every(({ start, end }) => part[start] <= wanted[start] + 1 && part[end] >= wanted[end] - 1);
  if (earlier.some((visit) => visit.at === at || (visit.part && covers(visit.part)))) return false;
  const [[left, right], [top, bottom]] = lanes.map((lane) => (lane.scrolls && !floats ? clearBand(element, lane.axis) : [-Infinity, Infinity]));
  const clear = overlap(shown, { left, right, top, bottom });
  toured.set(other, [...earlier, { at, part: clear && own(clear) }]);
  // What is inside it will show other parts of itself too.
  for (const nested of toured.keys()) if (nested !== other && holds(other, nested)) toured.delete(nested);
  return true;
}
