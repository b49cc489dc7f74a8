// `after`, `every` and `wait`, for a `GameClock` and for `globalTimers`, which allows one more option.
import {
  checkBoolean,
  checkFiniteNonNegative,
  checkFunction,
  checkInteger,
  checkNonNegative,
  checkOneOf,
  checkOptions,
  checkSignal,
} from '../checks/arguments.js';
import type { ClockNode } from './node.js';
import { OneShot } from './one-shot.js';
import { checkPeriod, Repeat } from './repeat.js';
import type { CancelOptions } from './task-timer.js';
import { PlainTimer, type Timer, type TimerCallback } from './timer.js';

/** Options of `after`. */
export interface AfterOptions extends CancelOptions {
  /** Milliseconds of the delay that have already passed, to restore a saved cooldown. Default 0. */
  elapsed?: number;
  /** Runs when a rewind passes back over the fire, within the clock's `undoSpan`. The timer is then pending again. */
  undo?: () => void;
}

/** Options of `every`. */
export interface EveryOptions extends CancelOptions {
  /** The total number of fires, at least 1. Default `Infinity`. */
  times?: number;
  /** Milliseconds before the first fire. Default one period. */
  delay?: number;
  /**
   * `'burst'` makes every fire that fell due. `'skip'` makes one per advance and keeps the grid.
   * Default `'burst'` on a `GameClock`, and `'skip'` on `globalTimers`.
   */
  whenLate?: 'burst' | 'skip';
}

/** Options of `wait`. */
export interface WaitOptions {
  /** Rejects the wait with the signal's reason. */
  signal?: AbortSignal;
}

export const AFTER_KEYS = ['elapsed', 'fireOnCancel', 'undo', 'signal'] as const;
export const EVERY_KEYS = ['times', 'delay', 'whenLate', 'fireOnCancel', 'signal'] as const;

export function after(
  node: ClockNode,
  ms: number,
  callback: TimerCallback,
  options: AfterOptions | undefined,
): Timer {
  checkNonNegative('ms', ms);
  checkFunction('callback', callback);
  return options === undefined
    ? new PlainTimer(node, ms, callback).start(ms)
    : afterWith(node, ms, callback, options);
}

function afterWith(node: ClockNode, ms: number, callback: TimerCallback, options: AfterOptions): Timer {
  const { elapsed = 0, fireOnCancel = false, undo, signal } = checkOptions(options, AFTER_KEYS);
  const delay = ms - checkFiniteNonNegative('elapsed', elapsed);
  checkBoolean('fireOnCancel', fireOnCancel);
  checkSignal(signal);
  if (undo !== undefined) checkFunction('undo', undo);
  return new OneShot(node, ms, callback, fireOnCancel, undo).start(delay).cancelOn(signal);
}

export function every(node: ClockNode, ms: number, callback: TimerCallback, options: EveryOptions): Timer {
  checkPeriod('ms', ms);
  checkFunction('callback', callback);
  const {
    times = Infinity,
    delay = ms,
    whenLate = 'burst',
    fireOnCancel = false,
    signal,
  } = checkOptions(options, EVERY_KEYS);
  checkInteger('times', times, 1);
  checkNonNegative('delay', delay);
  checkBoolean('fireOnCancel', fireOnCancel);
  checkSignal(signal);
  const perAdvance = checkOneOf('whenLate', whenLate, ['burst', 'skip']) === 'skip' ? 1 : Infinity;
  return new Repeat(node, ms, callback, fireOnCancel, { times, perAdvance }).start(delay).cancelOn(signal);
}

export function wait(node: ClockNode, ms: number, options: WaitOptions): Promise<void> {
  return new Promise((resolve, reject) => {
    checkNonNegative('ms', ms);
    const signal = checkSignal(checkOptions(options, ['signal']).signal);
    if (node.disposed) return;
    signal?.throwIfAborted();
    // Cut off by its clock and not by its signal, the wait stays pending.
    const settle = (cancelled: boolean): void => {
      if (!cancelled) resolve();
      else if (signal?.aborted) reject(signal.reason);
    };
    after(node, ms, settle, signal && { signal, fireOnCancel: true });
  });
}
