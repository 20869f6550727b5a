// What an element shows, by content and not by name: pictures, drawings, media and endless animations.
/* global readAttribute, quoted, marked, addressFact, spelledFacts, attributesOf, collapse, ownTextOf */
/* exported isStillPicture, shownFacts, animationLines */

/** These change nothing that is drawn, or only through a style sheet. */
const UNDRAWN_ATTRIBUTE = /^(id|class|style|hidden|role|focusable|tabindex|version|xml.*|data-.*|aria-.*|on.*|_ng.*)$/;
/** They are drawn only where something refers to them. */
const SVG_RESOURCES = "defs, symbol, clipPath, mask, marker, pattern, filter, linearGradient, radialGradient";

/**
 * A shot can show all of it.
 * @param {Element} element
 */
function isStillPicture(element) {
  return element instanceof HTMLImageElement || (element instanceof SVGSVGElement && !element.ownerSVGElement);
}

/**
 * Each file that an image or one of its sources offers, with the condition under which it is taken.
 * @param {Element} element
 * @returns {{ when: string, address: string, fact: string | undefined }[]}
 */
function candidatesOf(element) {
  const conditions = ["media", "type"].map((name) => readAttribute(element, name) ?? "");
  const srcset = readAttribute(element, "srcset") ?? "";
  if (srcset !== (element.getAttribute("srcset") ?? "")) return [{ when: "srcset", address: "", fact: quoted(srcset) }];
  // An address may hold commas, but doesn't end in one.
  return [...srcset.matchAll(/([^\s,](?:\S*[^\s,])?)(?:\s+([^,]*))?/g)].map(([, address, size = ""]) => {
    const sizes = size.trim().endsWith("w") ? readAttribute(element, "sizes") : "";
    return { when: collapse([...conditions, size.trim() || "1x", sizes].join(" ")), address, fact: marked("picture", address) };
  });
}

/**
 * @param {HTMLImageElement} image
 * @param {boolean} isSeen a shot has the file that the browser chose, so its pixels decide and its encoding doesn't
 * @returns {Facts}
 */
function imageFacts(image, isSeen) {
  const sources = image.parentElement?.localName === "picture" ? [...image.parentElement.querySelectorAll(":scope > source")] : [];
  const own = { when: "", address: image.getAttribute("src") ?? "", fact: addressFact(image, "src", "picture") };
  const isInShot = (/** @type {string} */ address) => isSeen && URL.parse(address, image.baseURI)?.href === image.currentSrc;
  /** @type {Facts} */
  const facts = {};
  for (const { when, address, fact } of [...[...sources, image].flatMap(candidatesOf), own]) {
    if (!isInShot(address)) facts[when ? `picture(${when})` : "picture"] ??= fact;
  }
  return facts;
}

/**
 * An SVG's shapes, with what each id refers to in its place. Adds the files that they name to `files`.
 * @param {Element} element
 * @param {Set<string>} files
 * @param {Map<Element, number>} referred each is spelled once, and from then on has its number
 * @returns {string}
 */
function shapesOf(element, files, referred) {
  /** @type {(id: string) => string} */
  const inPlaceOf = (id) => {
    const other = /** @type {Document | ShadowRoot} */ (element.getRootNode()).getElementById(id);
    if (!other || referred.has(other)) return `(${other ? referred.get(other) : "nothing"})`;
    return shapesOf(other, files, referred.set(other, referred.size));
  };
  const drawn = attributesOf(element).filter(([name]) => !UNDRAWN_ATTRIBUTE.test(name)).sort(([one], [other]) => (one < other ? -1 : 1));
  const attributes = drawn.map(([name, written]) => {
    const value = readAttribute(element, name) ?? "";
    if (!/^(xlink:)?href$/.test(name)) return `${name}=${collapse(value).replace(/url\([^#)]*#([^"')]+)["']?\)/g, (_, id) => inPlaceOf(id))}`;
    if (written.startsWith("#")) return `href=${inPlaceOf(written.slice(1))}`;
    files.add(addressFact(element, name, "picture") ?? "");
    return `href=${value.startsWith("data:") ? "" : (value.split("#")[1] ?? "")}`;
  });
  const parts = [...element.children].filter((child) => !child.matches(`title, desc, style, script, ${SVG_RESOURCES}`));
  const inside = parts.map((part) => shapesOf(part, files, referred)).join("") + collapse(ownTextOf(element));
  const drawsNothing = element.matches("svg") ? !inside : element.localName === "g" && !attributes.length;
  return drawsNothing ? inside : `<${element.localName} ${attributes.join(" ")}>${inside}</>`;
}

/**
 * @param {Element} drawing
 * @returns {Facts}
 */
function drawingFacts(drawing) {
  /** @type {Set<string>} */
  const files = new Set();
  const shapes = shapesOf(drawing, files, new Map());
  return { picture: shapes && marked("drawing", shapes), ...Object.fromEntries([...files].map((file, index) => [`picture(${index + 1})`, file])) };
}

/**
 * @param {Element} element
 * @param {boolean} isSeen a shot has the whole of it
 * @returns {Facts}
 */
function shownFacts(element, isSeen) {
  if (element instanceof HTMLImageElement) return imageFacts(element, isSeen);
  if (isStillPicture(element)) return isSeen ? {} : drawingFacts(element);
  if (element instanceof HTMLMediaElement) {
    const sources = [element, ...element.querySelectorAll(":scope > source")].filter((source) => source.hasAttribute("src"));
    const files = sources.map((source, index) => {
      const when = collapse(`${index || ""} ${readAttribute(source, "media") ?? ""}`);
      return [when ? `file(${when})` : "file", addressFact(source, "src", "picture")];
    });
    return { ...Object.fromEntries(files), poster: addressFact(element, "poster", "picture") };
  }
  if (!/^(track|embed|object|input)$/.test(element.localName)) return {};
  return { file: addressFact(element, element.localName === "object" ? "data" : "src", "picture") };
}

/**
 * @param {Element} element
 * @param {{ timing: string, frames: string }[]} endless its CSS and script animations
 */
function animationLines(element, endless) {
  const lines = endless.map(({ timing, frames }) => {
    /** @type {Facts} */
    const facts = { timing: quoted(timing) };
    let count = 0;
    const withoutFiles = frames.replace(/url\(\\"(.*?)\\"\)/g, (_, address) => {
      if (!address.startsWith("#")) facts[`picture(${++count})`] = marked("picture", address);
      return "url()";
    });
    return `animation${spelledFacts({ ...facts, frames: quoted(withoutFiles.replaceAll('"', "")) })}`;
  });
  for (const smil of isStillPicture(element) ? element.querySelectorAll("animate, animateTransform, animateMotion, set") : []) {
    const names = smil.getAttributeNames().filter((name) => !UNDRAWN_ATTRIBUTE.test(name) && !name.endsWith("href"));
    const values = names.map((name) => [name, quoted(readAttribute(smil, name)?.replace(/[^\s;]+(?=\.[a-z])/g, "(id)"))]);
    lines.push(`animation${spelledFacts({ ...Object.fromEntries(values), path: quoted(smil.getAttribute("path") ?? motionPathOf(smil)) })}`);
  }
  return lines;
}

/** @param {Element} smil */
function motionPathOf(smil) {
  const path = smil.querySelector("mpath");
  return path && shapesOf(path, new Set(), new Map());
}
