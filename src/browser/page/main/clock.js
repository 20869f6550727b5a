// Puts page time behind everything that tells the time.
/* global scope, wrapMethod, wrapAccessor, wrapConstructor, clock, elapsed, calendar, peekCalendar */

const NativeDate = Date;

wrapMethod(Date, "now", calendar);
wrapConstructor("Date", (build, args) => build(args.length ? args : [calendar()]), {
  apply: () => new NativeDate(calendar()).toString(),
});
wrapConstructor("File", (build, [parts, name, options]) =>
  build([parts, name, { lastModified: calendar(), ...options }]),
);

wrapAccessor(Intl.DateTimeFormat.prototype, "format", "get", (native, self) => {
  const format = native.call(self);
  return (/** @type {unknown} */ date) => format(date === undefined ? calendar() : date);
});
wrapMethod(Intl.DateTimeFormat.prototype, "formatToParts", (native, self, [date]) =>
  native.call(self, date === undefined ? calendar() : date),
);

if (scope.Temporal) {
  const { Instant, Now } = scope.Temporal;
  const instant = () => Instant.fromEpochMilliseconds(calendar());
  const zoned = (zone = Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
  wrapMethod(Now, "instant", instant);
  wrapMethod(Now, "zonedDateTimeISO", (_native, _self, [zone]) => zoned(zone));
  for (const part of ["DateTime", "Date", "Time"]) {
    wrapMethod(Now, `plain${part}ISO`, (_native, _self, [zone]) => zoned(zone)[`toPlain${part}`]());
  }
}

wrapMethod(Performance.prototype, "now", elapsed);
wrapAccessor(Performance.prototype, "timeOrigin", "get", () => clock.origin);
wrapMethod(Performance.prototype, "mark", (native, self, [name, options]) =>
  native.call(self, name, { startTime: elapsed(), ...options }),
);
wrapMethod(Performance.prototype, "measure", (native, self, [name, from, end]) => {
  const options = typeof from === "object" ? { ...from } : { start: from, end };
  if (options.duration === undefined) options.end ??= elapsed();
  return native.call(self, name, options);
});

// Loading takes no page time.
for (const name of ["startTime", "duration"]) {
  wrapAccessor(scope.PerformanceEntry?.prototype, name, "get", (native, self) =>
    ["mark", "measure"].includes(self.entryType) ? native.call(self) : 0,
  );
}
for (const kind of ["PerformanceResourceTiming", "PerformanceNavigationTiming", "PerformanceTiming"]) {
  const prototype = scope[kind]?.prototype ?? {};
  for (const name of Object.keys(prototype).filter((key) => /(Start|End|Loading|Interactive|Complete)$/.test(key))) {
    wrapAccessor(prototype, name, "get", () => (kind === "PerformanceTiming" ? clock.origin : 0));
  }
}

/** @type {WeakMap<Event, number>} */
const eventTimes = new WeakMap();
wrapAccessor(Event.prototype, "timeStamp", "get", (_native, event) => {
  if (!eventTimes.has(event)) eventTimes.set(event, elapsed());
  return eventTimes.get(event);
});
wrapAccessor(scope.AnimationTimeline?.prototype, "currentTime", "get", (native, timeline) =>
  timeline instanceof DocumentTimeline ? clock.time : native.call(timeline),
);
wrapAccessor(scope.Document?.prototype, "lastModified", "get", () =>
  new NativeDate(calendar())
    .toLocaleString("en-US", { month: "2-digit", day: "2-digit", year: "numeric", hourCycle: "h23",
      hour: "2-digit", minute: "2-digit", second: "2-digit" })
    .replace(",", ""),
);

// The browser expires cookies by the real date, so an expiry on the page's calendar becomes a lifetime.
wrapAccessor(scope.Document?.prototype, "cookie", "set", (native, self, [cookie]) => {
  const expiry = NativeDate.parse(/;\s*expires=([^;]*)/i.exec(cookie)?.[1] ?? "");
  const keeps = Number.isNaN(expiry) || /;\s*max-age=/i.test(cookie);
  native.call(self, keeps ? cookie : `${cookie}; max-age=${Math.ceil((expiry - peekCalendar()) / 1000)}`);
});
