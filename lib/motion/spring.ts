import { MAX_TIME } from '../base/max-time.js';
import { badNumber, checkBetween, checkOptions, checkSignal } from '../checks/arguments.js';
import { type GameClock, stateOf } from '../game-clock/game-clock.js';
import { MIN_DELAY } from '../game-clock/precision.js';
import { TaskHandle } from '../game-clock/task.js';
import { parseValues } from './parse-values.js';
import { RunningSpring } from './running-spring.js';
import { SpringCurve } from './spring-curve.js';
import { checkGoal, SpringTrack } from './spring-track.js';
import { TweenTiming } from './tween-timing.js';
import type { Known, Shaped, TweenValues, VelocityOption } from './value-types.js';

/** Options of `spring`. */
export interface SpringOptions {
  /** About how long it takes to reach the goal, in milliseconds: the period of the spring without damping. */
  duration: number;
  /** From 0, which does not overshoot, to below 1, which would swing for ever. Default 0. */
  bounce?: number;
  /** Cancels the spring. */
  signal?: AbortSignal;
}

/** Numbers that follow a goal. */
export interface Spring<Target = object> extends Disposable {
  /** True while it moves: from its start or a `retarget`, until it settles or is cancelled. */
  readonly active: boolean;
  /** Resolves with true when it settles, and with false when it is cancelled. Each new start has a new promise. */
  readonly finished: Promise<boolean>;
  /**
   * Gives some of its properties a new goal, and keeps their velocity. Returns false, and does nothing, if the spring
   * was cancelled. Throws as `spring` does, and for a property that the spring was not made with.
   */
  retarget(values: TweenValues<Target>): boolean;
  /** Brings the target to this instant and ends the spring for good. Returns whether it was active. */
  cancel(): boolean;
  /** The same as `cancel`, with no result. */
  dispose(): void;
}

class SpringHandle extends TaskHandle {
  readonly #spring: RunningSpring;

  constructor(spring: RunningSpring) {
    super(spring);
    this.#spring = spring;
  }

  retarget(values: unknown): boolean {
    return this.#spring.retarget(values);
  }
}

/**
 * Pulls numeric properties of `target` toward `values`, on the time of `clock`. The path is the same at any frame
 * rate, and ends exactly on the goal. The spring takes its properties over from any tween or other spring.
 *
 * Throws a `TypeError` or `RangeError` for a bad argument or a property that is no finite number, and an
 * `Error` if the clock is disposed.
 *
 * @example
 * const camera = spring(clock, view, { x: 100 }, { duration: 400 });
 * camera.retarget({ x: 250 });
 */
export function spring<Target extends object>(
  clock: GameClock,
  target: Target,
  values: TweenValues<Known<Target>>,
  options: SpringOptions & VelocityOption<Known<Target>>,
): Spring<Target>;
/** The same, for a target whose type is `this` or a type parameter. */
export function spring<Target extends object>(
  clock: GameClock,
  target: Shaped<Target>,
  values: TweenValues<Known<Target>>,
  options: SpringOptions & VelocityOption<Known<Target>>,
): Spring<Target>;
export function spring(
  clock: GameClock,
  target: object,
  values: object,
  options: SpringOptions & VelocityOption<unknown>,
): Spring {
  const state = stateOf(clock);
  const {
    duration,
    bounce = 0,
    velocity,
  } = checkOptions(options, ['duration', 'bounce', 'velocity', 'signal']);
  checkBetween('duration', duration, MIN_DELAY, MAX_TIME);
  if (typeof bounce !== 'number' || !(bounce >= 0 && bounce < 1))
    badNumber('bounce', 'a number from 0 to below 1', bounce);
  const signal = checkSignal(options.signal);
  const curve = new SpringCurve(bounce);
  const timing = new TweenTiming({ duration: duration * curve.settleTime });
  const part = parseValues(
    target,
    values,
    velocity,
    (goal, given) => new SpringTrack(checkGoal(goal), curve, given, timing.duration),
  );
  const running = new RunningSpring(state, part, timing, signal);
  running.begin(0, signal);
  return new SpringHandle(running);
}
