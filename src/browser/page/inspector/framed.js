// Fixed text that shows only through an opening in the page, so that scrolling brings out one part after another.
// A picture needs no such care, since it is compared by its bytes.
/* global surveyed, allElements, ancestryOf, holds, isShownWithin, elementAt, viewportBox, overlap */
/* exported framedElements */

/** @typedef {() => Box} Opening where it is now */

/** Of the viewport's height. A lower opening is a margin, through which nobody reads. */
const LEAST_OPENING = 1 / 8;

/**
 * @param {Element[]} around
 * @returns {Opening | undefined}
 */
function cutOutAmong(around) {
  const cutsOut = (/** @type {CSSStyleDeclaration} */ { clipPath, clip }) => clipPath !== "none" || clip !== "auto";
  const frame = around.findLast((above) => cutsOut(getComputedStyle(above)));
  return frame && (() => frame.getBoundingClientRect());
}

/** @param {Element} element */
function isOpaque(element) {
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  return !/^rgba|\//.test(backgroundColor) || backgroundImage !== "none" || element.matches("img, video");
}

/**
 * The tallest stretch between two opaque blocks, if the element lies behind the page. What shows above the first
 * block or below the last is in the first or the last view.
 * @param {Element} element
 * @returns {Opening | undefined}
 */
function stretchBetweenBlocks(element) {
  const view = viewportBox();
  const box = overlap(element.getBoundingClientRect(), view);
  if (!box || !isShownWithin(element)) return undefined;
  const [x, y] = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
  const scrolls = (/** @type {Element} */ other) => !holds(other, element) && !surveyed().floating.some((floating) => holds(floating, other));
  const [{ zIndex, pointerEvents }, hit] = [getComputedStyle(element), elementAt({ x, y })];
  if (!(Number(zIndex) < 0 || (pointerEvents !== "none" && hit && scrolls(hit)))) return undefined;

  const blocks = allElements().map((block) => ({ block, rect: block.getBoundingClientRect() }))
    .filter(({ block, rect }) => rect.left <= x && x < rect.right && isOpaque(block) && scrolls(block))
    .sort((one, other) => one.rect.top - other.rect.top);
  /** @type {Opening | undefined} */
  let opening;
  let [[upper], tallest] = [blocks, (view.bottom - view.top) * LEAST_OPENING];
  for (const lower of blocks) {
    const [above, height] = [upper.block, lower.rect.top - upper.rect.bottom];
    if (height >= tallest) {
      tallest = height;
      opening = () => ({ ...view, top: above.getBoundingClientRect().bottom, bottom: lower.block.getBoundingClientRect().top });
    }
    if (lower.rect.bottom > upper.rect.bottom) upper = lower;
  }
  return opening;
}

/** @returns {Map<Element, Opening>} */
function framedElements() {
  const { floating } = surveyed();
  return new Map(floating.filter((element) => getComputedStyle(element).position === "fixed").flatMap((element) => {
    const around = ancestryOf(element).slice(0, -1);
    if (around.some((above) => floating.includes(above)) || !element.textContent?.trim()) return [];
    const opening = cutOutAmong(around) ?? stretchBetweenBlocks(element);
    return opening ? [[element, opening]] : [];
  }));
}
