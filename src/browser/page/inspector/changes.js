// What changed in the tree since each reader last asked, so that a large page is not read again at each view.
/* global allElements, subtreeOf */
/* exported watchTree, noteAdded, elementFor, trackChanges, touchedElements, hasChanged, liveIndex */

/**
 * @typedef {object} Changes
 * @property {boolean} everything there were too many to list, or this is the first call
 * @property {Set<Element>} restyled their `style` attribute changed
 * @property {Set<Element>} retagged another attribute did
 * @property {Set<Element>} reworded those of them whose attribute may mean something to a person
 * @property {Set<Node>} retexted their own text did
 * @property {Set<Node>} refilled they gained or lost an element
 * @property {Set<Element>} added
 */

const MOST_LISTED = 2000;
/** @type {Set<{ changes: Changes, limit: number }>} */
const trackers = new Set();
const watcher = new MutationObserver(noteRecords);

/**
 * @param {boolean} everything
 * @returns {Changes}
 */
function noChanges(everything) {
  return { everything, restyled: new Set(), retagged: new Set(), reworded: new Set(), retexted: new Set(), refilled: new Set(), added: new Set() };
}

/** @param {Changes} changes */
function countOf({ restyled, retagged, retexted, refilled, added }) {
  return restyled.size + retagged.size + retexted.size + refilled.size + added.size;
}

/** @param {Document | ShadowRoot} root */
function watchTree(root) {
  watcher.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

/** @param {(changes: Changes) => void} add */
function tellTrackers(add) {
  for (const tracker of trackers) {
    if (!tracker.changes.everything) add(tracker.changes);
    if (countOf(tracker.changes) > tracker.limit) tracker.changes = noChanges(true);
  }
}

/** @param {Element} element */
function noteAdded(element) {
  tellTrackers(({ added }) => added.add(element));
}

/**
 * Leaves out the nodes that came and went before anything was drawn, as those do that a script only measures.
 * @param {MutationRecord[]} records
 */
function lastingRecords(records) {
  /** @type {Map<Node, boolean>} */
  const isFleeting = new Map();
  for (const { addedNodes, removedNodes } of records) {
    for (const node of removedNodes) if (!isFleeting.has(node)) isFleeting.set(node, false);
    for (const node of addedNodes) if (!isFleeting.has(node)) isFleeting.set(node, !node.isConnected);
  }
  return records.filter(({ type, addedNodes, removedNodes }) => type !== "childList" || [...addedNodes, ...removedNodes].some((node) => !isFleeting.get(node)));
}

/** @param {MutationRecord[]} all */
function noteRecords(all) {
  /** @type {MutationRecord[] | undefined} */
  let records;
  tellTrackers((changes) => {
    for (const { type, target, attributeName, addedNodes, removedNodes } of (records ??= lastingRecords(all))) {
      if (type === "attributes") changes[attributeName === "style" ? "restyled" : "retagged"].add(/** @type {Element} */ (target));
      if (attributeName && !/^(style|class|id|data-.*)$/.test(attributeName)) changes.reworded.add(/** @type {Element} */ (target));
      if (type === "characterData" && target.parentNode) changes.retexted.add(target.parentNode);
      for (const node of [...addedNodes, ...removedNodes]) changes[node instanceof Element ? "refilled" : "retexted"].add(target);
      for (const node of addedNodes) if (node instanceof Element) changes.added.add(node);
    }
  });
}

/** @param {number} limit how many changes to list before they count as `everything` */
function trackChanges(limit = MOST_LISTED) {
  const tracker = { changes: noChanges(true), limit };
  trackers.add(tracker);
  return {
    take() {
      noteRecords(watcher.takeRecords());
      const { changes } = tracker;
      tracker.changes = noChanges(false);
      return changes;
    },
    stop: () => void trackers.delete(tracker),
  };
}

/**
 * @param {Node} node
 * @returns {Element[]}
 */
function elementFor(node) {
  return node instanceof ShadowRoot ? [node.host] : node instanceof Element ? [node] : [];
}

/** @param {Changes} changes */
function touchedElements({ restyled, retagged, retexted, refilled, added }) {
  return new Set([...restyled, ...retagged, ...retexted, ...refilled, ...added].flatMap(elementFor).filter((element) => element.isConnected));
}

/**
 * Makes a function that says whether the tree changed since it was last called.
 * @returns {() => boolean}
 */
function hasChanged() {
  const tracker = trackChanges(0);
  return () => tracker.take().everything;
}

/**
 * Makes a function that gives each element to which `classify` gives a kind, in the document's order.
 * It gives the same map for as long as that holds.
 * @template Kind
 * @param {(element: Element) => Kind | false} classify
 * @returns {(afresh?: boolean) => Map<Element, Kind>} `afresh` is for styles that change with no change to the tree
 */
function liveIndex(classify) {
  const tracker = trackChanges();
  /** @type {Map<Element, Kind>} */
  let index = new Map();

  /** @param {Changes} changes */
  const isStale = ({ everything, restyled, retagged, refilled, added }) => {
    if (everything || (refilled.size && [...index.keys()].some((element) => !element.isConnected))) return true;
    if ([...added].flatMap(subtreeOf).some((element) => index.has(element))) return true;
    // A selector can reach from an element to its siblings, and to all that they hold.
    const parents = [...retagged].map((element) => element.parentNode ?? element);
    const scopes = new Set([...restyled, ...parents, ...refilled].filter((node) => node.isConnected));
    return [...scopes].some((scope) => subtreeOf(scope).some((element) => classify(element) !== (index.get(element) ?? false)));
  };

  return (afresh) => {
    const changes = tracker.take();
    if (!afresh && !isStale(changes)) return index;
    index = new Map();
    for (const element of allElements()) {
      const kind = classify(element);
      if (kind !== false) index.set(element, kind);
    }
    return index;
  };
}
