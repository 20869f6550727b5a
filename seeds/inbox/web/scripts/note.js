// The notes editor: it saves as you type, and follows what other clients do.

import { showTimes } from "./times.js";
import { keepOwnUndo } from "./undo.js";

/**
 * @typedef {object} Note
 * @property {number} id
 * @property {number} revision
 * @property {string} body
 * @property {{ number: number, body: string, saved_at: string }[]} history
 * @property {{ reader: string, revision: number, busy: number }[]} deliveries
 */

const SAVE_DELAY = 400;

const [editor, status, conflict, keep, deliveries, history] =
  ["body", "status", "conflict", "keep", "deliveries", "history"]
    .map((id) => /** @type {HTMLElement} */ (document.getElementById(id)));

/** The newest state that the server has told of. @type {Note} */
let latest = JSON.parse(editor.dataset.note ?? "");
/** The revision that the editor's text builds on. */
let base = latest.revision;
let unsaved = false;
let timer = 0;
/** Saves go one after another, since each builds on the one before. */
let saves = Promise.resolve();

const address = `/api/notes/${latest.id}`;

/**
 * @param {string} tag
 * @param {object} properties
 * @param {...Node} children
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {Note} note */
function show(note) {
  if (note.revision >= latest.revision) latest = note;
  if (!unsaved && latest.revision > base) {
    base = latest.revision;
    editor.textContent = latest.body;
  }
  status.textContent = unsaved ? "Not saved yet" : base ? `Saved as revision ${base}` : "Nothing written yet";
  deliveries.replaceChildren(...latest.deliveries.map(({ reader, revision, busy }) =>
    element("li", { textContent: `Revision ${revision} delivered to ${reader}${busy ? ", which is busy" : ""}` })));
  history.replaceChildren(...latest.history.map(({ number, body, saved_at }) =>
    element("li", {},
      element("span", { className: "label", textContent: number }),
      element("span", { className: "preview", textContent: body }),
      element("time", { dateTime: saved_at }))));
  showTimes();
}

async function save() {
  const body = editor.innerText;
  const send = () => fetch(address, { method: "PUT", body: JSON.stringify({ base, body }) });
  let answer = await send();
  if (answer.status >= 500) answer = await send();
  /** @type {{ stored: boolean, note: Note }} */
  const { stored, note } = await answer.json();
  conflict.hidden = stored;
  if (stored) {
    base = note.revision;
    unsaved = editor.innerText !== body;
  }
  show(note);
}

function queueSave() {
  saves = saves.then(save).catch(reportError);
}

editor.addEventListener("input", () => {
  unsaved = true;
  show(latest);
  clearTimeout(timer);
  if (conflict.hidden) timer = setTimeout(queueSave, SAVE_DELAY);
});

keep.addEventListener("click", () => {
  base = latest.revision;
  queueSave();
});

editor.textContent = latest.body;
editor.removeAttribute("data-note");
keepOwnUndo(editor);
show(latest);
new EventSource(`${address}/events`).onmessage = (event) => show(JSON.parse(event.data));
