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

/** Calls one function from the event loop. It may ring early or twice, so that function checks the clock. */
export interface Alarm {
  /** Rings in about `ms`, in place of any earlier setting. */
  set(ms: number): void;
  /** Rings as soon as I/O and timers have had a turn. */
  soon(): void;
  /** Whether the alarm keeps the process alive. At first it does not. */
  setRef(ref: boolean): void;
}

/** All that a runtime supplies. Everything else in the library is portable. */
export interface Platform {
  readonly backend: Backend;
  readonly now: () => number;
  readonly nowNs: () => bigint;
  readonly readCounter: () => bigint;
  /** Blocks the thread for about `ms`. Undefined where a thread may not block. */
  readonly block: ((ms: number) => void) | undefined;
  /** At most once for each platform. */
  readonly startAlarm: (ring: () => void) => Alarm;
  /** Resolves once every promise reaction that can run has run. */
  readonly settle: () => Promise<void>;
}
