// Page time. The scheduler moves it, and timers, frames and animations follow the scheduler alone.
//
// A reading may run ahead of the scheduler, because pages count on work taking time. That lead is
// used up as the scheduler moves on, so one more request or reading leaves later frames as they were.
/* exported clock, noteWork, forgetWork, elapsed, calendar, peekCalendar, frameTime, moveClock, promiseDelay */

const clock = {
  /** The scheduler's milliseconds since this realm began. */
  time: 0,
  /** The calendar's time, less `time`. */
  offset: 0,
  /** The calendar's time when this realm began. */
  origin: 0,
};

// How many readings at one instant cost nothing. More than that is a loop that waits for the clock.
/** React reads `performance.now` for each component. */
const FREE_FINE_READINGS = 8192;
/** Fewer, because one round of a chart library's loop can take milliseconds. */
const FREE_DATE_READINGS = 512;
const FEWEST_FREE_READINGS = 128;
/**
 * What each further reading costs, in milliseconds. It is no simple fraction: with 1/64, a loop
 * that reads twice a round could have every tick of `Date` fall outside the span that it measures.
 */
const READING_COST = (1 + Math.sqrt(5)) / 200;
/** A reading after real work counts as this many, so that a loop which polls a server ends soon too. */
const READINGS_PER_WORK = 64;
/** The clock stands still while a lead is used up, so whole multiples of this are kept for good. */
const LONGEST_LEAD = 128;

/** A clock that never goes back, and may be ahead of the one that it follows. */
class LeadingClock {
  /** The part of earlier leads that is kept for good. */
  kept = 0;
  /** No reading is lower. */
  floor = 0;
  /** Whether real work was done since the last reading. */
  worked = false;
  /** At this instant. */
  readings = 0;

  /** @param {number} freeReadings */
  constructor(freeReadings) {
    this.freeReadings = freeReadings;
  }

  /** @param {number} followed */
  at(followed) {
    return Math.max(followed + this.kept, this.floor);
  }

  /** @param {number} reading */
  raise(reading) {
    this.floor = Math.max(this.floor, reading);
  }

  /**
   * @param {number} followed
   * @param {number} readings
   */
  charge(followed, readings) {
    this.readings += readings;
    if (this.readings > this.freeReadings) this.raise(this.at(followed) + readings * READING_COST);
    this.worked = false;
  }

  /** @param {number} followed */
  endInstant(followed) {
    const lead = this.at(followed) - followed - this.kept;
    if (lead >= LONGEST_LEAD) this.kept += lead - (lead % LONGEST_LEAD);
    // A page that spends a budget in each frame would otherwise use up all free readings each time.
    if (this.readings > this.freeReadings) this.freeReadings = Math.max(this.freeReadings / 2, FEWEST_FREE_READINGS);
    this.readings = 0;
  }
}

/** Behind `performance.now`. It follows the scheduler. */
const fineClock = new LeadingClock(FREE_FINE_READINGS);
/** Behind `Date`. It follows `fineClock`. */
const dateClock = new LeadingClock(FREE_DATE_READINGS);
let lastDateReading = -1;

/** Call it only at points that are the same in every run. */
function noteWork() {
  fineClock.worked = dateClock.worked = true;
}

/** Work before a timer's time is over by then. */
function forgetWork() {
  fineClock.worked = dateClock.worked = false;
}

function peekElapsed() {
  return fineClock.at(clock.time);
}

function peekDate() {
  return Math.floor(dateClock.at(peekElapsed()));
}

/** The calendar's time, for uses that are not the page's own readings. */
function peekCalendar() {
  return clock.offset + peekDate();
}

/** A reading of the milliseconds since this realm began. */
function elapsed() {
  fineClock.charge(clock.time, fineClock.worked ? READINGS_PER_WORK : 1);
  return peekElapsed();
}

/** A reading of the calendar. Two with real work between them differ, as pages use them for ids. */
function calendar() {
  if (dateClock.worked) dateClock.raise(lastDateReading + 1);
  // It follows the fine clock as that stood before this reading, or the reading would be charged twice.
  dateClock.charge(peekElapsed(), 1);
  elapsed();
  lastDateReading = peekDate();
  return clock.offset + lastDateReading;
}

/** The time stamp of a frame that begins now. */
function frameTime() {
  return clock.time + fineClock.kept;
}

/** @param {number} time */
function moveClock(time) {
  if (time <= clock.time) return;
  dateClock.endInstant(peekElapsed());
  fineClock.endInstant(clock.time);
  clock.time = time;
}

/**
 * Gives the function to call when a delay that starts now is over. From then on both clocks show
 * that at least the delay has passed, so a timer that was set during a lead never seems early.
 * @param {number} delay
 */
function promiseDelay(delay) {
  const [fine, date] = [peekElapsed() + delay, peekDate() + delay];
  return () => {
    fineClock.raise(fine);
    dateClock.raise(date);
  };
}
