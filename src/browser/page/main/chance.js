// Random values that repeat between runs, and not within one.
/* global scope, wrapMethod */
/* exported seedChance, seedChanceLater, childSeed */

const generator = new Uint32Array(4);
let ownSeed = "";
let children = 0;
/** @type {(() => string) | undefined} */
let laterSeed;

/** @param {string} seed names the window, the navigation and the frame or worker */
function seedChance(seed) {
  [ownSeed, laterSeed] = [seed, undefined];
  generator.set([0x9e3779b9, 0x243f6a88, 0xb7e15162, 1]);
  for (const letter of seed.padEnd(seed.length + 12)) {
    generator[0] ^= letter.charCodeAt(0);
    randomWord();
  }
}

/** @param {() => string} seed is asked for at the first use */
function seedChanceLater(seed) {
  laterSeed = seed;
}

function childSeed() {
  if (laterSeed) seedChance(laterSeed());
  return `${ownSeed}/${++children}`;
}

/** The SFC32 generator. */
function randomWord() {
  if (laterSeed) seedChance(laterSeed());
  const [a, b, c, counter] = [generator[0], generator[1], generator[2], generator[3]++];
  const word = (a + b + counter) >>> 0;
  generator[0] = b ^ (b >>> 9);
  generator[1] = c + (c << 3);
  generator[2] = ((c << 21) | (c >>> 11)) + word;
  return word;
}

wrapMethod(Math, "random", () => ((randomWord() >>> 5) * 2 ** 26 + (randomWord() >>> 6)) / 2 ** 53);

wrapMethod(scope.Crypto?.prototype, "getRandomValues", (native, self, [array]) => {
  // The real call throws for what isn't allowed.
  native.call(self, array);
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  for (let index = 0; index < bytes.length; index++) bytes[index] = randomWord();
  return array;
});

wrapMethod(scope.Crypto?.prototype, "randomUUID", () =>
  "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (place) =>
    (place === "x" ? randomWord() & 15 : (randomWord() & 3) | 8).toString(16),
  ),
);
