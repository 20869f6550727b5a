// What only a view can tell of a line: that a pointer reaches its control, or that a shot has the whole of its picture.
/* global REACH, tryToReach, forgetReach, labelsOf, elementAt, holds, overlap, viewportBox, surveyed, shownFacts, spelledFacts */
/* exported beginWatching, watchControl, watchPicture, lookAround */

/**
 * @typedef {object} Watched
 * @property {Element} element
 * @property {number} index of its line
 * @property {number} [reach] the best so far, if it is a control
 */

/** @typedef {{ members: Watched[], ends?: number[], top: number, bottom: number }} Stretch neighbours, which mostly move together */

const STRETCH_LENGTH = 64;
const MOST_HIT_TESTED = 5000;
const SAMPLED_CONTROLS = 3;
const REACH_FACTS = [" unreachable", " partly-covered", ""];
/** @type {Stretch[]} */
let stretches = [];
let watchedCount = 0;
/** @type {{ placed: Element[], stretches: Stretch[] } | undefined} */
let layers;
/** Other views will follow, and show what this one doesn't. */
let viewsFollow = false;

/** @param {boolean} isToured */
function beginWatching(isToured) {
  [stretches, watchedCount, layers, viewsFollow] = [[], 0, undefined, isToured];
  forgetReach();
}

/**
 * @param {Stretch[]} list
 * @param {Watched} member
 */
function addToStretches(list, member) {
  if ((list.at(-1)?.members.length ?? STRETCH_LENGTH) === STRETCH_LENGTH) list.push({ members: [], top: 0, bottom: 0 });
  list.at(-1)?.members.push(member);
}

/** @param {Watched} watched */
function watch(watched) {
  addToStretches(stretches, watched);
  watchedCount++;
}

/**
 * Gives the control's fact until a view says otherwise.
 * @param {Element} element
 * @param {number} index
 */
function watchControl(element, index) {
  const box = viewsFollow ? undefined : element.getBoundingClientRect();
  if (box && (box.bottom < 0 || box.top > innerHeight)) return "";
  watch({ element, index, reach: REACH.none });
  return REACH_FACTS[REACH.none];
}

/**
 * @param {Element} element
 * @param {number} index
 */
function watchPicture(element, index) {
  watch({ element, index });
}

/**
 * @param {Element} picture
 * @param {DOMRect} box
 */
function isCropped(picture, { width, height }) {
  if (!(picture instanceof HTMLImageElement)) return false;
  const [{ objectFit }, { naturalWidth, naturalHeight }] = [getComputedStyle(picture), picture];
  if (objectFit === "none") return naturalWidth > width || naturalHeight > height;
  return objectFit === "cover" && Math.abs((naturalWidth / naturalHeight) * height - width) > 1;
}

/** @param {Element} element */
function paints(element) {
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  return backgroundImage !== "none" || backgroundColor !== "rgba(0, 0, 0, 0)" || element.matches("img, canvas, svg, svg *, video, iframe");
}

/**
 * @param {Element} picture
 * @param {Box} view
 */
function isPlainToSee(picture, view) {
  const box = picture.getBoundingClientRect();
  const part = overlap(box, view);
  if (!part || part.right - part.left < box.width - 1 || (!viewsFollow && part.bottom - part.top < box.height - 1)) return false;
  // One pixel shows the average of any picture.
  if (box.width <= 1 || box.height <= 1 || !picture.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  if (isCropped(picture, box)) return false;
  const takesPointer = getComputedStyle(picture).pointerEvents !== "none";
  const root = /** @type {Document | ShadowRoot} */ (picture.getRootNode());
  return [0.2, 0.8].every((share) => {
    const [x, y] = [part.left + (part.right - part.left) * share, part.top + (part.bottom - part.top) * share];
    const isIt = (/** @type {Element | null} */ hit) => holds(picture, hit) || (!takesPointer && hit === picture.parentElement);
    if (isIt(elementAt({ x, y }))) return true;
    const topmost = root.elementsFromPoint(x, y).find((hit) => isIt(hit) || paints(hit));
    return topmost !== undefined && isIt(topmost);
  });
}

/**
 * A long page has too many controls to measure each at every view. So a stretch is measured again only if its ends moved apart.
 * @param {Stretch} stretch
 * @param {Box} view
 */
function mayBeInView(stretch, view) {
  const { members, ends: before } = stretch;
  const ends = [members[0], members[members.length - 1]].map(({ element }) => element.getBoundingClientRect()).map(({ top, height }) => (height ? top : NaN));
  const shift = before ? ends[0] - before[0] : NaN;
  if (before && Math.abs(ends[1] - before[1] - shift) < 0.5) [stretch.top, stretch.bottom] = [stretch.top + shift, stretch.bottom + shift];
  else {
    const boxes = members.flatMap(({ element }) => [element, ...labelsOf(element)]).map((element) => element.getBoundingClientRect());
    [stretch.top, stretch.bottom] = [Math.min(...boxes.map(({ top }) => top)), Math.max(...boxes.map(({ bottom }) => bottom))];
  }
  stretch.ends = ends;
  return stretch.bottom >= 0 && stretch.top <= view.bottom;
}

/**
 * The boxes in view of the elements that are placed over others.
 * @param {Box} view
 */
function layersInView(view) {
  const { placed, floating } = surveyed();
  if (layers?.placed !== placed) {
    layers = { placed, stretches: [] };
    for (const element of placed) addToStretches(layers.stretches, { element, index: 0 });
  }
  const near = layers.stretches.filter((stretch) => mayBeInView(stretch, view)).flatMap(({ members }) => members.map(({ element }) => element));
  return [...floating, ...near].map((element) => ({ element, box: element.getBoundingClientRect() })).filter(({ box }) => overlap(box, view));
}

/**
 * A hit test takes longer the more a page holds, so a crowded page can't have one for each control. If a few of those that
 * no layer lies over are reached, this gives all of those.
 * @param {Watched[]} controls
 * @param {Box} view
 */
function plainlyReached(controls, view) {
  const layered = layersInView(view);
  const clear = controls.filter(({ element }) => {
    const box = overlap(element.getBoundingClientRect(), view);
    const isUnderLayer = box && layered.some((layer) => overlap(layer.box, box) && !holds(layer.element, element));
    return box && !isUnderLayer && getComputedStyle(element).pointerEvents !== "none";
  });
  const samples = clear.filter((_, index) => index % Math.ceil(clear.length / SAMPLED_CONTROLS) === 0);
  return new Set(samples.every(({ element }) => tryToReach(element, view) === REACH.middle) ? clear : []);
}

/**
 * What this view adds to the first one's lines.
 * @returns {{ index: number, reach?: string, shown?: string }[]}
 */
function lookAround() {
  /** @type {ReturnType<typeof lookAround>} */
  const findings = [];
  const view = viewportBox();
  const near = stretches.filter((stretch) => mayBeInView(stretch, view));
  const isCrowded = watchedCount > MOST_HIT_TESTED;
  const reached = isCrowded ? plainlyReached(near.flatMap(({ members }) => members).filter(({ reach }) => reach !== undefined), view) : undefined;
  /** @type {(watched: Watched) => boolean} whether no later view can add to it */
  const settle = (watched) => {
    const { element, index, reach: before } = watched;
    if (before === undefined) {
      const isSeen = !isCrowded && isPlainToSee(element, view);
      if (isSeen) findings.push({ index, shown: spelledFacts(shownFacts(element, true)) });
      return isSeen || isCrowded;
    }
    watched.reach = reached?.has(watched) ? REACH.middle : (tryToReach(element, view) ?? before);
    if (watched.reach !== before) findings.push({ index, reach: REACH_FACTS[watched.reach] });
    return watched.reach === REACH.middle;
  };
  for (const stretch of near) {
    const open = stretch.members.filter((watched) => !settle(watched));
    if (open.length < stretch.members.length) Object.assign(stretch, { members: open, ends: undefined });
  }
  stretches = stretches.filter(({ members }) => members.length);
  return findings;
}
