// Runs once in Firefox's own window, for what WebDriver BiDi has no command for.
/* global Services, ChromeUtils, Cc, Ci, Cr, PathUtils */
/* exported setUp */

const { Downloads } = ChromeUtils.importESModule("resource://gre/modules/Downloads.sys.mjs");

/** All that a page can put on the clipboard, by Firefox's names. */
const FLAVORS = ["text/plain", "text/html", "text/uri-list", "application/x-moz-custom-clipdata", "application/x-moz-nativeimage"];

/**
 * @param {string} flavor
 * @returns {[string, string][]} its media type and its content in base64, if the clipboard has it
 */
function readFlavor(flavor) {
  const { clipboard } = Services;
  if (!clipboard.hasDataMatchingFlavors([flavor], clipboard.kGlobalClipboard)) return [];
  const transferable = Cc["@mozilla.org/widget/transferable;1"].createInstance(Ci.nsITransferable);
  transferable.init(null);
  transferable.addDataFlavor(flavor);
  clipboard.getData(transferable, clipboard.kGlobalClipboard);
  /** @type {any} */
  const out = {};
  transferable.getTransferData(flavor, out);
  const data = out.value;
  if (data instanceof Ci.nsISupportsString) return [[flavor, new TextEncoder().encode(data.data).toBase64()]];
  if (data instanceof Ci.nsISupportsCString) return [[flavor, btoa(data.data)]];
  const isImage = data instanceof Ci.imgIContainer;
  const stream = Cc["@mozilla.org/binaryinputstream;1"].createInstance(Ci.nsIBinaryInputStream);
  stream.setInputStream(isImage ? Cc["@mozilla.org/image/tools;1"].getService(Ci.imgITools).encodeImage(data, "image/png") : data);
  return [[isImage ? "image/png" : flavor, btoa(stream.readBytes(stream.available()))]];
}

/** Waits for every download to end, and takes them off Firefox's list. */
async function takeDownloads() {
  const list = await Downloads.getList(Downloads.ALL);
  /** @type {any[]} */
  const downloads = await list.getAll();
  const nameOf = (/** @type {any} */ download) => PathUtils.filename(download.target.path);
  const take = async (/** @type {any} */ download) => {
    while (!download.succeeded && !download.error && !download.canceled) await pause();
    await list.remove(download);
    // Of two with one name, either can be saved as `name(1).txt`.
    const first = nameOf(download).replace(/\(\d+\)(?=\.|$)/, "");
    const name = downloads.map(nameOf).includes(first) ? first : nameOf(download);
    return { name, isLocal: /^(blob|data):/.test(download.source.url), file: download.succeeded ? download.target.path : null };
  };
  return Promise.all(downloads.map(take));
}

const pause = () => new Promise((resolve) => setTimeout(resolve, 2));

/** A window with no opener is opened after the page has gone on. */
async function awaitWindows() {
  const isOpening = (/** @type {any} */ window) => window.location.href === "about:blank" || window.gBrowserInit?.delayedStartupFinished === false;
  while ([...Services.wm.getEnumerator(null)].some(isOpening)) await pause();
}

/**
 * @param {string} folder the address of the folder that holds the other two scripts
 * @param {string} proxyHost
 */
function setUp(folder, proxyHost) {
  // Every page has a user context. What has none is Firefox calling home.
  Services.obs.addObserver((/** @type {any} */ subject) => {
    const channel = subject.QueryInterface(Ci.nsIHttpChannel);
    if (!channel.loadInfo.originAttributes.userContextId) channel.cancel(Cr.NS_ERROR_ABORT);
  }, "http-on-modify-request");
  for (const scheme of ["http", "ssl"]) Services.prefs.setStringPref(`network.proxy.${scheme}`, proxyHost);

  let media = { print: false, forced_colors: false };
  // A window's frames follow its top context, which exists before any of its documents does.
  Services.obs.addObserver((/** @type {any} */ context) => {
    if (!context.isContent || context.parent) return;
    if (media.print) context.mediumOverride = "print";
    if (media.forced_colors) context.forcedColorsOverride = "active";
  }, "browsing-context-attached");

  const resources = Services.io.getProtocolHandler("resource").QueryInterface(Ci.nsIResProtocolHandler);
  resources.setSubstitution("parity", Services.io.newURI(folder));
  ChromeUtils.registerProcessActor("Parity", {
    child: { esModuleURI: "resource://parity/content.sys.mjs", observers: ["content-document-global-created"] },
    safeForUntrustedWebProcess: true,
  });

  /**
   * @param {string} name
   * @param {unknown} [data]
   */
  async function askPages(name, data) {
    /** @type {any[]} */
    const processes = ChromeUtils.getAllDOMProcesses();
    const ofPages = processes.filter((process) => process.remoteType?.startsWith("web"));
    // A process that ends has nothing more to say.
    const ask = (/** @type {any} */ process) => process.getActor("Parity").sendQuery(name, data).catch(() => []);
    return (await Promise.all(ofPages.map(ask))).flat();
  }

  /**
   * A select's list is a menu of the browser's window, which the page's input doesn't reach.
   * @param {number} index
   */
  async function pickFromList(index) {
    /** @type {any} */
    let list;
    while (!list) {
      await pause();
      const windows = [...Services.wm.getEnumerator("navigator:browser")];
      const lists = windows.map((window) => window.document.getElementById("ContentSelectDropdownPopup"));
      list = lists.find((found) => found?.state === "open");
    }
    const closed = new Promise((resolve) => list.addEventListener("popuphidden", resolve, { once: true }));
    list.activateItem([...list.querySelectorAll("menuitem")].filter((item) => !item.disabled && !item.hidden)[index]);
    await closed;
  }

  const parity = {
    askPages,
    pickFromList,
    awaitWindows,
    takeDownloads,
    readClipboard: () => Object.fromEntries(FLAVORS.flatMap(readFlavor)),
    /**
     * Drops what the last context left in the browser.
     * @param {string} script the realm script
     * @param {typeof media} profile
     */
    async beginContext(script, profile) {
      media = profile;
      const { clipboard } = Services;
      for (const kind of [clipboard.kGlobalClipboard, clipboard.kSelectionClipboard]) {
        if (clipboard.isClipboardTypeSupported(kind)) clipboard.emptyClipboard(kind);
      }
      const list = await Downloads.getList(Downloads.ALL);
      for (const download of await list.getAll()) await Promise.all([list.remove(download), download.finalize(true)]);
      Services.ppmm.sharedData.set("parity", script);
      Services.ppmm.sharedData.flush();
    },
    /** @param {string} text */
    copy: (text) => Cc["@mozilla.org/widget/clipboardhelper;1"].getService(Ci.nsIClipboardHelper).copyString(text),
  };
  Object.assign(globalThis, { parity });
}
