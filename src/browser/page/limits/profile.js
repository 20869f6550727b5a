// Firefox and WebKit ignore a setting that they can't follow, so an empty page is asked what it got.
/* exported unmetSettings */

/**
 * @param {{ scheme: string, reduced_motion: boolean, more_contrast: boolean, forced_colors: boolean, print: boolean,
 *   scale: number, locale: string, timezone: string, user_agent?: string }} profile
 * @returns {string[]} the keys of the profile that don't hold
 */
function unmetSettings(profile) {
  const holds = (/** @type {string} */ query) => matchMedia(`(${query})`).matches;
  // Zones and locales have several names each, so they are known by what they do.
  const dates = ["2025-01-15T12:00Z", "2025-07-15T12:00Z"].map((text) => new Date(text));
  const checks = {
    scheme: () => holds(`prefers-color-scheme: ${profile.scheme}`),
    reduced_motion: () => holds("prefers-reduced-motion: reduce") === profile.reduced_motion,
    // Forced colours may bring more contrast with them.
    more_contrast: () => holds("prefers-contrast: more") === profile.more_contrast || (profile.forced_colors && !profile.more_contrast),
    forced_colors: () => holds("forced-colors: active") === profile.forced_colors,
    print: () => matchMedia("print").matches === profile.print,
    // Firefox rounds it to a whole number of sixtieths of a pixel.
    scale: () => Math.abs(60 / devicePixelRatio - 60 / profile.scale) < 1,
    locale: () => dates[0].toLocaleString() === dates[0].toLocaleString(profile.locale),
    timezone: () => dates.every((date) => date.toLocaleString("en") === date.toLocaleString("en", { timeZone: profile.timezone })),
    user_agent: () => !profile.user_agent || navigator.userAgent === profile.user_agent,
  };
  return Object.entries(checks).flatMap(([key, check]) => {
    try {
      return check() ? [] : [key];
    } catch {
      // `Intl` doesn't know the name.
      return [key];
    }
  });
}
