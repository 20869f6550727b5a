// What the browser animates by itself is posed for each shot, and put back afterwards.
/* global liveIndex, rewriteText, maskBoxes, keptItsLayers, videosInView */
/* exported pose, unpose */

/** @type {(() => void)[]} */
const undoPose = [];
const moving = liveIndex((element) => element.matches("video[controls], progress, marquee, animate, animateTransform, set"));

/**
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
function poseAttribute(element, name, value) {
  const before = element.getAttribute(name);
  element.setAttribute(name, value);
  undoPose.push(() => (before === null ? element.removeAttribute(name) : element.setAttribute(name, before)));
}

/**
 * Where SMIL doesn't run, an animation shows the value that it would end on, or else its first.
 * @param {SVGAnimationElement} animation
 */
function poseSmil(animation) {
  const read = (/** @type {string} */ name) => animation.getAttribute(name);
  const [element, name] = [animation.targetElement, read("attributeName")];
  const startsByItself = /(^|;)\s*[-+\d.]|\.(begin|end)/.test(read("begin") ?? "0");
  if (!element || !name || !startsByItself) return;
  const values = read("values")?.split(";").filter((value) => value.trim()) ?? [read("from"), read("to")];
  const endless = [read("repeatCount"), read("repeatDur")].includes("indefinite");
  const stays = read("fill") === "freeze" || (animation.localName === "set" && !read("dur"));
  const value = endless ? values[Math.floor(values.length / 2)] : stays && values.at(-1);
  if (!value) return;
  const transform = `${read("additive") === "sum" ? (element.getAttribute(name) ?? "") : ""} ${read("type") ?? "translate"}(${value})`;
  poseAttribute(element, name, animation.localName === "animateTransform" ? transform : value.trim());
}

/**
 * @param {boolean} smilRuns
 * @param {boolean} followsView
 */
function pose(smilRuns, followsView) {
  rewriteText();
  for (const element of moving().keys()) {
    if (element instanceof SVGAnimationElement) {
      if (!smilRuns) poseSmil(element);
    } else if (element instanceof HTMLVideoElement) {
      // Controls that are shown anew have no spinner left over from loading.
      const controls = element.getAttribute("controls") ?? "";
      element.removeAttribute("controls");
      element.setAttribute("controls", controls);
    } else if (element instanceof HTMLProgressElement) {
      const native = getComputedStyle(element).appearance !== "none";
      if (native && element.position < 0) poseAttribute(element, "value", String(element.max * 0.37));
    } else {
      /** @type {HTMLMarqueeElement} */ (element).stop();
      element.scrollTo(element.clientWidth, element.clientHeight);
    }
  }
  const keptLayers = keptItsLayers(followsView) && !moving().size;
  return { masks: maskBoxes(), posed: undoPose.length > 0, keptLayers, showsVideo: videosInView().length > 0 };
}

function unpose() {
  for (const undo of undoPose.splice(0).reverse()) undo();
}
