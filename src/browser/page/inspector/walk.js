// Walks one scroller through every view of its content, row by row.
/* global AXES, surveyed, isPage, scrollsAlong, windowOf, scrollPosition, scrollRange, scrollToPosition, clearBand, stickingPositions,
   pageIgnored, followReactions, wakeWith */
/* exported LEAVE, REST, PASS, MOST_GROWTH, gapOrder, beginWalk, endWalk, goToStart, jumpOn, walkThrough */

/**
 * @typedef {object} Lane the progress along one axis, counted from where its content starts
 * @property {Axis} axis
 * @property {boolean} scrolls
 * @property {number} sign -1 where offsets are negative, as they are from right to left
 * @property {number} seen how far the content has been shown
 * @property {number} left where it stood before its last move, or -1
 * @property {number} firstRange
 * @property {Map<Element, number>} sticksAt as first measured, since an element in a fixed box never gets there
 *
 * @typedef {object} Walk
 * @property {Element} element
 * @property {string} name
 * @property {Lane[]} lanes
 * @property {number[]} home
 * @property {Animation | undefined} unsnapped
 * @property {Lane} [moved] the lane that moved last
 * @property {boolean} reacts the page follows the scroll, so it is scrolled a notch at a time
 *
 * @typedef {ReturnType<typeof followReactions>} Reactions
 */

/** @type {Order} */
const LEAVE = { do: "leave" };
/** @type {Order} */
const REST = { do: "rest" };
/** @type {Order} */
const PASS = { do: "pass" };
/** How many windows past its first length a growing scroller is followed. */
const MOST_GROWTH = 50;
/** What one notch of a wheel scrolls, in pixels. */
const NOTCH = 120;
const LEAST_NOTCH = 8;

/**
 * @param {"endless-scroll" | "held-scroll"} kind
 * @param {string} name
 * @returns {Order}
 */
function gapOrder(kind, name) {
  const what = kind === "held-scroll" ? "would not stay where it was scrolled to" : `kept growing, and was left ${MOST_GROWTH} views past its first length`;
  return { do: "gap", kind, detail: `${name} ${what}` };
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {boolean} [isLocked] the page has turned its vertical scrolling off for now
 * @returns {Walk}
 */
function beginWalk(element, name, isLocked) {
  const home = AXES.map((axis) => scrollPosition(element, axis));
  // An animation overrides the style and leaves no trace in the DOM.
  const snaps = getComputedStyle(element).scrollSnapType !== "none";
  const unsnapped = snaps ? element.animate({ scrollSnapType: ["none", "none"] }, { fill: "both" }) : undefined;
  const lanes = AXES.map((axis) => {
    const scrolls = scrollsAlong(element, axis) || Boolean(isLocked && axis.start === "top");
    return { axis, scrolls, sign: 1, seen: 0, left: -1, firstRange: scrollRange(element, axis), sticksAt: new Map() };
  });
  if (lanes.some((lane) => lane.scrolls)) {
    scrollToPosition(element, lanes.map((lane, index) => (lane.scrolls ? -lane.firstRange : home[index])));
    for (const lane of lanes) if (scrollPosition(element, lane.axis) < -0.5) lane.sign = -1;
    scrollToPosition(element, home);
  }
  return { element, name, lanes, home, unsnapped, reacts: false };
}

/**
 * Scrolls back, and says whether that moved anything.
 * @param {Walk} walk
 */
function endWalk({ element, home, unsnapped }) {
  const moved = AXES.some((axis, index) => scrollPosition(element, axis) !== home[index]);
  if (moved) scrollToPosition(element, home);
  unsnapped?.cancel();
  return moved;
}

/**
 * @param {Walk} walk
 * @param {Lane} lane
 */
function positionOf({ element }, { axis, sign }) {
  return scrollPosition(element, axis) * sign;
}

/**
 * How far a lane has come, and which stretch of the window is clear, both from the content's start.
 * @param {Walk} walk
 * @param {Lane} lane
 */
function progress(walk, lane) {
  const { axis, sign } = lane;
  const view = windowOf(walk.element);
  const [low, high] = clearBand(walk.element, axis);
  const [near, far] = sign > 0 ? [low - view[axis.start], high - view[axis.start]] : [view[axis.end] - high, view[axis.end] - low];
  const length = (view[axis.end] - view[axis.start]) / view.scale;
  return { at: positionOf(walk, lane), near: near / view.scale, far: far / view.scale, length };
}

/**
 * @param {Walk} walk
 * @param {(lane: Lane, at: number) => number} place
 */
function scrollLanes({ element, lanes }, place) {
  const position = lanes.map((lane) => {
    const now = scrollPosition(element, lane.axis);
    return lane.scrolls ? place(lane, now * lane.sign) * lane.sign : now;
  });
  // Only a relative scroll gives a `scroll-state` query its direction.
  const [left, top] = position.map((to, index) => to - scrollPosition(element, AXES[index]));
  if (surveyed().queried.length) (isPage(element) ? window : element).scrollBy({ left, top, behavior: "instant" });
  scrollToPosition(element, position);
}

/**
 * A lane that has come to its end starts again, as the next one moves.
 * @param {Walk} walk
 * @param {Lane} lane
 * @param {number} to
 */
function scrollLane(walk, lane, to) {
  scrollLanes(walk, (other, now) => (other === lane ? to : other.seen && now));
}

/**
 * Says whether that moved it.
 * @param {Walk} walk
 */
function goToStart(walk) {
  scrollLanes(walk, () => 0);
  return AXES.some((axis, index) => scrollPosition(walk.element, axis) !== walk.home[index]);
}

/**
 * Scrolls to the next stop.
 * @param {Walk} walk
 * @param {boolean} [onlyPlans]
 * @returns {{ lane: Lane, from: number, to: number, length: number } | "done" | "endless-scroll" | "held-scroll"}
 */
function jumpOn(walk, onlyPlans) {
  for (const lane of walk.lanes.filter(({ scrolls }) => scrolls)) {
    const { at, near, far, length } = progress(walk, lane);
    const range = scrollRange(walk.element, lane.axis);
    if (at >= range - 1) {
      [lane.seen, lane.left] = [0, -1];
      continue;
    }
    if (at <= lane.left && lane === walk.moved) return "held-scroll";
    if (at > lane.firstRange + MOST_GROWTH * length) return "endless-scroll";
    [lane.seen, lane.left, walk.moved] = [at + far, at, lane];
    for (const [element, position] of lane.sign > 0 ? stickingPositions(walk.element, lane.axis) : []) {
      if (!lane.sticksAt.has(element)) lane.sticksAt.set(element, position);
    }
    const to = Math.min(Math.floor(lane.seen - near), ...[...lane.sticksAt.values()].filter((position) => position > at + 1));
    if (!onlyPlans) scrollLane(walk, lane, to);
    return { lane, from: at, to: Math.min(to, range), length };
  }
  return "done";
}

/**
 * Lets the page come to rest at a stop. A bar may have appeared with the scrolling, or the page may have
 * scrolled on by itself: then it goes back, once. Says whether the page stayed.
 * @param {Walk} walk
 * @returns {Generator<Order, boolean>}
 */
function* holdStop(walk) {
  const wanted = walk.lanes.map((lane) => {
    if (!lane.scrolls || (lane.seen && lane !== walk.moved)) return positionOf(walk, lane);
    const { near, length } = progress(walk, lane);
    return lane.seen && Math.floor(Math.max(lane.seen - near, lane.left + length / 8));
  });
  const isThere = () => walk.lanes.every((lane, index) => positionOf(walk, lane) <= wanted[index] + 1);
  if (isThere()) return true;
  scrollLanes(walk, (lane, now) => Math.min(now, wanted[walk.lanes.indexOf(lane)]));
  yield REST;
  return isThere();
}

/** @param {number} length of a scroller's window */
function notchFor(length) {
  return Math.max(LEAST_NOTCH, Math.min(NOTCH, Math.floor(length / 3)));
}

/**
 * Scrolls towards a stop as a wheel does, so that the page shows all that it would show a person. It
 * stops short where going on would lose something that no shot has.
 * @param {Walk} walk
 * @param {Reactions} reactions
 * @param {{ lane: Lane, from: number, to: number, length: number }} move
 * @returns {Generator<Order, void>}
 */
function* rollTowards(walk, reactions, { lane, from, to, length }) {
  const wholeNotch = notchFor(length);
  let [at, notch, hasStartedOver] = [from, wholeNotch, false];
  while (at < to - 1) {
    const next = Math.min(at + notch, to);
    if (at > from && reactions.wouldLose((next - at) * lane.sign)) return;
    scrollLane(walk, lane, next);
    yield PASS;
    const finding = reactions.check(lane.axis, notch > LEAST_NOTCH);
    if (finding === "fine") {
      // The page has not let it go on.
      if (positionOf(walk, lane) < at + 1) return;
      [at, notch] = [positionOf(walk, lane), Math.min(notch * 2, wholeNotch)];
      continue;
    }
    scrollLane(walk, lane, at);
    if (finding === "skipped") {
      notch = Math.max(LEAST_NOTCH, Math.floor(notch / 2));
    } else if (at > from) {
      yield PASS;
      if (reactions.regained(lane.axis) || hasStartedOver) return;
      [at, hasStartedOver] = [from, true];
      scrollLane(walk, lane, from);
      yield REST;
      reactions.lookAgain(lane.axis);
    } else {
      yield REST;
      reactions.noteShot(lane.axis);
      yield { do: "shoot", name: walk.name };
    }
  }
}

/**
 * A header or a button may show only on the way back, once that is long enough. So the walk goes a notch at a time
 * until a view's length has shown nothing new, and then a view at a time.
 * @param {Walk} walk
 * @param {Reactions} reactions
 * @returns {Generator<Order, void>}
 */
function* walkBack(walk, reactions) {
  const lane = walk.lanes.findLast(({ scrolls }) => scrolls);
  if (!lane) return;
  const { at: end, length } = progress(walk, lane);
  for (let [at, lastShot] = [end, end]; at > 0; ) {
    const isSlow = lastShot - at < length;
    const onlyPasses = isSlow && at < end;
    at = Math.max(0, Math.floor(at - (isSlow ? notchFor(length) : Math.max(length, LEAST_NOTCH))));
    scrollLane(walk, lane, at);
    if (onlyPasses) {
      yield PASS;
      if (!reactions.showsNewLook(lane.axis)) continue;
    }
    yield REST;
    if (!reactions.showsNewLook(lane.axis)) continue;
    reactions.noteShot(lane.axis);
    lastShot = at;
    yield { do: "shoot", name: `${walk.name}, going back` };
  }
}

/**
 * @param {Walk} walk
 * @param {() => Generator<Order, void>} atEachStop
 * @returns {Generator<Order, void>}
 */
function* walkThrough(walk, atEachStop) {
  if (!walk.lanes.some((lane) => lane.scrolls)) return yield* atEachStop();
  yield LEAVE;
  const reactions = followReactions(walk.element);
  try {
    // An event with no move changes nothing, and shows most pages that follow the scroll before the first jump.
    pageIgnored("scroll");
    const send = () => (isPage(walk.element) ? document : walk.element).dispatchEvent(new Event("scroll", { bubbles: isPage(walk.element) }));
    yield* wakeWith(send, ({ added }) => isPage(walk.element) && added.size > 0, walk.name);
    walk.reacts = !pageIgnored("scroll") || reactions.stylesFollowScroll;
    if (walk.reacts) reactions.noteFirstShot();
    // Where it stands at its start, that view has been shot.
    let hasMoved = goToStart(walk);
    if (hasMoved) yield REST;
    for (;;) {
      if (hasMoved) {
        const stayed = yield* holdStop(walk);
        walk.reacts ||= !pageIgnored("scroll");
        if (walk.reacts) reactions.noteShot(walk.moved?.axis ?? AXES[1]);
        yield { do: "shoot", name: walk.name };
        if (!stayed) return yield gapOrder("held-scroll", walk.name);
      }
      yield* atEachStop();

      const move = jumpOn(walk, walk.reacts);
      if (move === "done") return walk.reacts ? yield* walkBack(walk, reactions) : undefined;
      if (typeof move === "string") return yield gapOrder(move, walk.name);
      hasMoved = true;
      if (!walk.reacts) {
        yield REST;
        walk.reacts = !pageIgnored("scroll");
        if (!walk.reacts) continue;
        // The jump may have passed over what the page shows on the way.
        scrollLane(walk, move.lane, move.from);
        yield REST;
        reactions.lookAgain(move.lane.axis);
        reactions.noteFirstShot();
      }
      yield* rollTowards(walk, reactions, move);
      yield REST;
    }
  } finally {
    reactions.stop();
  }
}
