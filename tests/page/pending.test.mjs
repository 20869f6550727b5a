import assert from "node:assert/strict";
import test from "node:test";
import { newRealm } from "./realm.mjs";

test("results wait for their turns, and come in the order in which they were asked for", async () => {
  const realm = newRealm();
  realm.run(`
    const ends = {};
    inOrder("first", new Promise((resolve) => (ends.first = resolve))).then(log);
    inOrder("second", new Promise((_, reject) => (ends.second = reject))).catch(log);
    ends.second("refused");`);
  await realm.rest();
  realm.run(`ends.first("answered")`);
  await realm.rest();
  assert.deepEqual(realm.log, []);
  await realm.deliver();
  assert.deepEqual(realm.log, ["answered", "refused"]);
  assert.equal(realm.run("pending.size"), 0);
});

test("a request is answered before the next one starts", async () => {
  const realm = newRealm();
  realm.run(`for (const name of "ab") {
    const finish = enqueue({ what: name, start() { log("send " + name); finish(() => log("get " + name)); } });
  }`);
  await realm.deliver();
  assert.deepEqual(realm.log, ["send a", "get a", "send b", "get b"]);
});

test("work that ends with an event stays open until then", async () => {
  const realm = newRealm();
  const target = realm.run(`const target = new EventTarget(); awaitEvent({ what: "open" }, target, "success error"); target`);
  const finished = realm.run("anyFinish()");
  target.dispatchEvent(new Event("progress"));
  await realm.deliver();
  assert.equal(realm.run("pending.size"), 1);
  target.dispatchEvent(new Event("error"));
  await finished;
  assert.equal(realm.run("pending.size"), 0);
});
