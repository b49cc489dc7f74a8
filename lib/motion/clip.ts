import { countWhile } from '../base/numbers.js';
import type { Track } from './track.js';
import type { TweenTiming } from './tween-timing.js';

/** Times on a timeline this close, in milliseconds, are one instant, so that rounding does not separate them. */
export const INSTANT = 1e-7;

/** The place of a nested timeline in its parent. */
export interface Nesting {
  readonly start: number;
  readonly scale: number;
  readonly legs: TweenTiming;
}

/** A tween in a timeline. It holds nothing about a playback, so any number of timelines can share it. */
export interface Clip {
  /** A channel sets a track's start value before each use. */
  readonly tracks: readonly Track[];
  readonly timing: TweenTiming;
  /** On the timeline it was first added to. */
  readonly start: number;
  /** The nested timelines around it, outermost first. */
  readonly path: readonly Nesting[];
}

/** Something that happens when the playhead passes `at`. */
export interface Cue {
  readonly at: number;
  /** How many tweens and calls were added to the timeline before it. */
  readonly order: number;
  /** A call, or a tween that starts. */
  readonly action: ((context: { readonly skipped: boolean }) => void) | Clip;
  /** Set if this is the end of a tween, which is where it starts when it plays backward. */
  readonly isEnd?: true;
}

/** When a clip last moves, on the outermost timeline. A nested timeline that repeats counts as a whole. */
export function endOfClip({ path, start, timing }: Clip): number {
  return path.reduceRight(
    (end, { start, scale, legs }) => start + (legs.times > 1 ? legs.total : end) / scale,
    start + timing.total,
  );
}

/** Where in a leg `elapsed` falls. During a `repeatDelay`, that is the end of the leg before. */
export function timeInLeg({ duration, times, yoyo, period, total }: TweenTiming, elapsed: number): number {
  const over = elapsed >= total - INSTANT;
  const leg = over ? times - 1 : Math.max(Math.ceil((elapsed - INSTANT) / period) - 1, 0);
  const time = over ? duration : Math.min(elapsed - leg * period, duration);
  return yoyo && leg % 2 === 1 ? duration - time : time;
}

/**
 * The clip's progress at `time` of the outermost timeline, or undefined if it has not started there. `later` means that
 * the clip was added after the call that is running. If both are at the same time, the clip has then not started.
 */
export function progressOf({ path, start, timing }: Clip, time: number, later: boolean): number | undefined {
  let local = time;
  for (const nesting of path) {
    if (local < nesting.start - INSTANT) return undefined;
    local = timeInLeg(nesting.legs, (local - nesting.start) * nesting.scale);
  }
  if (local < start + (later ? INSTANT : -INSTANT)) return undefined;
  timing.elapsed = local - start >= timing.total - INSTANT ? timing.total : local - start;
  timing.update();
  return timing.progress;
}

/** Whether a nested yoyo around the clip is past its first leg at `time`. It leaves out the outermost `depth` timelines. */
export function hasTurned({ path }: Clip, time: number, depth: number): boolean {
  let local = time;
  for (let index = 0; index < path.length; index++) {
    const { start, scale, legs } = path[index];
    const elapsed = (local - start) * scale;
    if (index >= depth && legs.yoyo && elapsed >= legs.duration) return true;
    local = timeInLeg(legs, elapsed);
  }
  return false;
}

/** A cue as a playhead meets it. */
export interface CueInLeg {
  readonly cue: Cue;
  /** Since the first leg began. */
  readonly time: number;
  /** A cue where a yoyo turns ends one leg and starts the next, so it is met twice. This marks the second time. */
  readonly duplicate: boolean;
  /** Whether the leg is the way back of a yoyo. */
  readonly backward: boolean;
}

/** The `index`th cue that a playhead meets in `legs` over `cues`. */
function nthCue(cues: readonly Cue[], legs: TweenTiming, index: number): CueInLeg {
  const leg = Math.floor(index / cues.length);
  const nth = index - leg * cues.length;
  const backward = legs.yoyo && leg % 2 === 1;
  const cue = cues[backward ? cues.length - 1 - nth : nth];
  const offset = backward ? legs.duration - cue.at : cue.at;
  const time = leg * legs.period + offset;
  return { cue, time, duplicate: legs.yoyo && leg > 0 && offset <= INSTANT, backward };
}

/** Sorts by time. Ties stay in the order they were added. */
export function inOrder(cues: readonly Cue[]): Cue[] {
  return cues.toSorted((a, b) => a.at - b.at);
}

/** The most tweens and calls in one timeline. */
const MAX_CUES = 100_000;

export function checkCueCount(count: number): void {
  if (count > MAX_CUES)
    throw new RangeError(`Too many tweens and calls in a timeline: the limit is ${MAX_CUES}`);
}

/** Copies the cues of a nested timeline for its parent, so that nothing recurses. A call gets a cue for each leg. */
export function nestedCues(inner: readonly Cue[], nesting: Nesting): Cue[] {
  const { start, scale, legs } = nesting;
  const calls = inOrder(inner).filter(({ action }) => typeof action === 'function');
  const repeats = legs.times < Infinity ? calls.length * (legs.times - 1) : 0;
  checkCueCount(inner.length + repeats);
  const cues: Cue[] = inner.map(({ at, order, action }) => ({
    at: start + at / scale,
    order,
    action: typeof action === 'function' ? action : { ...action, path: [nesting, ...action.path] },
  }));
  for (let index = calls.length; index < calls.length + repeats; index++) {
    const { cue, time, duplicate } = nthCue(calls, legs, index);
    // A call at the start of a leg runs when the leg before ends, and must see all of that leg's tweens.
    const order = cue.at <= INSTANT && !legs.yoyo ? inner.length : cue.order;
    if (!duplicate) cues.push({ at: start + Math.min(time, legs.total) / scale, order, action: cue.action });
  }
  return cues;
}

/** The cues that a playhead meets over all legs. A cursor counts how many of them lie before the playhead. */
export class Schedule {
  /** The cues of one leg: those of the timeline, and one more for the end of each tween. */
  readonly cues: readonly Cue[];

  constructor(
    readonly added: readonly Cue[],
    readonly legs: TweenTiming,
  ) {
    const ends: Cue[] = [];
    for (const cue of added) {
      const { order, action } = cue;
      const at = typeof action === 'function' ? cue.at : Math.min(endOfClip(action), legs.duration);
      if (at > cue.at + INSTANT) ends.push({ at, order, action, isEnd: true });
    }
    this.cues = inOrder(ends.concat(added));
  }

  /** The cue that a playhead at `cursor` meets next, if there is one. */
  next(cursor: number, direction: 1 | -1): CueInLeg | undefined {
    const index = direction < 0 ? cursor - 1 : cursor;
    return index >= 0 && index < this.cues.length * this.legs.times
      ? nthCue(this.cues, this.legs, index)
      : undefined;
  }

  /** The cursor for a jump to `time`. Cues at that very time count as passed, unless it is the start. */
  cursorAt(time: number, backward: boolean): number {
    if (time <= 0) return 0;
    const { cues, legs } = this;
    const edge = time + (backward ? -INSTANT : INSTANT);
    const count = cues.length * Math.min(legs.times, Math.floor(time / this.legs.period) + 2);
    // Far into an endless loop the count would be too large for a double to hold exactly.
    return countWhile(Math.min(count, 2 ** 52), (index) => nthCue(cues, legs, index).time <= edge);
  }

  /** Where `finish` stops when it goes forward. An endless timeline stops at the next end of a forward leg. */
  endAfter(time: number, cursor: number): { time: number; cursor: number } {
    const { times, yoyo } = this.legs;
    let legs = times;
    if (times === Infinity) {
      const begun = Math.ceil(cursor / Math.max(this.cues.length, 1));
      legs = Math.max(Math.ceil((time - INSTANT) / this.legs.period), begun, 1);
      if (yoyo && legs % 2 === 0) legs++;
    }
    return { time: this.legs.endOf(legs), cursor: legs * this.cues.length };
  }

  /** Moves a cursor that has just left a leg past all the whole cycles that fit in `travel` milliseconds. */
  skipLegs(cursor: number, cursorBefore: number, direction: 1 | -1, travel: number): number {
    const perLeg = this.cues.length;
    const played = cursor / perLeg;
    // The last cue of a leg and the first of the next can fire together, so the cursor may be past the leg's end.
    if (Math.floor(played) === Math.floor(cursorBefore / perLeg)) return cursor;
    const left = Math.floor(direction > 0 ? this.legs.times - played : played);
    const stride = this.legs.yoyo ? 2 : 1;
    const legs = stride * Math.floor(Math.min((travel + INSTANT) / this.legs.cycle, left / stride));
    return legs > 0 ? cursor + direction * legs * perLeg : cursor;
  }
}
