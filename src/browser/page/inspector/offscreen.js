// Finds what came and went outside the viewport while the page loaded, so that a second play can shoot it.
/* global AXES, allElements, hasChanged, ownTextOf, parentOf, overlap, viewportBox, lookOf, withoutNumbers, isShownWithin, scrollPosition,
   scrollToPosition */
/* exported ANYWHERE, noteOffScreen, missedOffScreen, visitElement, endVisit */

/** @type {Map<number, { look: string, index: number, top: number }[]>} by the number of the sample */
const offScreen = new Map();
const offScreenIsStale = hasChanged();
const ANYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
/** @type {[Element, number[]][]} */
let visitedFrom = [];

/** A clock or a countdown is not worth a second play, so numbers don't count. */
function shownAnywhere() {
  const view = viewportBox();
  return allElements().flatMap((element, index) => {
    const rect = element.getBoundingClientRect();
    if (!overlap(rect, { ...view, top: -Infinity, bottom: Infinity }) || !isShownWithin(element, ANYWHERE)) return [];
    return { look: lookOf(element, withoutNumbers(ownTextOf(element))), index, top: rect.top, isInView: Boolean(overlap(rect, view)) };
  });
}

/** @param {number} sample */
function noteOffScreen(sample) {
  if (offScreenIsStale() || !offScreen.size) offScreen.set(sample, shownAnywhere().filter(({ isInView }) => !isInView));
}

/**
 * For each sample, the elements to bring into view: one for each half screen in which something has gone since.
 * @returns {[number, number[]][]}
 */
function missedOffScreen() {
  const samples = [...offScreen].reverse();
  const known = new Set(samples.some(([, elements]) => elements.length) ? shownAnywhere().map(({ look }) => look) : []);
  offScreen.clear();
  return samples.flatMap(([sample, elements]) => {
    const gone = elements.filter(({ look }) => !known.has(look)).sort((one, other) => one.top - other.top);
    for (const { look } of gone) known.add(look);
    /** @type {typeof gone} */
    const chosen = [];
    for (const element of gone) if (element.top > (chosen.at(-1)?.top ?? -Infinity) + innerHeight / 2) chosen.push(element);
    return chosen.length ? [/** @type {[number, number[]]} */ ([sample, chosen.map(({ index }) => index)])] : [];
  });
}

/** @param {number} index */
function visitElement(index) {
  const element = allElements()[index];
  visitedFrom = [];
  for (let above = element && parentOf(element); above; above = parentOf(above)) {
    visitedFrom.push([above, AXES.map((axis) => scrollPosition(/** @type {Element} */ (above), axis))]);
  }
  element?.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
}

function endVisit() {
  for (const [element, position] of visitedFrom.splice(0)) scrollToPosition(element, position);
}
