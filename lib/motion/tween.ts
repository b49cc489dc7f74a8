import { checkFiniteNonNegative, checkFunction, checkOptions, checkSignal } from '../checks/arguments.js';
import { type GameClock, stateOf } from '../game-clock/game-clock.js';
import { TaskHandle } from '../game-clock/task.js';
import { parseValues } from './parse-values.js';
import { RunningTween } from './running-tween.js';
import { TIMING_KEYS, TweenTiming, type TweenTimingOptions } from './tween-timing.js';
import type { StartValues, TweenTarget, TweenValues } from './value-types.js';

/** Options of `tween`. Times are in its clock's milliseconds. */
export interface TweenOptions<Target = never> extends TweenTimingOptions {
  /** Start values. They are written at once, unless another motion is moving the property. Default: the values after `delay`. */
  from?: StartValues<Target>;
  /**
   * Milliseconds of its delay and legs that have already passed. Past the delay, it writes its target and calls
   * `onUpdate` before `tween` returns. With `from` and another tween's `time`, it goes on as that one would have. Default 0.
   */
  elapsed?: number;
  /** Runs after the last write, with the exact end time as the clock's `now`. Not for a cancelled tween. */
  onComplete?: () => void;
  /** Cancels the tween. If it has already aborted, the tween never touches the target. */
  signal?: AbortSignal;
}

/** A change of numbers over time. `await` waits for its `finished`, which is true if it completes. */
export class Tween extends TaskHandle {
  readonly #tween: RunningTween;

  /** @internal */
  constructor(tween: RunningTween) {
    super(tween);
    this.#tween = tween;
  }

  /** How far it has come at this instant, after easing: 0 at the start values, 1 at the end values. */
  get progress(): number {
    return this.#tween.progress;
  }

  /** The milliseconds that it has played since it was made, with its delay and all its legs. It stays once it has ended. */
  get time(): number {
    return this.#tween.time;
  }

  /** Whether its own `pause` has frozen it. A paused clock does not show here. */
  get paused(): boolean {
    return this.#tween.paused;
  }

  /** Completes it now. An endless tween stops on its end values. Returns whether it was active. */
  finish(): boolean {
    return this.#tween.finish();
  }

  /** Freezes it, or its delay, until `resume`. */
  pause(): void {
    this.#tween.pause();
  }

  /** Undoes `pause`. */
  resume(): void {
    this.#tween.resume();
  }
}

const TWEEN_KEYS = [...TIMING_KEYS, 'elapsed', 'onComplete', 'signal'] as const;
const TARGET_KEYS = [...TWEEN_KEYS, 'from'] as const;

/**
 * Moves properties of `target` to `values`, on the time of `clock`. Each value is a number, an object of nested
 * values, or made by `to`. When its delay ends it reads the start values, and takes those properties over from any
 * other motion, except a newer one that is still moving them. A tween that has lost all its properties is cancelled.
 * While it runs, it follows a rewind as far back as its start values.
 *
 * Throws a `TypeError` or `RangeError` for a bad argument or a property that is no finite number, and an
 * `Error` if the clock is disposed. If a later value is not finite, the tween is cancelled and `onError` gets the error.
 *
 * @example
 * const slide = tween(clock, door, { x: 100, scale: { y: 2 } }, { duration: 500, ease: 'quadOut' });
 * await slide;
 */
export function tween<Target extends object>(
  clock: GameClock,
  target: TweenTarget<Target>,
  values: TweenValues<NoInfer<Target>>,
  options: TweenOptions<NoInfer<Target>>,
): Tween;
/** Reports its progress to `onUpdate` after each advance, and writes nothing. Throws as the other form does. */
export function tween(clock: GameClock, options: TweenOptions): Tween;
export function tween(
  clock: GameClock,
  target: object,
  values?: object,
  last?: TweenOptions<unknown>,
): Tween {
  const state = stateOf(clock);
  const targetless = values === undefined && last === undefined;
  const given = (targetless ? target : last) as TweenOptions<unknown>;
  const part = targetless ? undefined : parseValues(state, target, values, given?.from);
  const options = checkOptions(given, targetless ? TWEEN_KEYS : TARGET_KEYS);
  const { elapsed = 0, onComplete } = options;
  const timing = new TweenTiming(options);
  checkFiniteNonNegative('elapsed', elapsed);
  if (onComplete !== undefined) checkFunction('onComplete', onComplete);
  const signal = checkSignal(options.signal);
  const running = new RunningTween(state, timing, part, onComplete);
  running.begin(signal, elapsed);
  return new Tween(running);
}
