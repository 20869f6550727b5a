import assert from "node:assert/strict";
import test from "node:test";
import { newRealm } from "./realm.mjs";

function draws(seed, expression, count = 1000) {
  return [...newRealm().run(`seedChance(${JSON.stringify(seed)}); Array.from({ length: ${count} }, () => ${expression})`)];
}

for (const source of ["Math.random()", "crypto.randomUUID()", "crypto.getRandomValues(new Uint32Array(2)).join()"]) {
  test(`${source} repeats between runs, but not within one or for another seed`, () => {
    assert.deepEqual(draws("main 0", source), draws("main 0", source));
    assert.equal(new Set([...draws("main 0", source), ...draws("main 1", source)]).size, 2000);
  });
}

test("Math.random fills its range evenly", () => {
  const tenths = Array(10).fill(0);
  for (const value of draws("main 0", "Math.random()", 10_000)) tenths[Math.floor(value * 10)]++;
  assert.equal(tenths.length, 10);
  assert.ok(tenths.every((count) => count > 900 && count < 1100), tenths.join());
});

test("a UUID has the form of version 4", () => {
  for (const id of draws("main 0", "crypto.randomUUID()", 50)) {
    assert.match(id, /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  }
});

test("getRandomValues fills only the view that it is given", () => {
  const [bytes] = draws("main 0", "new Uint8Array(crypto.getRandomValues(new Uint8Array(12).subarray(4, 8)).buffer).join()", 1);
  assert.match(bytes, /^0,0,0,0,(?!0,0,0,0)(\d+,){4}0,0,0,0$/);
});

test("each child gets a seed of its own", () => {
  assert.deepEqual(draws("main 0", "childSeed()", 2), ["main 0/1", "main 0/2"]);
});
