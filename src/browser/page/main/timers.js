// Timers, frame callbacks and idle callbacks, on page time.
/* global scope, clock, moveClock, frameTime, promiseDelay, noteWork, forgetWork, wrapMethod, nextTask,
   drawing, needsFrame, layOutChanges */
/* exported schedule, timerComesWithinFrame, firstTimer, hasPlainTimer, runTimers */

/**
 * @typedef {object} Timer
 * @property {number} id
 * @property {number} at
 * @property {number} delay
 * @property {number} depth
 * @property {boolean} isFrame whether it is a frame callback or an idle callback
 * @property {() => void} run
 * @property {number} [every]
 * @property {() => void} [showDelay] see `promiseDelay`
 */

const FRAME = 16;
/** @type {Map<number, Timer>} in the order in which they were set */
const timers = new Map();
const reportUncaught = scope.reportError?.bind(scope);
let lastTimerId = 0;
/** How many timers led to the code that runs now. */
let timerDepth = 0;

/**
 * @param {() => void} run
 * @param {number} delay
 * @param {number} [every]
 * @param {number} [id]
 */
function schedule(run, delay, every, id = ++lastTimerId) {
  // As in browsers, so that an endless chain of timers lets time pass.
  delay = Math.max(delay | 0, timerDepth > 5 ? 4 : 0);
  const showDelay = promiseDelay(delay);
  timers.delete(id);
  timers.set(id, { id, at: clock.time + delay, delay, depth: timerDepth + 1, isFrame: false, run, every, showDelay });
  return id;
}

/** @param {() => void} run */
function scheduleForFrame(run) {
  const [id, delay] = [++lastTimerId, FRAME - (clock.time % FRAME)];
  timers.set(id, { id, at: clock.time + delay, delay, depth: timerDepth + 1, isFrame: true, run });
  return id;
}

function firstTimer() {
  /** @type {Timer | undefined} */
  let first;
  for (const timer of timers.values()) if (!first || timer.at < first.at) first = timer;
  return first;
}

function hasPlainTimer() {
  return [...timers.values()].some((timer) => !timer.isFrame);
}

/** @param {number} until */
async function runTimers(until) {
  let ranOne = false;
  for (let timer; (timer = firstTimer()) && timer.at <= until; ) {
    // Observers must see each frame's changes before the next one's timers run.
    if (ranOne && Math.ceil(timer.at / FRAME) > Math.ceil(clock.time / FRAME) && needsFrame()) break;
    ranOne = true;
    moveClock(timer.at);
    timer.showDelay?.();
    if (timer.delay) forgetWork();
    else noteWork();
    timerDepth = timer.depth;
    if (timer.every === undefined) timers.delete(timer.id);
    else schedule(timer.run, timer.every, timer.every, timer.id);
    try {
      timer.run();
    } catch (error) {
      reportUncaught(error);
    }
    const next = firstTimer();
    drawing.betweenFrameCallbacks = timer.isFrame && next !== undefined && next.isFrame && next.at <= until;
    await nextTask();
    layOutChanges();
  }
  drawing.betweenFrameCallbacks = false;
  timerDepth = 0;
}

/**
 * @param {unknown} handler
 * @param {unknown[]} args
 */
function timerCallback(handler, args) {
  return () => (typeof handler === "function" ? handler.apply(scope, args) : scope.eval(String(handler)));
}

function timerComesWithinFrame() {
  return (firstTimer()?.at ?? Infinity) <= clock.time + FRAME;
}

wrapMethod(scope, "setTimeout", (_native, _self, [handler, delay, ...args]) =>
  schedule(timerCallback(handler, args), delay),
);
wrapMethod(scope, "setInterval", (_native, _self, [handler, delay, ...args]) =>
  schedule(timerCallback(handler, args), delay, delay | 0),
);
for (const name of ["requestAnimationFrame", "webkitRequestAnimationFrame"]) {
  wrapMethod(scope, name, (_native, _self, [callback]) => scheduleForFrame(() => callback(frameTime())));
}
wrapMethod(scope, "requestIdleCallback", (_native, _self, [callback]) => {
  let remaining = 50;
  const deadline = { didTimeout: false, timeRemaining: () => Math.max(0, (remaining -= 1 / 16)) };
  return scheduleForFrame(() => callback(deadline));
});
for (const name of ["clearTimeout", "clearInterval", "cancelAnimationFrame", "webkitCancelAnimationFrame",
  "cancelIdleCallback"]) {
  wrapMethod(scope, name, (_native, _self, [id]) => void timers.delete(Number(id)));
}

wrapMethod(scope.Scheduler?.prototype, "postTask", (native, self, [callback, options]) => {
  const post = () => native.call(self, callback, { ...options, delay: 0 });
  return options?.delay ? new Promise((resolve) => schedule(() => resolve(post()), options.delay)) : post();
});
wrapMethod(scope.AbortSignal, "timeout", (_native, _self, [delay]) => {
  const controller = new AbortController();
  schedule(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), delay);
  return controller.signal;
});
