import {
  badNumber,
  checkBoolean,
  checkFiniteNonNegative,
  checkFunction,
  checkInteger,
} from '../checks/arguments.js';
import { MIN_DELAY } from '../game-clock/precision.js';
import { applyEasing, type Curve, curves, type Easing, type EasingName, toEasing } from './easings.js';

/** How a tween or a timeline repeats. A leg is one pass, from the start to the end or back. */
export interface RepeatOptions {
  /** The number of legs, at least 1, or `Infinity`. Each way of a yoyo is a leg. Default 1, or 2 for a yoyo. */
  times?: number;
  /** Whether every second leg runs backward. Default false. */
  yoyo?: boolean;
  /** The wait between two legs, in milliseconds. Default 0. */
  repeatDelay?: number;
}

/** What every tween accepts, on its own or in a timeline. Times are in milliseconds. */
export interface TweenTimingOptions extends RepeatOptions {
  /** The length of one leg. If `times` is `Infinity`, this and `repeatDelay` must add up to at least 0.001. */
  duration: number;
  /** A name in `easings`, the four numbers of a CSS `cubic-bezier`, or a function. Default `'linear'`. */
  ease?: Easing | EasingName | readonly [x1: number, y1: number, x2: number, y2: number];
  /** The wait before the first leg. Default 0. */
  delay?: number;
  /** Gets the eased progress after each write: 0 at the start values, 1 at the end values. */
  onUpdate?: (progress: number) => void;
}

export const TIMING_KEYS = ['duration', 'ease', 'delay', 'times', 'yoyo', 'repeatDelay', 'onUpdate'] as const;

/** Checks the options and fills in their defaults. */
export function checkRepeat(options: RepeatOptions): Required<RepeatOptions> {
  const { yoyo = false, times = yoyo ? 2 : 1, repeatDelay = 0 } = options;
  return {
    yoyo: checkBoolean('yoyo', yoyo),
    times: checkInteger('times', times, 1),
    repeatDelay: checkFiniteNonNegative('repeatDelay', repeatDelay),
  };
}

/**
 * The legs of a tween, a spring or a timeline. It turns `elapsed` into `progress`, which are fields and not arguments
 * for the reason given at `applyEasing`.
 */
export class TweenTiming {
  /** Milliseconds since the first leg began. */
  elapsed = 0;
  progress = 0;
  duration = 0;
  /** The length of all legs, with the waits between them. */
  total = 0;
  delay: number;
  readonly times: number;
  readonly yoyo: boolean;
  readonly repeatDelay: number;
  /** A built-in easing is a `curve`, and any other is `custom`. With neither, the tween is linear. */
  readonly curve: Curve | undefined;
  custom: Easing | undefined;
  onUpdate: TweenTimingOptions['onUpdate'];

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: TweenTimingOptions) {
    const { duration, delay = 0, onUpdate } = options;
    const { times, yoyo, repeatDelay } = checkRepeat(options);
    const ease = options.ease === undefined ? undefined : toEasing(options.ease);
    this.delay = checkFiniteNonNegative('delay', delay);
    this.times = times;
    this.yoyo = yoyo;
    this.repeatDelay = repeatDelay;
    this.setDuration(duration);
    this.curve = ease === undefined ? undefined : curves.get(ease);
    this.custom = this.curve === undefined ? ease : undefined;
    this.onUpdate = onUpdate === undefined ? undefined : checkFunction('onUpdate', onUpdate);
  }

  /** The time from the start of one leg to the start of the next. */
  get period(): number {
    return this.duration + this.repeatDelay;
  }

  /** The time after which the values repeat. */
  get cycle(): number {
    return this.period * (this.yoyo ? 2 : 1);
  }

  /** Whether `elapsed` is past the first leg of a yoyo. */
  get turned(): boolean {
    return this.yoyo && this.elapsed >= this.duration;
  }

  /** The progress at which it completes. */
  get lastProgress(): number {
    return this.yoyo && this.times % 2 === 0 ? 0 : 1;
  }

  /** Throws for legs that would take no time and never end. */
  setDuration(duration: number): void {
    this.duration = checkFiniteNonNegative('duration', duration);
    if (this.times === Infinity && this.period < MIN_DELAY)
      badNumber('duration', `at least ${MIN_DELAY} when times is Infinity`, this.period);
    this.total = this.endOf(this.times);
  }

  /** The length of the first `legs` legs, with the waits between them. */
  endOf(legs: number): number {
    return this.repeatDelay === 0 ? this.duration * legs : this.period * (legs - 1) + this.duration;
  }

  /** Sets `progress`. During a `repeatDelay` it stays at the end of the leg before. Throws if an easing gives no finite number. */
  update(): void {
    const { elapsed, duration, times, repeatDelay, period, custom } = this;
    if (elapsed >= this.total) {
      this.progress = this.lastProgress;
      return;
    }
    let t = elapsed > 0 ? elapsed / period : 0;
    const leg = t > 1 ? Math.min(Math.ceil(t), times) - 1 : 0;
    t -= leg;
    if (repeatDelay > 0 && t > 0) t = (elapsed - leg * period) / duration;
    t = t > 0 ? Math.min(t, 1) : 0;
    if (this.yoyo && leg % 2 === 1) t = 1 - t;
    this.progress = t;
    if (t === 0 || t === 1) return;
    if (this.curve !== undefined) applyEasing(this.curve, this);
    if (custom === undefined) return;
    const eased = custom(t);
    if (!Number.isFinite(eased)) badNumber(`ease(${t})`, 'a finite number', eased);
    this.progress = eased;
  }
}
