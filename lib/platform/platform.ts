import type { TimerTraits } from './wait.js';

/** Which implementation reads the clock and sleeps. */
export interface Backend {
  /** `'native'` with the addon, `'js'` without it. */
  readonly kind: 'native' | 'js';
  /** The name of the counter behind `now()`. */
  readonly counter: string;
  /** Ticks of `readCounter()` per second. */
  readonly frequency: number;
  /** Why the addon is not in use. Only for `'js'`. */
  readonly reason?: string;
}

/** The OS's answer to a request. The description says what was granted, or else why not. */
export interface Grant {
  readonly granted: boolean;
  readonly description: string;
}

/**
 * Takes the sleeps of `alarmWait` inside the event loop. When only the spin is left it rings, which means that it calls
 * one function, at most once in each turn of the loop. It may also ring for a wait that has since been replaced.
 */
export interface Alarm {
  /** Starts the wait, in place of any other. `ref` says whether it keeps the process alive until the ring. */
  set(ref: boolean): void;
  cancel(): void;
  /** Call it in a ring. It spins to the deadline if only the spin is left, and returns the time. */
  finish(): number;
}

/** What a precise sleep needs of a runtime. Times are milliseconds on the clock `now`. */
export interface SleepPlatform {
  readonly timer: TimerTraits;
  readonly now: () => number;
  /** The waits that `block` and the alarm carry out. `Wait` names their fields. */
  readonly blockingWait: Float64Array;
  readonly alarmWait: Float64Array;
  /** Blocks the thread until the deadline of `blockingWait`. Undefined where a thread may not block. */
  readonly block: (() => void) | undefined;
  /** Whether a spin always reaches its deadline, as the addon's does. One in JS gives up if the clock stands still. */
  readonly finishesSpins: boolean;
  /** Call it at most once. */
  readonly startAlarm: (ring: () => void) => Alarm;
}

/** Requests to the OS's scheduler, for the calling thread. */
export interface OsScheduler {
  /** Finds out whether the OS grants the hints that sleeps use. */
  tryHints(): Grant;
  /** After a request that was granted, call `lowerPriority` before the next. */
  raisePriority(): Grant;
  lowerPriority(): void;
}

/** All that a runtime supplies. Everything else in the library is portable. */
export interface Platform extends SleepPlatform {
  readonly backend: Backend;
  readonly nowNs: () => bigint;
  readonly readCounter: () => bigint;
  /** The CPU time that this thread has used, in milliseconds, or NaN if it is unknown. Only the addon has it. */
  readonly threadCpuTime?: () => number;
  /** Undefined without the addon. */
  readonly osScheduler?: OsScheduler;
  /** Resolves once every promise reaction that can run has run. */
  readonly settle: () => Promise<void>;
}
