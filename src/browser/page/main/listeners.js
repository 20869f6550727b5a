// Knows which elements the page's scripts listen to, so that exploring finds controls that have no role.
/* global scope, listen, wrapMethod, liveRoots, interest */
/* exported watchListeners */

/** @type {Record<string, string>} the gesture that sends each event */
const GESTURE_OF_EVENT = {
  click: "click", mousedown: "click", mouseup: "click", pointerdown: "click", pointerup: "click",
  dblclick: "double_click", doubleclick: "double_click", contextmenu: "right_click",
  mouseenter: "hover", mouseover: "hover", pointerenter: "hover", pointerover: "hover",
  keydown: "keys", keyup: "keys", keypress: "keys", focus: "focus", focusin: "focus", blur: "focus", focusout: "focus",
};
const HANDLER_PROPERTIES = [
  "onclick", "onmousedown", "onpointerdown", "ondblclick", "oncontextmenu", "onmouseenter", "onmouseover",
  "onkeydown", "onkeyup", "onkeypress", "onfocus", "onblur",
];
/** A page that holds its scripts back until one of these listens only once, and reads nothing of the event. */
const FIRST_INPUTS = ["scroll", "wheel"];
/** @type {WeakMap<object, Set<string>>} */
const listenedEvents = new WeakMap();

/**
 * Frameworks that listen at the root keep an element's handlers on it, as `__click` or in an object as `onClick`.
 * @param {Element} element
 */
function delegatedEvents(element) {
  /** @type {(owner: object) => [string, unknown][]} read without calling the page's getters */
  const fields = (owner) => Object.keys(owner).map((key) => [key, Object.getOwnPropertyDescriptor(owner, key)?.value]);
  const own = fields(element).filter(([key]) => /^[_$]/.test(key));
  const inner = own.flatMap(([, value]) => (value && Object.getPrototypeOf(value) === Object.prototype ? fields(value) : []));
  const handlers = [...own, ...inner].filter(([, value]) => typeof value === "function");
  return handlers.map(([key]) => key.replace(/^([_$]+|on)/, "").toLowerCase());
}

/** @param {any} element */
function gesturesOf(element) {
  // Reading a handler that is an attribute would compile it, and report its errors.
  const attributes = element.getAttributeNames();
  const handled = HANDLER_PROPERTIES.filter((name) => attributes.includes(name) || element[name]).map((name) => name.slice("on".length));
  const targets = element === document.documentElement ? [element, document, scope] : [element];
  const types = [...targets.flatMap((target) => [...(listenedEvents.get(target) ?? [])]), ...handled, ...delegatedEvents(element)];
  return new Set(types.filter((type) => Object.hasOwn(GESTURE_OF_EVENT, type)).map((type) => GESTURE_OF_EVENT[type]));
}

function watchListeners() {
  const dispatch = EventTarget.prototype.dispatchEvent;
  let [listensForScroll, stoppedListening] = [false, false];
  wrapMethod(EventTarget.prototype, "addEventListener", (native, target, args) => {
    listensForScroll ||= args[0] === "scroll" && [scope, document].includes(target ?? scope);
    if (typeof args[0] === "string" && Object.hasOwn(GESTURE_OF_EVENT, args[0])) {
      listenedEvents.set(target ?? scope, (listenedEvents.get(target ?? scope) ?? new Set()).add(args[0]));
    }
    if (FIRST_INPUTS.includes(args[0]) && args[2]?.once) Reflect.apply(native, target, [args[0], () => (stoppedListening = true), args[2]]);
    return Reflect.apply(native, target, args);
  });
  wrapMethod(EventTarget.prototype, "removeEventListener", (native, target, args) => {
    stoppedListening ||= FIRST_INPUTS.includes(args[0]);
    return Reflect.apply(native, target, args);
  });
  // An event at an element is the one way to name it to the inspector's world.
  listen(scope, "parity-ask-listeners", () => {
    for (const root of liveRoots()) {
      for (const element of root.querySelectorAll("*")) {
        for (const gesture of gesturesOf(element)) dispatch.call(element, new Event(`parity-takes-${gesture}`));
      }
    }
  });
  listen(scope, "parity-ignored-first-input", (event) => {
    if (!stoppedListening) event.preventDefault();
    stoppedListening = false;
  });
  listen(scope, "parity-ignored-position", (event) => {
    if (!listensForScroll && !scope.onscroll && !document.onscroll && !interest.observesIntersections) event.preventDefault();
  });
}
