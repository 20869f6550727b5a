// Runs the real page scripts in a realm of their own, with the test in the scheduler's place.
import { readFileSync } from "node:fs";
import vm from "node:vm";

export const START = Date.UTC(2025, 5, 16, 12);
const FILES = ["patch", "time", "clock", "chance", "timers", "pending"];
/** A loop that never ends fails its test after this many real milliseconds. */
const LOOP_LIMIT = 20_000;

/** The parts of the web platform that the scripts patch. Each realm needs its own copies. */
const PLATFORM = `
  globalThis.Performance = class { now() { return NaN; } get timeOrigin() { return NaN; } };
  globalThis.performance = new Performance();
  globalThis.Event = class { get timeStamp() { return NaN; } };
  globalThis.Crypto = class { getRandomValues() {} randomUUID() {} };
  globalThis.crypto = new Crypto();
  globalThis.MessagePort = class { postMessage() { hostTask(() => this.peer.onmessage()); } };
  globalThis.MessageChannel = class {
    port1 = new MessagePort();
    port2 = Object.assign(new MessagePort(), { peer: this.port1 });
  };
  for (const name of ["setTimeout", "setInterval", "clearTimeout", "clearInterval", "requestAnimationFrame",
    "cancelAnimationFrame", "requestIdleCallback"]) {
    globalThis[name] = () => { throw new Error("the page reached the real " + name); };
  }
  // These belong to document.js.
  var drawing = { owed: false };
  var needsFrame = () => drawing.owed;
  var layOutChanges = () => {};
`;

export function newRealm() {
  const log = [];
  const context = vm.createContext({
    EventTarget,
    queueMicrotask,
    hostTask: setImmediate,
    log: (entry) => log.push(entry),
    reportError: (error) => log.push(`uncaught ${error.message}`),
  });
  const run = (code, filename) => vm.runInContext(code, context, { filename, timeout: LOOP_LIMIT });
  run(PLATFORM);
  for (const name of FILES) {
    const file = new URL(`../../src/browser/page/main/${name}.js`, import.meta.url);
    run(`"use strict";${readFileSync(file, "utf8")}`, file.pathname);
  }
  run(`clock.offset = clock.origin = ${START}`);
  const rest = () => new Promise(setImmediate);
  return {
    log,
    run,
    rest,
    /** Lets page time pass, up to this many milliseconds since the start. */
    async advanceTo(time) {
      await run(`runTimers(${time})`);
      run(`moveClock(${time})`);
    },
    /** Starts or delivers all queued work that is ready, one piece at a time. */
    async deliver() {
      await rest();
      while (run("nextInLine()")) {
        run("advanceLine(nextInLine())");
        await rest();
      }
    },
  };
}
