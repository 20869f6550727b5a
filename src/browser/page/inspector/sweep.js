// Sweeps a pane or the page with the wheel, to each end and back.
/* global AXES, LEAVE, REST, MOST_GROWTH, LEAST_MOVE, gapOrder, ownTextOf, subtreeOf, holds, isPage, windowOf, scrollRange, scrollPosition, scrollsAlong,
   scrollToPosition, clearBand, trackChanges, touchedElements, overflows, middleOf, sendWheel, wheelTarget, isWheelHeard, nothingSeen, followSlides,
   wakeWith */
/* exported WHEEL_NOTCH, sweepPane, beginPageSweeps */

/**
 * @typedef {object} Sweep
 * @property {Element} pane
 * @property {string} name
 * @property {() => Generator<Order, void>} atEachStop
 * @property {Seen} seen
 * @property {boolean} [hasMoved] the pane has gone the way that the wheel turned
 * @property {Map<Axis, number>} [leastNotches] the first turn that did something. A slider may snap back after one notch.
 * @property {boolean} [scrolledPage] a script scrolled the page for the wheel, so the walk shows all that the wheel would
 */

const WHEEL_NOTCH = 120;
/** Slides that lie on each other may change only after some turning, and no length tells how much. */
const NOTCHES_TO_FADE = 8;
/** How many of a pane's elements are measured, to see how far it moved. */
const MOST_MEASURED = 3000;
/** How many texts have to change for new rows to have come. A map's scale has fewer. */
const LEAST_NEW_TEXTS = 3;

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
function layoutOf(pane) {
  const boxes = new Map(subtreeOf(pane).slice(1, MOST_MEASURED).map((element) => [element, element.getBoundingClientRect()]));
  return { boxes, view: windowOf(pane), position: AXES.map((axis) => scrollPosition(pane, axis)) };
}

/**
 * How far a pane's content went, in pixels.
 * @param {ReturnType<typeof layoutOf>[]} layouts before and after
 * @param {Axis} axis
 * @param {number} sign
 * @param {Set<Element>} [ignored]
 */
function distanceMoved([before, after], axis, sign, ignored) {
  const [{ start, end }, index] = [axis, AXES.indexOf(axis)];
  const scrolled = Math.round((after.position[index] - before.position[index]) * before.view.scale * sign);
  // A scrollbar's thumb goes the other way, and a zoom changes sizes.
  const lengthMoved = new Map();
  for (const [element, box] of after.boxes) {
    const [old, size] = [before.boxes.get(element), box[end] - box[start]];
    if (!old || ignored?.has(element) || Math.abs(old[end] - old[start] - size) >= 1) continue;
    const distance = Math.round((old[start] - before.view[start] - (box[start] - after.view[start])) * sign);
    if (distance > 0) lengthMoved.set(distance, (lengthMoved.get(distance) ?? 0) + size);
  }
  const [distance, length] = [...lengthMoved].sort((one, other) => other[1] - one[1])[0] ?? [0, 0];
  return length >= (before.view[end] - before.view[start]) / 2 ? distance : Math.max(0, scrolled);
}

/**
 * Turns the wheel along one axis, and gives how far the pane's content went that way along each.
 * @param {Element} pane
 * @param {Slides} slides
 * @param {Axis} axis
 * @param {number} notches
 * @returns {Generator<Order, number[]>}
 */
function* turnWheel(pane, slides, axis, notches) {
  const [before, sign] = [layoutOf(pane), Math.sign(notches)];
  const send = (/** @type {number} */ part) =>
    sendWheel(wheelTarget(pane), middleOf(pane), AXES.map((other) => (other === axis ? sign * part * WHEEL_NOTCH : 0)), true);
  yield* slides.restAfter(() => {
    for (let left = Math.abs(notches); left > 0; left--) send(Math.min(left, 1));
  });
  const after = layoutOf(pane);
  // A pane that drifts the way that its own wheel goes has no end, and gets a gap for that.
  return AXES.map((along) => distanceMoved([before, after], along, sign, isPage(pane) || along !== axis ? slides.drifting : undefined));
}

/**
 * Enough to drag a slider more than halfway to its next slide. A pane that hides nothing needs no more than one.
 * @param {Element} pane
 * @param {Slides} slides
 */
function notchesOfLongTurn(pane, slides) {
  const [view, axis] = [windowOf(pane), AXES.find((other) => overflows(pane, other))];
  if (axis) return Math.ceil(((view[axis.end] - view[axis.start]) * 0.75) / WHEEL_NOTCH);
  return slides.hasHiddenSlide() ? NOTCHES_TO_FADE : 1;
}

/**
 * Goes to one end of a pane, and back.
 * @param {Sweep} sweep
 * @param {Slides} slides
 * @param {Axis[]} axes the first is moved, and the others at each stop
 * @param {number} sign
 * @returns {Generator<Order, void>}
 */
function* sweepOneWay(sweep, slides, [axis, ...across], sign) {
  const { pane, name } = sweep;
  const [view, home, ranges] = [windowOf(pane), AXES.map((other) => scrollPosition(pane, other)), AXES.map((other) => scrollRange(pane, other))];
  const isWalked = isPage(pane) && scrollsAlong(pane, axis);
  let along = axis;
  /** @param {number} notches */
  function* turn(notches) {
    const [sideways, down] = yield* turnWheel(pane, slides, axis, notches);
    if (isWalked) return 0;
    // Some strips move sideways only for a wheel that turns up or down.
    if (sideways && !down && !sweep.hasMoved) along = AXES[0];
    const distance = along === AXES[0] ? sideways : down;
    sweep.hasMoved ||= distance > 0 && along === axis;
    return distance;
  }
  const tracker = trackChanges(Infinity);
  tracker.take();
  const leastNotches = (sweep.leastNotches ??= new Map());
  let [travelled, turns, perNotch, notches] = [0, 0, 0, leastNotches.get(axis) ?? 1];
  try {
    for (; ; turns++) {
      const [texts, wasHome] = [textsIn(pane), slides.isHome()];
      const distance = yield* turn(sign * notches);
      const length = view[along.end] - view[along.start];
      if (isWalked && AXES.some((other, index) => scrollPosition(pane, other) !== home[index])) {
        sweep.scrolledPage = true;
        scrollToPosition(pane, home);
        return yield REST;
      }
      const [showsNew, skips] = [slides.showsNew(), distance > length + 1 && !slides.hidSlide()];
      if (slides.repeats() && !showsNew) {
        // A slider that loops has come round.
        if (!wasHome && slides.isHome()) return;
        if (leastNotches.has(axis) || notches > 1 || isWalked || notchesOfLongTurn(pane, slides) === 1) break;
        // One notch did nothing that lasts, so the first turn is made again as a long one.
        [turns, notches] = [-1, notchesOfLongTurn(pane, slides)];
        continue;
      }
      // Some panes keep their rows in place, and write other text into them.
      const isRewritten = !distance && !showsNew && !isWalked && hasNewRows(pane, texts) && (yield* staysAsItIs(pane));
      if (!distance && !showsNew && !isRewritten) break;
      if (!leastNotches.has(axis)) leastNotches.set(axis, notches);
      yield distance || isRewritten ? { do: "shoot", name } : { do: "shoot", name: `${name}, on the wheel`, mayRepeat: true };
      yield* sweep.atEachStop();
      if ((distance || isRewritten) && along === axis) yield* sweepPane(sweep, across);
      travelled += distance;
      if (skips) yield { do: "gap", kind: "held-scroll", detail: `${name} moves by more than its own length at each turn of the wheel` };
      if (distance && distance <= LEAST_MOVE && turns) break;
      if (travelled > ranges[AXES.indexOf(along)] + MOST_GROWTH * length || turns > MOST_GROWTH * 4) {
        yield gapOrder("endless-scroll", name);
        break;
      }
      if (leastNotches.get(axis) > 1) continue;
      perNotch = Math.max(perNotch, distance / notches);
      const [low, high] = clearBand(pane, along);
      notches = perNotch ? Math.max(1, Math.floor(((high - low) * 0.9) / perNotch)) : 1;
    }
    // The wheel did something else, such as a zoom. Where undoing that scrolls, the pane was only at its end.
    const didSomething = !turns && [...touchedElements(tracker.take())].some((element) => holds(pane, element));
    const [texts, wasHome] = [textsIn(pane), slides.isHome()];
    if (didSomething && ((yield* turn(-sign * notches)) || hasNewRows(pane, texts) || (wasHome && !slides.isHome()))) yield* turn(sign * notches);
  } finally {
    tracker.stop();
  }
  for (turns += perNotch ? 1 : 0; turns > 0 && (travelled > 0 || !perNotch) && !slides.isHome(); turns--) {
    travelled -= yield* turn(-sign * (perNotch ? travelled / perNotch : notches));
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
  const slides = followSlides(sweep.pane, sweep.seen);
  yield* slides.begin();
  for (const sign of [1, -1]) if (!sweep.scrolledPage) yield* sweepOneWay(sweep, slides, axes, sign);
}

/**
 * Sends the page its first wheel event. Gives the function that sweeps it at each stop, if a script listens on all of it.
 * @param {string} name
 * @returns {Generator<Order, (atEachStop: Sweep["atEachStop"]) => Generator<Order, void>>}
 */
function* beginPageSweeps(name) {
  const [pane, seen] = [document.documentElement, nothingSeen()];
  let [isHeard, scrolledPage] = [false, false];
  // A listener that has just had an event may pass over the next ones, so this answer is kept.
  yield* wakeWith(() => (isHeard = isWheelHeard(pane, document.body ?? pane, true)), () => true, name);
  return function* (atEachStop) {
    isHeard ||= isWheelHeard(pane, wheelTarget(pane), true);
    if (!isHeard || scrolledPage) return;
    /** @type {Sweep} */
    const sweep = { pane, name, atEachStop, seen };
    yield* sweepPane(sweep, [AXES[1]]);
    scrolledPage = Boolean(sweep.scrolledPage);
  };
}
