// Notes each tag, id, class and attribute name that an element ever has, however briefly.
/* global scope, inDocument, wrapMethod, reporter, noteFact, tellFacts, isInert */
/* exported watchNames, watchesNames, flushNames */

const ELEMENT_NODE = 1;
const NativeObserver = globalThis.MutationObserver;
/**
 * A frame's is newer than the frame's own observer, and so is called later. A node gets its prototype from the window
 * that first hears of it, and with the parent's, `instanceof` would fail in the frame.
 * @type {Map<Document, MutationObserver>}
 */
const nameObservers = new Map();
/** @type {WeakSet<Node>} */
const rootsWithWatchedNames = new WeakSet();

/**
 * A form's fields hide its properties, and a page may replace methods.
 * @param {string} kind
 * @param {string} name
 * @returns {(node: Node, ...args: unknown[]) => any}
 */
function builtIn(kind, name) {
  const descriptor = inDocument ? Object.getOwnPropertyDescriptor(scope[kind].prototype, name) : undefined;
  return Function.prototype.call.bind(descriptor?.get ?? descriptor?.value);
}

const builtIns = {
  type: builtIn("Node", "nodeType"),
  tag: builtIn("Element", "localName"),
  attributeNames: builtIn("Element", "getAttributeNames"),
  attribute: builtIn("Element", "getAttribute"),
  firstChild: builtIn("Element", "firstElementChild"),
  nextSibling: builtIn("Element", "nextElementSibling"),
  shadowRoot: builtIn("Element", "shadowRoot"),
};

/** @param {string} markup */
function mayDeclareShadowRoots(markup) {
  return markup.toLowerCase().includes("shadowrootmode");
}

/**
 * By attribute, whether its value brings in names that no observer sees.
 * @type {Map<string, (value: string, element: Node) => boolean>}
 */
const HIDES_NAMES = new Map([
  // SVG's `use` draws copies of another file's elements.
  ["href", (/** @type {string} */ address, /** @type {Node} */ element) => !address.startsWith("#") && builtIns.tag(element) === "use"],
  // SVG's animations can change what selectors match without changing the attribute.
  ["attributeName", (animated) => animated === "class" || animated.endsWith("href")],
  ["srcdoc", mayDeclareShadowRoots],
]);

/** @param {string} name */
function hasTellingValue(name) {
  return name === "class" || name === "id" || HIDES_NAMES.has(name);
}

/**
 * @param {Node} element
 * @param {string} name
 * @param {string | null} value
 */
function noteValue(element, name, value) {
  if (!value) return;
  if (name === "id") noteFact("id", value);
  else if (name === "class") for (const one of value.split(/[ \t\n\f\r]+/)) noteFact("class", one);
  else if (HIDES_NAMES.get(name)?.(value, element)) noteFact("unknown", "names");
}

/** @param {Node} element */
function noteAttributes(element) {
  for (const name of builtIns.attributeNames(element)) {
    const localName = name.slice(name.indexOf(":") + 1);
    noteFact("attribute", name);
    if (localName !== name) noteFact("attribute", localName);
    if (hasTellingValue(localName)) noteValue(element, localName, builtIns.attribute(element, name));
  }
}

/**
 * @param {Node[]} waiting elements, which are noted with all that they hold
 */
function noteTrees(waiting) {
  // The parser reports each element, and also each of its ancestors.
  const noted = new Set();
  for (let element = waiting.pop(); element; element = waiting.pop()) {
    if (noted.has(element)) continue;
    noted.add(element);
    noteFact("tag", builtIns.tag(element));
    noteAttributes(element);
    const shadowRoot = builtIns.shadowRoot(element);
    if (shadowRoot && !watchesNames(shadowRoot)) noteFact("unknown", "names");
    for (let child = builtIns.firstChild(element); child; child = builtIns.nextSibling(child)) waiting.push(child);
  }
}

/** @param {MutationRecord[]} records */
function noteChangedNames(records) {
  /** @type {Node[]} */
  const moved = [];
  /** @type {Set<Node>} */
  const retagged = new Set();
  const addElements = (/** @type {NodeList} */ nodes) => {
    for (let index = 0; index < nodes.length; index++) if (builtIns.type(nodes[index]) === ELEMENT_NODE) moved.push(nodes[index]);
  };
  for (const record of records) {
    const name = record.attributeName;
    if (name === null) {
      addElements(record.addedNodes);
      // It may have come with an ancestor, which no longer holds it.
      addElements(record.removedNodes);
      continue;
    }
    noteFact("attribute", name);
    if (!hasTellingValue(name)) continue;
    noteValue(record.target, name, record.oldValue);
    retagged.add(record.target);
  }
  retagged.forEach(noteAttributes);
  noteTrees(moved);
  tellFacts();
}

/** @param {Document | ShadowRoot} root */
function watchesNames(root) {
  return rootsWithWatchedNames.has(root);
}

/** @param {Document | ShadowRoot} root */
function watchNames(root) {
  if (watchesNames(root)) return;
  rootsWithWatchedNames.add(root);
  const owner = root.ownerDocument ?? root;
  if (!nameObservers.has(owner)) nameObservers.set(owner, new NativeObserver(noteChangedNames));
  nameObservers.get(owner)?.observe(root, { subtree: true, childList: true, attributes: true, attributeOldValue: true });
  // The gateway sees no such document, so it can't say whether it declares shadow roots.
  if ("URL" in root && (root.URL.startsWith("blob:") || root.URL.startsWith("data:"))) noteFact("unknown", "names");
  noteTrees([...root.children]);
  tellFacts();
}

/** For where the observer isn't called: scripts are off, or the document is being left. */
function flushNames() {
  // With scripts off, Chromium drops the records that it can't deliver.
  if (watchesNames(document) && isInert()) noteTrees([document.documentElement]);
  noteChangedNames([...nameObservers.values()].flatMap((observer) => observer.takeRecords()));
}

wrapMethod(scope.Element?.prototype, "attachShadow", (native, host, args) => {
  const root = native.apply(host, args);
  reporter.watch(root);
  // A copy of its host gets a root that no script attached.
  if (root.clonable) reporter.tell("unknown", "names");
  return root;
});

// A root that the parser attaches can change before anyone is able to watch it.
for (const owner of [scope.Document, scope.Document?.prototype, scope.Element?.prototype, scope.ShadowRoot?.prototype]) {
  for (const name of ["write", "writeln", "setHTML", "setHTMLUnsafe", "parseHTML", "parseHTMLUnsafe"]) {
    wrapMethod(owner, name, (native, self, args) => {
      const markup = args.filter((arg) => typeof arg === "string" || scope.trustedTypes?.isHTML(arg)).join("");
      if (mayDeclareShadowRoots(markup)) reporter.tell("unknown", "names");
      return native.apply(self, args);
    });
  }
}
