import { badNumber, checkMethods, checkNonNegative, checkOptions } from '../checks/arguments.js';

/** Milliseconds. It covers a timer that counts whole milliseconds and also wakes late. Most sleeps spin for far less. */
export const DEFAULT_MAX_SPIN = 2;

/** Options of a blocking sleep. */
export interface SleepSyncOptions {
  /** The most milliseconds to spin before the deadline. 0 never spins, which saves CPU time and is less precise. Default 2. */
  maxSpin?: number;
}

/** Options of an async sleep. */
export interface SleepOptions extends SleepSyncOptions {
  /** Rejects the sleep with the signal's reason. */
  signal?: AbortSignal;
  /** Whether the sleep keeps the process alive. Default true. */
  ref?: boolean;
}

/** Where time comes from: `globalClock` in a game, a `ManualClock` in its tests. */
export interface TimeSource {
  /** Milliseconds. Never decreases. */
  now(): number;
  /** Resolves once `now() >= deadline`. */
  sleepUntil(deadline: number, options?: SleepOptions): Promise<void>;
  /** Returns once `now() >= deadline`. */
  sleepUntilSync(deadline: number, options?: SleepSyncOptions): void;
}

/** Checks the arguments of `sleepUntilSync`, and returns `maxSpin`. */
export function checkSleepSync(deadline: number, options: SleepSyncOptions | undefined): number {
  checkReachable('deadline', deadline);
  if (options === undefined) return DEFAULT_MAX_SPIN;
  const { maxSpin = DEFAULT_MAX_SPIN } = checkOptions(options, ['maxSpin']);
  return checkNonNegative('maxSpin', maxSpin);
}

export function checkSource(source: TimeSource): TimeSource {
  return checkMethods('source', source, ['now', 'sleepUntil', 'sleepUntilSync'], 'a TimeSource');
}

/** Checks an argument of a blocking sleep. `Infinity` is refused, because nothing could end that sleep. */
export function checkReachable(name: string, value: unknown): number {
  return typeof value === 'number' && value < Infinity
    ? value
    : badNumber(name, 'a number below Infinity', value);
}
