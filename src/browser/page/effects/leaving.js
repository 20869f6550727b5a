// Under automation WebKit leaves a page without showing its `beforeunload` dialog. This tells the
// engine, through the console, when a person would have been asked.
(() => {
  /** @type {BeforeUnloadEvent | undefined} */
  let asked;
  addEventListener("beforeunload", (event) => {
    if (event.isTrusted && navigator.userActivation.hasBeenActive) asked = event;
  });
  addEventListener("pagehide", () => {
    if (asked?.defaultPrevented || asked?.returnValue) console.debug("parity-beforeunload");
  });
})();
