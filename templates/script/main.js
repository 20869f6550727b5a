// Starts the page, and owns its tabs, theme and keys.
/* global data, byId, ResultList, Detail, MODES, drawJourneys */

function start() {
  document.documentElement.dataset.scripted = "";
  const tabs = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-page]")]);
  const detail = new Detail();

  /** @param {string} [page] */
  const showPage = (page) => {
    for (const tab of tabs) {
      tab.setAttribute("aria-pressed", String(tab.dataset.page === page));
      byId(tab.dataset.page ?? "").hidden = tab.dataset.page !== page;
    }
    if (page === "results") detail.viewer?.resized();
  };
  showPage(data.places.length > 0 ? "results" : "coverage");

  const list = new ResultList((position) => detail.open(position));
  const [resultsTab, journeysTab] = tabs;
  resultsTab.hidden = data.places.length === 0;
  journeysTab.hidden = !drawJourneys((position) => {
    showPage("results");
    list.select(position);
  });
  const followLink = () => {
    const [place, check] = location.hash.slice(1).split(".").map(Number);
    list.select(data.places[place]?.checks[check] ? [place, check] : undefined);
  };
  followLink();

  for (const tab of tabs) tab.addEventListener("click", () => showPage(tab.dataset.page));
  byId("theme").addEventListener("click", flipTheme);
  byId("help").addEventListener("click", showKeys);
  addEventListener("hashchange", followLink);
  addEventListener("resize", () => byId("results").hidden || detail.viewer?.resized());
  addEventListener("keydown", (event) => press(event, list, detail));
}

function flipTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function showKeys() {
  /** @type {HTMLDialogElement} */ (byId("keys")).showModal();
}

/**
 * @param {KeyboardEvent} event
 * @param {ResultList} list
 * @param {Detail} detail
 */
function press(event, list, detail) {
  if (event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"))) return;
  if (event.target === byId("search")) {
    if (event.key === "Enter" || event.key === "Escape") byId("search").blur();
    return;
  }
  if (event.target instanceof HTMLSelectElement || byId("keys").hasAttribute("open")) return;

  const { viewer } = detail;
  /** @type {Record<string, () => void>} */
  const everywhere = { t: flipTheme, "?": showKeys };
  /** @type {Record<string, () => void>} */
  const inResults = {
    j: () => list.step(1),
    k: () => list.step(-1),
    ArrowDown: () => list.step(1),
    ArrowUp: () => list.step(-1),
    J: () => list.stepGroup(1),
    K: () => list.stepGroup(-1),
    l: () => detail.nextLayer(),
    n: () => viewer?.stepArea(1),
    p: () => viewer?.stepArea(-1),
    "]": () => viewer?.stepView(1),
    "[": () => viewer?.stepView(-1),
    "+": () => viewer?.zoom(2),
    "=": () => viewer?.zoom(2),
    "-": () => viewer?.zoom(0.5),
    0: () => viewer?.zoom(),
    b: () => viewer?.flipBoxes(),
    "/": () => byId("search").focus(),
  };
  /** @type {Mode[]} */ (Object.keys(MODES)).forEach((mode, index) => {
    inResults[index + 1] = () => viewer?.setMode(mode);
  });
  const act = everywhere[event.key] ?? (byId("results").hidden ? undefined : inResults[event.key]);
  if (!act) return;
  event.preventDefault();
  act();
}

start();
