import type { FrameRecord } from './frame-ring.js';
import type { Span, SpanRing } from './span-ring.js';
import type { ZoneTime } from './tally.js';

/** A frame copied out of the rings, which will overwrite it. */
export interface KeptFrame {
  readonly frame: FrameRecord;
  readonly zones: readonly ZoneTime[];
  readonly spans: SpanRing;
  readonly collections: Span[];
}

/** The longest frames so far. */
export class Slowest {
  /** Longest first; of two as long, the earlier. */
  readonly kept: KeptFrame[] = [];
  /** A frame must take longer than this to be kept. */
  threshold = 0;

  readonly #capacity: number;

  constructor(capacity: number) {
    this.#capacity = capacity;
    this.clear();
  }

  add(entry: KeptFrame): void {
    const { kept } = this;
    kept.push(entry);
    kept.sort((a, b) => timeOf(b.frame) - timeOf(a.frame));
    if (kept.length > this.#capacity) kept.pop();
    if (kept.length === this.#capacity) this.threshold = timeOf(kept[kept.length - 1].frame);
  }

  /** The runtime reports a collection late, often after its frame was kept. */
  addCollection(collection: Span): void {
    this.kept.find(({ frame }) => beginsIn(collection, frame))?.collections.push(collection);
  }

  clear(): void {
    this.kept.length = 0;
    this.threshold = this.#capacity === 0 ? Infinity : 0;
  }
}

export function timeOf({ start, end }: Span | FrameRecord): number {
  return end - start;
}

export function beginsIn(span: Span, frame: FrameRecord): boolean {
  return span.start >= frame.start && span.start < frame.end;
}
