import { MAX_TIME } from '../base/max-time.js';
import {
  badType,
  checkBetween,
  checkFiniteNonNegative,
  checkFunction,
  checkOptions,
} from '../checks/arguments.js';
import { type GameClock, MAX_SCALE, stateOf } from '../game-clock/game-clock.js';
import { MIN_DELAY } from '../game-clock/precision.js';
import { TaskHandle } from '../game-clock/task.js';
import { type Cue, checkCueCount, nestedCues } from './clip.js';
import { parseValues } from './parse-values.js';
import { Playhead } from './playhead.js';
import { tracksOf } from './track.js';
import {
  checkRepeat,
  type RepeatOptions,
  TIMING_KEYS,
  TweenTiming,
  type TweenTimingOptions,
} from './tween-timing.js';
import type { StartValues, TweenTarget, TweenValues } from './value-types.js';

/** Options of a `Timeline`. */
export interface TimelineOptions extends RepeatOptions {
  /** Its speed relative to its clock, from 0 to a billion. Default 1. */
  timeScale?: number;
  /** Runs each time it has played to its end, or in reverse to its start. */
  onComplete?: () => void;
}

/** Where something goes on a timeline. */
export interface TimelinePosition {
  /** Milliseconds from the timeline's start. Default its `duration` so far, which makes a sequence. */
  at?: number;
}

/** Options of a tween in a timeline. */
export interface TimelineTweenOptions<Target = never> extends TweenTimingOptions, TimelinePosition {
  /** Start values. Those of a property's first tween are written as soon as the timeline plays or seeks. */
  from?: StartValues<Target>;
}

/**
 * Tweens, calls and other timelines on a time of their own, in milliseconds. Fill it, then `play` it.
 * It writes only values that change. If another motion takes a property, its next tween of that property takes it back.
 * It is active from `play` or `reverse` until it reaches that end or is cancelled, and can then be played again.
 * An active timeline follows a rewind, and repeats its calls when the clock reaches them again.
 *
 * Every method throws a `TypeError` or `RangeError` for a bad argument, and then changes nothing. The methods that
 * add something also throw while the timeline is active, for something endless, and past 100,000 tweens and calls. A
 * call counts once for each leg of a nested timeline.
 *
 * @example
 * new Timeline(clock)
 *   .tween(card, { x: 100 }, { duration: 400 })
 *   .call(() => console.log('landed'))
 *   .tween(card, { alpha: 0 }, { duration: 200 })
 *   .play();
 */
export class Timeline extends TaskHandle {
  readonly #cues: Cue[] = [];
  #duration = 0;
  readonly #playhead: Playhead;
  readonly #repeat: Required<RepeatOptions>;
  /** Whether the playhead has everything that has been added. */
  #loaded = false;

  /** Makes an empty timeline that plays on the time of `clock`. */
  constructor(clock: GameClock, options: TimelineOptions = {}) {
    const state = stateOf(clock);
    checkOptions(options, ['times', 'yoyo', 'repeatDelay', 'timeScale', 'onComplete']);
    const { timeScale = 1, onComplete } = options;
    if (onComplete !== undefined) checkFunction('onComplete', onComplete);
    const playhead = new Playhead(state, onComplete, () => this.play());
    super(playhead);
    this.#playhead = playhead;
    this.#repeat = checkRepeat(options);
    this.timeScale = timeScale;
  }

  /** The length of one leg: the end of whatever ends last. */
  get duration(): number {
    return this.#duration;
  }

  /** Where the playhead is, from 0 to the end of the last leg. */
  get time(): number {
    return this.#playhead.time;
  }

  /** Its speed relative to its clock, from 0 to a billion. */
  get timeScale(): number {
    return this.#playhead.scale;
  }

  set timeScale(scale: number) {
    this.#playhead.setSpeed(checkBetween('timeScale', scale, 0, MAX_SCALE), this.paused);
  }

  /** Whether its own `pause` has frozen it. A paused clock does not show here. */
  get paused(): boolean {
    return this.#playhead.paused;
  }

  /** Whether it was last started by `reverse` and not by `play`. */
  get reversed(): boolean {
    return this.#playhead.direction < 0;
  }

  /** Adds a tween. A property is read once, when its first tween starts. Later tweens go on from the earlier ones. */
  tween<Target extends object>(
    target: TweenTarget<Target>,
    values: TweenValues<NoInfer<Target>>,
    options: TimelineTweenOptions<NoInfer<Target>>,
  ): this;
  /** Adds a tween that only reports its progress to `onUpdate`. */
  tween(options: TimelineTweenOptions): this;
  tween(first: object, ends?: object, last?: TimelineTweenOptions<unknown>): this {
    const targetless = ends === undefined && last === undefined;
    const options = (targetless ? first : last) as TimelineTweenOptions<unknown>;
    const target = targetless ? undefined : parseValues(this.#playhead.clock, first, ends, options?.from);
    checkOptions(options, targetless ? [...TIMING_KEYS, 'at'] : [...TIMING_KEYS, 'at', 'from']);
    const timing = new TweenTiming(options);
    const start = this.#place(options) + timing.delay;
    const clip = { tracks: tracksOf(target), timing, start, path: [] };
    return this.#add([{ at: start, order: 0, action: clip }], start + timing.total);
  }

  /**
   * Adds a call. It runs at its exact time whenever the playhead plays over it, either way, but not on a seek.
   * It sees no tween that was added after it and starts at the same time. `skipped` is true when `finish` makes the call.
   */
  call(callback: (context: { readonly skipped: boolean }) => void, position: TimelinePosition = {}): this {
    checkFunction('callback', callback);
    const at = this.#place(checkOptions(position, ['at']));
    return this.#add([{ at, order: 0, action: callback }], at);
  }

  /** Adds a copy of what `timeline` holds now, with its legs and scale but not its `onComplete`. */
  add(timeline: Timeline, position: TimelinePosition = {}): this {
    if (Object(timeline) !== timeline || !(#cues in timeline)) badType('timeline', 'a Timeline', timeline);
    const start = this.#place(checkOptions(position, ['at']));
    const nesting = { start, scale: timeline.timeScale, legs: timeline.#legs() };
    return this.#add(nestedCues(timeline.#cues, nesting), start + nesting.legs.total / nesting.scale);
  }

  /** Adds a gap of `ms` at the end. */
  wait(ms: number): this {
    return this.#add([], this.duration + checkFiniteNonNegative('ms', ms));
  }

  /** Plays forward from where it is, so `seek(0).play()` starts again. Throws if the clock is disposed, or if it is endless and has no length. */
  play(): this {
    this.#load().play(1);
    return this;
  }

  /** Plays backward from where it is. Throws as `play` does. */
  reverse(): this {
    this.#load().play(-1);
    return this;
  }

  /** Jumps to `ms`, or to the end if that is nearer, and writes the targets at once. At 0 all start values are back. */
  seek(ms: number): this {
    checkBetween('ms', ms, 0, MAX_TIME);
    this.#load().seek(ms);
    return this;
  }

  /**
   * Skips to the end that it is heading for. It makes the calls that are still ahead, in order, writes the end values
   * and completes. That also works if it is paused, cancelled or not yet played. An endless timeline stops at the next
   * end of a forward leg.
   *
   * Returns false, and does nothing, if it has already completed or its clock is disposed. Throws a `RangeError` if
   * more than 1,000,000 tweens and calls are ahead.
   */
  finish(): boolean {
    return this.#load().finish();
  }

  /** Freezes an active timeline until `resume`, `play` or `reverse`. */
  pause(): void {
    this.#playhead.setSpeed(this.timeScale, true);
  }

  /** Undoes `pause`. */
  resume(): void {
    if (this.paused) this.#playhead.setSpeed(this.timeScale, false);
  }

  #place({ at = this.duration }: TimelinePosition): number {
    return checkFiniteNonNegative('at', at);
  }

  /** Adds cues that last until `end`, and whose `order` counts from 0. If it throws, it has added none. */
  #add(cues: readonly Cue[], end: number): this {
    if (this.active)
      throw new Error('An active timeline cannot be changed; fill it before play(), or cancel() it');
    if (!Number.isFinite(end))
      throw new RangeError(`What a timeline holds must end, but this lasts until ${end}`);
    const before = this.#cues.length;
    checkCueCount(before + cues.length);
    for (const cue of cues) this.#cues.push({ ...cue, order: before + cue.order });
    this.#duration = Math.max(this.#duration, end);
    this.#loaded = false;
    return this;
  }

  #legs(): TweenTiming {
    const legs = new TweenTiming({ ...this.#repeat, duration: this.duration });
    // Legs of no length would all fall in one instant, however many.
    return legs.period < MIN_DELAY ? new TweenTiming({ duration: this.duration }) : legs;
  }

  #load(): Playhead {
    if (!this.#loaded) this.#playhead.load(this.#cues, this.#legs());
    this.#loaded = true;
    return this.#playhead;
  }
}
