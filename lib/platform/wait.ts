// What lib/clock and a platform tell each other about a wait. All times are in milliseconds.

/**
 * The fields of one wait, in a `Float64Array` that the addon can read. Must match native/wait.h.
 *
 * A wait has three stages: a long sleep, a nap and a spin. A core wakes much later after a long sleep than after a short
 * one. So the long sleep ends well before the deadline, the nap fills the gap for little CPU time, and the spin covers
 * only the nap's lateness.
 */
export const enum Wait {
  // The plan, which lib/clock writes.
  Deadline,
  /** When the long sleep should end. */
  WakeAt,
  /** When the nap should end. There is no nap if this equals `WakeAt`. */
  NapUntil,
  /** The earliest time at which the wait may spin, or block an event loop. */
  HoldFrom,
  /** 1 if the sleeps should give the OS's scheduler a hint, and otherwise 0. */
  Hint,

  // What happened, which the platform writes.
  Stage,
  /** When the long sleep ended. */
  WokeAt,
  /** When the spin began. */
  SpunAt,
  /** For how long waits have spun or blocked an event loop, since lib/clock last set this to 0. */
  Held,

  Length,
}

/** How far a wait has come. A wait that takes no nap stays at `Woken`. */
export const enum Stage {
  LongSleep,
  Woken,
  Napping,
  Napped,
}

/** What is known of a platform's timer before any wake-up has been measured. Times are in milliseconds. */
export interface TimerTraits {
  /** How late a wake-up is assumed to be at first. */
  readonly firstLatency: number;
  /**
   * The least lateness to allow for. A timer that fires on ticks can seem punctual for as long as the deadlines
   * fall just before its ticks, and is then a whole tick late.
   */
  readonly minLatency: number;
  /** Whether a sleep of a fraction of a millisecond ends on time, so that a nap can replace most of a spin. */
  readonly naps: boolean;
  /** Whether the timer itself is never late, so that a late wake-up has always waited for a core. */
  readonly exact?: boolean;
  /** Whether every sleep gives the scheduler its hint, because the hint is cheap and one wait for a core costs frames. */
  readonly alwaysHints?: boolean;
}

/** The addon's timer on Linux. */
export const LINUX_TIMER: TimerTraits = { firstLatency: 0.25, minLatency: 0, naps: true, exact: true };

/** The addon's timer on macOS, which the system may delay so that it fires together with others. */
export const MACOS_TIMER: TimerTraits = { firstLatency: 0.25, minLatency: 0, naps: true };

/** Windows' high-resolution timer, which fires on ticks of 0.5 ms, and on some machines a tick later. */
export const WINDOWS_TIMER: TimerTraits = {
  firstLatency: 1.1,
  minLatency: 0.6,
  naps: false,
  alwaysHints: true,
};

/** Node's own timers on Linux and macOS. `setTimeout` counts whole milliseconds, but `Atomics.wait` is finer. */
export const NODE_TIMER: TimerTraits = { firstLatency: 1, minLatency: 0, naps: true };

/** Node's own timers on Windows, and a page's, which may be on Windows. They fire on ticks of 1 to 15.6 ms. */
export const TICKING_TIMER: TimerTraits = { firstLatency: 1, minLatency: 1, naps: false };
