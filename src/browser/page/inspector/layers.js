// Tells when the browser's layers are as a fresh drawing would make them, so that a shot can do without one.
/* global liveIndex, trackChanges, allRoots, frameOwners */
/* exported keptItsLayers */

const changesSinceShot = trackChanges();
/** The layer of such an element may keep the scale and the offset with which it was first drawn. */
const transformed = liveIndex((element) => {
  const { willChange, transform, translate, scale, rotate } = getComputedStyle(element);
  const isShape = element instanceof SVGElement && element.ownerSVGElement !== null;
  return willChange !== "auto" || (!isShape && [transform, translate, scale, rotate].some((value) => value !== "none"));
});
/** Input changes styles with no change to the tree. */
let hadStepsSinceSurvey = true;

/**
 * Whether the page has only been scrolled since the last call, or changed its words, and has no layer that would show it.
 * @param {boolean} followsView the last shot was of the same capture
 */
function keptItsLayers(followsView) {
  const { everything, restyled, retagged, refilled } = changesSinceShot.take();
  hadStepsSinceSurvey ||= !followsView;
  if (!followsView || everything || restyled.size || retagged.size || refilled.size) return false;
  if (frameOwners().length || allRoots(false).some((root) => root.getAnimations().length)) return false;
  const elements = [...transformed(hadStepsSinceSurvey).keys()];
  hadStepsSinceSurvey = false;
  return !elements.some((element) => element.checkVisibility());
}
