import { checkNumber } from '../checks/arguments.js';
import { platform } from '../platform/current.js';
import type { Backend } from '../platform/platform.js';
import { realTime } from './real-time.js';
import { checkReachable, type SleepOptions, type SleepSyncOptions, type TimeSource } from './time-source.js';

/** Real time as a `TimeSource`, and the default of every `source` option. Nothing can pause, scale or set it. */
export const globalClock: TimeSource = /* @__PURE__ */ realTime(platform);

/** Which implementation is in use, and if it is the fallback, why. */
export const backend: Backend = /* @__PURE__ */ Object.freeze(platform.backend);

/**
 * Milliseconds since the process started. Never decreases. In Node all threads share the origin, and agree to about a microsecond.
 *
 * @example
 * const start = now();
 * buildNavMesh();
 * console.log(`took ${now() - start} ms`);
 */
export const now: () => number = platform.now;

/** The same clock as `now()`, in whole nanoseconds. */
export const nowNs: () => bigint = platform.nowNs;

/** Raw ticks of the counter, `backend.frequency` to the second, from an arbitrary origin. */
export const readCounter: () => bigint = platform.readCounter;

/**
 * Resolves once `now() >= deadline`, leaving the event loop free. It takes no thread of libuv's pool. Sleeps end in the
 * order of their deadlines, and even an overdue one lets I/O and timers run first. Rejects with a `TypeError` or `RangeError` for a bad argument.
 */
export function sleepUntil(deadline: number, options?: SleepOptions): Promise<void> {
  return globalClock.sleepUntil(deadline, options);
}

/**
 * Resolves after `ms` milliseconds, and rejects as `sleepUntil` does. A negative `ms` counts as 0.
 *
 * @example
 * await sleep(2.5);
 */
export function sleep(ms: number, options?: SleepOptions): Promise<void> {
  try {
    return sleepUntil(now() + checkNumber('ms', ms), options);
  } catch (error) {
    return Promise.reject(error);
  }
}

/**
 * Blocks the thread until `now() >= deadline`. No signal handler runs meanwhile, and `worker.terminate()` waits for at
 * most 100 ms. Throws a `TypeError` or `RangeError` for a bad argument, `Infinity` included, and an `Error` where a thread
 * may not block, as on a page's main thread.
 */
export function sleepUntilSync(deadline: number, options?: SleepSyncOptions): void {
  globalClock.sleepUntilSync(deadline, options);
}

/** Blocks the thread for `ms` milliseconds, and throws as `sleepUntilSync` does. A negative `ms` counts as 0. */
export function sleepSync(ms: number, options?: SleepSyncOptions): void {
  sleepUntilSync(now() + checkReachable('ms', ms), options);
}
