// What the markup means: a line for each text, and for each element that has a role, a name or a fact. Wrappers have none.
/* global MACHINERY, Outline, wordSet, roleOf, isFocusable, nameOf, descriptionOf, labelsOf, textOfLabels, factsOf, shownFacts, isStillPicture,
   animationLines, endlessAnimations, metadataLines, readAttribute, attributeValue, isMasked, isMaskedWithin, quoted, marked, spelledFacts,
   elementAtFragment, forgetAnchors, unshotColours, beginWatching, watchControl, watchPicture, trackChanges, touchedElements, elementFor,
   drawnChildren, shadowOf, parentOf, frameOwners, tagTest */
/* exported readMeaning, focusedElement, ancestryOf */

/**
 * @typedef {object} Context what an element passes on to all that it holds
 * @property {boolean} isGone it has no box
 * @property {boolean} isUnspoken
 * @property {boolean} isInert
 * @property {boolean} isInvisible
 * @property {Record<string, string>} language its `lang`, `dir` and `translate`
 */

/** @typedef {{ depth: number, context: Context }} Holder the nearest element around that has a line */

// React names the fields of a server action after the file that it is in.
const isMeaningless = tagTest(`${MACHINERY}, script, head, template, base, source, param, :is(meta, link):not([itemprop]),
  input[name^='$ACTION_'], title:not(svg * title), svg > desc, defs, symbol`);
const CONTROL_ROLES = wordSet(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio searchbox slider
  spinbutton switch tab textbox treeitem doc-backlink doc-biblioref doc-glossref doc-noteref`);
/** A word can go on into and out of these. */
const PHRASE_ROLES = wordSet("link strong emphasis code mark time subscript superscript deletion insertion term element");
/** What they hold has lines of its own, and need not be said again as their name. */
const TABLE_ROLES = wordSet("row cell gridcell columnheader rowheader");
const PHRASE_TAGS = wordSet("a abbr b bdi bdo cite code data del dfn em font i ins kbd label mark q s samp small span strong sub sup time u var");
const KINDS_OF_TAGS = new Map(Object.entries({
  iframe: "frame", frame: "frame", video: "video", audio: "audio", track: "track", embed: "embed", object: "embed", input: "field",
}));
const NAMING = { read: readAttribute, skips: isMaskedWithin };
/** @type {Context} */
const OUTERMOST_CONTEXT = { isGone: false, isUnspoken: false, isInert: false, isInvisible: false, language: { lang: "", dir: "ltr", translate: "yes" } };
const meaningChanges = trackChanges();

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Context} outer
 * @returns {Context}
 */
function contextOf(element, style, outer) {
  let { language } = outer;
  for (const name in language) {
    const value = readAttribute(element, name)?.toLowerCase();
    if (value !== undefined) language = { ...language, [name]: value };
  }
  return {
    isGone: outer.isGone || style.display === "none" || element.matches("[hidden=until-found], noscript, title"),
    isUnspoken: outer.isUnspoken || readAttribute(element, "aria-hidden") === "true",
    isInert: outer.isInert || element.hasAttribute("inert"),
    isInvisible: style.visibility !== "visible",
    language,
  };
}

/** @param {Context} context */
function presenceOf({ isGone, isInvisible, isInert, isUnspoken }) {
  return isGone || isInvisible ? "hidden" : isInert ? "inert" : isUnspoken ? "aria-hidden" : "shown";
}

/**
 * How a context differs from that of the line around it. So it is all one whether a wrapper or each thing in it is hidden.
 * @param {Context} context
 * @param {Context} outer
 */
function situationOf(context, outer) {
  const presence = presenceOf(context) === presenceOf(outer) ? "" : ` ${presenceOf(context)}`;
  if (context.language === outer.language) return presence;
  const changed = Object.entries(context.language).filter(([name, value]) => value !== outer.language[name]);
  return presence + changed.map(([name, value]) => ` ${name}=${JSON.stringify(value)}`).join("");
}

/**
 * Whether words end at its edges.
 * @param {Element} element
 * @param {string} display
 */
function partsWords(element, display) {
  if (display === "none") return !PHRASE_TAGS.has(element.localName);
  if (!display.startsWith("inline-")) return element.localName === "br" || !/^(inline|contents|ruby.*)$/.test(display);
  // Inline boxes side by side are columns, and one beside text is a part of it.
  return ![element.previousSibling, element.nextSibling].some((node) => node instanceof Text && node.data.trim());
}

/**
 * Less than 0, if the Tab key passes it by.
 * @param {Element} element
 */
function tabIndexOf(element) {
  return isFocusable(element) ? parseInt(readAttribute(element, "tabindex") ?? "") || 0 : -1;
}

/**
 * The parser puts a table's rows in a group, and a script need not. And nobody meets a paragraph with nothing in it.
 * @param {Element} element
 * @param {string} role
 */
function isIdleRole(element, role) {
  return role === "rowgroup" || (/^(paragraph|strong|emphasis)$/.test(role) && drawnChildren(element).every((node) => node.nodeValue?.trim() === ""));
}

function focusedElement() {
  let focused = document.activeElement;
  for (let inner; focused && (inner = shadowOf(focused)?.activeElement); ) focused = inner;
  return focused?.matches(":focus") ? focused : undefined;
}

/** How selected text looks, if the page has a say in that. No screenshot has any, unless a step selects it. */
function selectionColours() {
  const style = document.body && getComputedStyle(document.body, "::selection");
  return !style || /^(rgba\(0, 0, 0, 0\))?$/.test(style.backgroundColor) ? undefined : `${style.color} on ${style.backgroundColor}`;
}

/** One reading of the document. */
class MeaningReader {
  outline = new Outline();
  #focused = focusedElement();
  #frames = frameOwners();
  /** @type {Map<string, Element>} the first of each group of radio buttons or `details` */
  #groups = new Map();
  /** A link has just ended, so one that follows is another word. */
  #linesAtEndOfLink = -1;
  /** @type {ReturnType<typeof endlessAnimations>} */
  #animations;
  /** @type {boolean} */
  #watches;
  /** @type {Set<Element> | undefined} */
  #added;

  /**
   * @param {ReturnType<typeof endlessAnimations>} animations
   * @param {boolean} watches later views are to say which controls they reach, and which pictures they show
   * @param {Set<Element>} [added] given these, other elements are read only down to the blocks in them
   */
  constructor(animations, watches, added) {
    [this.#animations, this.#watches, this.#added] = [animations, watches, added];
  }

  /**
   * @param {Element} element
   * @param {Context} outer
   * @param {Holder} holder
   * @param {"all" | "text" | "own line"} extent
   * @param {boolean} [isInside] its parent is being read
   */
  read(element, outer, holder, extent, isInside) {
    if (isMeaningless(element)) return;
    const { outline } = this;
    const style = getComputedStyle(element);
    const isBlock = partsWords(element, style.display);
    if (isBlock) outline.endWord();
    if (extent === "text" && isInside && isBlock) return;
    if (isMasked(element)) {
      outline.endWord();
      outline.notePlace(element);
      outline.add(holder.depth, "masked").subject = "something masked";
      return;
    }
    const context = contextOf(element, style, outer);
    const kind = this.#addLines(element, context, holder);
    if (extent === "own line" || element.matches("textarea, iframe")) return;
    this.#readInside(element, style, context, kind ? { depth: holder.depth + 1, context } : holder, this.#added?.has(element) ? "all" : extent);
    if (isBlock || (kind && !PHRASE_ROLES.has(kind))) outline.endWord();
    else if (kind) outline.endText();
    if (kind === "link") this.#linesAtEndOfLink = outline.lines.length;
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Context} context
   * @param {Holder} holder
   * @param {"all" | "text"} extent
   */
  #readInside(element, style, context, holder, extent) {
    const situation = situationOf(context, holder.context);
    for (const node of drawnChildren(element)) {
      if (node instanceof Element) this.read(node, context, holder, extent, true);
      if (!(node instanceof Text)) continue;
      // Where scripts run, the markup in this element is one text.
      let text = element.localName === "noscript" ? node.data.replace(/<(style|script)[^]*?<\/\1>|<[^<>]*>/g, " ") : node.data;
      if (/ {2}|\t/.test(text) && /^(pre|pre-wrap|break-spaces)$/.test(style.whiteSpace)) {
        text = text.replace(/[ \t]{2,}|\t/g, (spaces) => spaces.replaceAll(" ", "␣").replaceAll("\t", "⇥"));
      }
      this.outline.addText(text, holder.depth, situation);
    }
  }

  /**
   * Gives the kind of the element's line, if it has one.
   * @param {Element} element
   * @param {Context} context
   * @param {Holder} holder
   */
  #addLines(element, context, holder) {
    const { outline } = this;
    const { kind, subject, facts, tabIndex } = this.#describe(element);
    if (kind) outline.endText();
    if (kind && (!PHRASE_ROLES.has(kind) || (kind === "link" && this.#linesAtEndOfLink === outline.lines.length))) outline.endWord();
    if (element.hasAttribute("id") || element.hasAttribute("name")) outline.notePlace(element);
    const shown = spelledFacts(shownFacts(element, false));
    if (kind || shown) {
      const [line, index] = [outline.add(holder.depth, kind ? subject + spelledFacts(facts) : ""), outline.lines.length - 1];
      Object.assign(line, { shown, subject: kind && subject, situation: kind ? situationOf(context, holder.context) : "" });
      outline.noteTies(line, facts);
      if (tabIndex >= 0) outline.noteTabStop(line, tabIndex);
      const isControl = (tabIndex >= 0 || CONTROL_ROLES.has(kind ?? "")) && !facts.disabled && !element.matches("option, area");
      const isHidden = presenceOf(context) === "hidden";
      // A hidden checkbox is often worked through its label.
      if (this.#watches && isControl && (!isHidden || facts.label)) line.reach = watchControl(element, index);
      if (this.#watches && shown && !isHidden && isStillPicture(element)) watchPicture(element, index);
    }
    for (const words of animationLines(element, this.#animations.get(element) ?? [])) outline.add(holder.depth, words);
    if (KINDS_OF_TAGS.has(element.localName) && this.#frames.includes(element)) outline.add(holder.depth + 1, "").owner = this.#frames.indexOf(element);
    return kind;
  }

  /** @param {Element} element */
  #describe(element) {
    const role = readAttribute(element, "role") === "(ignored)" ? "element" : roleOf(element);
    const [facts, tabIndex] = [factsOf(element, role, this.#focused), tabIndexOf(element)];
    const mayHaveName = role || element.matches("[aria-label], [aria-labelledby], [title]");
    const name = mayHaveName ? nameOf(element, { ...NAMING, role: TABLE_ROLES.has(role ?? "") ? "" : (role ?? "") }) : "";
    const description = quoted(descriptionOf(element, name, NAMING));
    if (description !== facts.tooltip) facts.description = description;
    // A label also takes clicks for its field.
    const label = labelsOf(element).length ? textOfLabels(element, NAMING) : undefined;
    if (label !== undefined) facts.label = label === name || (quoted(label) ?? true);
    const isMeantForTab = CONTROL_ROLES.has(role ?? "") && !facts.disabled && element.localName !== "option";
    if (isMeantForTab !== tabIndex >= 0) facts[isMeantForTab ? "not-tabbable" : "tabbable"] = true;
    this.#tieToGroup(element, facts);

    const isMeaningful = name || Object.values(facts).some(Boolean);
    const kind = (role && !isMeaningful && isIdleRole(element, role) ? undefined : role) ?? KINDS_OF_TAGS.get(element.localName) ?? (isMeaningful ? "element" : undefined);
    return { kind, subject: name ? `${kind} ${quoted(name)}` : (kind ?? ""), facts, tabIndex };
  }

  /**
   * A name that no form sends only ties a group together, as an id does.
   * @param {Element} element
   * @param {Facts} facts
   */
  #tieToGroup(element, facts) {
    const isGrouped = element instanceof HTMLInputElement ? element.type === "radio" && !element.form : element.localName === "details";
    const name = isGrouped && element.getAttribute("name");
    if (!name) return;
    const first = this.#groups.get(element.localName + name) ?? element;
    this.#groups.set(element.localName + name, first);
    Object.assign(facts, { name: undefined, group: first !== element && [first] });
  }

  /** The line of the document itself, and those of its metadata. */
  readPage() {
    const root = document.documentElement ?? document.createElement("html");
    const place = elementAtFragment(location.href);
    const written = location.protocol === "http:" ? location.href.slice(location.origin.length) : location.protocol;
    const address = attributeValue(root, "", place ? written.split("#")[0] : written);
    const context = { ...OUTERMOST_CONTEXT, language: contextOf(root, getComputedStyle(root), OUTERMOST_CONTEXT).language };
    // People don't see a frame's address.
    const whereabouts = window === top && { address: address.startsWith("/") ? marked("address", address) : quoted(address), at: place && [place] };
    const facts = { ...whereabouts, scrollbar: quoted(unshotColours(root).scrollbar), selection: quoted(selectionColours()) };
    this.outline.noteTies(this.outline.add(0, `page${spelledFacts(facts)}${situationOf(context, OUTERMOST_CONTEXT)}`), facts);
    return { depth: 1, context };
  }

  readMetadata() {
    for (const words of metadataLines()) this.outline.add(1, words);
  }
}

/**
 * The element and those around it, from the root inwards.
 * @param {Element} element
 */
function ancestryOf(element) {
  const ancestry = [];
  for (let above = /** @type {Element | null} */ (element); above; above = parentOf(above)) ancestry.push(above);
  return ancestry.reverse();
}

/**
 * Reads the block around each change of content again, and the lines around that, whose names may have changed with it.
 * Classes and styles are passed over: what they do shows in the shots.
 * @param {MeaningReader} reader
 * @param {Changes} changes
 * @param {Holder} page
 */
function readChanges(reader, { reworded, retexted, refilled, added }, page) {
  const refreshed = [...retexted, ...refilled, ...added].flatMap(elementFor);
  /** @type {Map<Element, "text" | "own line">} */
  const extents = new Map();
  for (const [elements, hasNewContent] of /** @type {const} */ ([[[...reworded], false], [refreshed, true]])) {
    for (const ancestry of elements.filter((element) => element.isConnected).map(ancestryOf)) {
      if (ancestry.slice(0, -1).some((above) => added.has(above) || isMasked(above)) || ancestry.some(isMeaningless)) continue;
      for (const above of ancestry) if (!extents.has(above)) extents.set(above, "own line");
      const block = hasNewContent && (ancestry.findLast((above) => partsWords(above, getComputedStyle(above).display)) ?? ancestry[0]);
      if (block) extents.set(block, "text");
    }
  }
  /** @type {Map<Element | null, Context>} each element comes after those around it */
  const contexts = new Map();
  for (const [element, extent] of extents) {
    const outer = contexts.get(parentOf(element)) ?? page.context;
    contexts.set(element, contextOf(element, getComputedStyle(element), outer));
    reader.read(element, outer, page, extent);
    reader.outline.endWord();
  }
}

/**
 * Follows a call of `snapshot`, which has looked for passwords.
 * @param {"tour" | "view" | "moment" | "changes"} purpose the first view of a tour, a capture's only view, a state that may go, or a later view
 */
function readMeaning(purpose) {
  const changes = meaningChanges.take();
  const touched = purpose === "changes" && !changes.everything ? [...touchedElements(changes)] : undefined;
  const [animations, watches] = [endlessAnimations(touched), purpose === "tour" || purpose === "view"];
  if (watches) beginWatching(purpose === "tour");
  forgetAnchors();
  const reader = new MeaningReader(animations, watches, touched && changes.added);
  const { outline } = reader;
  const page = reader.readPage();
  const retextsMetadata = [...changes.retexted].some((node) => /^(title|script)$/i.test(node.nodeName));
  if (!touched || changes.reworded.size || changes.refilled.size || retextsMetadata) reader.readMetadata();
  if (touched) {
    readChanges(reader, changes, page);
    for (const [element, endless] of animations) if (!isMaskedWithin(element)) animationLines(element, endless).forEach((words) => outline.add(1, words));
    frameOwners().forEach((element, owner) => isMaskedWithin(element) || (outline.add(1, "").owner = owner));
  } else if (document.documentElement) reader.read(document.documentElement, page.context, page, "all");
  outline.finish();
  return outline.lines.map(({ depth, words, shown, situation, reach = "", owner }) => (owner === undefined ? [depth, words, shown, situation, reach] : { owner, depth }));
}
