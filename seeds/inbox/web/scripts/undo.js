// Undo and Redo for an editable element. Browsers disagree on what one step of their own is: after a
// click elsewhere and back, Firefox's takes back everything that was ever typed.

/**
 * One step is a run of typing, which ends when the caret is moved or the editor is left.
 * @param {HTMLElement} editor
 */
export function keepOwnUndo(editor) {
  /** @type {string[]} */
  const past = [];
  /** @type {string[]} */
  const future = [];
  let typing = false;

  const endRun = () => (typing = false);

  /**
   * @param {Event} event
   * @param {boolean} forward
   */
  function travel(event, forward) {
    event.preventDefault();
    const [from, to] = forward ? [future, past] : [past, future];
    const text = from.pop();
    if (text === undefined) return;
    to.push(editor.innerText);
    editor.textContent = text;
    getSelection()?.collapse(editor, editor.childNodes.length);
    typing = false;
    editor.dispatchEvent(new Event("input"));
  }

  editor.addEventListener("blur", endRun);
  editor.addEventListener("pointerdown", endRun);

  editor.addEventListener("keydown", (event) => {
    if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z") travel(event, event.shiftKey);
    else if (/^(Arrow|Home|End|Enter)/.test(event.key)) endRun();
  });

  editor.addEventListener("beforeinput", (event) => {
    if (event.inputType.startsWith("history")) return travel(event, event.inputType === "historyRedo");
    if (!typing) past.push(editor.innerText);
    typing = true;
    future.length = 0;
  });
}
