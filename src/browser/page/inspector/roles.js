// The role by which assistive technology knows an element, after WAI-ARIA 1.2 and HTML-AAM.
/* global tagTest, parentOf, nameOf */
/* exported roleOf, statedRole, isFocusable, wordSet */

/** @param {string} words */
function wordSet(words) {
  return new Set(words.trim().split(/\s+/));
}

const ARIA_ROLES = wordSet(`alert alertdialog application article banner blockquote button caption cell checkbox code columnheader combobox
  comment complementary contentinfo definition deletion dialog document emphasis feed figure form generic grid gridcell group heading img
  insertion link list listbox listitem log main mark marquee math menu menubar menuitem menuitemcheckbox menuitemradio meter navigation none
  note option paragraph progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton
  status strong subscript suggestion superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem`);
const ROLE_SYNONYMS = new Map(Object.entries({ presentation: "none", image: "img", directory: "list" }));
const ROLES_OF_TAGS = new Map(Object.entries({
  address: "group", aside: "complementary", datalist: "listbox", dd: "definition", del: "deletion", details: "group", dfn: "term", dt: "term",
  em: "emphasis", fieldset: "group", h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading", hgroup: "group",
  hr: "separator", ins: "insertion", li: "listitem", menu: "list", nav: "navigation", ol: "list", optgroup: "group", output: "status",
  p: "paragraph", progress: "progressbar", s: "deletion", sub: "subscript", summary: "button", sup: "superscript", tbody: "rowgroup",
  textarea: "textbox", tfoot: "rowgroup", thead: "rowgroup", tr: "row", ul: "list", dl: "list", figcaption: "caption",
  ...Object.fromEntries(
    [...wordSet("article blockquote button caption code dialog figure form main mark math meter option search strong table time")].map((tag) => [tag, tag]),
  ),
}));
/** Every other type is a text box. */
const ROLES_OF_INPUTS = new Map(Object.entries({
  button: "button", checkbox: "checkbox", file: "button", image: "button", number: "spinbutton", radio: "radio", range: "slider",
  reset: "button", search: "searchbox", submit: "button",
}));
const hasFocusableTag = tagTest(`a[href], area[href], button, input:not([type=hidden]), select, textarea, iframe,
  details > summary:first-of-type, :is(audio, video)[controls]`);
const SECTIONING = "article, aside, nav, section, [role=article], [role=complementary], [role=navigation], [role=region]";
const GLOBAL_ARIA = "[aria-label], [aria-labelledby], [aria-describedby], [aria-description], [aria-details], [aria-live], [aria-owns], [aria-controls]";
/** A list or a table that is only there for layout takes these with it. */
const OWNERS_OF_PARTS = new Map(Object.entries({ li: "ul, ol, menu", ...Object.fromEntries([..."tbody thead tfoot tr td th".split(" ")].map((tag) => [tag, "table"])) }));

/** @param {Element} element */
function isFocusable(element) {
  const isEditable = element.hasAttribute("contenteditable") && !element.matches("[contenteditable=false]");
  return (/^\s*[-+]?\d/.test(element.getAttribute("tabindex") ?? "") || isEditable || hasFocusableTag(element)) && !element.matches(":disabled");
}

/** @param {Element} element */
function hasAuthoredName(element) {
  return element.matches("[aria-label], [aria-labelledby], [title]") && nameOf(element, { role: "group" }) !== "";
}

/**
 * @param {Element} element
 * @param {string} selector
 */
function liesWithin(element, selector) {
  for (let above = parentOf(element); above; above = parentOf(above)) if (above.matches(selector)) return true;
  return false;
}

/** @param {Element} element */
function statedRole(element) {
  for (const word of element.getAttribute("role")?.toLowerCase().split(/\s+/) ?? []) {
    const role = ROLE_SYNONYMS.get(word) ?? word;
    const isKnown = ARIA_ROLES.has(role) || /^(doc|graphics)-/.test(role);
    if (isKnown && (role !== "region" || hasAuthoredName(element))) return role;
  }
  return undefined;
}

/** @param {Element} header */
function headerRole(header) {
  const scope = header.getAttribute("scope")?.toLowerCase() ?? "";
  if (/^(row|col)(group)?$/.test(scope)) return scope.startsWith("row") ? "rowheader" : "columnheader";
  const row = header.parentElement;
  const neighbours = [header.previousElementSibling, header.nextElementSibling, row?.firstElementChild, row?.lastElementChild];
  const standsBesideData = neighbours.some((cell) => cell?.localName === "td" && cell.hasChildNodes());
  return standsBesideData && row?.parentElement?.localName !== "thead" ? "rowheader" : "columnheader";
}

/** @param {HTMLInputElement} input */
function inputRole(input) {
  if (input.type === "hidden") return undefined;
  const role = ROLES_OF_INPUTS.get(input.type) ?? "textbox";
  return input.list && /^(textbox|searchbox|spinbutton)$/.test(role) ? "combobox" : role;
}

/**
 * @param {Element} element
 * @returns {string | undefined}
 */
function implicitRole(element) {
  if (element instanceof HTMLInputElement) return inputRole(element);
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (element.matches("[contenteditable]:not([contenteditable=false])") && !ROLES_OF_TAGS.has(element.localName)) return "textbox";
  switch (element.localName) {
    case "a":
    case "area":
      return element.hasAttribute("href") || element.hasAttribute("xlink:href") ? "link" : undefined;
    case "img":
      return element.getAttribute("alt") === "" && !hasAuthoredName(element) ? "none" : "img";
    case "svg":
      return nameOf(element, { role: "img" }) ? "img" : undefined;
    case "section":
      return hasAuthoredName(element) ? "region" : undefined;
    case "aside":
      return !liesWithin(element, SECTIONING) || hasAuthoredName(element) ? "complementary" : undefined;
    case "header":
    case "footer":
      if (liesWithin(element, `${SECTIONING}, main, [role=main]`)) return undefined;
      return element.localName === "header" ? "banner" : "contentinfo";
    case "th":
      return headerRole(element);
    case "td":
      return element.closest("table")?.matches("[role=grid], [role=treegrid]") ? "gridcell" : "cell";
    default:
      return ROLES_OF_TAGS.get(element.localName);
  }
}

/**
 * Nothing, for an element that is generic or only for presentation.
 * @param {Element} element
 * @returns {string | undefined}
 */
function roleOf(element) {
  let role = statedRole(element);
  const owners = role ? undefined : OWNERS_OF_PARTS.get(element.localName);
  const owner = owners && element.closest(owners);
  if (owner && statedRole(owner) === "none") role = "none";
  const mustBeExposed = role === "none" && (isFocusable(element) || element.matches(GLOBAL_ARIA));
  if (!role || mustBeExposed) role = implicitRole(element);
  return role === "none" || role === "generic" ? undefined : role;
}
