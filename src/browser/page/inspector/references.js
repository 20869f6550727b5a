// How the meaning's lines spell values: text in quotes, and files by a mark that `worker/meaning/files.rs` replaces with their content.
/* global recordedValue */
/* exported readAttribute, quoted, marked, addressFact, spelledFacts, elementAtFragment, forgetAnchors */

/**
 * What is true of an element. A text is spelled already, `true` is a flag, and elements are what an id ties it to.
 * @typedef {Record<string, string | boolean | Element[] | null | undefined>} Facts
 * @typedef {"address" | "link" | "download" | "picture" | "card" | "manifest" | "drawing"} Reference
 */

/** @type {Map<string | null, Element[]> | undefined} */
let namedAnchors;

/**
 * An attribute's value, with the user's rules applied and passwords concealed.
 * @param {Element} element
 * @param {string} name
 */
function readAttribute(element, name) {
  const value = element.getAttribute(name);
  return value === null ? null : recordedValue(element, name, value);
}

/**
 * Nothing, for no text.
 * @param {string | number | null | undefined} text
 */
function quoted(text) {
  return text === null || text === undefined || text === "" ? undefined : JSON.stringify(String(text).toWellFormed());
}

/**
 * Quoting escapes control characters, so no page can forge a mark.
 * @param {Reference} kind
 * @param {string} address or for a drawing, its shapes
 */
function marked(kind, address) {
  const whole = kind === "drawing" ? address : (URL.parse(address, document.baseURI)?.href ?? address);
  return `\u0001${kind} ${JSON.stringify(whole.toWellFormed())}\u0002`;
}

/**
 * An address that a rule has changed stands as the rule left it.
 * @param {Element} element
 * @param {string} attribute
 * @param {Reference} kind
 */
function addressFact(element, attribute, kind) {
  const address = readAttribute(element, attribute);
  if (address === null || address !== element.getAttribute(attribute)) return quoted(address);
  // It is a handler like any other, and only what it does counts.
  if (/^\s*javascript:/i.test(address)) return quoted("javascript:");
  return address.trim() || kind === "link" ? marked(kind, address) : undefined;
}

/**
 * All but the ties.
 * @param {Facts} facts
 */
function spelledFacts(facts) {
  const spelled = Object.keys(facts).filter((key) => facts[key] && !Array.isArray(facts[key])).sort();
  return spelled.map((key) => ` ${key.replace(/[\s="\p{Cc}]+/gu, "_")}${facts[key] === true ? "" : `=${facts[key]}`}`).join("");
}

/**
 * The element of this document that an address leads to.
 * @param {string} address
 */
function elementAtFragment(address) {
  const url = address.includes("#") ? URL.parse(address, document.baseURI) : null;
  if (!url?.hash || !(address.startsWith("#") || url.href.split("#")[0] === location.href.split("#")[0])) return undefined;
  let id = url.hash.slice(1);
  try {
    id = decodeURIComponent(id);
  } catch {
    // Then browsers take it as it is spelled.
  }
  const byName = () => (namedAnchors ??= Map.groupBy(document.querySelectorAll("a[name]"), (anchor) => anchor.getAttribute("name"))).get(id)?.[0];
  return document.getElementById(id) ?? byName();
}

function forgetAnchors() {
  namedAnchors = undefined;
}
