// Reads a root's style rules, wherever they came from, and works out what each selector waits for.
/* exported sheetRules, readSelectors */

/**
 * @typedef {object} SheetRule
 * @property {string} selector with nesting resolved
 * @property {CSSStyleDeclaration} style
 * @property {string[]} media the query lists around it
 * @property {CSSContainerRule[]} containers
 * @property {string} layer
 *
 * @typedef {Omit<SheetRule, "style"> & { isInline: boolean }} Nesting
 *
 * @typedef {object} SheetRules
 * @property {(SheetRule & { isInline: boolean })[]} rules those whose classes the root has
 * @property {Map<string, CSSKeyframesRule>} keyframes
 * @property {CSSRule[]} idle the other rules that are in no file, so that no comparison of files sees them
 *
 * @typedef {"hover" | "focus" | "press"} InputState
 *
 * @typedef {object} Selector one of a list
 * @property {string} subject what it would match if the pointer and the focus were wherever it wants them
 * @property {string} shape the same for a renamed class or id
 * @property {string[]} classes those that it can't do without
 * @property {Trigger[]} triggers
 *
 * @typedef {object} Trigger a state that a selector waits for
 * @property {InputState} state
 * @property {string} compound what the element in that state matches
 * @property {"self" | "around" | "before" | "inside"} place where that element is, seen from the subject
 */

/** @type {Record<string, InputState>} */
const INPUT_STATES = { ":hover": "hover", ":active": "press", ":focus": "focus", ":focus-visible": "focus", ":focus-within": "focus" };
const SELECTOR_TOKEN = /\[(?:"(?:\\.|[^"\\])*"|\\.|[^\]])*\]|(?:::?|[.#])?(?:\\[\da-f]{1,6} ?|\\.|[\w\u0080-\uffff-])+\(?|\s*[>+~,]\s*|\s+|./gis;
const [ALWAYS, NEVER] = [":where(*)", ":not(*)"];

/** @param {string} name */
function unescapeName(name) {
  return name.replace(/\\(?:([\da-f]{1,6}) ?|(.))/gis, (_, hex, letter) => letter ?? String.fromCodePoint(parseInt(hex, 16)));
}

/**
 * @param {string} list as the browser writes it
 * @returns {Selector[]}
 */
function readSelectors(list) {
  /** @type {() => Selector} */
  const empty = () => ({ subject: "", shape: "", classes: [], triggers: [] });
  const selectors = [empty()];
  /** One for each open parenthesis. */
  const levels = [{ isNegated: false, isDropped: false, looksInside: false, compoundStart: 0 }];
  for (const token of list.match(SELECTOR_TOKEN) ?? []) {
    const [selector, level] = [selectors[selectors.length - 1], levels[levels.length - 1]];
    if (token.trim() === "," && levels.length === 1) {
      selectors.push(empty());
      level.compoundStart = 0;
      continue;
    }
    selector.shape += /^[.#]/.test(token) ? token[0] : token;
    const [state, isPseudoElement] = [Object.hasOwn(INPUT_STATES, token) && INPUT_STATES[token], token.startsWith("::")];
    const compound = selector.subject.slice(level.compoundStart) || "*";
    if (state && !level.isDropped) selector.triggers.push({ state, compound, place: level.looksInside ? "inside" : "self" });
    for (const trigger of /^[\s>+~]+$/.test(token) ? selector.triggers : []) {
      if (trigger.place === "self") trigger.place = /[+~]/.test(token) ? "before" : "around";
    }
    if (token[0] === "." && levels.length === 1) selector.classes.push(unescapeName(token.slice(1)).toLowerCase());
    if (!level.isDropped) selector.subject += state && level.isNegated ? NEVER : state || isPseudoElement ? ALWAYS : token;

    if (/^[\s>+~,]+$/.test(token)) level.compoundStart = selector.subject.length;
    else if (token === ")" && levels.length > 1) levels.pop();
    else if (/^:.*[^\\]\($/s.test(token)) {
      const isNegated = level.isNegated !== (token === ":not(");
      const [isDropped, looksInside] = [level.isDropped || isPseudoElement, level.looksInside || token === ":has("];
      levels.push({ isNegated, isDropped, looksInside, compoundStart: selector.subject.length });
    }
  }
  return selectors;
}

/**
 * @param {string} selector
 * @param {string} parent
 */
function resolveNesting(selector, parent) {
  if (!parent) return selector;
  const tokens = selector.match(SELECTOR_TOKEN) ?? [];
  const isParent = (/** @type {string} */ token) => token === "&" || token === ":scope";
  return tokens.some(isParent) ? tokens.map((token) => (isParent(token) ? `:is(${parent})` : token)).join("") : `:is(${parent}) :is(${selector})`;
}

/**
 * @param {Document | ShadowRoot} root
 * @param {Set<string>} classes all that its elements have, in lower case
 * @returns {SheetRules}
 */
function sheetRules(root, classes) {
  /** @type {SheetRules} */
  const found = { rules: [], keyframes: new Map(), idle: [] };

  /** @type {(sheet: CSSStyleSheet, around: Nesting) => void} */
  const readSheet = (sheet, around) => {
    let rules;
    try {
      rules = sheet.cssRules;
    } catch {
      // It is another origin's, so both sides have it from the same pin.
      return;
    }
    if (!sheet.disabled) readRules(rules, { ...withMedia(around, sheet.media), isInline: sheet.href === null });
  };

  /** @type {(around: Nesting, media: MediaList) => Nesting} */
  const withMedia = (around, { mediaText }) => (mediaText ? { ...around, media: [...around.media, mediaText] } : around);

  /** @type {(rule: CSSStyleRule, around: Nesting) => void} */
  const readStyleRule = (rule, around) => {
    const selector = resolveNesting(rule.selectorText, around.selector);
    // Most rules of a framework's sheet end here.
    const firstClass = /^\.([\w-]+)(?:[\s.:>[][^,]*)?$/.exec(selector)?.[1];
    if (firstClass && !classes.has(firstClass.toLowerCase())) {
      if (around.isInline) found.idle.push(rule);
      return;
    }
    found.rules.push({ ...around, selector, style: rule.style });
    if (rule.cssRules?.length) readRules(rule.cssRules, { ...around, selector });
  };

  /** @type {(rules: CSSRuleList, around: Nesting) => void} */
  const readRules = (rules, around) => {
    for (let index = 0; index < rules.length; index++) {
      const rule = /** @type {any} */ (rules[index]);
      if (rule instanceof CSSStyleRule) readStyleRule(rule, around);
      else if (rule instanceof CSSMediaRule) readRules(rule.cssRules, withMedia(around, rule.media));
      else if (rule instanceof CSSImportRule && rule.styleSheet) readSheet(rule.styleSheet, withMedia(around, rule.media));
      else if (rule instanceof CSSContainerRule) readRules(rule.cssRules, { ...around, containers: [...around.containers, rule] });
      else if (rule instanceof CSSLayerBlockRule) readRules(rule.cssRules, { ...around, layer: `${around.layer}.${rule.name}` });
      else if (rule instanceof CSSSupportsRule && !CSS.supports(rule.conditionText)) continue;
      else if (around.selector && rule.style) found.rules.push({ ...around, style: rule.style });
      else if (rule instanceof CSSGroupingRule && !(rule instanceof CSSPageRule)) {
        const scopeStart = /** @type {any} */ (rule).start;
        readRules(rule.cssRules, scopeStart ? { ...around, selector: resolveNesting(scopeStart, around.selector) } : around);
      } else {
        if (rule instanceof CSSKeyframesRule) found.keyframes.set(rule.name, rule);
        if (around.isInline) found.idle.push(rule);
      }
    }
  };

  const top = { selector: "", media: [], containers: [], layer: "", isInline: true };
  // Firefox lets only the page's own world iterate over the adopted ones.
  const adopted = /** @type {any} */ (root).wrappedJSObject?.adoptedStyleSheets ?? root.adoptedStyleSheets;
  for (const sheets of [root.styleSheets, adopted]) {
    for (let index = 0; index < sheets.length; index++) readSheet(/** @type {any} */ (globalThis).XPCNativeWrapper?.(sheets[index]) ?? sheets[index], top);
  }
  return found;
}
