// How much of a scroller's window the fixed and sticky things leave uncovered.
/* global AXES, surveyed, isPage, windowOf, scrollPosition, scrollRange, holds, overlap, subtreeOf, hasChanged, shadowOf, extentOf, parentOf, outerScroller */
/* exported clearBand, stickingPositions, spans, forgetLanes */

/** @typedef {{ shape: Element | Range, box: Box, isFlat: boolean, floats: boolean }} Underlay `box` is in the scroller's content */

/** How far a flat box has to reach past a cover, so that its corners and borders show. */
const FLAT_MARGIN = 12;
const DRAWS_ITS_OWN = "img, svg, canvas, video, iframe, embed, object, input, textarea, select, progress, meter, ul, ol, summary";
/** @type {Map<Element, { place: string, underlays: Underlay[] }>} what passes under each narrow cover */
const lanes = new Map();
const lanesAreStale = hasChanged();
/** Measuring the whole page again at each view would cost more than the views that it saves. */
let lanesHold = true;

function forgetLanes() {
  lanes.clear();
  lanesAreStale();
  lanesHold = true;
}

/**
 * @param {Element} element
 * @param {Box} view
 * @param {Axis} axis
 */
function spans(element, view, { start, end }) {
  const rect = element.getBoundingClientRect();
  return rect[end] - rect[start] >= (view[end] - view[start]) * 0.75;
}

/**
 * @param {Element} outer
 * @param {Element} inner
 * @param {Axis} across
 */
function liesAlong(outer, inner, { start, end }) {
  const [lane, rect] = [outer.getBoundingClientRect(), inner.getBoundingClientRect()];
  return rect[start] >= lane[start] - 1 && rect[end] <= lane[end] + 1;
}

/**
 * A sticky element moves only inside its parent, so nothing passes under one whose siblings all
 * stand beside it. A table's cells move over the other rows too.
 * @param {Element} element
 * @param {Axis} across
 */
function hasOwnLane(element, { start, end }) {
  const { position, display } = getComputedStyle(element);
  if (position !== "sticky" || display.startsWith("table") || !element.parentElement) return false;
  if (getComputedStyle(element.parentElement).display === "contents") return false;
  const own = element.getBoundingClientRect();
  return [...element.parentElement.childNodes].every((sibling) => {
    if (!(sibling instanceof Element)) return !(sibling instanceof Text && sibling.data.trim());
    const rect = sibling.getBoundingClientRect();
    const unknown = getComputedStyle(sibling).display === "contents";
    return sibling === element || (!unknown && Math.min(rect[end], own[end]) - Math.max(rect[start], own[start]) < 1);
  });
}

/**
 * @param {Element} element
 * @param {Box} view
 * @param {Axis} axis
 */
function isSidebar(element, view, axis) {
  const across = AXES[1 - AXES.indexOf(axis)];
  return (spans(element, view, axis) && !spans(element, view, across)) || hasOwnLane(element, across);
}

/**
 * Whether an element paints nothing but its text, a colour and its borders.
 * @param {Element} element
 */
function isFlat(element) {
  if (element.matches(DRAWS_ITS_OWN)) return false;
  const hasPseudo = ["::before", "::after"].some((pseudo) => !/^(none|normal|"")$/.test(getComputedStyle(element, pseudo).content)
    || /absolute|fixed/.test(getComputedStyle(element, pseudo).position));
  const { backgroundImage, transform } = getComputedStyle(element);
  return !hasPseudo && backgroundImage === "none" && transform === "none";
}

/**
 * @param {Box} box
 * @param {Element} scroller
 * @returns {Box}
 */
function inContent({ left, top, right, bottom }, scroller) {
  const [x, y] = AXES.map((axis) => scrollPosition(scroller, axis));
  return { left: left + x, top: top + y, right: right + x, bottom: bottom + y };
}

/** @param {Node} node */
function rangeAround(node) {
  const range = new Range();
  range.selectNode(node);
  return range;
}

/**
 * @param {Element} cover
 * @param {Element} scroller
 * @param {Axis} across
 */
function underlaysOf(cover, scroller, across) {
  const own = cover.getBoundingClientRect();
  const place = [own[across.start], own[across.end], scrollPosition(scroller, across), ...AXES.map((axis) => scrollRange(scroller, axis))].join();
  if (!lanes.has(cover)) {
    const floating = new Set(surveyed().floating);
    /** @type {(element: Element | null) => boolean} */
    const floats = (element) => element !== null && (floating.has(element) || floats(parentOf(element)));
    const isInLane = (/** @type {Box} */ box) => box[across.end] > own[across.start] && box[across.start] < own[across.end];
    const underlays = subtreeOf(isPage(scroller) ? document : scroller).flatMap((element) => {
      if (!isInLane(extentOf(element)) || holds(cover, element)) return [];
      const texts = [...(shadowOf(element) ?? element).childNodes].filter((node) => node instanceof Text && node.data.trim());
      return [element, ...texts.map(rangeAround)].filter((shape) => isInLane(shape.getBoundingClientRect())).map((shape) => (
        { shape, box: inContent(shape.getBoundingClientRect(), scroller), isFlat: shape === element && isFlat(element), floats: floats(element) }));
    });
    lanes.set(cover, { place, underlays });
  }
  return lanes.get(cover)?.place === place ? lanes.get(cover)?.underlays : undefined;
}

/**
 * A narrow cover, such as a button in the margin, hides nothing while only flat boxes lie under it: they
 * look the same just before and after it.
 * @param {Element} cover
 * @param {Element} scroller
 * @param {Axis} axis
 */
function hidesNothing(cover, scroller, axis) {
  const [across, view, rect] = [AXES[1 - AXES.indexOf(axis)], windowOf(scroller), cover.getBoundingClientRect()];
  lanesHold &&= !lanesAreStale();
  const isNarrow = rect[across.end] - rect[across.start] < (view[across.end] - view[across.start]) / 4;
  const underlays = lanesHold && isNarrow && view.scale === 1 && underlaysOf(cover, scroller, across);
  if (!underlays) return false;
  const hidden = inContent(rect, scroller);
  return underlays.every((underlay) => {
    const box = underlay.floats ? inContent(underlay.shape.getBoundingClientRect(), scroller) : underlay.box;
    const passes = box[axis.start] <= hidden[axis.start] - FLAT_MARGIN && box[axis.end] >= hidden[axis.end] + FLAT_MARGIN;
    return !overlap(box, hidden) || (underlay.isFlat && passes);
  });
}

/**
 * The longest stretch of a scroller's window in which nothing is hidden by what floats over it.
 * @param {Element} element
 * @param {Axis} axis
 * @returns {[number, number]} in the viewport
 */
function clearBand(element, axis) {
  const view = windowOf(element);
  const length = view[axis.end] - view[axis.start];
  const { floating, placed } = surveyed();
  const over = isPage(element) ? floating : [...floating, ...placed.filter((other) => !holds(element, other))];
  const across = AXES[1 - AXES.indexOf(axis)];
  const shown = over.filter(
    (other) => !holds(other, element) && other.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
  );
  // No scrolling gets out from under a sidebar or a backdrop.
  const sidebars = shown.filter((other) => isSidebar(other, view, axis));
  const covered = shown
    .filter((other) => overlap(other.getBoundingClientRect(), view) && !spans(other, view, axis))
    .filter((other) => !sidebars.some((bar) => holds(bar, other) && liesAlong(bar, other, across)))
    .filter((other) => !(isPage(element) && hidesNothing(other, element, axis)))
    .flatMap((other) => overlap(other.getBoundingClientRect(), view) ?? [])
    .map((box) => [box[axis.start], box[axis.end]])
    .sort(([one], [other]) => one - other);
  /** @type {[number, number]} */
  let longest = [view[axis.start], view[axis.start]];
  let from = view[axis.start];
  for (const [start, end] of [...covered, [view[axis.end], view[axis.end]]]) {
    if (start - from > longest[1] - longest[0]) longest = [from, start];
    from = Math.max(from, end);
  }
  const least = length / 8;
  return longest[1] - longest[0] >= least ? longest : [view[axis.start] + 3 * least, view[axis.start] + 4 * least];
}

/**
 * What follows a sticky element may slide over it, as in a stack of cards. This gives the scroll position at which
 * each would stick, if the view has only its first part.
 * @param {Element} scroller
 * @param {Axis} axis
 * @returns {[Element, number][]}
 */
function stickingPositions(scroller, axis) {
  const view = windowOf(scroller);
  const sticky = surveyed().floating.filter((element) => getComputedStyle(element).position === "sticky" && overlap(element.getBoundingClientRect(), view));
  return sticky.flatMap((element) => {
    const rect = element.getBoundingClientRect();
    const way = (rect[axis.start] - view[axis.start]) / view.scale - parseFloat(getComputedStyle(element)[axis.start]);
    const isOwn = isPage(scroller) ? isPage(outerScroller(element)) : outerScroller(element) === scroller;
    // A card has cards after it, however narrow it is.
    const isCard = !isSidebar(element, view, axis) || (element.nextElementSibling && getComputedStyle(element.nextElementSibling).position === "sticky");
    const isCutOff = way >= 1 && isOwn && isCard && rect[axis.end] > clearBand(scroller, axis)[1];
    return isCutOff ? [[element, Math.floor(scrollPosition(scroller, axis) + way)]] : [];
  });
}
