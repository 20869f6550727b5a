// What a person can scroll.
/* global liveIndex, hasChanged, parentOf, viewportBox, clientBox */
/* exported AXES, surveyed, viewportStyler, isPage, scrollsAlong, windowOf, scrollPosition, scrollRange, scrollToPosition, outerScroller,
   settleScrollbars */

/** @typedef {(typeof AXES)[number]} Axis */

const AXES = /** @type {const} */ ([
  { start: "left", end: "right", overflow: "overflowX", client: "clientWidth", whole: "scrollWidth", offset: "scrollLeft", page: "pageLeft" },
  { start: "top", end: "bottom", overflow: "overflowY", client: "clientHeight", whole: "scrollHeight", offset: "scrollTop", page: "pageTop" },
]);
const SCROLLS = /auto|scroll/;
/** @type {{ scrollers: Element[], clipping: Element[], floating: Element[], placed: Element[], queried: Element[],
 *   canvases: HTMLCanvasElement[], from?: unknown }} */
let survey = { scrollers: [], clipping: [], floating: [], placed: [], queried: [], canvases: [] };
const traits = liveIndex((element) => {
  const { overflow, position, containerType } = getComputedStyle(element);
  const scrolling = mayScroll(element, overflow) ? (isPage(element) ? "" : "scrollers") : overflow.includes("hidden") ? "clipping" : "";
  const placing = position === "fixed" || position === "sticky" ? "floating" : position === "absolute" ? "placed" : "";
  return `${scrolling} ${placing} ${containerType.includes("scroll-state") ? "queried" : ""}`.trim() || (element instanceof HTMLCanvasElement && "canvas");
});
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
  const index = traits(afresh);
  if (index === survey.from) return survey;
  const having = (/** @type {string} */ trait) => [...index.keys()].filter((element) => index.get(element)?.includes(trait));
  survey = { scrollers: having("scrollers"), clipping: having("clipping"), floating: having("floating"), placed: having("placed"),
    queried: having("queried"), canvases: [...index.keys()].filter((element) => element instanceof HTMLCanvasElement), from: index };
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
  const showsWholeLayout = innerWidth <= screen.width && (visualViewport?.scale ?? 1) <= 1;
  if (!isPage(element) || showsWholeLayout || (view.right - view.left >= innerWidth - 1 && !view.left && !view.top)) return;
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
