// Finds where images are drawn, and takes single ones out of the paint without touching the DOM.
// An <img> has its picture moved out of its box, and a background layer is given no size. So borders,
// gradients, layout and the network all stay as they are.
/* global allElements, labelOf */
/* exported findImages, suppressImages, overriddenImages, restoreImages, geometry */

/**
 * A place that may draw an image.
 * @typedef {object} Surface
 * @property {Element} element
 * @property {string} pseudo
 * @property {string[]} addresses more than one if the browser chooses among them
 * @property {string} [property] the style that suppresses it
 * @property {number} [layer] of the background
 * @property {string} [obstacle] the kind of coverage failure that it is for a declared file
 */

/** @typedef {{ element: Element, pseudo: string, property: string, value: string }} Suppression */

const OTHER_IMAGE_STYLES = ["content", "border-image-source", "list-style-image", "mask-image"];
/** A page may answer each transition with another. */
const TRANSITION_ROUNDS = 10;

/** @type {Surface[]} */
let surfaces = [];
/** @type {Suppression[]} */
let suppressions = [];
/** @type {Map<Document | ShadowRoot, CSSStyleSheet>} */
const suppressingSheets = new Map();

/**
 * The items of a computed list, such as the layers of a background.
 * @param {string} list
 */
function listItems(list) {
  const items = [""];
  let depth = 0;
  for (const piece of list.match(/"(?:\\.|[^"\\])*"|[(),]|[^"(),]+/g) ?? []) {
    depth += Number(piece === "(") - Number(piece === ")");
    if (piece === "," && depth === 0) items.push("");
    else items[items.length - 1] += piece;
  }
  return items.map((item) => item.trim());
}

/** @param {string} value a computed one */
function addressesIn(value) {
  return [...value.matchAll(/url\("((?:\\.|[^"\\])*)"\)/g)].map(([, address]) => address.replace(/\\(.)/g, "$1"));
}

/**
 * @param {Element} element
 * @returns {Omit<Surface, "element" | "pseudo"> | undefined}
 */
function ownSurface(element) {
  if (element instanceof HTMLImageElement) return { addresses: [element.currentSrc], property: "object-position" };
  if (element instanceof SVGImageElement) {
    const addresses = [URL.parse(element.href.baseVal, element.baseURI)?.href ?? ""];
    return { addresses, property: "opacity", obstacle: "svg" };
  }
  if (element.matches("canvas")) return { addresses: [], obstacle: "canvas" };
  if (element.matches("svg:has(use, feImage)")) return { addresses: [], obstacle: "svg" };
  if (element.matches("iframe, frame, object, embed, video, input[type=image]")) {
    return { addresses: [], obstacle: "embedded-content" };
  }
  return undefined;
}

/**
 * @param {Element} element
 * @returns {Generator<Surface>}
 */
function* surfacesOf(element) {
  const own = ownSurface(element);
  if (own) yield { element, pseudo: "", ...own };
  for (const pseudo of ["", "::before", "::after"]) {
    const style = getComputedStyle(element, pseudo);
    if (pseudo && ["none", "normal"].includes(style.content)) continue;
    for (const [layer, addresses] of listItems(style.backgroundImage).map(addressesIn).entries()) {
      if (addresses.length) yield { element, pseudo, addresses, property: "background-size", layer };
    }
    for (const name of OTHER_IMAGE_STYLES) {
      const addresses = addressesIn(style.getPropertyValue(name));
      if (addresses.length) yield { element, pseudo, addresses, obstacle: `css-${name}` };
    }
  }
}

function findImages() {
  surfaces = allElements().flatMap((element) => [...surfacesOf(element)]);
  return {
    intercepted: Boolean(navigator.serviceWorker?.controller),
    surfaces: surfaces.map(({ element, pseudo, addresses, property, layer, obstacle }) => ({
      label: `${labelOf(element)}${pseudo}${layer === undefined ? "" : " background"}`,
      addresses,
      suppressible: Boolean(property),
      obstacle: element.getRootNode() === document ? obstacle : "shadow-content",
    })),
  };
}

/**
 * @param {Element} element
 * @returns {string}
 */
function selectorOf(element) {
  const parent = /** @type {ParentNode} */ (element.parentNode);
  if (parent === document) return ":root";
  const place = [...parent.children].indexOf(element) + 1;
  return `${parent instanceof Element ? selectorOf(parent) : ":host"} > :nth-child(${place})`;
}

/**
 * @param {Surface} surface
 * @param {Surface[]} chosen all that are suppressed with it, some of which may be its other layers
 */
function suppressingValue({ element, pseudo, property }, chosen) {
  if (property === "opacity") return "0";
  if (property === "object-position") return "-100000px -100000px";
  const style = getComputedStyle(element, pseudo);
  const sizes = listItems(style.backgroundSize);
  const layers = chosen.filter((other) => other.element === element && other.pseudo === pseudo);
  return listItems(style.backgroundImage)
    .map((_, layer) => (layers.some((other) => other.layer === layer) ? "0px 0px" : sizes[layer % sizes.length]))
    .join(", ");
}

/**
 * Makes a change of style, and takes the transitions that it sets off to their end.
 * @param {() => void} change
 */
function changeAtOnce(change) {
  const roots = [...suppressingSheets.keys()];
  const known = new Set(roots.flatMap((root) => root.getAnimations()));
  change();
  for (let round = 0; round < TRANSITION_ROUNDS; round++) {
    const running = roots.flatMap((root) => root.getAnimations());
    const setOff = running.filter((animation) => animation instanceof CSSTransition && !known.has(animation));
    if (!setOff.length) return;
    for (const transition of setOff) transition.finish();
  }
}

/** @param {number[]} indices of what `findImages` gave */
function suppressImages(indices) {
  const chosen = indices.map((index) => surfaces[index]);
  suppressions = chosen.map((surface) => {
    const { element, pseudo, property = "" } = surface;
    return { element, pseudo, property, value: suppressingValue(surface, chosen) };
  });
  for (const { element, pseudo, property, value } of suppressions) {
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    const sheet = suppressingSheets.get(root) ?? new CSSStyleSheet();
    // In a layer, an important style outranks those of ordinary sheets, however specific they are.
    sheet.insertRule(`@layer { ${selectorOf(element)}${pseudo} { ${property}: ${value} !important } }`);
    suppressingSheets.set(root, sheet);
  }
  changeAtOnce(() => suppressingSheets.forEach((sheet, root) => root.adoptedStyleSheets.push(sheet)));
}

/** The elements on which the page's own style wins over the suppression. */
function overriddenImages() {
  const holds = (/** @type {Suppression} */ { element, pseudo, property, value }) =>
    getComputedStyle(element, pseudo).getPropertyValue(property) === value;
  return suppressions.filter((one) => !holds(one)).map(({ element, pseudo }) => labelOf(element) + pseudo);
}

function restoreImages() {
  changeAtOnce(() => {
    for (const [root, sheet] of suppressingSheets) {
      const place = root.adoptedStyleSheets.indexOf(sheet);
      if (place >= 0) root.adoptedStyleSheets.splice(place, 1);
    }
  });
  suppressingSheets.clear();
}

/** Where each element is, and how far it is scrolled. */
function geometry() {
  return allElements().map((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x, y, width, height, element.scrollLeft, element.scrollTop];
  });
}
