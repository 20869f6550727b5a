import assert from "node:assert/strict";
import test from "node:test";
import { newRealm } from "./realm.mjs";

async function logOf(code, time) {
  const realm = newRealm();
  realm.run(code);
  await realm.advanceTo(time);
  return realm.log;
}

test("timers run at their own times, and equal ones in the order in which they were set", async () => {
  const code = `for (const [name, delay] of [["a", 30], ["b", 10], ["c", 10], ["d", -5], ["e", "7"], ["f", 51]]) {
    setTimeout((given) => log(given + performance.now()), delay, name);
  }`;
  assert.deepEqual(await logOf(code, 50), ["d0", "e7", "b10", "c10", "a30"]);
});

test("an interval repeats until it clears itself", async () => {
  const code = `const id = setInterval(() => { log(performance.now()); if (performance.now() >= 30) clearInterval(id); }, 10)`;
  assert.deepEqual(await logOf(code, 100), [10, 20, 30]);
});

test("a timer can be cancelled by one that is due with it", async () => {
  const code = `setTimeout(() => { clearTimeout(late); cancelAnimationFrame(frame); log("first"); }, 16);
    const late = setTimeout(() => log("timer"), 16), frame = requestAnimationFrame(() => log("frame"));`;
  assert.deepEqual(await logOf(code, 100), ["first"]);
});

test("an endless chain of timers lets time pass", async () => {
  const code = `(function again() { log(performance.now()); setTimeout(again); })()`;
  assert.deepEqual(await logOf(code, 10), [0, 0, 0, 0, 0, 0, 0, 4, 8]);
});

test("frames come every 16 ms, whenever they were asked for", async () => {
  const code = `setTimeout(() => requestAnimationFrame(function frame(stamp) { log(stamp); requestAnimationFrame(frame); }), 20)`;
  assert.deepEqual(await logOf(code, 70), [32, 48, 64]);
});

test("a timer's promises settle before the next timer, and its error stops no other", async () => {
  const code = `setTimeout(() => { Promise.resolve().then(() => log("promise")); throw new Error("oops"); });
    setTimeout("log('text')");`;
  assert.deepEqual(await logOf(code, 0), ["uncaught oops", "promise", "text"]);
});

test("the next frame's timers wait while a frame is owed", async () => {
  const realm = newRealm();
  realm.run(`setTimeout(() => (drawing.owed = true), 5); for (const delay of [16, 17]) setTimeout(log, delay, delay);`);
  await realm.run("runTimers(100)");
  assert.deepEqual(realm.log, [16]);
});

test("an idle callback's deadline runs out", async () => {
  const code = `requestIdleCallback((deadline) => { let rounds = 0; while (deadline.timeRemaining() > 0) rounds++; log(rounds); })`;
  assert.deepEqual(await logOf(code, 16), [799]);
});
