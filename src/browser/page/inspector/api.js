// What the worker may call. Nothing here is asynchronous, so it all works where scripts are off.
/* global locateChain, judgeMatcher, elementCalls, obstacleAt, receiver, cursorAt,
   isReachable, readMeaning, lookAround, adoptRoot, allRoots, frameOwners, isVisible, target, locate, pick, readTarget, aim, aimThrough, reveal, textEnds,
   placeOfFrame, placeOfScreen, targetFits, targetBox, optionRoute, useRules, ruleMatches, restoreText, rewriteText, snapshot,
   paintsSomething, unseen, pose, unpose, hideVideos, showVideos, beginTour, nextOrder, endTour, visibleLooks,
   noteOffScreen, missedOffScreen, visitElement, endVisit, describe,
   offers, nearest, focusTarget, passwords, settleScrollbars, findImages, suppressImages, overriddenImages, restoreImages, geometry */

const firstAddress = location.href;

Reflect.set(globalThis, Symbol.for("parity.inspector"), {
  adoptRoot,
  allRoots,
  frameOwner: (/** @type {number} */ index) => frameOwners()[index],
  visibleFrames: () => frameOwners().map(isVisible),
  address: () => location.href.slice(location.origin.length),
  // The page may have changed its address since.
  loadedFrom: () => firstAddress,
  isPressed: () => document.querySelector(":active") !== null,
  middle: () => ({ x: innerWidth / 2, y: innerHeight / 2 }),

  locate,
  locateChain,
  judgeMatcher,
  ...elementCalls,
  obstacleOnTarget: (/** @type {Point} */ point) => obstacleAt(receiver, point),
  pick,
  target: () => target,
  readTarget,
  passwords,
  targetFits,
  targetBox,
  aim,
  aimThrough,
  cursorAt,
  isReachable,
  reveal,
  focusTarget,
  textEnds,
  optionRoute,
  placeOfFrame,
  placeOfScreen,

  /** @param {Rule[]} rules */
  beginCapture(rules) {
    useRules(rules);
    rewriteText();
  },
  endCapture() {
    restoreText();
    return ruleMatches();
  },
  snapshot,
  readMeaning,
  lookAround,
  paintsSomething,
  unseen,
  settleScrollbars,
  pose,
  unpose,
  hideVideos,
  showVideos,
  describe,
  offers,
  nearest,

  visibleLooks,
  noteOffScreen,
  missedOffScreen,
  visitElement,
  endVisit,

  beginTour,
  nextOrder,
  endTour,

  findImages,
  suppressImages,
  overriddenImages,
  restoreImages,
  geometry,
});
