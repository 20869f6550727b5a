// The document as it is drawn: through shadow roots, closed ones too.
/* global watchTree, noteAdded, liveIndex */
/* exported drawnChildren, subtreeOf, ownTextOf, attributesOf, adoptRoot, shadowOf, parentOf, holds, allRoots, allElements, frameOwners, isVisible, tagTest, collapse, textOf, labelOf, boxOf, overlap, viewportBox, clientBox */

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();

/** @param {ShadowRoot} root */
function adoptRoot(root) {
  closedRoots.set(root.host, root);
  noteAdded(root.host);
}

addEventListener("parity-root", (event) => {
  adoptRoot(/** @type {ShadowRoot} */ (/** @type {SubmitEvent} */ (event).submitter?.getRootNode()));
});

/** @param {Element} element */
function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element);
}

/**
 * The element that this one is drawn inside.
 * @param {Element} element
 * @returns {Element | null}
 */
function parentOf(element) {
  const parent = element.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  const slots = parent instanceof Element ? (shadowOf(parent)?.querySelectorAll("slot") ?? []) : [];
  return [...slots].find((slot) => slot.assignedElements().includes(element)) ?? element.parentElement;
}

/**
 * The nodes that are drawn inside an element.
 * @param {Element} element
 * @returns {Node[]}
 */
function drawnChildren(element) {
  const nodes = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (!nodes.length) for (let node = (shadowOf(element) ?? element).firstChild; node; node = node.nextSibling) nodes.push(node);
  return nodes;
}

/**
 * @param {Element} outer
 * @param {Element | null} inner
 */
function holds(outer, inner) {
  while (inner && inner !== outer) inner = parentOf(inner);
  return inner === outer;
}

/**
 * @param {ParentNode} root
 * @param {Element[]} found
 */
function allElements(root = document, found = []) {
  if (root instanceof Document || root instanceof ShadowRoot) watchTree(root);
  const elements = root.querySelectorAll("*");
  // An iterator takes several times as long.
  for (let index = 0, count = elements.length; index < count; index++) {
    found.push(elements[index]);
    const shadow = shadowOf(elements[index]);
    if (shadow) allElements(shadow, found);
  }
  return found;
}

/**
 * A node's elements, itself among them.
 * @param {Node} node
 * @returns {Element[]}
 */
function subtreeOf(node) {
  const shadow = node instanceof Element && shadowOf(node);
  const found = node instanceof Element ? [node] : [];
  return allElements(/** @type {ParentNode} */ (node), shadow ? allElements(shadow, found) : found);
}

const hosts = liveIndex((element) => shadowOf(element) ?? false);

/** @param {boolean} afresh attaching a root is no change to the tree */
function allRoots(afresh = true) {
  return [document, ...hosts(afresh).values()];
}

const owners = liveIndex((element) => element.matches("iframe, frame, object, embed"));

function frameOwners() {
  return [...owners().keys()];
}

/** @param {Element} element */
function ownTextOf(element) {
  let text = "";
  for (let node = (shadowOf(element) ?? element).firstChild; node; node = node.nextSibling) if (node instanceof Text) text += node.data;
  return text;
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function isVisible(element) {
  if (getComputedStyle(element).display === "contents") {
    const range = new Range();
    range.selectNodeContents(element);
    return range.getBoundingClientRect().width > 0 || [...(shadowOf(element)?.children ?? [])].some(isVisible);
  }
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
}

/**
 * A form's fields hide its properties, and may well be named `attributes` or `children`.
 * @param {Element} element
 */
function attributesOf(element) {
  return element.getAttributeNames().map((name) => [name, element.getAttribute(name) ?? ""]);
}

/**
 * Makes a quick test for a long selector, each of whose alternatives names its element's tag.
 * @param {string} selector
 */
function tagTest(selector) {
  const words = new Set(selector.match(/\w+/g));
  return (/** @type {Element} */ element) => words.has(element.localName) && element.matches(selector);
}

/** @param {string} text */
function collapse(text) {
  return text.replace(/\s+/g, " ").trim();
}

/**
 * What a person reads in a node. For a form field, that is its value.
 * @param {Node} node
 * @returns {string}
 */
function textOf(node) {
  if (node instanceof Text) return node.data;
  if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) return node.value;
  if (node instanceof HTMLSelectElement) return [...node.selectedOptions].map((option) => option.label).join(" ");
  if (!(node instanceof Element)) return "";
  const { display } = getComputedStyle(node);
  if (display === "none") return "";
  const composed = (/** @type {Element} */ element) => shadowOf(element) || element.localName === "slot";
  const plain = node instanceof HTMLElement && ![node, ...node.querySelectorAll("*")].some(composed);
  const slotted = node instanceof HTMLSlotElement ? node.assignedNodes({ flatten: true }) : undefined;
  const text = plain ? node.innerText : [...(slotted ?? (shadowOf(node) ?? node).childNodes)].map(textOf).join("");
  return /^(inline|contents)/.test(display) && node.localName !== "br" ? text : ` ${text} `;
}

/**
 * A short name for people.
 * @param {Element} element
 */
function labelOf(element) {
  const id = element.getAttribute("id");
  if (id) return `#${id}`;
  return element.classList.length ? `.${element.classList[0]}` : element.localName;
}

/**
 * @param {Box} rect
 * @returns {Box}
 */
function boxOf({ left, top, right, bottom }) {
  return { left, top, right, bottom };
}

/**
 * @param {Box} one
 * @param {Box} other
 * @returns {Box | undefined}
 */
function overlap(one, other) {
  const [left, top] = [Math.max(one.left, other.left), Math.max(one.top, other.top)];
  const [right, bottom] = [Math.min(one.right, other.right), Math.min(one.bottom, other.bottom)];
  return left < right && top < bottom ? { left, top, right, bottom } : undefined;
}

/**
 * What is on screen. On a phone that can be a part of the layout's viewport.
 * @returns {Box}
 */
function viewportBox() {
  const { offsetLeft: left = 0, offsetTop: top = 0, width = innerWidth, height = innerHeight } = visualViewport ?? {};
  return { left, top, right: left + width, bottom: top + height };
}

/**
 * The part of an element inside its borders and scrollbars, and by how much it is drawn larger.
 * @param {Element} element
 */
function clientBox(element) {
  const rect = element.getBoundingClientRect();
  const scale = element instanceof HTMLElement && element.offsetWidth ? rect.width / element.offsetWidth : 1;
  const [left, top] = [rect.left + element.clientLeft * scale, rect.top + element.clientTop * scale];
  return { left, top, right: left + element.clientWidth * scale, bottom: top + element.clientHeight * scale, scale };
}
