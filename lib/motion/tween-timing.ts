import {
  badNumber,
  checkBoolean,
  checkFiniteNonNegative,
  checkFunction,
  checkInteger,
} from '../checks/arguments.js';
import { MIN_DELAY } from '../game-clock/precision.js';
import { applyEasing, type Curve } from './curves.js';
import { curves, type Easing } from './easings.js';

/** How a tween or a timeline repeats. A leg is one pass, from the start to the end or back. */
export interface RepeatOptions {
  /** The number of legs, at least 1, or `Infinity`. Each way of a yoyo is a leg. Default 1, or 2 for a yoyo. */
  times?: number;
  /** Whether every second leg runs backward. Default false. */
  yoyo?: boolean;
}

/** What every tween accepts, on its own or in a timeline. Times are in milliseconds. */
export interface TweenTimingOptions extends RepeatOptions {
  /** The length of one leg. */
  duration: number;
  /** One of `easings`, or any function. Default `easings.linear`. */
  ease?: Easing;
  /** The wait before the first leg. Default 0. */
  delay?: number;
  /** Gets the eased progress after each write: 0 at the start values, 1 at the end values. */
  onUpdate?: (progress: number) => void;
}

export const TIMING_KEYS = ['duration', 'ease', 'delay', 'times', 'yoyo', 'onUpdate'] as const;

/** Checks the options and fills in their defaults. */
export function checkRepeat({ yoyo = false, times = yoyo ? 2 : 1 }: RepeatOptions): Required<RepeatOptions> {
  return { yoyo: checkBoolean('yoyo', yoyo), times: checkInteger('times', times, 1) };
}

/** Throws for legs that would take no time and never end. */
export function checkEndless(duration: number, times: number): void {
  if (times === Infinity && duration < MIN_DELAY)
    badNumber('duration', `at least ${MIN_DELAY} when times is Infinity`, duration);
}

/** Turns `elapsed` into `progress`. They are fields and not arguments for the reason given at `applyEasing`. */
export class TweenTiming {
  /** Milliseconds since the first leg began. */
  elapsed = 0;
  progress = 0;
  readonly duration: number;
  readonly times: number;
  readonly yoyo: boolean;
  /** A built-in easing is a `curve`, and any other is `custom`. With neither, the tween is linear. */
  readonly curve: Curve | undefined;
  custom: Easing | undefined;

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: RepeatOptions & Pick<TweenTimingOptions, 'duration' | 'ease'>) {
    const { duration, ease } = options;
    const { times, yoyo } = checkRepeat(options);
    checkEndless(checkFiniteNonNegative('duration', duration), times);
    this.duration = duration;
    this.times = times;
    this.yoyo = yoyo;
    this.curve = ease === undefined ? undefined : curves.get(checkFunction('ease', ease));
    this.custom = this.curve === undefined ? ease : undefined;
  }

  /** The length of all legs. */
  get total(): number {
    return this.duration * this.times;
  }

  /** Sets `progress`. The instant between two legs belongs to the first. Throws if an easing gives no finite number. */
  update(): void {
    const { elapsed, duration, times } = this;
    if (elapsed >= duration * times) {
      this.progress = this.yoyo && times % 2 === 0 ? 0 : 1;
      return;
    }
    let t = elapsed > 0 ? elapsed / duration : 0;
    if (t > 1) {
      const leg = Math.min(Math.ceil(t), times) - 1;
      t = Math.min(t - leg, 1);
      if (this.yoyo && leg % 2 === 1) t = 1 - t;
    }
    this.progress = t;
    if (t === 0 || t === 1) return;
    if (this.curve !== undefined) applyEasing(this.curve, this);
    else if (this.custom !== undefined) this.applyCustom(this.custom);
  }

  /** Lets go of a custom easing, so that a tween that has ended keeps no closure alive. */
  releaseEasing(): void {
    this.custom = undefined;
  }

  private applyCustom(ease: Easing): void {
    const eased = ease(this.progress);
    if (!Number.isFinite(eased)) badNumber(`ease(${this.progress})`, 'a finite number', eased);
    this.progress = eased;
  }
}
