// The result that is open: its layers, its reason and its evidence.
/* global data, byId, make, toggle, placeName, ImageViewer */
/* exported Detail */

class Detail {
  /** @type {ImageViewer | undefined} */
  viewer;
  /** @type {Position | undefined} */
  #position;

  /** @param {Position} [position] */
  open(position) {
    if (position && String(position) === String(this.#position)) return;
    this.#position = position;
    this.viewer = undefined;
    const pane = byId("detail");
    if (!position) return pane.replaceChildren(make("p", "empty", "No result matches these filters."));

    const place = data.places[position[0]];
    const check = place.checks[position[1]];
    const tabs = place.checks.map((other, index) =>
      toggle(other === check, () => this.open([position[0], index]), make("i", `dot ${other.status}`), other.layer),
    );
    const heading = make("h2", "", `${placeName(place)} `, make("span", "", place.profile));
    if (check.views) this.viewer = new ImageViewer(check, check.views);
    const parts = [
      make("div", "bar", heading, make("div", "tabs layers", ...tabs)),
      make("p", "reason", make("span", `status ${check.status}`, check.status), check.reason),
      check.comp && scoresElement(check.comp),
      this.viewer?.element,
      check.diff && diffElement(check.diff),
      check.files && make("p", "files", ...check.files.map(([text, href]) => Object.assign(make("a", "", text), { href }))),
      check.log && make("p", "quiet", "What the server printed last"),
      check.log && make("pre", "lines log", check.log),
      place.config && make("p", "quiet", "Exploring found this state. To check it in every run, add this to parity.toml:"),
      place.config && make("pre", "lines log", place.config),
      check.acceptable && make("p", "quiet", "If this is intended, run ", make("code", "", "parity accept"), "."),
    ];
    pane.replaceChildren(...make("div", "", ...parts).childNodes);
    pane.scrollTop = 0;
    history.replaceState(null, "", `#${position.join(".")}`);
  }

  nextLayer() {
    if (!this.#position) return;
    const [place, check] = this.#position;
    this.open([place, (check + 1) % data.places[place].checks.length]);
  }
}

/** @param {Comp} comp */
function scoresElement({ scored, coverage }) {
  /** @type {(tone: string, figure: string, text: string) => HTMLElement} */
  const card = (tone, figure, text) => make("div", `card ${tone}`, make("strong", "", figure), make("small", "", text));
  const round = (/** @type {number} */ value) => String(Number(value.toPrecision(3)));
  const scores = /** @type {const} */ (["mismatch", "mean"]).map((score) => {
    if (!scored) return undefined;
    const [measured, budget] = [scored.measured[score], scored.budget[score]];
    return card(measured > budget ? "fail" : "pass", round(measured), `${score}, with a budget of ${round(budget)}`);
  });
  return make("div", "scores", ...scores, card("", `${round(coverage * 100)}%`, "of the picture lies in regions"));
}

/** @param {string} diff In the unified format. */
function diffElement(diff) {
  const lines = diff.replace(/\n$/, "").split("\n");
  const counterparts = pairLines(lines);
  /** @type {Record<string, string>} */
  const kinds = { "-": "removed", "+": "added", "@": "hunk", "\\": "hunk" };
  const rows = lines.map((line, index) => make("div", kinds[line[0]], ...marked(line, counterparts.get(index))));
  return make("pre", "lines", ...rows);
}

/**
 * Where some lines are replaced by as many, the line that stands against each.
 * @param {string[]} lines
 */
function pairLines(lines) {
  /** @type {Map<number, string>} */
  const counterparts = new Map();
  const signs = lines.map((line) => line[0] ?? " ").join("");
  for (const { index, 1: removed, 2: added } of signs.matchAll(/(-+)(\++)/g)) {
    if (removed.length !== added.length) continue;
    for (let old = index; old < index + removed.length; old++) {
      counterparts.set(old, lines[old + removed.length]).set(old + removed.length, lines[old]);
    }
  }
  return counterparts;
}

/**
 * A line, with the words marked in which it differs from its counterpart.
 * @param {string} line
 * @param {string} [counterpart]
 * @returns {Child[]}
 */
function marked(line, counterpart) {
  if (counterpart === undefined) return [line];
  const [ours, theirs] = [line, counterpart].map((text) => text.slice(1).match(/[\p{L}\p{M}\p{N}]+|./gsu) ?? []);
  const most = Math.min(ours.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < most && ours[head] === theirs[head]) head++;
  while (head + tail < most && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const end = ours.length - tail;
  const middle = ours.slice(head, end).join("");
  const mark = middle && make(line[0] === "-" ? "del" : "ins", "", middle);
  return [line[0] + ours.slice(0, head).join(""), mark, ours.slice(end).join("")];
}
