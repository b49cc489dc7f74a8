import type { TimeSource } from './time-source.js';

/** An async sleep that can be set again and again, and that ends with a call. A loop uses one for all its frames. */
export interface WakeUp {
  /** Sets the deadline, in place of any that is pending. Even an overdue wake-up lets I/O and timers run first. */
  set(deadline: number, maxSpin: number): void;
  /** Drops the pending deadline, if there is one. */
  cancel(): void;
}

/** Makes a wake-up on the time of `source`. It calls `wake` once the deadline has come, or `fail` if the source's sleep rejects. */
export function wakeUpOn(source: TimeSource, wake: () => void, fail: (error: unknown) => void): WakeUp {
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
