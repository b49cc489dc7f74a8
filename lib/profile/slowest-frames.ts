import type { FrameRecord } from './frame-ring.js';
import type { Sample } from './samples.js';
import type { Span, SpanRing } from './span-ring.js';
import type { ZoneTime } from './zone-totals.js';

/** How many doubtful frames are kept. */
const MAX_DOUBTFUL = 8;
/** Code that ran for fewer milliseconds did not block the thread. */
const MIN_BLOCK = 10;

/** How many clocks a slow frame lists. */
export const CLOCKS_PER_FRAME = 10;

/** The time that a named clock's systems and timers took in one frame, in milliseconds. */
export interface ClockTime {
  /** The names from `loop.clock` down to it, such as `'room 7/player 2'`. */
  readonly name: string;
  readonly time: number;
}

/** A copy of a frame's data. The ring buffers will overwrite the original. */
export interface SavedFrame {
  readonly frame: FrameRecord;
  readonly zones: ReadonlyMap<string, ZoneTime>;
  readonly spans: SpanRing;
  readonly counters: readonly { readonly name: string; readonly value: number }[];
  readonly clocks: readonly ClockTime[];
  readonly collections: Span[];
  readonly samples: Sample[];
}

/** The longest frames so far. */
export class SlowestFrames {
  /** Longest first. Of two frames with the same duration, the earlier comes first. */
  readonly saved: SavedFrame[] = [];
  /** A frame must take longer than this to be saved. */
  threshold = 0;

  readonly #capacity: number;
  readonly #doubtful: SavedFrame[] = [];

  constructor(capacity: number) {
    this.#capacity = capacity;
    this.clear();
  }

  add(entry: SavedFrame): void {
    const { saved } = this;
    saved.push(entry);
    saved.sort((a, b) => durationOf(b.frame) - durationOf(a.frame));
    if (saved.length > this.#capacity) saved.pop();
    if (saved.length === this.#capacity) this.threshold = durationOf(saved[saved.length - 1].frame);
  }

  /** Keeps a long wait that may be no hitch. It becomes a slow frame if a sample comes for it, or by `confirmSince`. */
  addDoubtful(entry: SavedFrame): void {
    if (this.#doubtful.push(entry) > MAX_DOUBTFUL) this.#doubtful.shift();
  }

  /** Makes slow frames of the doubtful frames that ended at `time` or later, except for gaps. */
  confirmSince(time: number): void {
    for (const entry of this.#doubtful.splice(0)) {
      if (entry.frame.end >= time && !entry.frame.gap) this.add(entry);
      else this.#doubtful.push(entry);
    }
  }

  /** Whether the zone ran in one of the saved frames. */
  hasZone(name: string): boolean {
    return this.saved.some(({ zones }) => zones.has(name));
  }

  /** The runtime reports a garbage collection late, often after its frame was saved. */
  addCollection(collection: Span): void {
    this.saved.find(({ frame }) => beginsIn(collection, frame))?.collections.push(collection);
  }

  /** A sample can also come after its frame was saved. */
  addSample(sample: Sample): void {
    const gap = this.#doubtful.findIndex(
      ({ frame }) => beginsIn(sample, frame) && sample.end > frame.start + frame.work,
    );
    if (gap >= 0) this.add(this.#doubtful.splice(gap, 1)[0]);
    this.saved.find(({ frame }) => beginsIn(sample, frame))?.samples.push(sample);
  }

  clear(): void {
    this.saved.length = this.#doubtful.length = 0;
    this.threshold = this.#capacity === 0 ? Infinity : 0;
  }
}

/** A stretch of time, in milliseconds. */
export interface Interval {
  readonly start: number;
  readonly end: number;
}

/** In milliseconds. */
export function durationOf({ start, end }: Interval): number {
  return end - start;
}

/**
 * Whether a long wait between frames was a hitch, given that code ran for `used` milliseconds of it. A quarter is enough,
 * because on a busy machine the thread gets only a part of a core.
 */
export function wasBlocked(wait: number, used: number): boolean {
  return used > Math.max(wait / 4, MIN_BLOCK);
}

/** Whether `span` begins during `frame`. */
export function beginsIn(span: Interval, frame: Interval): boolean {
  return span.start >= frame.start && span.start < frame.end;
}
