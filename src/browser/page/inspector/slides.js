// What a turn of the wheel shows without scrolling anything, such as a slide that fades in or a header.
/* global AXES, REST, subtreeOf, windowOf, middleOf, elementAt, ancestryOf, holds, isShownWithin, isMasked, lookOf, ownTextOf, withoutNumbers,
   scrollPosition, wheelEvents, trackChanges, touchedElements */
/* exported nothingSeen, placeOf, followSlides */

/**
 * @typedef {object} Seen what the shots have
 * @property {Set<string | Element>} shown looks, slides and the elements that have text
 * @property {Set<Element | undefined>} fronts the slides that lay on top
 *
 * @typedef {ReturnType<typeof followSlides>} Slides
 */

/** Between two turns. Some sliders ignore the wheel for a fixed time. */
const LEAST_RESTS = 2;
/** Others ignore it until their animation ends. What changes for longer than this does so by itself. */
const MOST_RESTS = 4;

/** @returns {Seen} */
function nothingSeen() {
  return { shown: new Set(), fronts: new Set() };
}

/** @param {Element} element */
function cannotBeSeen(element) {
  return !element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}

/** @param {Element} element */
function placeOf(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return [left, top, right, bottom].map(Math.round).join();
}

/**
 * @param {Element} pane
 * @param {Seen} seen
 */
function followSlides(pane, seen) {
  const original = new Map(subtreeOf(pane).map((element, index) => [element, index]));
  /** @type {Set<Element>} */
  const restless = new Set();
  /** @type {Set<Element>} what moves with no wheel, as a marquee does */
  const drifting = new Set();
  const changesByItself = (/** @type {Element} */ element) =>
    restless.has(element) || (!original.has(element) && ancestryOf(element).some((above) => restless.has(above)));

  const look = () => {
    const view = windowOf(pane);
    const isSlide = (/** @type {Element} */ element) => {
      const rect = element.getBoundingClientRect();
      return original.has(element) && element instanceof HTMLElement && AXES.every(({ start, end }) => rect[end] - rect[start] > (view[end] - view[start]) / 2);
    };
    const all = subtreeOf(pane);
    const shown = all.filter((element) => isShownWithin(element) && !isMasked(element));
    const [slides, hit] = [shown.filter(isSlide), elementAt(middleOf(pane))];
    const front = slides.findLast((slide) => holds(slide, hit));
    const steady = shown.filter((element) => !changesByItself(element));
    // A blank stretch looks the same wherever it is, so the places of what doesn't show count too.
    const places = [...all.map(placeOf), ...steady.map((element) => placeOf(element) + ownTextOf(element))];
    return {
      slides,
      front,
      texts: steady.filter((element) => original.has(element) && ownTextOf(element).trim()),
      // A map's tiles differ only by numbers, so a zoom shows nothing new.
      looks: steady.map((element) => withoutNumbers(lookOf(element, ownTextOf(element)))),
      // Sorted, since a script may hand the same texts to other elements each time that it draws.
      scene: [front && original.get(front), ...AXES.map((axis) => scrollPosition(pane, axis)), ...places.sort()].join("\n"),
    };
  };

  let now = look();
  let [before, home] = [now, now];
  /** @type {Set<string>} */
  const scenes = new Set();
  /** The rests since the last turn, and how many wheel events there had been by then. */
  let [rests, eventsSent] = [LEAST_RESTS, wheelEvents.sent];

  /** Notes what shows, and says whether any of it does so for the first time. */
  const showsNew = () => {
    const known = seen.shown.size + seen.fronts.size;
    for (const shown of [...now.slides, ...now.texts, ...now.looks]) seen.shown.add(shown);
    seen.fronts.add(now.front);
    return seen.shown.size + seen.fronts.size > known;
  };
  showsNew();

  /**
   * Lets the pane come to rest after what `turn` does to it.
   * @param {() => void} turn
   * @returns {Generator<Order, void>}
   */
  function* restAfter(turn) {
    const tracker = trackChanges(Infinity);
    try {
      // This wait comes after the shot, so that a brief state is in it. Asking a box whether it listens starts it anew.
      for (let waited = eventsSent === wheelEvents.sent ? rests : 0; waited < LEAST_RESTS; waited++) yield REST;
      turn();
      eventsSent = wheelEvents.sent;
      tracker.take();
      /** @type {Element[]} */
      let moving = [];
      for (rests = 0; !rests || (moving.length && rests < MOST_RESTS); rests++) {
        yield REST;
        moving = [...touchedElements(tracker.take())].filter((element) => holds(pane, element) && !restless.has(element));
      }
      for (const element of moving) restless.add(element);
    } finally {
      tracker.stop();
    }
    [before, now] = [now, look()];
  }

  return {
    showsNew,
    restAfter,
    drifting,

    /** Waits, since asking who listens has been a turn too. */
    *begin() {
      const places = [...original.keys()].map(placeOf);
      yield* restAfter(() => {});
      for (const [element, index] of original) if (placeOf(element) !== places[index]) drifting.add(element);
      home = now;
      scenes.add(now.scene);
    },

    /** Notes where everything is, and says whether it has been just so before. */
    repeats: () => scenes.size === scenes.add(now.scene).size,

    isHome: () => now.scene === home.scene,

    hasHiddenSlide: () => now.slides.some((slide) => [...(slide.parentNode?.children ?? [])].some((other) => other.localName === slide.localName && cannotBeSeen(other))),

    /** Whether the last turn hid a slide. Then nothing lay between that and the next, however far they moved. */
    hidSlide: () => before.slides.some((slide) => slide.isConnected && cannotBeSeen(slide)),
  };
}
