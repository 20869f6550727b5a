// Holds the inspector's roles and names against Chromium's own accessibility tree, and prints where they part.
// Usage: node benches/names.mjs CHROMIUM PAGE.html…
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, ...files] = process.argv.slice(2);
const sources = ["changes", "tree", "passwords", "roles", "names"].map((name) =>
  readFileSync(new URL(`../src/browser/page/inspector/${name}.js`, import.meta.url), "utf8"),
);
const script = `(() => { ${sources.join("\n")}
  return allElements().map((element, index) => {
    element.setAttribute("data-index", index);
    return { role: roleOf(element) ?? "generic", name: nameOf(element), description: descriptionOf(element, nameOf(element)) };
  });
})()`;
/** Chromium's words for roles that ARIA spells otherwise, or doesn't have. */
const SPELLINGS = { image: "img", DisclosureTriangle: "button", DescriptionList: "list", Figcaption: "caption", MathMLMath: "math" };
const UNLISTED = /^([A-Z]\w+|sectionheader|sectionfooter)$/;

const browser = await chromium.launch({ executablePath });
const agreed = { role: 0, name: 0, description: 0 };
const departures = new Map();
let total = 0;
for (const file of files) {
  const page = await browser.newPage();
  await page.route(/^https?:/, (route) => route.abort());
  await page.goto(pathToFileURL(file).href);
  const ours = await page.evaluate(script);
  const session = await page.context().newCDPSession(page);
  const elements = new Map();
  const visit = (node) => {
    const at = node.attributes?.indexOf("data-index") ?? -1;
    if (at >= 0) elements.set(node.backendNodeId, { tag: node.localName, ...ours[node.attributes[at + 1]] });
    [...(node.children ?? []), ...(node.shadowRoots ?? [])].forEach(visit);
  };
  visit((await session.send("DOM.getDocument", { depth: -1, pierce: true })).root);
  for (const node of (await session.send("Accessibility.getFullAXTree")).nodes) {
    const element = elements.get(node.backendDOMNodeId);
    if (node.ignored || !element) continue;
    const text = (field) => (node[field]?.value ?? "").replace(/\s+/g, " ").trim();
    const role = SPELLINGS[text("role")] ?? text("role").replace(UNLISTED, "generic");
    if (role === "generic" && element.role === "generic") continue;
    total++;
    for (const [field, theirs] of Object.entries({ role, name: text("name"), description: text("description") })) {
      const kind = `${field} of <${element.tag}> (${text("role")})`;
      if (theirs === element[field]) agreed[field]++;
      else departures.set(kind, [(departures.get(kind)?.[0] ?? 0) + 1, element[field].slice(0, 70), theirs.slice(0, 70)]);
    }
  }
  await page.close();
}
await browser.close();
for (const [kind, [count, ours, theirs]] of departures) console.log(`${count} × ${kind}, such as ${JSON.stringify(ours)} for ${JSON.stringify(theirs)}`);
console.log(`Of ${total} elements with a role on ${files.length} pages, these agree:`, agreed);
