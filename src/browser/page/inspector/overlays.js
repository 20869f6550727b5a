// Dialogs that lock the page's scrolling, or lie over all of it. A person sees the page once they are gone.
/* global AXES, surveyed, isPage, viewportStyler, scrollsAlong, scrollRange, viewportBox, holds, spans */
/* exported fillsScreen, liftOverlays */

/** @param {Element} element */
function fillsScreen(element) {
  return AXES.every((axis) => spans(element, viewportBox(), axis));
}

/** The fixed elements that lie over the page's content, in the middle of the screen. */
function overlaysAtCentre() {
  const { left, top, right, bottom } = viewportBox();
  const fixed = surveyed().floating.filter((element) => !element.matches("html, body") && getComputedStyle(element).position === "fixed");
  const overlays = new Set();
  for (const hit of document.elementsFromPoint((left + right) / 2, (top + bottom) / 2)) {
    const around = fixed.filter((element) => holds(element, hit) || holds(hit, element) && hit.shadowRoot);
    if (!around.length) break;
    for (const element of around) overlays.add(element);
  }
  return /** @type {Element[]} */ ([...overlays]);
}

/**
 * An animation overrides the style and leaves no trace in the DOM.
 * @param {Element} element
 * @param {Record<string, string>} style
 * @param {string} [pseudoElement]
 */
function override(element, style, pseudoElement) {
  return element.animate([style, style], { fill: "both", pseudoElement });
}

/**
 * Makes the overlays invisible and gives the scroller behind them, unless a plain walk shows all of it.
 * @returns {{ scroller: Element, isLocked: boolean, hidOverlays: boolean, restore: () => void } | undefined}
 */
function liftOverlays() {
  const [root, { body }, down] = [document.documentElement, document, AXES[1]];
  if (!body) return undefined;
  const overlays = overlaysAtCentre();
  // One way to lock a page is to fix its body in place.
  const isPinned = getComputedStyle(body).position === "fixed" && body.getBoundingClientRect().height > innerHeight + 1;
  const overrides = isPinned ? [override(body, { position: "absolute", top: "0px" })] : [];
  const restore = () => overrides.forEach((animation) => animation.cancel());

  const clips = (/** @type {Element} */ element) => /hidden|clip/.test(getComputedStyle(element).overflowY) && scrollRange(element, down) > 1;
  const wrappers = surveyed().clipping.filter((element) => element === body || (overlays.length && !overlays.some((overlay) => holds(overlay, element))));
  const locked = isPinned || clips(viewportStyler()) ? root : wrappers.find((element) => !isPage(element) && fillsScreen(element) && clips(element));
  const isBehindOverlay = overlays.some((overlay) => fillsScreen(overlay) || overlay.matches(":modal")) && scrollsAlong(root, down);
  if (!locked && !isBehindOverlay) return undefined;

  for (const overlay of overlays) {
    overrides.push(override(overlay, { opacity: "0" }));
    if (overlay.matches(":modal, :popover-open")) overrides.push(override(overlay, { opacity: "0" }, "::backdrop"));
  }
  return { scroller: locked ?? root, isLocked: Boolean(locked), hidOverlays: overlays.length > 0, restore };
}
