// The report's data, and the one way in which text enters the page: as text nodes.
/* exported data, STATUSES, byId, make, toggle, worstOf, placeName */

/**
 * @typedef {"fail" | "unstable" | "not-run" | "accepted" | "pass"} Status
 * @typedef {{x: number, y: number, width: number, height: number}} Rect
 * @typedef {{element: string, changes: Record<string, [string, string]>, note?: string}} Cause
 * @typedef {{rect: Rect, causes: Cause[]}} Area
 * @typedef {{mismatch: number, mean: number}} Scores
 *
 * @typedef {object} View One shot. A path is empty if its file wasn't written.
 * @property {string} label
 * @property {boolean} [changed]
 * @property {string} [reference]
 * @property {string} [candidate]
 * @property {string} [diff]
 * @property {Area[]} [areas]
 *
 * @typedef {object} Comp
 * @property {{name: string, rect: Rect, passed: boolean}[]} outlines
 * @property {Rect[]} masks
 * @property {number} coverage
 * @property {{measured: Scores, budget: Scores} | null} scored
 *
 * @typedef {object} Check
 * @property {string} layer
 * @property {Status} status
 * @property {string} reason
 * @property {boolean} [acceptable]
 * @property {View[]} [views]
 * @property {[string, string][]} [files]
 * @property {[string, string]} [captions]
 * @property {string} [diff]
 * @property {string} [log]
 * @property {Comp} [comp]
 *
 * @typedef {{scenario: string, profile: string, name: string, config?: string, checks: Check[]}} Place
 * @typedef {[place: number, check: number]} Position
 * @typedef {{status: Status, declared?: boolean, layers: string, lines: string[], members: Position[]}} Group
 * @typedef {Node | string | false | undefined} Child
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {{places: Place[], groups: Group[]}} */
const data = JSON.parse(byId("data").textContent ?? "");

/** @type {Status[]} The worst first. */
const STATUSES = ["fail", "unstable", "not-run", "accepted", "pass"];

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * A button that is on or off.
 * @param {boolean} pressed
 * @param {() => void} act
 * @param {Child[]} children
 */
function toggle(pressed, act, ...children) {
  const button = make("button", "", ...children);
  button.setAttribute("aria-pressed", String(pressed));
  button.addEventListener("click", act);
  return button;
}

/** @param {Check[]} checks */
function worstOf(checks) {
  return STATUSES.find((status) => checks.some((check) => check.status === status)) ?? "pass";
}

/** @param {Place} place */
function placeName(place) {
  return place.name ? `${place.scenario} › ${place.name}` : place.scenario;
}
