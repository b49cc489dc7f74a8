// A capture is a stored format, which docs/reference/capture-format.md describes. Every later release must read version 1. A new
// field that readers may ignore needs no new version. Any other change does.
import type { Interval, Span } from './span-ring.js';

export const CAPTURE_VERSION = 1;

/** What {@link Profiler.capture} returns. Store it as JSON, and open it with `tickwright report`. */
export interface ProfileCapture {
  /** Tells a capture from other JSON. */
  readonly format: 'tickwright-capture';
  /** The version of the format. Later releases read all earlier versions. */
  readonly version: number;
  /** The profiler's name. */
  readonly name: string;
  /** The `timeOrigin` of the process, in milliseconds. It is null if the profiler's source is not `globalClock`. */
  readonly timeOrigin: number | null;
}

/** A function that `watchHitches` saw in a frame. */
export interface FunctionTime {
  /** `'(anonymous)'` if it has none. */
  readonly name: string;
  /** The URL or path of its script. Empty if it is unknown. */
  readonly url: string;
  /** The line on which the function begins, counted from 1. It is 0 if it is unknown. */
  readonly line: number;
  /** The column at which it begins, counted from 1. It is 0 if it is unknown. */
  readonly column: number;
  /** The sampled milliseconds in which it was on the call stack, with all that it called and any garbage collection. */
  readonly time: number;
}

/** A function of the program. */
export interface FunctionPlace extends Omit<FunctionTime, 'column' | 'time'> {
  /** The column at which it begins, counted from 1. It is 0 or left out if it is unknown. */
  readonly column?: number;
  /** True if these fields come from a source map. `url` is then a relative path. Left out otherwise. */
  readonly mapped?: boolean;
}

/** A stretch of time with one call stack. `stack` has indexes into `Capture.functions`, outermost first. */
export interface CapturedSample extends Interval {
  readonly stack: readonly number[];
}

/** A finished frame. Its lists of numbers are flat, because an object for each entry would cost far more. */
export interface CapturedFrame extends Interval {
  readonly index: number;
  readonly missed: number;
  /** True if recording began or ended during the frame. */
  readonly partial: boolean;
  /** True if it was a gap that the loop discarded, or was paced by a hidden window's timer. Left out otherwise. */
  readonly gap?: boolean;
  readonly work: number;
  readonly cpu: number | null;
  /** For each zone that ran: name, count, total, self. */
  readonly zones: readonly number[];
  /** For each counter that had a value: name, value. */
  readonly counters: readonly number[];
  /** For each span, in the order they ended: name, start, end. */
  readonly spans: readonly number[];
  /** How many of the frame's first spans were overwritten. */
  readonly droppedSpans: number;
  /** For each garbage collection: name, start, end. */
  readonly collections: readonly number[];
  /** For each named clock that took time: name, time. A slowest frame has only those that took the most. */
  readonly clocks?: readonly number[];
  /** Oldest first. */
  readonly samples: readonly CapturedSample[];
}

/** The whole format. Times are milliseconds on the profiler's source. In a list, a name is an index into `names`. */
export interface Capture extends ProfileCapture {
  /** How far the system's clock was ahead of `timeOrigin + now()` when the capture was taken. */
  readonly clockDrift: number;
  readonly names: readonly string[];
  readonly functions: readonly FunctionPlace[];
  /** The zones and the counters that were not disposed. */
  readonly zones: readonly number[];
  readonly counters: readonly number[];
  /** The named clocks. A stored capture may lack this field. */
  readonly clocks?: readonly number[];
  /** The window, oldest first. */
  readonly frames: readonly CapturedFrame[];
  /** The slowest frames, longest first. One that is also in the window may have more of its spans here. */
  readonly slowest: readonly CapturedFrame[];
  /** The spans and garbage collections that belong to no finished frame. */
  readonly spans: readonly number[];
  readonly collections: readonly number[];
  /** How many spans were overwritten since the start of the window. */
  readonly droppedSpans: number;
  /** The latest async spans: name, start, end. A stored capture may lack this field. */
  readonly async?: readonly number[];
  /** The async spans that have not ended: name, start, the time of the capture. A stored capture may lack this field. */
  readonly running?: readonly number[];
  /** The spans of worker threads. */
  readonly threads: readonly { readonly name: string; readonly spans: readonly number[] }[];
}

/** Turns a flat list of spans or garbage collections into objects. */
export function spansOf({ names }: Capture, flat: readonly number[] = []): Span[] {
  const spans: Span[] = [];
  for (let at = 0; at < flat.length; at += 3)
    spans.push({ name: names[flat[at]], start: flat[at + 1], end: flat[at + 2] });
  return spans;
}

/** The error for a capture or a trace that is too long for a string. */
export function tooLarge(what: string): RangeError {
  return new RangeError(
    `The ${what} is too large for the 512 MB limit of JSON. Lower the profiler's frames, spans or slowest option`,
  );
}

/** The slowest frames from before the window and then the window, oldest first, each in its most complete copy. */
export function allFrames({ frames, slowest }: Pick<Capture, 'frames' | 'slowest'>): CapturedFrame[] {
  const byIndex = new Map([...frames, ...slowest].map((frame) => [frame.index, frame]));
  return [...byIndex.values()].sort((a, b) => a.index - b.index);
}
