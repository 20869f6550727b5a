// The user's rules for noise that only the app could remove, and how often each matched.
/* global parentOf, allElements, allRoots, isVisible, boxOf */
/* exported useRules, ruleMatches, attributeValue, isRewritten, isMasked, isMaskedWithin, maskBoxes, rewriteText, restoreText */

/**
 * @typedef {object} Rule one of the three is set
 * @property {{ name: string, on: string | null }} [ignore_attribute]
 * @property {{ pattern: string, with: string, within: string }} [rewrite]
 * @property {{ css: string }} [mask]
 */

/** @type {Rule[]} */
let rules = [];
/** @type {Set<object>[]} what each rule matched */
let matched = [];
/** @type {Map<Text, { original: string, rewritten: string }>} */
const rewrittenTexts = new Map();

/** @param {Rule[]} given */
function useRules(given) {
  rules = given;
  matched = given.map(() => new Set());
}

function ruleMatches() {
  return matched.map((things) => things.size);
}

/**
 * @param {string} text
 * @param {string} within
 * @param {object} source
 */
function rewrite(text, within, source) {
  rules.forEach(({ rewrite: rule }, index) => {
    if (rule?.within !== within) return;
    text = text.replace(new RegExp(rule.pattern, "g"), () => {
      matched[index].add(source);
      return rule.with;
    });
  });
  return text;
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
function attributeValue(element, name, value) {
  const index = rules.findIndex(({ ignore_attribute: rule }) => rule?.name === name && element.matches(rule.on ?? "*"));
  if (index < 0) return rewrite(value, "attributes", element);
  matched[index].add(element);
  return "(ignored)";
}

/**
 * Whether a rule takes this text for noise.
 * @param {string} text
 */
function isRewritten(text) {
  return rules.some(({ rewrite: rule }) => rule !== undefined && new RegExp(rule.pattern).test(text));
}

/** @param {Element} element */
function isMasked(element) {
  const index = rules.findIndex(({ mask }) => mask && element.matches(mask.css));
  matched[index]?.add(element);
  return index >= 0;
}

/**
 * Whether it is masked, or lies in something that is.
 * @param {Element | null} element
 */
function isMaskedWithin(element) {
  if (!rules.some(({ mask }) => mask)) return false;
  while (element && !isMasked(element)) element = parentOf(element);
  return element !== null;
}

function maskBoxes() {
  if (!rules.some(({ mask }) => mask)) return [];
  const masked = allElements().filter((element) => isMasked(element) && isVisible(element));
  return masked.map((element) => boxOf(element.getBoundingClientRect()));
}

function rewriteText() {
  if (!rules.some(({ rewrite: rule }) => rule?.within === "text")) return;
  for (const root of allRoots()) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node; (node = /** @type {Text | null} */ (walker.nextNode())); ) {
      if (rewrittenTexts.get(node)?.rewritten === node.data || node.parentElement?.matches("script, style")) continue;
      const [original, rewritten] = [node.data, rewrite(node.data, "text", node)];
      if (rewritten === original) continue;
      rewrittenTexts.set(node, { original, rewritten });
      node.data = rewritten;
    }
  }
}

function restoreText() {
  for (const [node, { original, rewritten }] of rewrittenTexts) if (node.data === rewritten) node.data = original;
  rewrittenTexts.clear();
}
