// What browsers and other sites read of a page: its title, description, robots, canonical address, icons, social cards and structured data.
/* global wordSet, collapse, readAttribute, isMaskedWithin, quoted, marked, addressFact, spelledFacts */
/* exported metadataLines */

/** Other names are for the page's own scripts and its makers, such as `generator` or `csrf-token`. */
const READ_META = new RegExp(
  `^(description|title|viewport|robots|.*bot(-.*)?|slurp|yandex|baiduspider|rating|keywords|news_keywords|author|creator|publisher|copyright|referrer|
    theme-color|(supported-)?color-schemes?|application-name|format-detection|google.*|.*verif.*|msvalidate.*|pinterest.*|thumbnail|image|
    mobile-web-app-.*|apple-.*|msapplication-.*|citation_.*|dc(terms)?\\..*|geo\\..*|
    (og|twitter|fb|al|article|book|profile|product|music|video|fediverse):.*)$`.replace(/\s/g, ""),
);
const READ_PRAGMAS = wordSet("refresh content-language content-security-policy default-style");
const META_WITH_FILE = /^(thumbnail|image|msapplication-.*(image|logo)|(og|twitter):(image|video|audio)(:(url|secure_url|src))?)$/;
/** The order of their parts doesn't count. */
const META_WITH_LIST = /^(viewport|robots|.*bot(-.*)?|format-detection)$/;
/** They only load the page, or load it sooner. */
const LOADING_RELATIONS = wordSet("stylesheet preload modulepreload prefetch preconnect dns-prefetch prerender expect compression-dictionary");
const PICTURE_ADDRESS = /^(https?:\/)?\/\S*\.(png|jpe?g|gif|webp|avif|svg|ico|mp4|webm|mp3)(\?\S*)?$/i;

/**
 * @param {Element} meta
 * @param {string} name
 */
function contentOfMeta(meta, name) {
  if (META_WITH_FILE.test(name)) return addressFact(meta, "content", "card");
  const content = collapse(readAttribute(meta, "content") ?? "");
  if (name === "content-security-policy") return quoted(content.replace(/ ?'(nonce|sha\d+)-[^']*'/g, ""));
  if (!META_WITH_LIST.test(name)) return quoted(content);
  const parts = content.toLowerCase().split(/[,;]/).map((part) => part.replace(/ /g, "").replace(/(=\d+)\.0*$/, "$1"));
  return quoted(parts.filter(Boolean).sort().join(", "));
}

/**
 * @param {Element} meta
 * @returns {[string, string][]} what it is about, and what it says
 */
function metaLines(meta) {
  const [name, property, pragma] = ["name", "property", "http-equiv"].map((attribute) => readAttribute(meta, attribute)?.trim().toLowerCase());
  const item = meta.closest("head") && readAttribute(meta, "itemprop");
  const read = new Set([name && READ_META.test(name) && name, property !== "csp-nonce" && property, pragma && READ_PRAGMAS.has(pragma) && pragma, item]);
  return [...read].flatMap((key) => {
    if (!key) return [];
    return [[`meta ${quoted(key)}`, spelledFacts({ content: contentOfMeta(meta, key), media: quoted(readAttribute(meta, "media")) })]];
  });
}

/**
 * @param {Element} link
 * @returns {[string, string][]}
 */
function relationLines(link) {
  const relations = [...wordSet(readAttribute(link, "rel")?.toLowerCase() ?? "")].filter((relation) => relation !== "shortcut").sort();
  if (relations.some((relation) => !relation || LOADING_RELATIONS.has(relation))) return [];
  const [name, isPicture] = [relations.join(" "), relations.some((relation) => /icon|image/.test(relation))];
  /** @type {Facts} */
  const facts = Object.fromEntries(["hreflang", "media", "sizes", "color", "title"].map((key) => [key, quoted(readAttribute(link, key))]));
  if (isPicture) facts.picture = addressFact(link, "href", "card");
  else if (name === "manifest") facts.content = addressFact(link, "href", "manifest");
  else Object.assign(facts, { to: addressFact(link, "href", "link"), type: quoted(readAttribute(link, "type")) });
  return [[`relation ${quoted(name)}`, spelledFacts(facts)]];
}

/**
 * @param {unknown} value
 * @param {string} path
 * @returns {string[]} a line for each text or number in it
 */
function dataLines(value, path) {
  if (typeof value === "object" && value !== null) {
    const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1));
    return entries.flatMap(([key, inner]) => dataLines(inner, `${path}.${key}`));
  }
  const text = String(value);
  return [`data ${quoted(path || "text")}${spelledFacts({ content: PICTURE_ADDRESS.test(text) ? marked("card", text) : quoted(text) })}`];
}

/** @param {Element} script */
function structuredData(script) {
  const text = script.textContent ?? "";
  try {
    const data = JSON.parse(text);
    return dataLines(data, String(data?.["@type"] ?? "data"));
  } catch {
    return dataLines(collapse(text), "not JSON");
  }
}

/** In an order of their own, since frameworks move these elements at will. Several of one name keep theirs. */
function metadataLines() {
  const all = (/** @type {string} */ selector) => [...document.querySelectorAll(selector)].filter((element) => !isMaskedWithin(element));
  const named = [...all("meta").flatMap(metaLines), ...all("link[rel]").flatMap(relationLines)];
  const isOrdered = (/** @type {string} */ subject) => subject.startsWith("meta");
  const keyOf = (/** @type {[string, string]} */ [subject, facts]) => (isOrdered(subject) ? subject : subject + facts.replace(/ picture=.*/, ""));
  named.sort((one, other) => Number(keyOf(one) > keyOf(other)) - Number(keyOf(one) < keyOf(other)));
  const data = all("script[type='application/ld+json']").map(structuredData);
  data.sort((one, other) => Number(one[0] > other[0]) - Number(one[0] < other[0]));
  const title = all("title").some((element) => element instanceof HTMLTitleElement) && quoted(document.title);
  return [...(title ? [`title${spelledFacts({ content: title })}`] : []), ...new Set(named.map((line) => line.join(""))), ...data.flat()];
}
