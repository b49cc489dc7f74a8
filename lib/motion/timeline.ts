import {
  badType,
  checkBetween,
  checkFiniteNonNegative,
  checkFunction,
  checkOptions,
} from '../checks/arguments.js';
import { type GameClock, nodeOf } from '../game-clock/game-clock.js';
import { MIN_DELAY } from '../game-clock/node.js';
import { MAX_TIME } from '../wheel/levels.js';
import { ACTIVITY, type Activity } from './activity.js';
import type { Legs } from './clip.js';
import { checkEndless, checkLoop, type LoopOptions, PACE_KEYS, Pace, type PaceOptions } from './pace.js';
import { Playhead } from './playhead.js';
import { Score } from './score.js';
import { createTracks, type Numbers } from './track.js';
import type { TweenTarget } from './tween.js';

const MAX_SCALE = 1e9;

/** Options of a `Timeline`. */
export interface TimelineOptions extends LoopOptions {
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
export interface TimelineTweenOptions extends PaceOptions, TimelinePosition {}

/**
 * Tweens, calls and other timelines on a time of their own, in milliseconds. Fill it, then `play` it.
 * Seeking gives the same values as playing there. Disposing it cancels it.
 *
 * Every method throws a `TypeError` or `RangeError` for a bad argument, and then changes nothing. Those that
 * add throw while it is active, for something endless, and past 100,000 tweens and calls.
 */
export class Timeline implements Disposable {
  readonly #score = new Score();
  readonly #playhead: Playhead;
  readonly #loop: Required<LoopOptions>;
  /** Whether the playhead has all of the score. */
  #loaded = false;

  constructor(clock: GameClock, options: TimelineOptions = {}) {
    const node = nodeOf(clock);
    const { timeScale = 1, onComplete } = checkOptions(options, ['times', 'yoyo', 'timeScale', 'onComplete']);
    if (onComplete !== undefined) checkFunction('onComplete', onComplete);
    this.#loop = checkLoop(options);
    this.#playhead = new Playhead(node, onComplete);
    this.timeScale = timeScale;
  }

  /** The length of one leg: the end of whatever ends last. */
  get duration(): number {
    return this.#score.length;
  }

  /** Where the playhead is, from 0 to `duration` times the number of legs. */
  get time(): number {
    return this.#playhead.time;
  }

  /** Its speed relative to its clock, from 0 to a billion. */
  get timeScale(): number {
    return this.#playhead.scale;
  }

  set timeScale(scale: number) {
    this.#playhead.steer(checkBetween('timeScale', scale, 0, MAX_SCALE), this.paused);
  }

  /** True from `play` or `reverse` until it gets there or is cancelled, paused or not. */
  get active(): boolean {
    return this.#playhead.active;
  }

  /** Whether its own `pause` has frozen it. A paused clock does not show here. */
  get paused(): boolean {
    return this.#playhead.paused;
  }

  /** Whether it was last set going by `reverse`. */
  get reversed(): boolean {
    return this.#playhead.direction < 0;
  }

  /** Resolves when it stops being active, with whether it got there. Each new start has a new promise. */
  get finished(): Promise<boolean> {
    return this.#playhead.finished;
  }

  /** @internal */
  get [ACTIVITY](): Activity {
    return this.#playhead;
  }

  /** Adds a tween, which starts from wherever the timeline's earlier tweens have brought its properties. */
  tween<Target extends TweenTarget<Key>, Key extends keyof Target & (string | number)>(
    target: Target,
    values: Record<Key, number>,
    options: TimelineTweenOptions,
  ): this;
  /** Adds a tween that only reports its progress to `onUpdate`. */
  tween(options: TimelineTweenOptions): this;
  tween(first: object, ends?: object, last?: TimelineTweenOptions): this {
    const targetless = ends === undefined && last === undefined;
    const values: [string, number][] = [];
    for (let track = targetless ? undefined : createTracks(first, ends); track; track = track.next) {
      values.push([track.key, track.to]);
    }
    const options = checkOptions((targetless ? first : last) as TimelineTweenOptions, [...PACE_KEYS, 'at']);
    const { delay = 0, onUpdate } = options;
    const pace = new Pace(options);
    const start = this.#place(options) + checkFiniteNonNegative('delay', delay);
    if (onUpdate !== undefined) checkFunction('onUpdate', onUpdate);
    const clip = {
      target: targetless ? undefined : (first as Numbers),
      values,
      pace,
      onUpdate,
      start,
      path: [],
    };
    return this.#edit(() => this.#score.add([{ at: start, action: clip }], start + pace.total));
  }

  /** Adds a call. It runs at its exact time whenever the playhead plays over it, either way, but not on a seek. */
  call(callback: () => void, position: TimelinePosition = {}): this {
    checkFunction('callback', callback);
    const at = this.#place(checkOptions(position, ['at']));
    return this.#edit(() => this.#score.add([{ at, action: callback }], at));
  }

  /** Adds a copy of what `timeline` holds now, with its loops and its scale. Its clock and playhead play no part. */
  add(timeline: Timeline, position: TimelinePosition = {}): this {
    if (Object(timeline) !== timeline || !(#score in timeline)) badType('timeline', 'a Timeline', timeline);
    const start = this.#place(checkOptions(position, ['at']));
    const nesting = { start, scale: timeline.timeScale, legs: timeline.#legs() };
    return this.#edit(() => this.#score.nest(timeline.#score, nesting));
  }

  /** Adds a gap of `ms` at the end. */
  wait(ms: number): this {
    checkFiniteNonNegative('ms', ms);
    return this.#edit(() => this.#score.add([], this.duration + ms));
  }

  /** Plays forward from where it is. Throws if the clock is disposed, or if it is endless and has no length. */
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
    this.#load().seek(Math.min(ms, this.#legs().total));
    return this;
  }

  /** Freezes an active timeline until `resume`, `play` or `reverse`. */
  pause(): void {
    this.#playhead.steer(this.timeScale, true);
  }

  /** Undoes `pause`. */
  resume(): void {
    if (this.paused) this.#playhead.steer(this.timeScale, false);
  }

  /** Brings the targets to this instant and stops there. It can be played again. Returns whether it was active. */
  cancel(): boolean {
    return this.#playhead.cancel();
  }

  [Symbol.dispose](): void {
    this.cancel();
  }

  #place({ at = this.duration }: TimelinePosition): number {
    return checkFiniteNonNegative('at', at);
  }

  #edit(change: () => void): this {
    if (this.active)
      throw new Error('An active timeline cannot be changed; fill it before play(), or cancel() it');
    change();
    this.#loaded = false;
    return this;
  }

  #legs(): Legs {
    const { duration } = this;
    checkEndless(duration, this.#loop.times);
    // Legs of no length would all fall in one instant, however many.
    const times = duration < MIN_DELAY ? 1 : this.#loop.times;
    return { duration, times, yoyo: this.#loop.yoyo, total: duration * times };
  }

  #load(): Playhead {
    if (!this.#loaded) this.#playhead.load([...this.#score.cues], this.#legs());
    this.#loaded = true;
    return this.#playhead;
  }
}
