// The options of `after`, `every` and `wait`, and their checks. `GameClock` and `globalTimers` share them.
import {
  badType,
  checkBetween,
  checkBoolean,
  checkFiniteNonNegative,
  checkFunction,
  checkInteger,
  checkNonNegative,
  checkOneOf,
  checkOptions,
  checkSignal,
  checkString,
  signalOf,
} from '../checks/arguments.js';
import { isDisposal, refuseGenerator, TimerAction } from './callbacks.js';
import type { ClockState } from './clock-state.js';
import { MIN_DELAY } from './precision.js';
import { checkPeriod, Repeat } from './repeat.js';
import { startPlainTimer } from './timer.js';
import { TimerTask, type TimerWork, timerWithKey } from './timer-task.js';
import { UndoableTimer } from './undoable-timer.js';

/** The options that `after` and `every` share. */
export interface TimerOptions {
  /**
   * Lists the timer in `clock.timers` while it is pending. It replaces a pending timer with the same key, with no
   * `fireOnCancel` call, so an action that has `fireOnCancel` can be replaced only by the same action and data; anything else throws.
   * A repeat that replaces a repeat keeps its next fire, unless `delay` is given. Default none.
   */
  key?: string;
  /** Runs the callback once, with `true`, if the timer is cancelled, cleared or disposed while pending. Default false. */
  fireOnCancel?: boolean;
  /** Cancels the timer when it aborts. Any number of timers can share one signal. */
  signal?: AbortSignal;
}

/** Options of `after` and `at`. */
export interface AfterOptions extends TimerOptions {
  /** Milliseconds of the delay that have already passed. Default 0. */
  elapsed?: number;
  /** Runs when a rewind passes back over the fire, within the clock's `undoSpan`. The timer is then pending again. */
  undo?: () => void;
}

/** Options of `every`. */
export interface EveryOptions extends TimerOptions {
  /** The total number of fires, at least 1. Default `Infinity`. */
  times?: number;
  /** Milliseconds before the first fire. Default one period. */
  delay?: number;
  /**
   * What to do when several fires fall into one advance. `'burst'` makes them all. `'skip'` makes the first,
   * and the later fires keep their times. Skipped fires use up no `times`.
   * Default `'burst'` on a `GameClock`, and `'skip'` on `globalTimers`. In a gap of `loop.realClock` or of a followed
   * clock, only a repeat that asks for `'burst'` makes them all.
   */
  whenLate?: 'burst' | 'skip';
}

/** Options of `wait` and `settled`. */
export interface WaitOptions {
  /** Rejects the wait with the signal's reason. */
  signal?: AbortSignal;
}

const AFTER_KEYS = ['elapsed', 'fireOnCancel', 'undo', 'signal', 'key'] as const;
const EVERY_KEYS = ['times', 'delay', 'whenLate', 'fireOnCancel', 'signal', 'key'] as const;

export function startOneShot(
  clock: ClockState,
  ms: number,
  callback: TimerWork,
  options: AfterOptions = {},
): TimerTask {
  checkNonNegative('ms', ms);
  const work = checkWork(callback);
  const { elapsed = 0, undo, signal } = checkOptions(options, AFTER_KEYS);
  const delay = ms - checkFiniteNonNegative('elapsed', elapsed);
  if (undo !== undefined) checkFunction('undo', undo);
  const Kind = undo === undefined ? TimerTask : UndoableTimer;
  return new Kind(clock, ms, work, checkShared(options)).begin(delay, signal);
}

export function startAt(
  clock: ClockState,
  time: number,
  callback: TimerWork,
  options: AfterOptions = {},
): TimerTask {
  checkBetween('time', time, -Infinity, Infinity);
  const { elapsed = 0 } = checkOptions(options, AFTER_KEYS);
  const ms = Math.max(time - clock.now - clock.lag, 0) + checkFiniteNonNegative('elapsed', elapsed);
  const task = startOneShot(clock, ms, callback, options);
  task.isAbsolute = true;
  // `now + (time - now)` is rounded, so set the time itself, unless the limits on zero delays apply.
  if (task.active && time - clock.now >= MIN_DELAY && !clock.tree.skipping) clock.armAt(task.entry, time);
  return task;
}

export function startRepeat(
  clock: ClockState,
  ms: number,
  callback: TimerWork,
  options: EveryOptions,
): TimerTask {
  checkPeriod('ms', ms);
  const work = checkWork(callback);
  const { fireOnCancel, key } = checkShared(checkOptions(options, EVERY_KEYS));
  const replaced = timerWithKey(clock, key);
  const {
    times = Infinity,
    delay = replaced instanceof Repeat ? replaced.remaining : ms,
    whenLate = 'burst',
    signal,
  } = options;
  checkNonNegative('delay', delay);
  checkOneOf('whenLate', whenLate, ['burst', 'skip']);
  const neverSkips = options.whenLate === 'burst';
  const repeat = new Repeat(clock, ms, work, { fireOnCancel, key, whenLate, neverSkips });
  repeat.timesLeft = checkInteger('times', times, 1);
  return repeat.begin(delay, signal);
}

function checkWork(callback: TimerWork): TimerWork {
  refuseGenerator(callback);
  if (typeof callback === 'function' || callback === null || callback instanceof TimerAction) return callback;
  return badType('callback', 'a function, an action with its data, or null', callback);
}

function checkShared<Options extends TimerOptions>(options: Options): Options {
  const { fireOnCancel = false, key, signal } = options;
  checkBoolean('fireOnCancel', fireOnCancel);
  checkSignal(signal);
  if (key !== undefined) checkString('key', key);
  return options;
}

/** `onStart` gets the timer behind the wait. */
export function wait(
  clock: ClockState,
  ms: number,
  options: WaitOptions,
  onStart?: (task: TimerTask) => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    checkNonNegative('ms', ms);
    const signal = signalOf(options);
    if (clock.disposed && !isDisposal(signal?.reason)) return;
    signal?.throwIfAborted();
    const settle = (): void => {
      clock.tree.resolvedPromise = true;
      resolve();
    };
    if (signal === undefined && onStart === undefined) {
      startPlainTimer(clock, ms, settle);
      return;
    }
    const task = startOneShot(clock, ms, settle, { signal });
    // If the clock cancels the timer and the signal has not aborted, the wait stays pending.
    task.onEnd(() => signal?.aborted && reject(signal.reason));
    onStart?.(task);
  });
}
