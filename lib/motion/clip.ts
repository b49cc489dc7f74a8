import type { Track } from './track.js';
import type { TweenTiming } from './tween-timing.js';

/** Times on a timeline this close, in milliseconds, are one instant, so that rounding does not separate them. */
export const INSTANT = 1e-7;

/** How a timeline repeats. */
export type Legs = Pick<TweenTiming, 'duration' | 'times' | 'yoyo' | 'total'>;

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
  readonly action: (() => void) | Clip;
}

/** Where in a leg `elapsed` falls. As with a tween, the instant between two legs belongs to the first. */
export function timeInLeg({ duration, times, yoyo }: Legs, elapsed: number): number {
  const over = elapsed >= duration * times - INSTANT;
  const leg = over ? times - 1 : Math.max(Math.ceil((elapsed - INSTANT) / duration) - 1, 0);
  const time = over ? duration : Math.min(elapsed - leg * duration, duration);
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
): { cue: Cue; time: number; duplicate: boolean } {
  const leg = Math.floor(index / cues.length);
  const nth = index - leg * cues.length;
  const backward = legs.yoyo && leg % 2 === 1;
  const cue = cues[backward ? cues.length - 1 - nth : nth];
  const offset = backward ? legs.duration - cue.at : cue.at;
  return { cue, time: leg * legs.duration + offset, duplicate: legs.yoyo && leg > 0 && offset <= INSTANT };
}
