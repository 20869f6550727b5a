import assert from "node:assert/strict";
import test from "node:test";
import { START, newRealm } from "./realm.mjs";

const CLOCKS = ["Date.now()", "performance.now()"];
const REQUEST = `await inOrder("a request", Promise.resolve());`;

/** Runs the body of an async function, and lets its requests end. */
async function runPage(code) {
  const realm = newRealm();
  realm.run(`(async () => { ${code} })()`);
  await realm.deliver();
  return realm;
}

test("every clock shows page time", async () => {
  const realm = newRealm();
  await realm.advanceTo(61_500);
  assert.equal(realm.run("Date.now()"), START + 61_500);
  assert.equal(realm.run("new Date().toISOString()"), "2025-06-16T12:01:01.500Z");
  assert.equal(realm.run("performance.now()"), 61_500);
  assert.equal(realm.run("performance.timeOrigin"), START);
  assert.equal(realm.run("new Event().timeStamp"), 61_500);
  assert.equal(realm.run(`new Intl.DateTimeFormat("en-GB", { timeStyle: "medium", timeZone: "UTC" }).format()`), "12:01:01");
  assert.equal(realm.run("new Date(5).getTime()"), 5);
});

for (const now of CLOCKS) {
  test(`a loop that spends a budget of ${now} ends, however often it reads the clock`, () => {
    for (const unmeasured of [0, 1, 2, 3, 6, 14, 30, 59, 60, 62, 98, 126, 254]) {
      for (const earlier of [0, 1]) {
        const left = newRealm().run(`{
          for (let read = 0; read < ${earlier}; read++) ${now};
          let left = 3;
          for (let round = 0; left > 0 && round < 100_000; round++) {
            const start = ${now};
            left -= ${now} - start;
            for (let read = 0; read < ${unmeasured}; read++) ${now};
          }
          left;
        }`);
        assert.ok(left <= 0, `${unmeasured} more readings a round, ${earlier} before`);
      }
    }
  });

  test(`a loop that polls until a deadline of ${now} ends after few requests`, async () => {
    const { log } = await runPage(`
      let rounds = 0;
      for (const end = ${now} + 50; ${now} < end && rounds < 1000; rounds++) { ${REQUEST} }
      log(rounds);`);
    assert.ok(log[0] < 200, `${log[0]} requests`);
  });

  test(`a budget of ${now} in every frame soon takes few rounds`, async () => {
    const realm = newRealm();
    realm.run(`requestAnimationFrame(function frame() {
      let rounds = 0;
      for (const end = ${now} + 1; ${now} < end; ) rounds++;
      log(rounds);
      requestAnimationFrame(frame);
    })`);
    await realm.advanceTo(160);
    assert.ok(realm.log.at(-1) < 250, realm.log.join());
  });

  test(`${now} goes on from where a long wait left it`, async () => {
    const realm = newRealm();
    const waited = realm.run(`for (const end = ${now} + 2000; ${now} < end; ); ${now}`);
    await realm.advanceTo(16);
    assert.ok(realm.run(now) >= waited);
    await realm.advanceTo(500);
    // Each of the two clocks may stand still for up to 128 ms.
    assert.ok(realm.run(now) >= waited + 500 - 2 * 128);
  });

  test(`a timer that is set while ${now} is ahead doesn't seem early`, async () => {
    const realm = await runPage(`
      for (const end = ${now} + 5; ${now} < end; );
      Date.now(); ${REQUEST}
      const start = ${now};
      setInterval(() => log(Math.floor((${now} - start + 1e-6) / 1000)), 1000);`);
    await realm.advanceTo(3000);
    assert.deepEqual(realm.log, [1, 2, 3]);
  });
}

test("a budget of one millisecond of Date is spent in few rounds, since each may be slow", () => {
  const rounds = newRealm().run(`{
    let rounds = 0;
    for (let left = 1; left > 0; rounds++) { const start = +new Date(); left -= +new Date() - start; }
    rounds;
  }`);
  assert.ok(rounds < 400, `${rounds} rounds`);
});

test("two dates with a request between them differ", async () => {
  const { log } = await runPage(`for (const _ of "abc") { log(Date.now()); ${REQUEST} }`);
  assert.deepEqual(log, [START, START + 1, START + 2]);
});

test("requests cost nothing where the page doesn't look, and readings nothing without work", async () => {
  const { log } = await runPage(`${REQUEST} ${REQUEST} log(Date.now()); await null; log(Date.now());`);
  assert.deepEqual(log, [START, START]);
});

test("a task that was put off sees a later date", async () => {
  const realm = newRealm();
  realm.run("log(Date.now()); setTimeout(() => log(Date.now()))");
  await realm.advanceTo(0);
  assert.deepEqual(realm.log, [START, START + 1]);
});

test("one more request or reading moves no frame and no timer", async () => {
  const shown = async ({ before = "", inFrame = "" }) => {
    const realm = await runPage(`
      Date.now(); ${REQUEST} ${before}
      const start = performance.now();
      setTimeout(() => log(["timer", performance.now()]), 40);
      requestAnimationFrame(function other() { ${inFrame} noteWork(); requestAnimationFrame(other); });
      requestAnimationFrame(function frame(stamp) {
        log([stamp, performance.now() - start, Date.now()]);
        requestAnimationFrame(frame);
      });`);
    await realm.advanceTo(100);
    return JSON.stringify(realm.log);
  };
  const plain = await shown({});
  assert.ok(plain.startsWith(`[[16,16,${START + 16}],[32,32,${START + 32}],["timer",40]`), plain);
  const reading = "Date.now(); performance.now();";
  for (const change of [{ before: REQUEST }, { before: reading }, { before: reading + REQUEST + reading }, { inFrame: reading }]) {
    assert.equal(await shown(change), plain, JSON.stringify(change));
  }
});
