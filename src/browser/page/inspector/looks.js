// An element's look: its state, less the numbers that an animation runs through. Two moments at which
// all visible elements have the same looks need only one shot.
/* global AXES, allElements, attributesOf, ownTextOf, parentOf, isPage, overlap, viewportBox, clientBox */
/* exported lookOf, withoutNumbers, extentOf, clipOf, isFaint, isShownWithin, visibleLooks */

/** @param {string} text */
function withoutNumbers(text) {
  return text.replace(/(?:url|rgba?|hsla?)\([^)]*\)|-?\.?\d[\d.,]*(?:e-?\d+)?/g, (found) => (found.includes("(") ? found : "#"));
}

/**
 * @param {Element} element
 * @param {string} text
 */
function lookOf(element, text) {
  const attributes = attributesOf(element).map(([name, value]) => {
    const steady = name === "style" ? value.replace(/(^|\s)opacity:[^;]*;?/, "").trim() : value;
    return `${name}=${/^(class|src|srcset)$/.test(name) ? steady : withoutNumbers(steady)}`;
  });
  return [element.localName, ...attributes, text].join("\n");
}

/** @param {Element} element */
function isFaint(element) {
  return Number(getComputedStyle(element).opacity) < 0.5;
}

/**
 * An element's box, with the content that flows out of it.
 * @param {Element} element
 * @returns {Box}
 */
function extentOf(element) {
  const { display, overflow } = getComputedStyle(element);
  const range = new Range();
  if (display === "contents") range.selectNodeContents(element);
  const { left, top, right, bottom } = (display === "contents" ? range : element).getBoundingClientRect();
  const [wider, taller] = AXES.map((axis) => (overflow === "visible" && !isPage(element) ? element[axis.whole] - element[axis.client] : 0));
  const isRtl = wider > 0 && element.matches(":dir(rtl)");
  return { left: isRtl ? left - wider : left, top, right: isRtl ? right : right + wider, bottom: bottom + taller };
}

/**
 * The part of the screen in which an element's ancestors let it show.
 * @param {Element} element
 * @param {Box} [screen] given one, scrollers don't clip, since they can bring the element into it
 * @returns {Box | undefined}
 */
function clipOf(element, screen) {
  /** @type {Box | undefined} */
  let clip = screen ?? viewportBox();
  let { position } = getComputedStyle(element);
  for (let above = parentOf(element); clip && above && position !== "fixed"; above = parentOf(above)) {
    const style = getComputedStyle(above);
    // A box that is placed absolutely escapes those that aren't placed at all.
    if (position === "absolute" && style.position === "static" && style.transform === "none") continue;
    position = style.position;
    if (screen && /auto|scroll/.test(style.overflowY)) break;
    if (style.overflow !== "visible" && !isPage(above) && !/^(inline|contents)$/.test(style.display)) clip = overlap(clip, clientBox(above));
  }
  return clip;
}

/**
 * Whether an element is plain to see, in the viewport or in a larger `screen`.
 * @param {Element} element
 * @param {Box} [screen]
 */
function isShownWithin(element, screen) {
  const shown = overlap(element.getBoundingClientRect(), screen ?? viewportBox());
  if (!shown || !element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) || isFaint(element)) return false;
  const clip = clipOf(element, screen);
  return Boolean(clip && overlap(shown, clip));
}

function visibleLooks() {
  const visible = allElements().filter((element) => isShownWithin(element));
  return [...new Set(visible.map((element) => lookOf(element, ownTextOf(element).slice(0, 500))))];
}
