// The lines of a document's meaning as they are written: text runs on through wrappers, and ids give way to what they tie.
/* global quoted */
/* exported Outline */

/**
 * @typedef {object} OutlineLine
 * @property {number} depth
 * @property {string} words a role with its name and facts, or a piece of text. Decoration has none.
 * @property {string} shown the files and drawings that no shot has
 * @property {string} situation what holds only where it stands and for now: being hidden, or tied to another line
 * @property {string} [reach] how far a pointer falls short of it
 * @property {string} [subject] what a tie to it is called
 * @property {number} [owner] a frame's lines go here
 */

const SPACE = /[ \t\r\n\f]+/g;
const LONGEST_SUBJECT = 40;

class Outline {
  /** @type {OutlineLine[]} */
  lines = [];
  #text = "";
  #textLine = { depth: 0, situation: "", isJoined: false };
  /** The last text ended in the middle of a word, so far as anything since has said. */
  #endsInWord = false;
  /** @type {Map<Element, number>} the index of the first line at or after each element */
  #places = new Map();
  /** @type {[OutlineLine, string, Element[]][]} */
  #ties = [];
  /** @type {{ line: OutlineLine, tabIndex: number }[]} */
  #tabStops = [];

  /**
   * @param {string} text
   * @param {number} depth
   * @param {string} situation
   */
  addText(text, depth, situation) {
    const collapsed = text.replace(SPACE, " ");
    if (collapsed === " " && !this.#text) this.#endsInWord = false;
    else if (collapsed.length) {
      if (collapsed !== " " && situation !== this.#textLine.situation) this.endText();
      if (!this.#text) this.#textLine = { depth, situation, isJoined: this.#endsInWord && !collapsed.startsWith(" ") };
      this.#text += collapsed;
    }
  }

  /** Ends the line of text, though its last word may go on in the next. */
  endText() {
    if (!this.#text) return;
    const { depth, situation, isJoined } = this.#textLine;
    const text = this.#text.replace(SPACE, " ").replace(/^ | $/g, "");
    const line = this.add(depth, quoted(text) ?? "", situation + (isJoined ? " joined" : ""));
    line.subject = `text ${quoted(text.length > LONGEST_SUBJECT ? `${text.slice(0, LONGEST_SUBJECT)}…` : text)}`;
    [this.#endsInWord, this.#text] = [!this.#text.endsWith(" "), ""];
  }

  endWord() {
    this.endText();
    this.#endsInWord = false;
  }

  /**
   * @param {number} depth
   * @param {string} words
   */
  add(depth, words, situation = "") {
    /** @type {OutlineLine} */
    const line = { depth, words, shown: "", situation };
    this.lines.push(line);
    return line;
  }

  /** @param {Element} element something may be tied to it */
  notePlace(element) {
    this.#places.set(element, this.lines.length);
  }

  /**
   * @param {OutlineLine} line
   * @param {Facts} facts
   */
  noteTies(line, facts) {
    for (const key of Object.keys(facts).sort()) if (Array.isArray(facts[key])) this.#ties.push([line, key, facts[key]]);
  }

  /**
   * @param {OutlineLine} line
   * @param {number} tabIndex
   */
  noteTabStop(line, tabIndex) {
    this.#tabStops.push({ line, tabIndex: tabIndex || Number.MAX_SAFE_INTEGER });
  }

  /** Adds what only the whole document tells: where ties lead, and the order of focus where it isn't that of the lines. */
  finish() {
    this.endText();
    const subjects = this.#ties.length ? this.#subjects() : [];
    for (const [line, key, elements] of this.#ties) {
      const names = elements.map((element) => subjects[this.#places.get(element) ?? -1] ?? "something left out");
      line.situation += ` ${key}=${JSON.stringify(names.join(" and "))}`;
    }
    const focusOrder = this.#tabStops.toSorted((one, other) => one.tabIndex - other.tabIndex);
    for (const [index, stop] of focusOrder.entries()) if (stop !== this.#tabStops[index]) stop.line.situation += ` focus-order="${index + 1}"`;
  }

  /** For each index, what a person would call the first line from there on. No two lines are called alike. */
  #subjects() {
    const subjects = this.lines.map(({ subject }) => subject);
    for (let index = subjects.length - 1, words = ""; index >= 0; index--) {
      const quote = subjects[index]?.indexOf('"');
      if (quote !== undefined && quote >= 0) words = subjects[index]?.slice(quote) ?? "";
      else if (quote !== undefined && words) subjects[index] += ` at ${words}`;
    }
    /** @type {Map<string | undefined, number>} */
    const counts = new Map();
    const distinct = subjects.map((subject) => {
      const count = (counts.get(subject) ?? 0) + 1;
      counts.set(subject, count);
      return subject && count > 1 ? `${subject} (${count})` : subject;
    });
    distinct.push("the end");
    for (let index = distinct.length - 2; index >= 0; index--) distinct[index] ??= distinct[index + 1];
    return distinct;
  }
}
