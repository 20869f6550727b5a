// Runs in a page of Chromium's that no job can reach. Each of the two ways to read the clipboard
// hides some media types from the other, so the engine sends a paste before it calls `readClipboard`.
/* exported readClipboard */

/** @type {Map<string, Blob>} */
let pasted = new Map();

addEventListener("paste", (event) => {
  const data = /** @type {DataTransfer} */ (/** @type {ClipboardEvent} */ (event).clipboardData);
  const types = data.types.filter((type) => type !== "Files");
  pasted = new Map(types.map((type) => [type, new Blob([data.getData(type)])]));
});

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function base64Of(blob) {
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([blob]));
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
  });
}

async function readClipboard() {
  const blobs = pasted;
  pasted = new Map();
  for (const item of await navigator.clipboard.read()) {
    for (const type of item.types) if (!blobs.has(type)) blobs.set(type, await item.getType(type));
  }
  return Object.fromEntries(await Promise.all([...blobs].map(async ([type, blob]) => [type, await base64Of(blob)])));
}
