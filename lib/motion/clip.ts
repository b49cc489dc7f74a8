import type { Track } from './track.js';
import type { TweenTiming } from './tween-timing.js';

/** Times on a timeline this close, in milliseconds, are one instant, so that rounding does not separate them. */
export const INSTANT = 1e-7;

/** How a timeline repeats. */
export type Legs = Pick<TweenTiming, 'duration' | 'times' | 'yoyo' | 'repeatDelay' | 'total'>;

/** The place of a nested timeline in its parent. */
export interface Nesting {
  readonly start: number;
  readonly scale: number;
  readonly legs: Legs;
}

/** A tween in a timeline. It holds nothing about a playback, so any number of timelines can share it. */
export interface Clip {
  /** A channel sets a track's start value before each use. */
  readonly tracks: readonly Track[];
  readonly timing: TweenTiming;
  readonly onUpdate: ((progress: number) => void) | undefined;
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
  readonly action: TimelineCall | Clip;
  /** Set if this is the end of a tween, which is where it starts when it plays backward. It is the cue of its start. */
  readonly endOf?: Cue;
}

/** A call of a timeline. `skipped` is true when `finish` makes the call. */
export type TimelineCall = (context: { readonly skipped: boolean }) => void;

/** When a clip last moves, on the outermost timeline. A nested timeline that repeats counts as a whole. */
export function endOfClip({ path, start, timing }: Clip): number {
  return path.reduceRight(
    (end, { start, scale, legs }) => start + (legs.times > 1 ? legs.total : end) / scale,
    start + timing.total,
  );
}

/** Where in a leg `elapsed` falls. As with a tween, the time between two legs belongs to the first. */
export function timeInLeg({ duration, times, yoyo, repeatDelay, total }: Legs, elapsed: number): number {
  const period = duration + repeatDelay;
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

/**
 * The `index`th cue that a playhead meets in `legs` over `cues`, with its time since the first leg began.
 * A cue where a yoyo turns ends one leg and starts the next, so it is met twice. The second is a `duplicate`.
 */
export function nthCue(
  cues: readonly Cue[],
  legs: Legs,
  index: number,
): { cue: Cue; time: number; duplicate: boolean; backward: boolean } {
  const leg = Math.floor(index / cues.length);
  const nth = index - leg * cues.length;
  const backward = legs.yoyo && leg % 2 === 1;
  const cue = cues[backward ? cues.length - 1 - nth : nth];
  const offset = backward ? legs.duration - cue.at : cue.at;
  const time = leg * (legs.duration + legs.repeatDelay) + offset;
  return { cue, time, duplicate: legs.yoyo && leg > 0 && offset <= INSTANT, backward };
}
