// What a person can scroll, and how much of it fixed and sticky things leave uncovered.
/* global allElements, hasChanged, holds, parentOf, overlap, viewportBox, clientBox */
/* exported AXES, surveyed, isPage, scrollsAlong, windowOf, scrollPosition, scrollRange, scrollToPosition, clearBand, outerScroller,
   settleScrollbars */

/** @typedef {(typeof AXES)[number]} Axis */

const AXES = /** @type {const} */ ([
  { start: "left", end: "right", overflow: "overflowX", client: "clientWidth", whole: "scrollWidth", offset: "scrollLeft", page: "pageLeft" },
  { start: "top", end: "bottom", overflow: "overflowY", client: "clientHeight", whole: "scrollHeight", offset: "scrollTop", page: "pageTop" },
]);
const SCROLLS = /auto|scroll/;
/** @type {{ scrollers: Element[], floating: Element[], placed: Element[] }} */
let survey = { scrollers: [], floating: [], placed: [] };
const surveyIsStale = hasChanged();
const scrollbarsAreStale = hasChanged();

/**
 * Firefox and WebKit scroll these controls whatever their `overflow` says, unless it is `hidden`.
 * @param {Element} element
 * @param {string} overflow
 */
function mayScroll(element, overflow) {
  const isList = element instanceof HTMLSelectElement && (element.multiple || element.size > 1);
  return SCROLLS.test(overflow) || ((isList || element instanceof HTMLTextAreaElement) && overflow !== "hidden");
}

/** @param {boolean} [afresh] styles can change with no change to the tree */
function surveyed(afresh) {
  if (!surveyIsStale() && !afresh) return survey;
  survey = { scrollers: [], floating: [], placed: [] };
  for (const element of allElements()) {
    const { overflow, position } = getComputedStyle(element);
    if (mayScroll(element, overflow) && !isPage(element)) survey.scrollers.push(element);
    if (position === "fixed" || position === "sticky") survey.floating.push(element);
    if (position === "absolute") survey.placed.push(element);
  }
  return survey;
}

/**
 * When a box gains a scrollbar, Chromium lays its content out again but leaves the scrollbars in
 * there as they were, until something else has those boxes laid out. What shows thus depends on
 * which earlier states happened to be laid out. This has every scroller laid out again.
 * @param {boolean} afresh even if the tree is as it was at the last call
 * @returns {boolean} whether any changed its size
 */
function settleScrollbars(afresh) {
  if (!scrollbarsAreStale() && !afresh) return false;
  const { scrollers } = surveyed(afresh);
  const sizes = () => scrollers.flatMap((element) => AXES.flatMap((axis) => [element[axis.client], element[axis.whole]])).join();
  const before = sizes();
  // An animation leaves no trace in the DOM, and this property asks for layout but moves nothing.
  const animations = scrollers.map((element) => element.animate({ shapeMargin: ["0.01px", "0.01px"] }, { fill: "both" }));
  sizes();
  for (const animation of animations) animation.cancel();
  return sizes() !== before;
}

/** The element whose `overflow` applies to the viewport. */
function viewportStyler() {
  const root = document.documentElement;
  return getComputedStyle(root).overflow === "visible" ? (document.body ?? root) : root;
}

/** @param {Element} element */
function isPage(element) {
  return element === document.documentElement || element === viewportStyler();
}

/** @param {Element} element */
function scrolling(element) {
  return isPage(element) ? (document.scrollingElement ?? element) : element;
}

/**
 * @param {Element} element
 * @param {Axis} axis
 */
function scrollRange(element, axis) {
  const view = viewportBox();
  const shown = isPage(element) ? Math.round(view[axis.end] - view[axis.start]) : element[axis.client];
  return Math.max(0, scrolling(element)[axis.whole] - shown);
}

/**
 * @param {Element} element
 * @param {Axis} axis
 */
function scrollsAlong(element, axis) {
  const overflow = getComputedStyle(isPage(element) ? viewportStyler() : element)[axis.overflow];
  return (mayScroll(element, overflow) || (isPage(element) && overflow === "visible")) && scrollRange(element, axis) > 0;
}

/**
 * @param {Element} element
 * @param {Axis} axis
 */
function scrollPosition(element, axis) {
  return scrolling(element)[axis.offset] + (isPage(element) ? viewportBox()[axis.start] : 0);
}

/**
 * @param {Element} element
 * @param {number[]} position
 */
function scrollToPosition(element, [left, top]) {
  (isPage(element) ? window : element).scrollTo({ left, top, behavior: "instant" });
  // WebKit's list boxes take only this.
  if (element instanceof HTMLSelectElement) element.scrollTop = top;
  const view = viewportBox();
  if (!isPage(element) || (view.right - view.left >= innerWidth - 1 && !view.left && !view.top)) return;
  if (Math.abs(scrollPosition(element, AXES[0]) - left) < 1 && Math.abs(scrollPosition(element, AXES[1]) - top) < 1) return;
  // A phone shows a part of a page that is too wide, and only this call pans it.
  const marker = document.createElement("div");
  const [x, y] = [Math.min(left - scrollX, innerWidth - 1), Math.min(top - scrollY, innerHeight - 1)];
  marker.style.cssText = `all: initial; position: fixed; width: 1px; height: 1px; left: ${x}px; top: ${y}px`;
  document.documentElement.append(marker);
  marker.scrollIntoView({ block: "start", inline: "start", behavior: "instant" });
  marker.remove();
}

/**
 * The box through which a scroller shows its content.
 * @param {Element} element
 */
function windowOf(element) {
  return isPage(element) ? { ...viewportBox(), scale: 1 } : clientBox(element);
}

/**
 * The nearest scroller around an element that has something to scroll, or else the page.
 * @param {Element} element
 */
function outerScroller(element) {
  for (let above = parentOf(element); above && !isPage(above); above = parentOf(above)) {
    if (AXES.some((axis) => scrollsAlong(/** @type {Element} */ (above), axis))) return above;
  }
  return document.documentElement;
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
 * The longest stretch of a scroller's window that nothing floats over.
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
  /** @type {(other: Element, along: Axis) => boolean} */
  const spans = (other, { start, end }) => {
    const rect = other.getBoundingClientRect();
    return rect[end] - rect[start] >= (view[end] - view[start]) * 0.75;
  };
  const shown = over.filter(
    (other) => !holds(other, element) && other.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
  );
  // No scrolling gets out from under a sidebar or a backdrop.
  const sidebars = shown.filter((other) => (spans(other, axis) && !spans(other, across)) || hasOwnLane(other, across));
  const covered = shown
    .filter((other) => !spans(other, axis) && !sidebars.some((bar) => holds(bar, other) && liesAlong(bar, other, across)))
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
