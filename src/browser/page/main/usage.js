// Tells the engine what the page uses of its scripts and style sheets: see `browser/usage.rs`.
// It speaks through the console, which every engine hears at once, also from workers.
/* global scope, inDocument, listen, wrapMethod, wrapAccessor, wrapConstructor, watchNames, flushNames, watchesNames, isInert */
/* exported reporter, noteFact, tellFacts, beginUsage, endUsage */

/**
 * @typedef {object} Reporter
 * @property {(kind: string, value: unknown) => void} tell
 * @property {(root: Document | ShadowRoot) => void} watch
 * @property {(root: Document | ShadowRoot) => boolean} watches
 */

const USAGE_MARK = "parity-usage";
/** How V8, and how the other engines, end the text of a built-in function. */
const NATIVE_ENDINGS = ["() { [native code] }", "() {\n    [native code]\n}"];
/** Of one kind. `browser/usage.rs` has the same limit for a whole job. */
const MOST_FACTS = 10_000;

const nativeDebug = console.debug;
const nativeMicrotask = scope.queueMicrotask?.bind(scope);
const quote = JSON.stringify;
/** Drawn before chance is seeded. */
const realmId = String(Math.random());
/** @type {Map<string, Set<unknown>>} */
const notedFacts = new Map();
let untoldFacts = "";

/**
 * @param {string} kind
 * @param {unknown} value
 */
function noteFact(kind, value) {
  let noted = notedFacts.get(kind);
  if (!noted) notedFacts.set(kind, (noted = new Set()));
  if (noted.has(value)) return;
  if (noted.size < MOST_FACTS) {
    noted.add(value);
    untoldFacts += `,{"${kind}":${quote(value)}}`;
  } else if (kind !== "query") {
    noteFact("unknown", kind === "text" ? "texts" : "names");
  }
}

function tellFacts() {
  if (untoldFacts) nativeDebug(USAGE_MARK, `[${untoldFacts.slice(1)}]`);
  untoldFacts = "";
}

/** @type {Reporter} */
const ownReporter = {
  tell(kind, value) {
    noteFact(kind, value);
    tellFacts();
  },
  watch: (root) => watchNames(root),
  watches: (root) => watchesNames(root),
};

/** @returns {Reporter | undefined} */
function parentsReporter() {
  try {
    return inDocument && scope.parent !== scope ? scope.parent[Symbol.for("parity")].reporter : undefined;
  } catch {
    return undefined;
  }
}

/** A frame falls silent when it is removed, though its parent can still use it. So the parent speaks for it. */
const reporter = parentsReporter() ?? ownReporter;

/** @param {"begin" | "end"} kind */
function tellOfRealm(kind) {
  if (reporter === ownReporter) nativeDebug(USAGE_MARK, `[{"${kind}":"${realmId}"}]`);
}

/** Says that all has been told. Without this word, the engine may have missed a document's last facts. */
function endUsage() {
  // Chromium doesn't run this script again when a document takes over a window that script has touched.
  if (!reporter.watches(document)) reporter.tell("unknown", "names");
  flushNames();
  tellOfRealm("end");
}

/** Where no microtask runs any more, nothing reports what the page's own listeners go on to change. */
function endUsageOnLeaving(/** @type {Event} */ event) {
  if (!event.isTrusted) return;
  if (document.scripts.length) nativeMicrotask(endUsage);
  else endUsage();
}

function beginUsage() {
  const isEmpty = location.href === "about:blank";
  if (scope.parent !== scope) reporter.tell("viewport", true);
  // A window's first page, which only parity uses, may well be left without a word.
  if (!isEmpty || scope.parent !== scope) tellOfRealm("begin");
  // WebKit lets us into a frame whose scripts are off only later. Its parent may have changed it since.
  if (reporter !== ownReporter && !isEmpty && document.documentElement && isInert()) reporter.tell("unknown", "names");
  reporter.watch(document);
  listen(scope, "pagehide", endUsageOnLeaving);
}

/**
 * @param {string} kind
 * @param {unknown} value
 * @returns {Parameters<typeof wrapMethod>[2]}
 */
function telling(kind, value) {
  return (native, self, args) => {
    reporter.tell(kind, value);
    return native.apply(self, args);
  };
}

wrapMethod(Function.prototype, "toString", (native, self) => {
  const text = native.call(self);
  if (!text.endsWith(NATIVE_ENDINGS[0]) && !text.endsWith(NATIVE_ENDINGS[1])) reporter.tell("text", text.length);
  return text;
});

// Worklets never get this script, and not every engine hears shared and service workers.
wrapMethod(scope.Worklet?.prototype, "addModule", telling("unknown", "texts"));
wrapMethod(scope.ServiceWorkerContainer?.prototype, "register", telling("unknown", "texts"));
wrapConstructor("SharedWorker", (build, args) => {
  reporter.tell("unknown", "texts");
  return build(args);
});

/** @type {Parameters<typeof wrapMethod>[2]} */
function useRules(native, sheet, args) {
  if (sheet?.href) reporter.tell("rules", true);
  return native.apply(sheet, args);
}

for (const name of ["cssRules", "rules"]) wrapAccessor(scope.CSSStyleSheet?.prototype, name, "get", useRules);
for (const name of ["insertRule", "deleteRule", "addRule", "removeRule"]) wrapMethod(scope.CSSStyleSheet?.prototype, name, useRules);
wrapMethod(scope, "getMatchedCSSRules", telling("rules", true));

wrapMethod(scope, "matchMedia", (native, self, args) => {
  const list = native.apply(self, args);
  // parity checks the profile on a window's first, empty page.
  if (typeof args[0] === "string" && location.href !== "about:blank") reporter.tell("query", args[0]);
  return list;
});

/**
 * Checks that a frame which the page gets hold of has this script too.
 * @type {Parameters<typeof wrapMethod>[2]}
 */
function reachFrame(native, self, args) {
  const reached = native.apply(self, args);
  try {
    const other = reached?.defaultView ?? reached;
    if (other?.document && !(Symbol.for("parity") in other)) reporter.tell("unknown", "all");
  } catch {
    // The page can't look into a frame of another origin either.
  }
  return reached;
}

for (const kind of ["HTMLIFrameElement", "HTMLFrameElement", "HTMLObjectElement"]) {
  for (const name of ["contentWindow", "contentDocument"]) wrapAccessor(scope[kind]?.prototype, name, "get", reachFrame);
}

// An opened window may be used, and closed, before the engine hears it.
wrapMethod(scope, "open", (native, self, args) => {
  const opened = native.apply(self, args);
  if (opened && opened.top !== scope.top) reporter.tell("unknown", "all");
  return opened;
});
wrapMethod(scope.DocumentPictureInPicture?.prototype, "requestWindow", telling("unknown", "all"));
