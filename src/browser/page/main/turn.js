// What the worker calls: it sets the time, lets one thing happen, and learns what is still open.
/* global scope, alreadyControlled, inDocument, inSharedScope, listen, idleOrSpinning, isSpinning, within, nativeFrame, clock, moveClock, peekCalendar, seedChance, childSeed,
   seedChanceLater, firstTimer, hasPlainTimer, runTimers, pending, nextInLine, advanceLine, anyFinish, workers, askWorker, tellWorkers,
   deliverMessages, joinParent, traffic, reach, drawing, needsFrame, adoptRoot, tendDocument, drawFrames, watchDocument,
   advanceAnimations, nextAnimationEnd, watchAnimations, wrapMedia, loadingMedia, elementsNamed, watchScript, scriptState, storyState,
   provoke, stall, watchListeners, watchInterest, reporter, beginUsage, endUsage, describeDevice, fillScreen, watchValidation */
/* exported isInert, childState */

/**
 * @typedef {object} State how a new realm starts
 * @property {number} calendar
 * @property {string} seed
 * @property {boolean} [inherited]
 * @property {Record<"localStorage" | "sessionStorage", Record<string, string>>} [storage]
 *
 * @typedef {object} Turn
 * @property {number} time page milliseconds since the scenario began
 * @property {number} calendar
 * @property {boolean} askDocument whether the engine may miss something that is loading
 * @property {"look" | "step" | "wait" | "draw" | "sync"} act
 *
 * @typedef {object} Status see `worker/turns.rs`
 * @property {boolean} fresh
 * @property {boolean} sentMessage
 * @property {string | null} busy
 * @property {{ method: string, url: string }[]} open
 * @property {boolean} ready
 * @property {number | null} next
 * @property {boolean} timed
 * @property {boolean} changed
 * @property {boolean} draw
 */

const PATIENCE = 20;
/** @type {number | undefined} the scenario's time at this realm's first turn */
let born;
/** The time to which the worker has let this realm come. Timers may still be due before it. */
let allowed = 0;
let inherited = false;
/** @type {Document | undefined} */
let knownDocument;
let scriptsRun = !inDocument;

/**
 * In a frame whose scripts are off, no listener and no promise is ever called. It is asked each
 * time, because the same is true of a new window for as long as it is paused.
 */
function isInert() {
  if (scriptsRun) return false;
  const target = new EventTarget();
  listen(target, "test", () => (scriptsRun = true));
  target.dispatchEvent(new Event("test"));
  return !scriptsRun;
}

/** @returns {State} */
function childState() {
  return { calendar: peekCalendar(), seed: childSeed() };
}

/** Where this frame is among its parent's, and so on up. */
function framePath() {
  let path = "";
  for (let frame = scope; frame !== frame.parent; frame = frame.parent) {
    let index = 0;
    while (index < frame.parent.length && frame.parent[index] !== frame) index++;
    path += `<${index}`;
  }
  return path;
}

/** @param {State} state */
function begin(state) {
  if (inherited || born !== undefined) return;
  inherited = state.inherited ?? false;
  clock.offset = clock.origin = state.calendar;
  const place = () => (inDocument && scope.parent !== scope ? framePath() : location.protocol === "http:" && location.pathname);
  const seed = () => (inherited ? state.seed : `${state.seed} ${place()}`);
  // In Firefox, a worker's `location` stays empty if it is read before the worker's script has loaded.
  if (inDocument) seedChance(seed());
  else seedChanceLater(seed);
  if (inDocument && scope.parent === scope && location.protocol === "http:") {
    for (const [kind, items] of Object.entries(state.storage ?? {})) {
      for (const [key, value] of Object.entries(items)) scope[kind].setItem(key, value);
    }
  }
}

/** @param {Turn} turn */
function setTime(turn) {
  born ??= turn.time;
  const passed = turn.time - born - allowed;
  const offset = turn.calendar - (turn.time - born);
  if (!passed && offset === clock.offset) return;
  allowed += passed;
  clock.offset = offset;
  catchUp();
  if (inDocument && passed) advanceAnimations(passed);
  tellWorkers({ ...turn, act: "sync" });
}

function catchUp() {
  moveClock(Math.min(allowed, firstTimer()?.at ?? Infinity));
}

function timerIsDue() {
  return (firstTimer()?.at ?? Infinity) <= allowed;
}

/** @param {Turn} turn */
async function step(turn) {
  const children = [...workers.values()];
  const sender = children.find((child) => child.inbox.length);
  const entry = nextInLine();
  const readyChild = children.find(({ status }) => status?.ready || (status?.next ?? Infinity) <= turn.time);
  if (timerIsDue()) {
    await runTimers(allowed);
    catchUp();
  } else if (sender) {
    await deliverMessages(sender);
  } else if (entry) {
    const finished = entry.start && anyFinish();
    advanceLine(entry);
    if (finished) await within(PATIENCE, finished);
  } else if (readyChild) {
    await askWorker(readyChild, turn);
  }
}

/** @param {Turn} turn */
function loadingInDocument({ askDocument }) {
  if (document.fonts.status === "loading" && [...document.fonts].some((face) => face.status === "loading")) return "a font";
  if (!askDocument) return loadingMedia();
  if (document.readyState !== "complete") return "the document";
  const images = /** @type {HTMLImageElement[]} */ (elementsNamed("img"));
  return images.find((image) => !image.complete && image.loading !== "lazy")?.src ?? loadingMedia();
}

/**
 * @param {Turn} turn
 * @returns {Status}
 */
function statusAfter(turn) {
  const fresh = inDocument && knownDocument !== document;
  // At a document's first turn its style sheets may be on their way, and layout would be wasted.
  if (fresh) knownDocument = document;
  else if (inDocument) tendDocument();
  const children = [...workers.values()];
  const answers = children.flatMap((child) => child.status ?? []);
  const unfinished = [...pending].filter((entry) => !entry.start && !entry.deliver);
  const animationEnd = allowed + (inDocument ? nextAnimationEnd() : Infinity);
  const soonest = Math.min(firstTimer()?.at ?? Infinity, animationEnd);
  const next = Math.min(soonest + (born ?? 0), ...answers.map((answer) => answer.next ?? Infinity));
  const result = {
    fresh,
    sentMessage: (traffic.sentMessage && !isSpinning()) || answers.some((answer) => answer.sentMessage),
    busy:
      (isSpinning() ? "a script that posts messages without end" : undefined) ??
      unfinished.find((entry) => !entry.request)?.what ??
      (children.some((child) => child.answered) ? "a worker" : undefined) ??
      answers.find((answer) => answer.busy)?.busy ??
      (inDocument ? loadingInDocument(turn) : undefined) ??
      null,
    open: [...unfinished.flatMap((entry) => entry.request ?? []), ...answers.flatMap((answer) => answer.open)],
    ready:
      timerIsDue() ||
      nextInLine() !== undefined ||
      children.some((child) => child.inbox.length > 0 || child.status?.ready),
    next: Number.isFinite(next) ? Math.ceil(next) : null,
    timed: hasPlainTimer() || Number.isFinite(animationEnd) || answers.some((answer) => answer.timed),
    changed: drawing.changed,
    draw: needsFrame(),
  };
  traffic.sentMessage = drawing.changed = drawing.owed = false;
  return result;
}

/** @param {Turn} turn */
async function act(turn) {
  if (turn.act === "step" || (inSharedScope && timerIsDue())) await step(turn);
  if (turn.act === "wait") await within(PATIENCE, anyFinish());
  if (turn.act === "draw") await drawFrames();
  await idleOrSpinning();
  if (workers.size) {
    await Promise.all([...workers.values()].map((child) => askWorker(child, { ...turn, act: "look" })));
    await idleOrSpinning();
  }
  return statusAfter(turn);
}

/** @param {Turn} turn */
function takeTurn(turn) {
  setTime(turn);
  if (turn.act === "sync") return undefined;
  if (!isInert()) return act(turn);
  // With scripts off, nothing will tell when this document is left.
  endUsage();
  return statusAfter(turn);
}

/** Resolves once the browser has drawn a whole frame. */
function drawnFrame() {
  return isInert() || document.hidden ? undefined : new Promise((resolve) => nativeFrame(() => nativeFrame(resolve)));
}

function inheritFromParent() {
  try {
    if (scope.parent !== scope) begin({ ...scope.parent[Symbol.for("parity")].childState(), inherited: true });
  } catch {
    // A parent of another origin can't be asked. The worker's preload script starts this frame.
  }
}

if (!alreadyControlled) {
  const control = { reach, begin, takeTurn, drawnFrame, childState, adoptRoot, watchScript, scriptState, storyState,
    provoke, stall, reporter, beginUsage, endUsage, fillScreen };
  Object.defineProperty(scope, Symbol.for("parity"), { value: control });
  describeDevice();
  if (inDocument) {
    watchDocument();
    watchValidation();
    watchInterest();
    watchListeners();
    watchAnimations();
    wrapMedia();
    inheritFromParent();
  }
  joinParent();
}
if (inDocument) scope[Symbol.for("parity")].beginUsage();
