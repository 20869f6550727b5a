// The elements under some areas, with their styles, so that a report can say why pixels changed.
/* global allElements, parentOf, ownTextOf, labelOf, collapse, textOf, overlap, boxOf, isPasswordField, sheetRules, hashOf */
/* exported describe */

/** Without typed styles, elements can't share one description, and each costs a millisecond or two. */
const MOST_DESCRIBED = "computedStyleMap" in Element.prototype ? 3000 : 500;
const LONGEST_DESCRIBED_TEXT = 300;
const PSEUDO_ELEMENTS = ["::before", "::after"];
const DECLARATION = /([\w-]+): ((?:"(?:\\.|[^"\\])*"|[^;"])*);/g;
const UNSTYLED_ATTRIBUTE = /^(aria-|data-|on)|^(title|alt)$/;
const REPEATED_STYLES = /^--|(^|-)(block|inline)(-|$)|-(start|end)-(start|end)-|^caret-animation|tap-highlight/;
/** `getComputedStyle` gives these as they were laid out. Typed styles keep `auto` and percentages, but take twice as long. */
const LAID_OUT_STYLES = /^(margin|padding|grid-template|transform)|(^|-)(width|height|origin)$|^(top|right|bottom|left)$/;
const RESTLESS = {
  canvas: "it is a canvas, which may draw from a source that parity doesn't control",
  "video, audio": "it plays media",
  "iframe, object, embed": "it embeds another document",
  img: "it is an image, whose bytes or frame may differ",
  "marquee, progress": "the browser animates it",
};
/** @type {string[]} Every element has the same, but for custom properties. */
let styleNames = [];
/** @type {Set<string>} */
let laidOutNames = new Set();

/**
 * @param {Element} element
 * @param {Map<Element, string>} known the paths that have been given
 * @returns {string}
 */
function pathOf(element, known) {
  const parent = parentOf(element);
  let place = 0;
  for (let other = element.previousElementSibling; other; other = other.previousElementSibling) place += Number(other.nodeName === element.nodeName);
  const path = `${parent ? `${known.get(parent) ?? pathOf(parent, known)}/` : ""}${element.localName}[${place}]`;
  known.set(element, path);
  return path;
}

/**
 * @param {Element} element
 * @param {string} pseudo
 */
function stylesOf(element, pseudo) {
  const used = getComputedStyle(element, pseudo);
  // With these, what was only pushed aside shows no change.
  const typed = pseudo ? undefined : element.computedStyleMap?.();
  if (!styleNames.length) {
    styleNames = [...used].filter((name) => !REPEATED_STYLES.test(name));
    laidOutNames = new Set(styleNames.filter((name) => LAID_OUT_STYLES.test(name)));
  }
  /** @type {Map<string, string>} */
  const styles = new Map();
  for (const name of styleNames) styles.set(name, typed && laidOutNames.has(name) ? typed.getAll(name).join(", ") : used.getPropertyValue(name));
  if (element instanceof HTMLImageElement && !pseudo) styles.set("src", element.currentSrc.replace(location.origin, "").slice(0, 200));
  if (element instanceof HTMLInputElement && !pseudo) styles.set("checked", String(element.checked));
  if (element instanceof HTMLImageElement && !pseudo) styles.set("loaded", String(element.naturalWidth > 0 || !element.complete));
  if (element instanceof HTMLCanvasElement && !pseudo) styles.set("drawing", drawingOf(element));
  return styles;
}

/** @param {HTMLCanvasElement} canvas */
function drawingOf(canvas) {
  try {
    return String(hashOf(canvas.toDataURL()));
  } catch {
    // It holds another origin's picture.
    return "";
  }
}

/** @param {string} text */
function withinLimit(text) {
  return text.length > LONGEST_DESCRIBED_TEXT ? `${text.slice(0, LONGEST_DESCRIBED_TEXT).toWellFormed()}…` : text;
}

/**
 * @param {string} selector
 * @param {CSSStyleDeclaration | undefined} style
 */
function writtenRule(selector, style) {
  const found = [...(style?.cssText ?? "").matchAll(DECLARATION)];
  return { selector, declarations: found.map(([, property, value]) => [property, withinLimit(value)]) };
}

/**
 * Gives the rules that an element matches now, each with its place among those of its root.
 * @param {Element[]} elements all that will be asked about, with their ancestors and earlier siblings
 * @returns {(element: Element, pseudo: string) => (SheetRule & { index: number })[]}
 */
function ruleFinder(elements) {
  const classes = new Set(elements.flatMap((element) => [...element.classList]).map((name) => name.toLowerCase()));
  /** @type {Map<Element, Record<string, (SheetRule & { index: number })[]>>} */
  const found = new Map(elements.map((element) => [element, { "": [], "::before": [], "::after": [] }]));
  for (const [root, members] of Map.groupBy(elements, (element) => /** @type {Document | ShadowRoot} */ (element.getRootNode()))) {
    const { rules } = sheetRules(root, classes);
    const holdingQueries = new Set([...new Set(rules.flatMap(({ media }) => media))].filter((query) => matchMedia(query).matches));
    const holding = rules.filter(({ media }) => media.every((query) => holdingQueries.has(query)));
    // One rule at a time, since a browser keeps only its last few selectors parsed.
    for (const rule of holding.map((rule, index) => ({ ...rule, index }))) {
      for (const pseudo of ["", ...PSEUDO_ELEMENTS].filter((pseudo) => rule.selector.includes(pseudo))) {
        const selector = pseudo ? rule.selector.replaceAll(pseudo, ":where(*)") : rule.selector;
        for (const element of matching(members, selector)) found.get(element)?.[pseudo].push(rule);
      }
    }
  }
  return (element, pseudo) => found.get(element)?.[pseudo] ?? [];
}

/**
 * @param {Element[]} elements
 * @param {string} selector
 */
function matching(elements, selector) {
  try {
    return elements.filter((element) => element.matches(selector));
  } catch {
    // A part that only one engine knows.
    return [];
  }
}

/**
 * Beside its parent's styles and its rules, all that an element's styles depend on. Null if there is more.
 * @param {Element} element
 * @param {string} pseudo
 * @param {SheetRule[]} rules
 */
function styleInputs(element, pseudo, rules) {
  const hasOwnState = element.matches("input, select, option, img, canvas, :focus, [part]") || element.getAnimations({ subtree: Boolean(pseudo) }).length > 0;
  const hasHiddenRules = element.localName.includes("-") || element.assignedSlot || rules.some(({ containers }) => containers.length > 0);
  if (!element.computedStyleMap || hasOwnState || hasHiddenRules) return null;
  const attributes = element.getAttributeNames().filter((name) => !UNSTYLED_ATTRIBUTE.test(name));
  const { width, height } = element.getBoundingClientRect();
  // The styles of a pseudo-element are given as they were laid out.
  return [element.localName, pseudo && [pseudo, width, height], attributes.map((name) => [name, name === "href" || element.getAttribute(name)])];
}

/** @param {Box[]} areas */
function elementsIn(areas) {
  const all = allElements();
  const under = all.filter((element) => {
    const box = element.getBoundingClientRect();
    return areas.some((area) => overlap(box, area));
  });
  const chosen = new Set();
  for (const element of under) {
    if (chosen.size >= MOST_DESCRIBED) break;
    // What pushed an element aside is often the one before it.
    chosen.add(element.previousElementSibling);
    for (let above = /** @type {Element | null} */ (element); above && !chosen.has(above); above = parentOf(above)) chosen.add(above);
  }
  // The other side may show these.
  const hidden = under.flatMap((element) => [...element.children]).filter((child) => child.getClientRects().length === 0);
  for (const child of hidden) if (chosen.size < MOST_DESCRIBED && chosen.has(child.parentElement)) chosen.add(child);
  return all.filter((element) => chosen.has(element) && !element.matches("head, script, style, template"));
}

/** @param {Box[]} areas */
function describe(areas) {
  const elements = elementsIn(areas);
  const rulesOf = ruleFinder(elements);
  /** @type {Map<Element | string | null, number>} The first description with the styles of an element, or of some inputs. */
  const firsts = new Map();
  /** @type {Map<Element, string>} */
  const paths = new Map();
  let count = 0;
  /** @type {Map<string, string>} */
  let lastStyles = new Map();
  /** Most of some 350 styles are the same for all, so each description gives only those that the last one didn't have. */
  const editsTo = (/** @type {Map<string, string>} */ styles) => {
    /** @type {Record<string, string | null>} */
    const edits = {};
    for (const name of lastStyles.keys()) if (!styles.has(name)) edits[name] = null;
    styles.forEach((value, name) => lastStyles.get(name) === value || (edits[name] = value));
    lastStyles = styles;
    return edits;
  };
  return elements.flatMap((element) => {
    const drawn = PSEUDO_ELEMENTS.filter((pseudo) => !/^(none|normal)$/.test(getComputedStyle(element, pseudo).content));
    const isField = element.matches("input, textarea, select") && !isPasswordField(element);
    const text = isField ? textOf(element) : ownTextOf(element);
    return ["", ...drawn].map((pseudo) => {
      const [index, rules] = [count++, rulesOf(element, pseudo)];
      const inputs = styleInputs(element, pseudo, rules);
      const kind = inputs && JSON.stringify([firsts.get(pseudo ? element : parentOf(element)), inputs, rules.map((rule) => rule.index)]);
      const first = firsts.get(kind) ?? index;
      if (kind) firsts.set(kind, first);
      if (!pseudo) firsts.set(element, first);
      const inline = pseudo ? undefined : /** @type {HTMLElement} */ (element).style;
      return {
        path: pathOf(element, paths) + (pseudo && `/${pseudo}`),
        label: (element.matches("html, body") ? element.localName : labelOf(element)) + pseudo,
        box: boxOf(element.getBoundingClientRect()),
        text: pseudo ? "" : withinLimit(collapse(text)),
        styleEdits: first === index ? editsTo(stylesOf(element, pseudo)) : {},
        rules: first === index ? [...rules.map(({ selector, style }) => writtenRule(selector, style)), writtenRule("", inline)] : [],
        styledLike: first === index ? null : first,
        restless: Object.entries(RESTLESS).find(([selector]) => element.matches(selector))?.[1] ?? null,
      };
    });
  });
}
