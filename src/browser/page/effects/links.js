// Tells the engine that a download link was followed, before the browser knows of a download.
/* exported watchLinks */

/** @param {(report: string) => void} tell */
function watchLinks(tell) {
  const navigation = Reflect.get(globalThis, "navigation");
  navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (event.downloadRequest === null) return;
    // The address of a `data:` link is its whole content.
    const url = event.destination.url.replace(/^data:.*/s, "data:");
    tell(JSON.stringify({ followed: { url, name: event.downloadRequest } }));
    const entry = navigation.currentEntry;
    // The page's own listeners come after this one. They may cancel it, or make a route of it.
    setTimeout(() => {
      const isRoute = location.href === url && navigation.currentEntry !== entry;
      if (event.defaultPrevented || isRoute) tell(JSON.stringify({ prevented: { url } }));
    });
  });
}
