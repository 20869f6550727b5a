// Reads what canvases hold, and tells whether it was scrolled between two readings.
/* exported isReadable, readDrawing, shiftBetween */

/** @typedef {{ whole: number, lines: Int32Array[], scale: number }} Drawing hashes: of all of it, and of each column and each row */
/** @typedef {{ width: number, rgba: string }} ScreenPart in base64 */

/** In CSS pixels. A scrollbar that is drawn along an edge would change every line that it crosses. */
const SCROLLBAR_ROOM = 24;
/** So many lines have to move alike. One row of text has more. */
const LEAST_MOVED_LINES = 6;
/** And this share of the changed lines that could have. A zoom brings some edges of a chart's bars to where others were. */
const LEAST_MOVED_SHARE = 1 / 3;

/**
 * What WebGL or a worker has drawn can be read only at some real moments.
 * @param {HTMLCanvasElement} canvas not a blank one, since asking would give that a context
 */
function keepsItsDrawing(canvas) {
  return Boolean(canvas.getContext("2d") ?? canvas.getContext("bitmaprenderer"));
}

/**
 * @param {HTMLCanvasElement} canvas
 * @returns {Int32Array | undefined}
 */
function pixelsOf(canvas) {
  const { width, height } = canvas;
  const copy = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d", { willReadFrequently: true });
  try {
    copy?.drawImage(canvas, 0, 0);
    const pixels = copy && new Int32Array(copy.getImageData(0, 0, width, height).data.buffer);
    return pixels?.some(Boolean) && keepsItsDrawing(canvas) ? pixels : undefined;
  } catch {
    // It is empty, a worker has it, or it holds a picture from another origin.
    return undefined;
  }
}

/** @param {HTMLCanvasElement} canvas */
function isReadable(canvas) {
  return Boolean(pixelsOf(canvas));
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {boolean} fromScreen a screenshot costs more, and has only the part in view, but shows any kind of canvas
 * @returns {Generator<Order, Drawing>}
 */
function* readDrawing(canvas, fromScreen) {
  const { left, top, right, bottom, width } = canvas.getBoundingClientRect();
  if (!fromScreen) return hashLines(pixelsOf(canvas) ?? new Int32Array(), canvas.width, canvas.width / width);
  /** @type {ScreenPart} */
  const part = yield { do: "read", bounds: { left, top, right, bottom } };
  const bytes = atob(part.rgba);
  const rgba = new Uint8Array(bytes.length).map((_, index) => bytes.charCodeAt(index));
  return hashLines(new Int32Array(rgba.buffer), part.width, devicePixelRatio);
}

/**
 * @param {Int32Array} pixels
 * @param {number} width
 * @param {number} scale pixels to a CSS pixel
 * @returns {Drawing}
 */
function hashLines(pixels, width, scale) {
  const height = width && pixels.length / width;
  const [columns, rows, edge] = [new Int32Array(width), new Int32Array(height), SCROLLBAR_ROOM * scale];
  /** @type {(hash: number, pixel: number) => number} */
  const mix = (hash, pixel) => Math.imul(((hash << 13) | (hash >>> 19)) ^ pixel, 0x2c1b3c6d);
  let whole = 0;
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const pixel = pixels[y * width + x];
      whole = mix(whole, pixel);
      if (x < width - edge) rows[y] = mix(rows[y], pixel);
      if (y < height - edge) columns[x] = mix(columns[x], pixel);
    }
  }
  return { whole, lines: [columns, rows], scale };
}

/**
 * Where each line is that no other looks like.
 * @param {Int32Array} lines
 */
function uniqueLines(lines) {
  /** @type {Map<number, number>} */
  const places = new Map();
  lines.forEach((line, place) => places.set(line, places.has(line) ? -1 : place));
  return [...places].filter(([, place]) => place >= 0);
}

/**
 * How far the content went sideways and down, in CSS pixels.
 * @param {Drawing} before
 * @param {Drawing} after
 */
function shiftBetween(before, after) {
  return after.lines.map((lines, index) => {
    const earlier = new Map(uniqueLines(before.lines[index]));
    const changed = uniqueLines(lines).filter(([line, place]) => line !== before.lines[index][place]);
    /** @type {Map<number, number>} */
    const counts = new Map();
    for (const [line, place] of changed) {
      const shift = Math.abs(Number(earlier.get(line)) - place);
      if (shift) counts.set(shift, (counts.get(shift) ?? 0) + 1);
    }
    const [shift, count] = [...counts].sort((one, other) => other[1] - one[1])[0] ?? [0, 0];
    const least = Math.max(LEAST_MOVED_LINES, changed.length * (1 - shift / lines.length) * LEAST_MOVED_SHARE);
    return count >= least ? shift / after.scale : 0;
  });
}
