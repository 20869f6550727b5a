// The markup as text: one node a line, indented by depth.
/* global attributesOf, shadowOf, allRoots, allElements, frameOwners, isVisible, attributeValue, isMasked, trackChanges, touchedElements, labelOf, passwords, bullets, tagTest */
/* exported MACHINERY, recordedValue, unshotColours, endlessAnimations, snapshot, paintsSomething, unseen */

/** @typedef {string | { owner: number, depth: number }} Line a frame's lines go where its owner stands */

// These name a build's files or hold its code. What they do shows in the pixels and the errors.
const MACHINERY = `script:not([type='application/ld+json']), style,
  link:is([rel~=stylesheet], [rel~=preload], [rel~=modulepreload], [rel~=prefetch])`;
const isMachinery = tagTest(MACHINERY);
// So it is in Firefox. There the snapshot has their colours instead.
const SHOTS_LACK_CARET_AND_SCROLLBAR = CSS.supports("-moz-appearance", "none");
const snapshotChanges = trackChanges();

/** @type {string[]} what the password fields hold as the snapshot is written */
let currentPasswords = [];

/**
 * Frameworks copy a field's value into its attribute, and into hidden fields.
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
function recordedValue(element, name, value) {
  const isPassword = currentPasswords.includes(value) && /value|^data-/.test(name);
  return attributeValue(element, name, isPassword ? bullets(value) : value);
}

/**
 * @param {Element} element
 * @returns {Record<string, string>}
 */
function unshotColours(element) {
  if (!SHOTS_LACK_CARET_AND_SCROLLBAR || !element.matches(":root, :focus:read-write")) return {};
  const style = getComputedStyle(element);
  return element.matches(":root") ? { scrollbar: style.scrollbarColor } : { caret: style.caretColor };
}

/** @param {Element} element */
function liveState(element) {
  /** @type {Record<string, string>} */
  const state = {};
  if (element instanceof HTMLInputElement && element.type === "file") {
    state.files = [...(element.files ?? [])].map((file) => file.name).join(", ");
  } else if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (element.value !== element.defaultValue) state.value = recordedValue(element, "value", element.value);
  }
  const field = /** @type {HTMLInputElement} */ (element);
  if (field.validity?.customError) state.validationMessage = field.validationMessage;
  return Object.entries({ ...state, ...unshotColours(element) }).map(([name, value]) => ` .${name}=${JSON.stringify(value)}`).join("");
}

/** @param {Element} element */
function openingTag(element) {
  const attributes = attributesOf(element)
    // The frame's own lines say what these hold.
    .filter(([name]) => name !== "srcdoc")
    .map(([name, value]) => ` ${name}=${JSON.stringify(recordedValue(element, name, value))}`)
    .sort();
  const interactive = /^(input|option|progress)$/.test(element.localName) ? [":checked", ":indeterminate"] : [];
  const states = [...interactive, ":focus", ":popover-open"].filter((state) => element.matches(state));
  return `<${element.localName}${attributes.join("")}>${liveState(element)}${states.map((state) => ` ${state}`).join("")}`;
}

/**
 * A shot shows one moment of an endless animation. These stand for the rest.
 * @param {Element[]} [within] the default is the whole document
 */
function endlessAnimations(within) {
  const animations = within?.flatMap((element) => element.getAnimations({ subtree: true })) ?? allRoots().flatMap((root) => root.getAnimations());
  const endless = [...new Set(animations)].flatMap(({ effect }) => {
    if (!(effect instanceof KeyframeEffect) || !effect.target || effect.getTiming().iterations !== Infinity) return [];
    const { duration, delay, direction, easing } = effect.getTiming();
    const frames = JSON.stringify(effect.getKeyframes().map((frame) => ({ ...frame, offset: undefined, composite: undefined })));
    return { element: effect.target, pseudo: effect.pseudoElement ?? "", timing: `${duration}ms ${delay}ms ${direction} ${easing}`, frames };
  });
  return Map.groupBy(endless, ({ element }) => element);
}

/**
 * The nodes from the document down to this one, with shadow roots.
 * @param {Node} node
 * @returns {Node[]}
 */
function lineageOf(node) {
  const parent = node instanceof ShadowRoot ? node.host : node.parentNode;
  return parent ? [...lineageOf(parent), node] : [node];
}

/**
 * @param {Node[]} one
 * @param {Node[]} other
 */
function byDocumentOrder(one, other) {
  const fork = one.findIndex((node, depth) => node !== other[depth]);
  if (fork < 0 || fork >= other.length) return one.length - other.length;
  if (one[fork] instanceof ShadowRoot || other[fork] instanceof ShadowRoot) return one[fork] instanceof ShadowRoot ? -1 : 1;
  return one[fork].compareDocumentPosition(other[fork]) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
}

/**
 * @param {boolean} onlyChanges write just the nodes that changed since the last call
 * @returns {Line[]}
 */
function snapshot(onlyChanges) {
  const [frames, changes] = [frameOwners(), snapshotChanges.take()];
  const touched = onlyChanges && !changes.everything ? [...touchedElements(changes)] : undefined;
  const animations = endlessAnimations(touched);
  currentPasswords = passwords();
  /** @type {Line[]} */
  const lines = [];
  /** @type {(depth: number, line: string) => void} */
  const write = (depth, line) => void lines.push("  ".repeat(depth) + line);

  /** @type {(parent: Node, depth: number, deep: boolean) => void} */
  const writeChildren = (parent, depth, deep) => {
    // Frameworks split text at will, and leave comments between the pieces.
    let text = "";
    const flush = () => {
      const keepsSpaces = text && parent instanceof Element && parent.closest("pre, textarea");
      const shown = keepsSpaces ? text : text.replace(/[ \t\r\n]+/g, " ").replace(/^ | $/g, "");
      if (shown) write(depth, JSON.stringify(shown));
      text = "";
    };
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (node instanceof Text) text += node.data;
      if (!(node instanceof Element) || isMachinery(node)) continue;
      flush();
      if (deep) writeElement(node, depth, true);
    }
    flush();
  };

  /** @type {(element: Element, depth: number, deep: boolean) => void} */
  const writeElement = (element, depth, deep) => {
    if (isMasked(element)) return write(depth, `<${element.localName}> (masked)`);
    write(depth, openingTag(element));
    for (const { pseudo, timing, frames } of animations.get(element) ?? []) write(depth + 1, `(endless animation${pseudo} ${timing} ${frames})`);
    if (frames.includes(element)) lines.push({ owner: frames.indexOf(element), depth: depth + 1 });
    const shadow = shadowOf(element);
    if (shadow) {
      write(depth + 1, `#shadow-root (${shadow.mode})`);
      writeChildren(shadow, depth + 2, deep);
    }
    return writeChildren(element, depth + 1, deep);
  };

  const address = location.protocol === "http:" ? location.href.slice(location.origin.length) : location.protocol;
  write(0, `#document ${attributeValue(document.documentElement ?? document.createElement("html"), "", address)}`);
  if (!touched) {
    writeChildren(document, 1, true);
    return lines;
  }
  const isLeftOut = (/** @type {Node} */ node) => node instanceof Element && (isMachinery(node) || isMasked(node));
  for (const lineage of touched.map(lineageOf).sort(byDocumentOrder)) {
    const element = /** @type {Element} */ (lineage.at(-1));
    const isWritten = lineage.slice(0, -1).some((node) => changes.added.has(/** @type {Element} */ (node)));
    if (!isWritten && !lineage.some(isLeftOut)) writeElement(element, lineage.length - 1, changes.added.has(element));
  }
  return [...lines, ...frames.map((_, owner) => ({ owner, depth: 0 }))];
}

/** Tells a page of one colour from an empty one. */
function paintsSomething() {
  return allElements().some((element) => {
    if (element.matches("html, body") || !isVisible(element)) return false;
    const { backgroundColor, backgroundImage } = getComputedStyle(element);
    const filled = backgroundImage !== "none" || backgroundColor !== "rgba(0, 0, 0, 0)";
    return filled || element.matches("img, canvas, svg, video, iframe");
  });
}

/** What a person's browser would show, and this one can't. */
function unseen() {
  return allElements().flatMap((element) => {
    const isPdf = element.matches(":is(embed, object, iframe):is([type$=pdf], [src*='.pdf'], [data*='.pdf'])");
    // A file that is missing is an HTTP error, and not a gap.
    const undecoded = element instanceof HTMLVideoElement && /DEMUXER|DECODE/i.test(element.error?.message ?? "");
    if (!(isPdf || undecoded) || !isVisible(element) || isMasked(element)) return [];
    const what = isPdf ? "shows a PDF, which is not drawn" : "has a video that this browser can't decode";
    return [{ kind: isPdf ? "pdf" : "video", detail: `${labelOf(element)} ${what}` }];
  });
}
