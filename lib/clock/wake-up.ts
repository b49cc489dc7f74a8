import { preciseSleepOf } from './real-time.js';
import type { TimeSource, WakeUp } from './time-source.js';

export type { WakeUp };

/**
 * Makes a wake-up on the time of `source`. It calls `wake` once the deadline has come, or `fail` if the source's sleep
 * rejects. `wake` does not get the caller's `AsyncLocalStorage` stores: `bindToAsyncContext` gives it those.
 */
export function wakeUpOn(source: TimeSource, wake: () => void, fail: (error: unknown) => void): WakeUp {
  return preciseSleepOf(source)?.wakeUp(wake) ?? wakeUpOnSleeps(source, wake, fail);
}

function wakeUpOnSleeps(source: TimeSource, wake: () => void, fail: (error: unknown) => void): WakeUp {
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
    wake();
  };
  return { set, cancel };
}
