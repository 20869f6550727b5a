// The elements under some areas, with their styles, so that a report can say why pixels changed.
/* global allElements, parentOf, ownTextOf, labelOf, collapse, textOf, overlap, boxOf, isPasswordField */
/* exported describe */

const MOST_IN_AN_AREA = 40;
const MOST_DESCRIBED = 200;
const REPEATED_STYLES = /^--|(^|-)(block|inline)(-|$)|-(start|end)-(start|end)-|^caret-animation|tap-highlight/;
const RESTLESS = {
  canvas: "it is a canvas, which may draw from a source that parity doesn't control",
  "video, audio": "it plays media",
  "iframe, object, embed": "it embeds another document",
  img: "it is an image, whose bytes or frame may differ",
  "marquee, progress": "the browser animates it",
};

/**
 * @param {Element} element
 * @returns {string}
 */
function pathOf(element) {
  const parent = parentOf(element);
  const siblings = [...(element.parentNode?.childNodes ?? [])].filter((other) => other.nodeName === element.nodeName);
  return `${parent ? `${pathOf(parent)}/` : ""}${element.localName}[${siblings.indexOf(element)}]`;
}

/**
 * @param {Element} element
 * @param {string} pseudo
 */
function stylesOf(element, pseudo) {
  const used = getComputedStyle(element, pseudo);
  // These keep `auto` and percentages, so that what was only pushed aside shows no change.
  const computed = pseudo ? undefined : element.computedStyleMap?.();
  const names = [...used].filter((name) => !REPEATED_STYLES.test(name));
  const styles = Object.fromEntries(names.map((name) => [name, computed?.getAll(name).join(", ") ?? used.getPropertyValue(name)]));
  if (element instanceof HTMLImageElement && !pseudo) styles.src = element.currentSrc.replace(location.origin, "").slice(0, 200);
  if (element instanceof HTMLInputElement && !pseudo) styles.checked = String(element.checked);
  return styles;
}

/** @param {Box[]} areas */
function describe(areas) {
  const all = allElements();
  const boxes = all.map((element) => element.getBoundingClientRect());
  const chosen = new Set();
  for (const area of areas) {
    const under = all.filter((_, index) => overlap(boxes[index], area)).slice(0, MOST_IN_AN_AREA);
    for (const element of chosen.size < MOST_DESCRIBED ? under : []) {
      // What pushed an element aside is often the one before it.
      chosen.add(element.previousElementSibling);
      for (let above = /** @type {Element | null} */ (element); above; above = parentOf(above)) chosen.add(above);
    }
  }
  return all.filter((element) => chosen.has(element) && !element.matches("head, script, style")).flatMap((element) => {
    const drawn = ["::before", "::after"].filter((pseudo) => !/^(none|normal)$/.test(getComputedStyle(element, pseudo).content));
    const isField = element.matches("input, textarea, select") && !isPasswordField(element);
    const text = isField ? textOf(element) : ownTextOf(element);
    return ["", ...drawn].map((pseudo) => ({
      path: pathOf(element) + (pseudo && `/${pseudo}`),
      label: labelOf(element) + pseudo,
      box: boxOf(element.getBoundingClientRect()),
      text: pseudo ? "" : collapse(text).slice(0, 300),
      styles: stylesOf(element, pseudo),
      restless: Object.entries(RESTLESS).find(([selector]) => element.matches(selector))?.[1] ?? null,
    }));
  });
}
