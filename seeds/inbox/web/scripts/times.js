// Shows each <time> as how long ago it was, with the full date as its tooltip.

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [["year", 365 * DAY], ["month", 30 * DAY], ["day", DAY], ["hour", 60 * MINUTE], ["minute", MINUTE]];

const relative = new Intl.RelativeTimeFormat(undefined, { numeric: "auto", style: "short" });
const full = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {number} age in milliseconds */
function describe(age) {
  const unit = UNITS.find(([, length]) => age >= length);
  return unit ? relative.format(-Math.floor(age / unit[1]), unit[0]) : "just now";
}

export function showTimes() {
  for (const time of document.querySelectorAll("time")) {
    const instant = new Date(time.dateTime);
    time.textContent = describe(Date.now() - instant.getTime());
    time.dataset.tooltip = full.format(instant);
  }
}

showTimes();
setInterval(showTimes, MINUTE);
