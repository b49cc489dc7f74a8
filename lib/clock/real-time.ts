import { checkNumber } from '../checks/arguments.js';
import type { SleepPlatform } from '../platform/platform.js';
import { PreciseSleep } from './precise-sleep.js';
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

/** The sleeps behind `source`, if `realTime` made it. */
export function preciseSleepOf(source: TimeSource): PreciseSleep | undefined {
  return preciseSleeps.get(source);
}
