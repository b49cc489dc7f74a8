import { MAX_TIME } from '../base/max-time.js';
import {
  badType,
  checkBetween,
  checkFiniteNonNegative,
  checkFunction,
  checkOptions,
} from '../checks/arguments.js';
import { type GameClock, stateOf } from '../game-clock/game-clock.js';
import { MIN_DELAY } from '../game-clock/precision.js';
import { registerHandle, thenOf } from '../game-clock/task.js';
import { type Clip, type Cue, INSTANT, type Legs, type Nesting, nthCue } from './clip.js';
import { parseValues } from './parse-values.js';
import { Playhead } from './playhead.js';
import type { Track } from './track.js';
import {
  checkEndless,
  checkRepeat,
  type RepeatOptions,
  TIMING_KEYS,
  TweenTiming,
  type TweenTimingOptions,
  totalOf,
} from './tween-timing.js';
import type { StartValues, TweenTarget, TweenValues } from './value-types.js';

const MAX_SCALE = 1e9;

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
  /** Start values, in the shape of the end values. Default: what the target holds when the delay ends. */
  from?: StartValues<Target>;
}

/**
 * Tweens, calls and other timelines on a time of their own, in milliseconds. Fill it, then `play` it.
 * Seeking gives the same values as playing there.
 *
 * Every method throws a `TypeError` or `RangeError` for a bad argument, and then changes nothing. The methods that
 * add something also throw while the timeline is active, for something endless, and past 100,000 tweens and calls.
 *
 * @example
 * new Timeline(clock)
 *   .tween(card, { x: 100 }, { duration: 400 })
 *   .call(() => console.log('landed'))
 *   .tween(card, { alpha: 0 }, { duration: 200 })
 *   .play();
 */
export class Timeline implements Disposable, PromiseLike<boolean> {
  readonly #cueList = new CueList();
  readonly #playhead: Playhead;
  readonly #repeat: Required<RepeatOptions>;
  /** Whether the playhead has everything that has been added. */
  #loaded = false;

  /** Makes an empty timeline that plays on the time of `clock`. */
  constructor(clock: GameClock, options: TimelineOptions = {}) {
    const state = stateOf(clock);
    const { timeScale = 1, onComplete } = checkOptions(options, [
      'times',
      'yoyo',
      'repeatDelay',
      'timeScale',
      'onComplete',
    ]);
    if (onComplete !== undefined) checkFunction('onComplete', onComplete);
    this.#repeat = checkRepeat(options);
    this.#playhead = new Playhead(state, onComplete, () => this.play());
    this.timeScale = timeScale;
    registerHandle(this, this.#playhead);
  }

  /** The length of one leg: the end of whatever ends last. */
  get duration(): number {
    return this.#cueList.length;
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

  /** True from `play` or `reverse` until it reaches that end or is cancelled. It stays true during a pause. */
  get active(): boolean {
    return this.#playhead.active;
  }

  /** Whether its own `pause` has frozen it. A paused clock does not show here. */
  get paused(): boolean {
    return this.#playhead.paused;
  }

  /** Whether it was last started by `reverse` and not by `play`. */
  get reversed(): boolean {
    return this.#playhead.direction < 0;
  }

  /** Resolves when it stops being active, with true if it reached its end. Each new start has a new promise. */
  get finished(): Promise<boolean> {
    return this.#playhead.finished;
  }

  /** Lets `await` wait for `finished`. It first plays a timeline that has never been played. */
  // biome-ignore lint/suspicious/noThenProperty: it is meant to be awaited
  get then(): PromiseLike<boolean>['then'] {
    return thenOf(this.#playhead);
  }

  /** Adds a tween, which starts from wherever the timeline's earlier tweens have brought its properties. */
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
    const tracks: Track[] = [];
    for (let track = target?.tracks; track !== undefined; track = track.next) tracks.push(track);
    checkOptions(options, targetless ? [...TIMING_KEYS, 'at'] : [...TIMING_KEYS, 'at', 'from']);
    const { delay = 0, onUpdate } = options;
    const timing = new TweenTiming(options);
    const start = this.#place(options) + checkFiniteNonNegative('delay', delay);
    if (onUpdate !== undefined) checkFunction('onUpdate', onUpdate);
    const clip = { tracks, timing, onUpdate, start, path: [] };
    return this.#edit(() => this.#cueList.add([{ at: start, order: 0, action: clip }], start + timing.total));
  }

  /**
   * Adds a call. It runs at its exact time whenever the playhead plays over it, either way, but not on a seek.
   * `skipped` is true when `finish` makes the call.
   */
  call(callback: (context: { readonly skipped: boolean }) => void, position: TimelinePosition = {}): this {
    checkFunction('callback', callback);
    const at = this.#place(checkOptions(position, ['at']));
    return this.#edit(() => this.#cueList.add([{ at, order: 0, action: callback }], at));
  }

  /** Adds a copy of what `timeline` holds now, with its loops and its scale. Its clock and playhead play no part. */
  add(timeline: Timeline, position: TimelinePosition = {}): this {
    if (Object(timeline) !== timeline || !(#cueList in timeline)) badType('timeline', 'a Timeline', timeline);
    const start = this.#place(checkOptions(position, ['at']));
    const nesting = { start, scale: timeline.timeScale, legs: timeline.#legs() };
    return this.#edit(() => this.#cueList.nest(timeline.#cueList, nesting));
  }

  /** Adds a gap of `ms` at the end. */
  wait(ms: number): this {
    checkFiniteNonNegative('ms', ms);
    return this.#edit(() => this.#cueList.add([], this.duration + ms));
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

  /** Brings the targets to this instant and stops there. It can be played again. Returns whether it was active. */
  cancel(): boolean {
    return this.#playhead.cancel();
  }

  /** The same as `cancel`, with no result. */
  dispose(): void {
    this.cancel();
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
    const { yoyo, repeatDelay } = this.#repeat;
    checkEndless(duration + repeatDelay, this.#repeat.times);
    // Legs of no length would all fall in one instant, however many.
    const times = duration + repeatDelay < MIN_DELAY ? 1 : this.#repeat.times;
    return { duration, times, yoyo, repeatDelay, total: totalOf(duration, times, repeatDelay) };
  }

  #load(): Playhead {
    if (!this.#loaded) this.#playhead.load([...this.#cueList.cues], this.#legs());
    this.#loaded = true;
    return this.#playhead;
  }
}

/** The most tweens and calls in one timeline. A call counts once for each leg of a nested timeline. */
const MAX_CUES = 100_000;

/** What a timeline holds. Nested timelines are copied in flat, so nothing recurses and no cycle can form. */
class CueList {
  /** The end of whatever ends last. */
  length = 0;

  readonly #cues: Cue[] = [];
  #sorted = true;

  /** In order of time, and ties in the order they were added. */
  get cues(): readonly Cue[] {
    if (!this.#sorted) this.#cues.sort((a, b) => a.at - b.at);
    this.#sorted = true;
    return this.#cues;
  }

  /** Adds cues that last until `end`. Their `order` counts from 0. If it throws, it has added none. */
  add(cues: readonly Cue[], end: number): void {
    if (!Number.isFinite(end))
      throw new RangeError(`What a timeline holds must end, but this lasts until ${end}`);
    this.#checkRoom(cues.length);
    const before = this.#cues.length;
    for (const cue of cues) this.#cues.push({ ...cue, order: before + cue.order });
    this.#sorted = false;
    this.length = Math.max(this.length, end);
  }

  /** Adds a copy of the cues of a nested timeline. */
  nest(inner: CueList, nesting: Nesting): void {
    const { start, scale, legs } = nesting;
    const end = start + legs.total / scale;
    const calls = inner.cues.filter(({ action }) => typeof action === 'function');
    const repeats = end < Infinity ? calls.length * (legs.times - 1) : 0;
    this.#checkRoom(inner.cues.length + repeats);
    const cues = inner.cues.map(
      ({ at, order, action }): Cue => ({
        at: start + at / scale,
        order,
        action: typeof action === 'function' ? action : nested(action, nesting),
      }),
    );
    for (let index = calls.length; index < calls.length + repeats; index++) {
      const { cue, time, duplicate } = nthCue(calls, legs, index);
      // The instant between two legs belongs to the first, so a call that opens a leg sees all of the leg before.
      const order = cue.at <= INSTANT && !legs.yoyo ? inner.cues.length : cue.order;
      if (!duplicate) cues.push({ at: Math.min(start + time / scale, end), order, action: cue.action });
    }
    this.add(cues, end);
  }

  #checkRoom(count: number): void {
    if (this.#cues.length + count > MAX_CUES)
      throw new RangeError(`Too many tweens and calls in a timeline: the limit is ${MAX_CUES}`);
  }
}

function nested(clip: Clip, nesting: Nesting): Clip {
  return { ...clip, path: [nesting, ...clip.path] };
}
