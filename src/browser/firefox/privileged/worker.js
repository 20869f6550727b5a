// Runs beside each worker as its debugger, where no content security policy applies.
/* global Debugger, global, setConsoleEventHandler */

/**
 * Runs inside a shared or service worker, whose errors Firefox reports to no page. It gives the
 * function that answers with an expression's value and the errors since the last answer.
 */
function serveTurns() {
  /** @type {{ kind: string, message: string }[]} */
  const problems = [];
  addEventListener("error", (event) => problems.push({ kind: "page", message: event.message }));
  addEventListener("unhandledrejection", (event) => problems.push({ kind: "page", message: String(event.reason) }));
  console.error = (...parts) => problems.push({ kind: "console", message: parts.join(" ") });
  /** @type {(() => unknown)[]} */
  const asked = [];
  // Promises don't settle in a debugger's task, so the expression gets a task of the worker's own.
  const { port1, port2 } = new MessageChannel();
  const wake = port2.postMessage.bind(port2);
  const { debug } = console;
  port1.onmessage = async () => {
    const value = await asked.shift()?.();
    const data = JSON.stringify([{ value, problems: problems.splice(0) }]);
    // The console is the one thing of a worker's that its debugger can listen to.
    debug("parity-answer", data);
  };
  return (/** @type {() => unknown} */ expression) => wake(asked.push(expression));
}

const debuggee = new Debugger().makeGlobalObjectReference(global);
/** @type {unknown} */
let ask;
/** @type {string | undefined} what the realm script threw */
let failure;

addEventListener("message", (event) => {
  const { realmScript, shared, expression } = JSON.parse(event.data);
  if (expression && failure) return postMessage(JSON.stringify([{ failure }]));
  if (expression) return void debuggee.executeInGlobalWithBindings(`ask(() => ${expression})`, { ask });
  if (shared) {
    ask = debuggee.executeInGlobal(`(${serveTurns})()`).return;
    setConsoleEventHandler((/** @type {{ arguments: unknown[] }} */ { arguments: [mark, answer] }) => {
      if (mark === "parity-answer") postMessage(answer);
    });
  }
  const thrown = debuggee.executeInGlobal(realmScript)?.throw;
  if (thrown) failure = debuggee.executeInGlobalWithBindings("`${thrown}`", { thrown }).return;
  return postMessage("[]");
});
