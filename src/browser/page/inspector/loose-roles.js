// Roles and names as a glance at the markup gives them. Locators try these before the standard's, since configs rely on them.
/* global collapse, textOf, shadowOf */
/* exported looseRoleOf, looseNameOf */

/** The first selector that matches gives the role. */
const LOOSE_ROLES = Object.entries({
  link: "a[href], area[href]",
  button: "button, summary, input:is([type=button], [type=submit], [type=reset], [type=image], [type=file])",
  checkbox: "input[type=checkbox]",
  radio: "input[type=radio]",
  slider: "input[type=range]",
  spinbutton: "input[type=number]",
  listbox: "select:is([multiple], [size]:not([size='1']))",
  combobox: "select, input[list]",
  searchbox: "input[type=search]",
  textbox: "textarea, input:not([type=hidden]), [contenteditable]:not([contenteditable=false])",
  heading: "h1, h2, h3, h4, h5, h6",
  img: "img:not([alt=''])",
  list: "ul, ol, menu",
  listitem: "li",
  option: "option",
  table: "table",
  row: "tr",
  rowheader: "th[scope=row]",
  columnheader: "th",
  cell: "td",
  banner: "header:not(:is(article, aside, main, nav, section) *)",
  contentinfo: "footer:not(:is(article, aside, main, nav, section) *)",
  navigation: "nav",
  complementary: "aside",
  region: "section:is([aria-label], [aria-labelledby])",
  group: "fieldset, details, optgroup",
  progressbar: "progress",
  separator: "hr",
  status: "output",
  paragraph: "p",
  ...Object.fromEntries(["article", "dialog", "figure", "form", "main", "meter", "search", "time"].map((tag) => [tag, tag])),
});
const LOOSELY_NAMED_BY_CONTENT =
  /^(button|cell|checkbox|columnheader|gridcell|heading|link|menuitem\w*|option|radio|row|rowheader|switch|tab|tooltip|treeitem)$/;

/** @param {Element} element */
function looseRoleOf(element) {
  const stated = element.getAttribute("role")?.trim().split(/\s+/)[0];
  return stated || LOOSE_ROLES.find(([, selector]) => element.matches(selector))?.[0];
}

/**
 * @param {Node} node
 * @returns {string}
 */
function looseText(node) {
  if (!(node instanceof Element)) return textOf(node);
  const { display } = getComputedStyle(node);
  if (display === "none" || node.matches("[aria-hidden=true], input, select, textarea")) return "";
  const slotted = node instanceof HTMLSlotElement ? node.assignedNodes({ flatten: true }) : undefined;
  const text =
    node.getAttribute("aria-label") ??
    node.getAttribute("alt") ??
    [...(slotted ?? (shadowOf(node) ?? node).childNodes)].map(looseText).join("");
  return /^(inline|contents)/.test(display) ? text : ` ${text} `;
}

/** @param {Element} element */
function looseNameOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const field = /** @type {HTMLInputElement} */ (element);
  const caption = element.querySelector(":scope > :is(legend, caption, figcaption, title)");
  const candidates = [
    ids.map((id) => root.getElementById(id)?.textContent ?? "").join(" "),
    element.getAttribute("aria-label"),
    [...(field.labels ?? [])].map(looseText).join(" "),
    element.getAttribute("alt"),
    element.matches("input:is([type=button], [type=submit], [type=reset])") ? field.value : "",
    caption?.textContent,
    LOOSELY_NAMED_BY_CONTENT.test(looseRoleOf(element) ?? "") ? looseText(element) : "",
    element.getAttribute("title"),
    element.getAttribute("placeholder"),
  ];
  return candidates.map((name) => collapse(name ?? "")).find(Boolean) ?? "";
}
