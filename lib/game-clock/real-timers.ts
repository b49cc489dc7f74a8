import { checkBoolean, checkFunction, checkOptions } from '../checks/arguments.js';
import type { TimeSource } from '../clock/time-source.js';
import { bindToAsyncContext } from '../platform/async-context.js';
import { startPlainTimer } from './plain-timer.js';
import { realTimeClock } from './real-time-schedule.js';
import type { Timer, TimerCallback } from './timer.js';
import {
  type AfterOptions,
  type EveryOptions,
  startOneShot,
  startRepeat,
  type WaitOptions,
  wait,
} from './timer-options.js';
import type { TimerTask } from './timer-task.js';

/** The option that `globalTimers` adds to those of a `GameClock`. */
export interface GlobalTimerOptions {
  /** Whether the timer keeps the process alive. Default true. */
  ref?: boolean;
}

/**
 * A `GameClock`'s timers on real time, with no loop to run. They are never early. Bad arguments throw as they do on
 * a `GameClock`. As with `setTimeout`, a callback runs in the `AsyncLocalStorage` context that set it, and what it
 * throws is an uncaught exception.
 */
export interface GlobalTimers {
  /** Runs `callback` once, after `ms`. */
  after(
    ms: number,
    callback: TimerCallback,
    options?: Omit<AfterOptions, 'undo' | 'key'> & GlobalTimerOptions,
  ): Timer;
  /** Runs `callback` every `ms` without drift. By default it skips the fires that a stall has missed. */
  every(ms: number, callback: TimerCallback, options?: Omit<EveryOptions, 'key'> & GlobalTimerOptions): Timer;
  /** Resolves after `ms`. If `clear` comes first, it stays pending for good. */
  wait(ms: number, options?: WaitOptions & GlobalTimerOptions): Promise<void>;
  /** Cancels all of this thread's global timers. */
  clear(): void;
}

/** Makes a set of timers that run on the time of `source`. */
export function realTimers(source: TimeSource): GlobalTimers {
  const { node, unref } = realTimeClock(source);

  function handleOf(task: TimerTask, ref: boolean): Timer {
    if (!ref && task.active) unref(task.entry);
    return task.handle;
  }

  const timers: GlobalTimers = {
    after(ms, callback, options): Timer {
      if (options === undefined) return startPlainTimer(node, ms, inThisContext(callback));
      const [ref, rest] = splitRef(options, ['elapsed', 'fireOnCancel', 'signal']);
      return handleOf(startOneShot(node, ms, inThisContext(callback), rest), ref);
    },
    every(ms, callback, options = {}): Timer {
      const [ref, { whenLate = 'skip', ...rest }] = splitRef(options, [
        'times',
        'delay',
        'whenLate',
        'fireOnCancel',
        'signal',
      ]);
      return handleOf(startRepeat(node, ms, inThisContext(callback), { ...rest, whenLate }), ref);
    },
    async wait(ms, options = {}): Promise<void> {
      const [ref, rest] = splitRef(options, ['signal']);
      return wait(node, ms, rest, (task) => handleOf(task, ref));
    },
    clear: (): void => node.clear(),
  };
  return Object.freeze(timers);
}

/** Checks the options' keys, and separates `ref` from the others. */
function splitRef<Options extends GlobalTimerOptions>(
  options: Options,
  keys: readonly (keyof Options & string)[],
): [ref: boolean, rest: Omit<Options, 'ref'>] {
  const { ref = true, ...rest } = checkOptions(options, [...keys, 'ref']);
  return [checkBoolean('ref', ref), rest];
}

/** Throws for an action or null too, because real time cannot be saved. */
function inThisContext(callback: TimerCallback): TimerCallback {
  return bindToAsyncContext(checkFunction('callback', callback));
}
