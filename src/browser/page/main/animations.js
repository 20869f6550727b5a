// CSS animations, transitions, Web Animations and SMIL run on page time. Endless ones stand still.
/* global scope, clock, wrapMethod, wrapAccessor, liveRoots, elementsNamed, drawing */
/* exported holdAnimations, advanceAnimations, nextAnimationEnd, watchAnimations */

/** Where in its round an endless animation stands: at no likely keyframe, where things vanish. */
const RESTING_POINT = 0.37;
/** @type {Map<Animation, number>} each held animation's own rate; its real one is zero */
const heldRates = new Map();
/** @type {WeakMap<Animation | SVGSVGElement, number>} when we first saw each */
const firstSeen = new WeakMap();
const realRate = /** @type {{ get: Function, set: Function }} */ (
  scope.Animation && Object.getOwnPropertyDescriptor(Animation.prototype, "playbackRate")
);
const nativeFinish = scope.Animation?.prototype.finish;

/** @param {Animation} animation */
function endOf(animation) {
  return Number(animation.effect?.getComputedTiming().endTime ?? 0);
}

/** @param {Animation} animation */
function holdAnimation(animation) {
  // Animations that follow a scroller don't depend on time.
  const timed = animation.timeline instanceof DocumentTimeline;
  if (heldRates.has(animation) || !timed || animation.playState !== "running") return;
  heldRates.set(animation, realRate.get.call(animation));
  realRate.set.call(animation, 0);
  if (!firstSeen.has(animation)) {
    firstSeen.set(animation, clock.time);
    // One that a style started may have run for a frame before we saw it.
    if (animation.constructor !== Animation) animation.currentTime = 0;
    const { delay = 0, duration = 0 } = animation.effect?.getComputedTiming() ?? {};
    if (endOf(animation) === Infinity && Number.isFinite(duration)) {
      animation.currentTime = Math.max(delay, 0) + Number(duration) * RESTING_POINT;
    }
  }
  drawing.owed = true;
}

/** @param {Animation} animation */
function releaseAnimation(animation) {
  if (heldRates.has(animation)) realRate.set.call(animation, heldRates.get(animation));
  heldRates.delete(animation);
}

function holdAnimations() {
  for (const root of liveRoots()) root.getAnimations().forEach(holdAnimation);
  for (const element of elementsNamed("animate, animateMotion, animateTransform, set")) {
    const svg = /** @type {SVGElement} */ (element).ownerSVGElement;
    if (!svg) continue;
    if (!firstSeen.has(svg)) firstSeen.set(svg, clock.time);
    svg.pauseAnimations();
    svg.setCurrentTime((clock.time - (firstSeen.get(svg) ?? 0)) / 1000);
  }
}

/** Each running animation that will end, with the page time that is left of it. */
function* finiteAnimations() {
  for (const [animation, rate] of heldRates) {
    if (animation.playState === "idle") releaseAnimation(animation);
    if (animation.playState !== "running" || !rate || endOf(animation) === Infinity) continue;
    const position = Number(animation.currentTime);
    yield { animation, rate, left: (rate > 0 ? endOf(animation) - position : position) / Math.abs(rate) };
  }
}

/** @param {number} milliseconds */
function advanceAnimations(milliseconds) {
  for (const { animation, rate, left } of [...finiteAnimations()]) {
    if (left - milliseconds > 0.01) {
      animation.currentTime = Number(animation.currentTime) + milliseconds * rate;
      drawing.changed = true;
    } else {
      releaseAnimation(animation);
      nativeFinish.call(animation);
      drawing.owed = true;
    }
  }
}

/** In how many milliseconds, at least one. */
function nextAnimationEnd() {
  let soonest = Infinity;
  for (const { left } of finiteAnimations()) soonest = Math.min(soonest, Math.max(left, 1));
  return soonest;
}

function watchAnimations() {
  /** @type {Parameters<typeof wrapMethod>[2]} */
  const withOwnRate = (native, animation, args) => {
    releaseAnimation(animation);
    try {
      return native.apply(animation, args);
    } finally {
      holdAnimation(animation);
    }
  };
  const { prototype } = Animation;
  for (const name of ["play", "finish"]) wrapMethod(prototype, name, withOwnRate);
  wrapAccessor(prototype, "playbackRate", "set", withOwnRate);
  wrapAccessor(prototype, "playbackRate", "get", (native, self) => heldRates.get(self) ?? native.call(self));
  // These two would change the rate at the next real frame.
  wrapMethod(prototype, "updatePlaybackRate", (_native, self, [rate]) => void (self.playbackRate = rate));
  wrapMethod(prototype, "reverse", (_native, self) => {
    self.playbackRate = -self.playbackRate;
    self.play();
  });
  wrapMethod(Element.prototype, "animate", (native, self, args) => {
    const animation = native.apply(self, args);
    holdAnimation(animation);
    return animation;
  });
}
