import { checkNumber } from '../checks/arguments.js';
import type { SleepPlatform } from '../platform/platform.js';
import { PreciseSleep, type WakeUp } from './precise-sleep.js';
import {
  checkReachable,
  checkSleepOptions,
  checkSleepSyncOptions,
  type SleepOptions,
  type SleepSyncOptions,
  type TimeSource,
} from './time-source.js';

const preciseSleeps = new WeakMap<TimeSource, PreciseSleep>();

/** A platform's clock and precise sleeps, as a `TimeSource`. */
export function realTime(platform: SleepPlatform): TimeSource {
  const precise = new PreciseSleep(platform);
  const source: TimeSource = Object.freeze({
    now: platform.now,
    sleepUntil(deadline: number, options?: SleepOptions): Promise<void> {
      try {
        return precise.sleep(checkNumber('deadline', deadline), checkSleepOptions(options));
      } catch (error) {
        return Promise.reject(error);
      }
    },
    sleepUntilSync(deadline: number, options?: SleepSyncOptions): void {
      precise.sleepSync(checkReachable('deadline', deadline), checkSleepSyncOptions(options));
    },
  });
  preciseSleeps.set(source, precise);
  return source;
}

/** Whether `realTime` made `source` from this clock. Unlike a comparison with `globalClock`, it adds no sleep to a bundle. */
export function isRealTimeOf(source: TimeSource, now: () => number): boolean {
  return preciseSleeps.has(source) && source.now === now;
}

/**
 * Makes a wake-up on the time of `source`. It calls `wake` once the deadline has come, or `fail` if the source's sleep
 * rejects. `wake` does not get the caller's `AsyncLocalStorage` stores: `bindToAsyncContext` gives it those.
 */
export function wakeUpOn(
  source: TimeSource,
  wake: (time: number) => void,
  fail: (error: unknown) => void,
): WakeUp {
  const precise = preciseSleeps.get(source);
  if (precise !== undefined) return precise.wakeUp(wake);
  let pending: AbortController | undefined;
  const cancel = (): void => {
    pending?.abort();
    pending = undefined;
  };
  const set = async (deadline: number, maxSpin: number): Promise<void> => {
    cancel();
    const controller = new AbortController();
    pending = controller;
    try {
      await source.sleepUntil(deadline, { maxSpin, signal: controller.signal });
    } catch (error) {
      if (pending === controller) fail(error);
      return;
    }
    if (pending !== controller) return;
    pending = undefined;
    wake(source.now());
  };
  return { set, cancel };
}
