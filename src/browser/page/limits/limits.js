// Looks for what Firefox or WebKit can't show, and notes input that they can't carry through.

/** @returns {(Document | ShadowRoot)[]} */
const everyRoot = () => Reflect.get(globalThis, Symbol.for("parity.inspector")).allRoots();

/** @param {Element} element */
function filtersBackdrop(element) {
  const filters = (/** @type {string | null} */ part) => {
    const style = getComputedStyle(element, part);
    return style.backdropFilter !== "none" && (!part || style.content !== "none");
  };
  const parts = [null, "::before", "::after"];
  const ownBackdrop = element.matches(":modal, :popover-open") && getComputedStyle(element, "::backdrop");
  return (parts.some(filters) || (ownBackdrop && ownBackdrop.backdropFilter !== "none")) && element.checkVisibility();
}

/**
 * The media queries in a style sheet or a rule, and below it.
 * @param {any} holder
 * @returns {string[]}
 */
function mediaQueries(holder) {
  try {
    const inner = [...(holder.cssRules ?? []), ...(holder.styleSheet ? [holder.styleSheet] : [])];
    return [holder.media?.mediaText ?? "", ...inner.flatMap(mediaQueries)];
  } catch {
    // A sheet of another origin can't be read.
    return [];
  }
}

/** @type {Set<string>} what `needs.js` has seen the page use */
const needs = new Set();
addEventListener("parity-need", (event) => needs.add(/** @type {CompositionEvent} */ (event).data));

/** @type {Map<string, Event>} */
const notedEvents = new Map();
for (const type of ["dragstart", "keydown", "mousedown"]) {
  addEventListener(type, (event) => notedEvents.set(type, event), true);
}

/** @param {string} kind */
const findWorker = (kind) => (/** @type {string} */ engine) =>
  needs.has(`${kind}-worker`) && `in ${engine}, a ${kind} worker keeps the real clock and chance, and its errors are not seen`;

/** @type {Record<string, (engine: string) => string | false | undefined>} */
const finders = {
  "backdrop-filter"(engine) {
    const element = everyRoot().flatMap((root) => [...root.querySelectorAll("*")]).find(filtersBackdrop);
    return element && `${engine}'s screenshots leave out the backdrop-filter of a <${element.localName}>`;
  },
  "meta-viewport"(engine) {
    const content = [...document.querySelectorAll("meta[name=viewport i]")].at(-1)?.getAttribute("content") ?? "";
    const [width, scale] = ["width", "initial-scale"].map(
      (key) => new RegExp(`\\b${key}\\s*=\\s*([\\w.-]+)`, "i").exec(content)?.[1],
    );
    const fits = Number(scale ?? 1) === 1 && (width ? width === "device-width" : scale !== undefined);
    return window.parent === window && !fits && `a phone would scale this page, and ${engine} lays it out at the device's width`;
  },
  "forced-colors": (engine) => `${engine} has no forced colours, so the page kept its own`,
  webgl: (engine) => needs.has("webgl") && `${engine} gave the page no WebGL context; it needs Mesa's llvmpipe`,
  "private-files": (engine) => needs.has("private-files") && `${engine} refused the page its private file system, as in private browsing`,
  "shared-worker": findWorker("shared"),
  "service-worker": findWorker("service"),
  touch(engine) {
    const sheets = everyRoot().flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]);
    const query = sheets.flatMap(mediaQueries).find((text) => /\((any-)?(hover|pointer)\b/.test(text));
    if (query || needs.has("pointer-query")) return `${engine} answers the page's hover and pointer queries as with a mouse`;
    const missed = needs.has("touch-events") && notedEvents.has("mousedown");
    return missed && `the page listens for touches, and ${engine} clicked with a mouse`;
  },
};

Reflect.set(globalThis, Symbol.for("parity.limits"), {
  /**
   * @param {string[]} kinds
   * @param {string} engine
   */
  gaps: (kinds, engine) => kinds.map((kind) => ({ kind, detail: finders[kind](engine) })).filter((gap) => gap.detail),
  /**
   * Whether such an event came, and the page left it to the browser.
   * @param {string} type
   */
  take(type) {
    const event = notedEvents.get(type);
    notedEvents.delete(type);
    return event?.defaultPrevented === false;
  },
  /**
   * An edge that WebKit draws again in part differs from one that it draws whole. A change of this
   * inherited property has everything drawn again, and can start no transition.
   */
  repaint() {
    const root = document.documentElement;
    if (!root) return;
    const other = getComputedStyle(root).getPropertyValue("print-color-adjust") === "exact" ? "economy" : "exact";
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`:root { print-color-adjust: ${other} !important }`);
    document.adoptedStyleSheets.push(sheet);
    root.getBoundingClientRect();
    document.adoptedStyleSheets.pop();
    root.getBoundingClientRect();
  },
});
