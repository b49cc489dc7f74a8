import { checkFiniteNonNegative, checkFunction, checkOptions, checkSignal } from '../checks/arguments.js';
import { type GameClock, nodeOf } from '../game-clock/game-clock.js';
import { PACE_KEYS, Pace, type PaceOptions } from './pace.js';
import { RunningTween } from './running-tween.js';
import { createTracks, type Numbers } from './track.js';

/** Options of `tween`. Times are in its clock's milliseconds. */
export interface TweenOptions extends PaceOptions {
  /** Runs after the last write, with the exact end time as the clock's `now`. Not for a cancelled tween. */
  onComplete?: () => void;
  /** Cancels the tween. With one that has aborted, it touches nothing. */
  signal?: AbortSignal;
}

/** A change of numbers over time. Disposing it cancels it. */
export interface Tween extends Disposable {
  /** The eased share of the way at this instant: 0 at the start values, 1 at the end values. */
  readonly progress: number;
  /** Whether it has yet to end, paused or not. */
  readonly active: boolean;
  /** Whether its own `pause` has frozen it. A paused clock does not show here. */
  readonly paused: boolean;
  /** Resolves with true when it completes, and with false when it is cancelled. Never rejects. */
  readonly finished: Promise<boolean>;
  /** Brings the target to this instant and stops there. Returns whether it was active. */
  cancel(): boolean;
  /** Completes it now. An endless tween stops on its end values. Returns whether it was active. */
  finish(): boolean;
  /** Freezes it, or its delay, until `resume`. */
  pause(): void;
  /** Undoes `pause`. */
  resume(): void;
}

/** An object whose properties `Key` are numbers. */
export type TweenTarget<Key extends string | number> = object & { [Name in Key]?: number };

const TWEEN_KEYS = [...PACE_KEYS, 'onComplete', 'signal'] as const;

/**
 * Moves numeric properties of `target` to `values`, on the time of `clock`. When its delay ends it reads the
 * start values, and takes those properties over from any other tween.
 *
 * Throws a `TypeError` or `RangeError` for a bad argument or a property that is no finite number, and an
 * `Error` if the clock is disposed.
 */
export function tween<Target extends TweenTarget<Key>, Key extends keyof Target & (string | number)>(
  clock: GameClock,
  target: Target,
  values: Record<Key, number>,
  options: TweenOptions,
): Tween;
/** Reports its progress to `onUpdate` after each advance, and writes nothing. Throws as the other form does. */
export function tween(clock: GameClock, options: TweenOptions): Tween;
export function tween(clock: GameClock, target: object, values?: object, last?: TweenOptions): Tween {
  const node = nodeOf(clock);
  const targetless = values === undefined && last === undefined;
  const tracks = targetless ? undefined : createTracks(target, values);
  const options = checkOptions((targetless ? target : last) as TweenOptions, TWEEN_KEYS);
  const { delay = 0, onUpdate, onComplete } = options;
  const pace = new Pace(options);
  checkFiniteNonNegative('delay', delay);
  if (onUpdate !== undefined) checkFunction('onUpdate', onUpdate);
  if (onComplete !== undefined) checkFunction('onComplete', onComplete);
  const signal = checkSignal(options.signal);
  return new RunningTween(node, tracks && (target as Numbers), tracks, pace, onUpdate, onComplete).start(
    delay,
    signal,
  );
}
