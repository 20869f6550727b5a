// A person sees only how long a password is, and nothing more of it is recorded.
/* global liveIndex */
/* exported isPasswordField, passwords, bullets */

/**
 * @param {Element} element
 * @returns {element is HTMLInputElement}
 */
function isPasswordField(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  return element.type === "password" || /disc|circle|square/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security"));
}

const inputs = liveIndex((element) => element instanceof HTMLInputElement);

function passwords() {
  return [...inputs().keys()].filter(isPasswordField).flatMap((field) => [field.value, field.defaultValue]).filter(Boolean);
}

/** @param {string} password */
function bullets(password) {
  return "•".repeat([...password].length);
}
