// Follows what a page changes as it is scrolled, and says when something that no shot has would be lost.
/* global AXES, allElements, surveyed, findReactors, holds, overlap, ownTextOf, isMasked,
   lookOf, withoutNumbers, extentOf, isFaint, isShownWithin, scrollPosition, clearBand */
/* exported pageIgnored, followReactions */

/**
 * @typedef {object} Sighting an element with one look, at one scroll position
 * @property {Element} element
 * @property {Box} extent
 * @property {Box} clip
 * @property {Box} part what shows of it, in fractions of `extent`
 * @property {Box | undefined} unshot the piece of `part` that no shot has
 * @property {number[]} speed how far it moved on the screen for each pixel of the last scroll
 */

/** In pixels. Scroll positions are whole numbers, and boxes are not. */
const SLACK = 2;
const FAINT = " (faint)";

/**
 * Asks the page's own world whether its scripts have taken no notice since the last call. Of the scroll
 * `position`, it asks whether they have ever waited for it to change. Of the `first-input`, whether one has stopped listening.
 * @param {"scroll" | "wheel" | "position" | "first-input"} what
 */
function pageIgnored(what) {
  return !dispatchEvent(new Event(`parity-ignored-${what}`, { cancelable: true }));
}

/**
 * @param {Box} box
 * @param {Box} whole
 * @returns {Box}
 */
function fractionsOf(box, whole) {
  const [width, height] = [whole.right - whole.left, whole.bottom - whole.top];
  return { left: (box.left - whole.left) / width, right: (box.right - whole.left) / width,
    top: (box.top - whole.top) / height, bottom: (box.bottom - whole.top) / height };
}

/**
 * Along which axes one part of an element reaches out of another.
 * @param {Box} inner
 * @param {Box} outer
 * @param {Box} extent
 */
function axesOutside(inner, outer, extent) {
  return AXES.filter(({ start, end }) => {
    const slack = SLACK / (extent[end] - extent[start]);
    return inner[start] < outer[start] - slack || inner[end] > outer[end] + slack;
  });
}

/**
 * A box around what is left of a part without those that were shot.
 * @param {Box} part
 * @param {Box[]} shot
 * @param {Box} extent
 */
function unshotPiece(part, shot, extent) {
  const piece = { ...part };
  // The latest shots are the nearest, and take the most away.
  for (const earlier of shot.toReversed()) {
    const [axis, ...others] = axesOutside(piece, earlier, extent);
    if (!axis) return undefined;
    if (others.length || !overlap(piece, earlier)) continue;
    const slack = SLACK / (extent[axis.end] - extent[axis.start]);
    if (earlier[axis.start] <= piece[axis.start] + slack) piece[axis.start] = earlier[axis.end];
    else if (earlier[axis.end] >= piece[axis.end] - slack) piece[axis.end] = earlier[axis.start];
  }
  return piece;
}

/**
 * An element that fades in loses nothing by that.
 * @param {string} key
 * @param {Map<string, Sighting>} now
 */
function laterSighting(key, now) {
  return now.get(key) ?? (key.endsWith(FAINT) ? now.get(key.slice(0, -FAINT.length)) : undefined);
}

/** @param {Element[]} elements */
function looksInSight(elements) {
  const shown = elements.filter((element) => isShownWithin(element) && !isMasked(element));
  return shown.map((element) => lookOf(element, withoutNumbers(ownTextOf(element))));
}

/** @param {Element} scroller */
function followReactions(scroller) {
  const reactors = findReactors();
  /** @type {Set<Element>} */
  const watched = new Set();
  /** @type {WeakMap<Element, string>} */
  const names = new WeakMap();
  /** @type {Map<string, Box[]>} the parts that were shot, by name and look */
  const shotParts = new Map();
  /** @type {Set<string>} */
  const shotLooks = new Set();
  /** @type {Map<string, Sighting>} */
  let sightings = new Map();
  /** @type {string[]} what the last scroll lost */
  let lost = [];
  /** @type {Set<string>} what scrolling back didn't restore, and so has to be shot at first sight */
  const elusive = new Set();
  /** @type {Set<string>} what went by itself while the page came to rest. Only its going is worth a stop: elsewhere it may last */
  const brief = new Set();
  let lastPosition = AXES.map((axis) => scrollPosition(scroller, axis));

  /**
   * A virtual list makes its rows anew, so an element is named by where it was first seen.
   * @type {(element: Element, extent: Box, floats: boolean) => string}
   */
  const keyOf = (element, extent, floats) => {
    const place = AXES.map((axis) => Math.round(extent[axis.start] + (floats ? 0 : scrollPosition(scroller, axis))));
    if (!names.has(element)) names.set(element, place.join());
    // A style sheet's transition ends by itself. Only an opacity that follows the scroll is a state.
    const fades = reactors.animated.has(element) || element.getAttribute("style")?.includes("opacity");
    const look = lookOf(element, withoutNumbers(ownTextOf(element)));
    return `${names.get(element)} ${look}${fades && isFaint(element) ? FAINT : ""}`;
  };

  /**
   * @param {Axis} axis the one that is being scrolled
   * @returns {Map<string, Sighting>}
   */
  const look = (axis) => {
    reactors.update(watched);
    const found = new Map();
    if (!watched.size) return found;
    const scrolled = scrollPosition(scroller, axis) - lastPosition[AXES.indexOf(axis)];
    const [bandStart, bandEnd] = clearBand(scroller, axis);
    const band = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity, [axis.start]: bandStart, [axis.end]: bandEnd };
    const floating = surveyed().floating.filter((other) => !holds(other, scroller));
    for (const element of watched) {
      const extent = extentOf(element);
      const own = element.isConnected && !isMasked(element) && reactors.clipOf(element);
      if (!own || !overlap(extent, own)) {
        watched.delete(element);
        // What lay over its parent and is now gone has uncovered that.
        const { display, position } = getComputedStyle(element);
        if (display === "none" && position === "absolute" && element.parentElement) watched.add(element.parentElement);
        continue;
      }
      const floats = !holds(scroller, element) || floating.some((other) => holds(other, element));
      const clip = floats ? own : overlap(own, band);
      const shown = clip && overlap(extent, clip);
      if (!shown) continue;
      const [key, part] = [keyOf(element, extent, floats), fractionsOf(shown, extent)];
      const last = sightings.get(key);
      const speed = last && scrolled
        ? AXES.map(({ start }) => (extent[start] - last.extent[start]) / scrolled)
        : (last?.speed ?? AXES.map((other) => (other === axis && !floats ? -1 : 0)));
      const unshot = unshotPiece(part, shotParts.get(key) ?? [], extent);
      found.set(key, { element, extent, clip, part, speed, unshot });
    }
    return found;
  };

  /** Those of what has reacted, and of what floats, which a change to any ancestor can bring out. */
  const shownLooks = () => looksInSight([...[...sightings.values()].map(({ element }) => element), ...reactors.floatingInSight()]);

  /** @param {Map<string, Sighting>} now */
  const keep = (now) => {
    sightings = now;
    lastPosition = AXES.map((axis) => scrollPosition(scroller, axis));
  };

  return {
    stylesFollowScroll: reactors.stylesFollowScroll,
    stop: reactors.stop,

    /**
     * Looks after a scroll. Unless all is `fine`, the scroller has to go back to where it was.
     * @param {Axis} axis
     * @param {boolean} canSlowDown
     * @returns {"fine" | "lost" | "skipped"} `skipped` is a stretch of a fast element that never showed
     */
    check(axis, canSlowDown) {
      const now = look(axis);
      lost = [];
      for (const [key, { part, unshot }] of sightings) {
        const later = laterSighting(key, now);
        const isApart = (/** @type {Axis} */ { start, end }) => {
          const gap = later && Math.max(later.part[start] - part[end], part[start] - later.part[end]);
          return later && Number(gap) * (later.extent[end] - later.extent[start]) > SLACK;
        };
        if (canSlowDown && !lost.length && AXES.some(isApart)) return "skipped";
        if (unshot && (!later || (!brief.has(key) && axesOutside(unshot, later.part, later.extent).length))) lost.push(key);
      }
      if (lost.length) return "lost";
      keep(now);
      return "fine";
    },

    /**
     * Looks after going back for what was lost. A state that depends on the direction may not have returned.
     * @param {Axis} axis
     */
    regained(axis) {
      keep(look(axis));
      const missing = lost.filter((key) => !laterSighting(key, sightings));
      for (const key of missing) elusive.add(key);
      return !missing.length;
    },

    /**
     * Whether scrolling on by this much would carry something out of view that no shot has.
     * @param {number} distance
     */
    wouldLose(distance) {
      return [...sightings].some(([key, { extent, clip, unshot, speed: [x, y] }]) => {
        const moved = { left: extent.left + x * distance, right: extent.right + x * distance,
          top: extent.top + y * distance, bottom: extent.bottom + y * distance };
        return unshot && !brief.has(key) && (elusive.has(key) || axesOutside(unshot, fractionsOf(clip, moved), extent).length > 0);
      });
    },

    /** @param {Axis} axis */
    lookAgain: (axis) => keep(look(axis)),

    /** Notes a view that was shot before anything reacted. A virtual list makes its rows again on the way back. */
    noteFirstShot: () => looksInSight(allElements()).forEach((shown) => shotLooks.add(shown)),

    /**
     * Whether something has a look that nothing had in any shot, wherever it stood.
     * @param {Axis} axis
     */
    showsNewLook(axis) {
      keep(look(axis));
      return shownLooks().some((shown) => !shotLooks.has(shown));
    },

    /** @param {Axis} axis */
    noteShot(axis) {
      const [before, position] = [sightings, String(lastPosition)];
      keep(look(axis));
      for (const key of before.keys()) if (position === String(lastPosition) && !sightings.has(key)) brief.add(key);
      for (const shown of shownLooks()) shotLooks.add(shown);
      for (const [key, sighting] of sightings) {
        elusive.delete(key);
        // Only the latest few can still be in view.
        shotParts.set(key, [...(shotParts.get(key) ?? []).slice(-15), sighting.part]);
        sighting.unshot = undefined;
      }
    },
  };
}
