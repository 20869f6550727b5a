// Runs once in Firefox's own window, for what WebDriver BiDi has no command for.
/* global Services, ChromeUtils, Cc, Ci, Cr */
/* exported setUp */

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
      await new Promise((resolve) => setTimeout(resolve, 2));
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
    /** @param {string} script */
    setRealmScript(script) {
      Services.ppmm.sharedData.set("parity", script);
      Services.ppmm.sharedData.flush();
    },
    /** @param {string} text */
    copy: (text) => Cc["@mozilla.org/widget/clipboardhelper;1"].getService(Ci.nsIClipboardHelper).copyString(text),
  };
  Object.assign(globalThis, { parity });
}
