import { checkNumber } from '../checks/arguments.js';
import { platform } from '../platform/current.js';
import type { Backend } from '../platform/platform.js';
import { Approach } from './approach.js';
import { Scheduler } from './scheduler.js';
import {
  checkReachable,
  checkSleepOptions,
  checkSleepSyncOptions,
  type SleepOptions,
  type SleepSyncOptions,
  type TimeSource,
} from './time-source.js';

const approach = new Approach(platform);
const scheduler = new Scheduler(platform, approach);

/** Which implementation is in use, and if it is the fallback, why. */
export const backend: Backend = Object.freeze(platform.backend);

/** Milliseconds since the process started. Never decreases. In Node all threads share the origin. */
export const now: () => number = platform.now;

/** The same clock as `now()`, in whole nanoseconds. */
export const nowNs: () => bigint = platform.nowNs;

/** Raw ticks of the counter, `backend.frequency` to the second, from an arbitrary origin. */
export const readCounter: () => bigint = platform.readCounter;

/**
 * Resolves once `now() >= deadline`, leaving the event loop free. Even an overdue sleep lets I/O and
 * timers run first. Rejects with a `TypeError` or `RangeError` for a bad argument.
 */
export function sleepUntil(deadline: number, options?: SleepOptions): Promise<void> {
  try {
    return scheduler.sleepUntil(checkNumber('deadline', deadline), checkSleepOptions(options));
  } catch (error) {
    return Promise.reject(error);
  }
}

/** `sleepUntil` a deadline `ms` milliseconds from now. A negative `ms` is just overdue. */
export function sleep(ms: number, options?: SleepOptions): Promise<void> {
  try {
    return sleepUntil(now() + checkNumber('ms', ms), options);
  } catch (error) {
    return Promise.reject(error);
  }
}

/**
 * Blocks the thread until `now() >= deadline`. Throws a `TypeError` or `RangeError` for a bad argument,
 * `Infinity` included, and an `Error` where a thread may not block.
 */
export function sleepUntilSync(deadline: number, options?: SleepSyncOptions): void {
  approach.sleepUntil(checkReachable('deadline', deadline), checkSleepSyncOptions(options));
}

/** `sleepUntilSync` a deadline `ms` milliseconds from now. A negative `ms` is just overdue. */
export function sleepSync(ms: number, options?: SleepSyncOptions): void {
  sleepUntilSync(now() + checkReachable('ms', ms), options);
}

/** The library's own: blocks until no more than a spin is left before `deadline`. The arguments are already checked. */
export function sleepNearSync(deadline: number, maxSpin: number): void {
  approach.sleepNear(deadline, maxSpin);
}

/** Real time as a `TimeSource`. Nothing can pause, scale or set it. */
export const globalClock: TimeSource = Object.freeze({ now, sleepUntil, sleepUntilSync });
