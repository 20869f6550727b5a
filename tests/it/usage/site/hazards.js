/* global ranInFirstPage, ranOnLeaving */
ranInFirstPage();

/** Its text is 28 characters longer than `length`. */
const functionOf = (length) => new Function("/*".padEnd(length) + "*/");

function showBriefly(parent, name) {
  const outer = parent.appendChild(document.createElement("div"));
  outer.innerHTML = `<p class="had-${name}"></p>`;
  outer.firstChild.className = "";
  outer.firstChild.remove();
  outer.remove();
}

showBriefly(document.body, "measured");
document.body.id = "replaced";
document.body.id = "kept";
document.body.toggleAttribute("data-toggled");
document.body.toggleAttribute("data-toggled");
const detached = document.body.appendChild(document.createElement("aside"));
detached.innerHTML = "<b class=had-detached></b>";
detached.remove();
detached.firstChild.className = "";
for (const mode of ["open", "closed"]) {
  showBriefly(document.body.appendChild(document.createElement("div")).attachShadow({ mode }), mode);
}

const empty = document.body.appendChild(document.createElement("iframe"));
const pristine = frames[frames.length - 1].Function.prototype.toString;
showBriefly(empty.contentDocument.body, "empty-frame");
empty.remove();
pristine.call(functionOf(100));
`${functionOf(200)} ${Array} ${fetch}`.trim();
const worker = new Worker("worker.js");
worker.onmessage = () => worker.terminate();

fetch("evaluated.js");
document.querySelector("style").sheet.insertRule("b { color: red }", document.querySelector("style").sheet.cssRules.length);
matchMedia("(min-width: 40em)");

addEventListener("pagehide", () => {
  ranOnLeaving();
  showBriefly(document.body, "leaving");
  functionOf(400).toString();
});
