// Steps that wait for the page's own code, which needs its turns meanwhile.
/* global scope */
/* exported watchScript, scriptState, storyState */

/** @typedef {{ done: boolean, failure?: string }} Completion */

/** @type {Completion} */
let script = { done: true };
const STORY_FAILURES = ["storyMissing", "storyErrored", "storyThrewException", "playFunctionThrewException",
  "unhandledErrorsWhilePlaying", "configError"];

/** @param {Promise<unknown>} running */
function watchScript(running) {
  script = { done: false };
  running.then(
    () => (script = { done: true }),
    (error) => (script = { done: true, failure: String(error) }),
  );
}

function scriptState() {
  return script;
}

/** @returns {Completion} */
function storyState() {
  const channel = scope.__STORYBOOK_ADDONS_CHANNEL__;
  for (const name of STORY_FAILURES) {
    const [details] = channel?.last(name) ?? [null];
    if (details !== null) return { done: true, failure: `${name}: ${details?.message ?? details?.title ?? JSON.stringify(details)}` };
  }
  // Storybook also calls a story finished that threw, so the failures come first.
  return { done: ["storyFinished", "storyRendered", "docsRendered"].some((name) => channel?.last(name)) };
}
