// Finds the elements whose look may follow the scroll. `reactions.js` keeps track of what the shots have of them.
/* global surveyed, trackChanges, touchedElements, allRoots, isShownWithin, clipOf, overlap, framedElements */
/* exported findReactors */

function scrollDrivenElements() {
  const isScrollDriven = (/** @type {Animation} */ { timeline }) => timeline && !(timeline instanceof DocumentTimeline);
  return new Set(allRoots(false).flatMap((root) => root.getAnimations()).filter(isScrollDriven)
    .flatMap(({ effect }) => (effect instanceof KeyframeEffect && effect.target) || []));
}

function findReactors() {
  const tracker = trackChanges(Infinity);
  tracker.take();
  const [animated, framed] = [scrollDrivenElements(), framedElements()];
  const floatingInSight = () => new Set(surveyed().floating.filter((element) => isShownWithin(element)));
  let inSight = floatingInSight();
  /** @type {Set<Element>} what floats, and came into sight untouched: through a selector, a query or an animation */
  const appeared = new Set();

  return {
    animated,
    stylesFollowScroll: animated.size > 0 || framed.size > 0 || surveyed().queried.length > 0,
    floatingInSight: () => inSight,
    stop: tracker.stop,

    /**
     * Adds those that have reacted since the last call.
     * @param {Set<Element>} watched
     */
    update(watched) {
      for (const element of [...touchedElements(tracker.take()), ...animated, ...framed.keys()]) {
        watched.add(element);
        appeared.delete(element);
      }
      const before = inSight;
      inSight = floatingInSight();
      for (const element of inSight) if (!before.has(element) && !watched.has(element)) appeared.add(element);
      for (const element of appeared) watched[inSight.has(element) ? "add" : "delete"](element);
    },

    /** @param {Element} element */
    clipOf(element) {
      const [clip, frame] = [clipOf(element), framed.get(element)];
      return clip && frame ? overlap(clip, frame()) : clip;
    },
  };
}
