// Runs in each process that holds pages. It reaches their workers and closed shadow roots.
/* global Services, Cc, Ci, JSProcessActorChild */

const DEDICATED = Ci.nsIWorkerDebugger.TYPE_DEDICATED;
/** Each shared and service worker, with the callbacks that wait for its answers, oldest first. */
const sharedWorkers = new Map();

/** Holds a new worker until the realm script has run in it. */
function onRegister(worker) {
  if (worker.isChrome) return;
  const waiting = [() => worker.setDebuggerReady(true)];
  worker.setDebuggerReady(false);
  worker.initialize("resource://parity/worker.js");
  worker.addListener({
    onMessage: (answer) => waiting.shift()(JSON.parse(answer)),
    onError() {},
    onClose() {
      sharedWorkers.delete(worker);
      for (const resolve of waiting.splice(0)) resolve([]);
    },
  });
  const shared = worker.type !== DEDICATED;
  if (shared) sharedWorkers.set(worker, waiting);
  worker.postMessage(JSON.stringify({ realmScript: Services.cpmm.sharedData.get("parity"), shared }));
}

function* closedRoots(root) {
  for (const { openOrClosedShadowRoot: inner } of root.querySelectorAll("*")) {
    if (!inner || inner.isUAWidget()) continue;
    if (inner.mode === "closed") yield inner;
    yield* closedRoots(inner);
  }
}

function* documents(context) {
  if (context.window) yield context.window.document;
  for (const child of context.children) yield* documents(child);
}

/** A frame's page takes over the window of its first, empty document, and no preload script runs again. */
function watchNames(document) {
  document.defaultView?.wrappedJSObject?.[Symbol.for("parity")]?.reporter.watch(document);
}

const requests = {
  evaluateInWorkers(expression) {
    const ask = ([worker, waiting]) =>
      new Promise((resolve) => {
        waiting.push(resolve);
        worker.postMessage(JSON.stringify({ expression }));
      });
    return Promise.all([...sharedWorkers].map(ask)).then((answers) => answers.flat());
  },

  leave() {
    for (const top of Services.ww.getWindowEnumerator()) top.synthesizeMouseEvent("mousecancel", -1, -1);
    return [];
  },

  revealClosedRoots() {
    for (const top of Services.ww.getWindowEnumerator()) {
      for (const document of documents(top.browsingContext)) {
        const control = document.defaultView.wrappedJSObject[Symbol.for("parity")];
        for (const root of closedRoots(document)) control?.adoptRoot(root);
      }
    }
    return [];
  },
};

export class ParityChild extends JSProcessActorChild {
  actorCreated() {
    const workers = Cc["@mozilla.org/dom/workers/workerdebuggermanager;1"].getService(Ci.nsIWorkerDebuggerManager);
    workers.addListener({ onRegister, onUnregister() {} });
    Services.obs.addObserver(watchNames, "document-element-inserted");
  }

  /** The first document of a process is what creates the actor. */
  observe() {}

  receiveMessage({ name, data }) {
    return requests[name](data);
  }
}
