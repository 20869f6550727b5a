// The filters and the list of results. Only the rows in sight exist, so its length costs nothing.
/* global data, STATUSES, byId, make, toggle, worstOf, placeName */
/* exported ResultList */

/**
 * @typedef {object} Row
 * @property {"group" | "member" | "more"} kind
 * @property {Group} group
 * @property {number} count Of the group's members that the filters leave.
 * @property {Position} [position] A member's.
 * @property {number} top
 * @property {number} height
 * @property {HTMLElement} [element]
 */

/** A group shows this many members until it is unfolded, so that it can't bury the next. */
const FOLDED_MEMBERS = 6;
const HEADING_LINES = 2;

class ResultList {
  /** @type {Row[]} */
  #rows = [];
  /** @type {Set<Status>} None means all. */
  #statuses = new Set();
  /** @type {Set<Group>} */
  #unfolded = new Set();
  /** @type {Position | undefined} */
  #current;
  #search = /** @type {HTMLInputElement} */ (byId("search"));
  #layer = /** @type {HTMLSelectElement} */ (byId("layer"));
  #profile = /** @type {HTMLSelectElement} */ (byId("profile"));
  #scroller = byId("list");
  #open;

  /** @param {(position?: Position) => void} open */
  constructor(open) {
    this.#open = open;
    const checks = data.places.flatMap((place) => place.checks);
    for (const layer of new Set(checks.map((check) => check.layer))) this.#layer.add(new Option(layer, layer));
    for (const profile of new Set(data.places.map((place) => place.profile))) {
      if (profile) this.#profile.add(new Option(profile, profile));
    }
    this.#profile.hidden = this.#profile.length < 3;
    for (const status of STATUSES) {
      const count = checks.filter((check) => check.status === status).length;
      if (count > 0) byId("statuses").append(this.#statusChip(status, count));
    }
    for (const control of [this.#search, this.#layer, this.#profile]) {
      control.addEventListener("input", () => this.#filter());
    }
    this.#scroller.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.#scroller);
    this.#arrange();
  }

  /** @param {Position} [position] The first result, if left out. */
  select(position = this.#rows.find((row) => row.position)?.position) {
    this.#current = position;
    const holder = data.groups.find((group) => group.members.some((member) => this.#isCurrent(member)));
    if (holder && this.#currentIndex() < 0) this.#unfold(holder);
    const index = this.#currentIndex();
    if (index >= 0) {
      const row = this.#rows[index];
      const top = this.#rows[index - 1].kind === "group" ? this.#rows[index - 1].top : row.top;
      const least = row.top + row.height - this.#scroller.clientHeight;
      this.#scroller.scrollTop = Math.min(top, Math.max(least, this.#scroller.scrollTop));
    }
    this.#draw();
    this.#open(position);
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const index = this.#currentIndex();
    if (direction > 0 && this.#rows[index + 1]?.kind === "more") this.#unfold(this.#rows[index].group);
    this.#selectNext(index, direction, () => true);
  }

  /** @param {1 | -1} direction */
  stepGroup(direction) {
    this.#selectNext(this.#currentIndex(), direction, (index) => this.#rows[index - 1].kind === "group");
  }

  /**
   * @param {number} from
   * @param {1 | -1} direction
   * @param {(index: number) => boolean} wanted
   */
  #selectNext(from, direction, wanted) {
    for (let index = from + direction; this.#rows[index]; index += direction) {
      if (this.#rows[index].position && wanted(index)) return this.select(this.#rows[index].position);
    }
  }

  /** @param {Position} [position] */
  #isCurrent(position) {
    return position !== undefined && position[0] === this.#current?.[0] && position[1] === this.#current[1];
  }

  #currentIndex() {
    return this.#rows.findIndex((row) => this.#isCurrent(row.position));
  }

  /** @param {Group} group */
  #unfold(group) {
    this.#unfolded.add(group);
    this.#arrange();
  }

  /**
   * @param {Status} status
   * @param {number} count
   */
  #statusChip(status, count) {
    const flip = () => {
      if (!this.#statuses.delete(status)) this.#statuses.add(status);
      chip.setAttribute("aria-pressed", String(this.#statuses.has(status)));
      this.#filter();
    };
    const chip = toggle(false, flip, make("i", "dot"), `${count} ${status}`);
    chip.className = status;
    return chip;
  }

  #filter() {
    this.#arrange();
    this.select(this.#currentIndex() < 0 ? undefined : this.#current);
  }

  /** @returns {Group} What passed in the chosen layer, or in all. */
  #passed() {
    const layer = this.#layer.value;
    /** @type {Position[]} */
    const members = [];
    data.places.forEach((place, index) => {
      const checks = place.checks.filter((check) => !layer || check.layer === layer);
      if (checks.length > 0 && worstOf(checks) === "pass") members.push([index, place.checks.indexOf(checks[0])]);
    });
    return { status: "pass", layers: layer, lines: [], members };
  }

  /** @param {Group} group */
  #matching(group) {
    if (this.#statuses.size > 0 && !this.#statuses.has(group.status)) return [];
    if (!group.layers.includes(this.#layer.value)) return [];
    const change = group.lines.join(" ").toLowerCase();
    const words = this.#search.value.toLowerCase().split(" ");
    const missing = words.filter((word) => !change.includes(word));
    return group.members.filter(([index, check]) => {
      const place = data.places[index];
      if (this.#profile.value && place.profile !== this.#profile.value) return false;
      const text = `${placeName(place)} ${place.profile} ${place.checks[check].reason}`.toLowerCase();
      return missing.every((word) => text.includes(word));
    });
  }

  #arrange() {
    this.#rows = [];
    let top = 0;
    const declared = data.groups.filter((group) => group.declared);
    for (const group of [...data.groups.filter((group) => !group.declared), this.#passed(), ...declared]) {
      const members = this.#matching(group);
      if (members.length === 0) continue;
      /** @type {(kind: Row["kind"], height: number, position?: Position) => void} */
      const add = (kind, height, position) => {
        this.#rows.push({ kind, group, count: members.length, position, top, height });
        top += height;
      };
      const folded = group.status !== "pass" && !this.#unfolded.has(group) && members.length > FOLDED_MEMBERS + 1;
      add("group", 43 + 18 * Math.min(group.lines.length, HEADING_LINES));
      for (const member of folded ? members.slice(0, FOLDED_MEMBERS) : members) add("member", 46, member);
      if (folded) add("more", 32);
    }
    byId("rows").style.height = `${top}px`;
    this.#draw();
  }

  /** Rows that stay in sight stay in the page, and so keep the focus and the pointer. */
  #draw() {
    const { scrollTop, clientHeight } = this.#scroller;
    const inSight = this.#rows.filter((row) => Math.abs(row.top - scrollTop) < clientHeight + 300);
    const elements = inSight.map((row) => {
      row.element ??= this.#rowElement(row);
      Object.assign(row.element.style, { top: `${row.top}px`, height: `${row.height}px` });
      if (row.position) row.element.setAttribute("aria-current", String(this.#isCurrent(row.position)));
      return row.element;
    });
    const holder = byId("rows");
    for (const child of [...holder.children]) if (!elements.some((element) => element === child)) child.remove();
    elements.forEach((element, index) => {
      if (holder.children[index] !== element) holder.insertBefore(element, holder.children[index] ?? null);
    });
  }

  /** @param {Row} row */
  #rowElement({ kind, group, count, position }) {
    if (kind === "group") {
      const status = make("span", `status ${group.status}`, group.status);
      const heading = make("p", "", status, make("b", "", group.layers), make("span", "quiet", String(count)));
      const lines = group.lines.slice(0, HEADING_LINES).map((line) => make("code", "", line));
      const element = make("div", "row group", heading, ...lines);
      element.title = group.lines.join("\n");
      return element;
    }
    if (!position) {
      const button = make("button", "row more", `Show all ${count}`);
      button.addEventListener("click", () => this.#unfold(group));
      return button;
    }
    const place = data.places[position[0]];
    const { reason } = place.checks[position[1]];
    const remark = [place.profile, group.status !== "pass" && reason !== group.lines[0] && reason].filter(Boolean);
    const name = make("span", "name", placeName(place));
    const button = make("button", "row member", make("i", `dot ${group.status}`), name);
    button.append(make("span", "remark", remark.join(" · ")));
    button.addEventListener("click", () => this.select(position));
    return button;
  }
}
