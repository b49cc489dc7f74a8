import type { FrameRecord } from './frame-ring.js';
import type { Sample } from './samples.js';
import { durationOf, type Interval, type Span, type SpanRing } from './span-ring.js';

const MAX_DOUBTFUL = 8;
/** Once a timer has made the frames for this many milliseconds, the window counts as hidden, whatever it reports. */
const AWAY = 1000;

/** What made a frame: the display or the loop's own wait, or else a timer in a visible or a hidden window. */
export type FrameMaker = 'display' | 'timer' | 'hidden';

/** A name, and the figures that a capture lists after it. */
export type Row = readonly [name: string, figures: readonly number[]];

/** A copy of a frame's data. The ring buffers will overwrite the original. */
export interface SavedFrame extends FrameRecord {
  readonly zones: ReadonlyMap<string, readonly number[]>;
  readonly counters: readonly Row[];
  readonly clocks: readonly Row[];
  readonly spans: SpanRing;
  readonly collections: Span[];
  readonly samples: Sample[];
}

/** The longest frames so far. The late frames of a window that nobody sees are no hitches, so it follows that too. */
export class SlowestFrames {
  /** Longest first. Of two frames with the same duration, the earlier comes first. */
  readonly saved: SavedFrame[] = [];
  /** A frame must take longer than this to be saved. */
  threshold = 0;
  /** Whether the window was hidden at either end of the latest frame. */
  hidden = false;
  /** Whether the display's frames have stopped, for too short a time to tell a stall from a minimised window. */
  inDoubt = false;

  /** Long waits that may be no hitches. Each becomes a slow frame if a sample comes for it, or if it was a stall. */
  #doubtful: SavedFrame[] = [];
  #wasHidden = false;
  /** When a timer began to make the frames. `Infinity` while none does. */
  #timerSince = Infinity;

  constructor(private readonly capacity: number) {
    this.clear();
  }

  /** Call it for each frame that ends. `maker` made the next one. */
  follow({ end }: Interval, maker: FrameMaker): void {
    const isHidden = maker === 'hidden' || (maker === 'timer' && end - this.#timerSince > AWAY);
    this.hidden = isHidden || this.#wasHidden;
    this.#wasHidden = isHidden;
    // The display's frames are back, so the long waits since they stopped were a stall.
    if (maker === 'display' && this.inDoubt) this.#confirm(({ end, gap }) => end >= this.#timerSince && !gap);
    this.inDoubt = maker === 'timer' && !this.hidden;
    this.#timerSince = maker === 'display' ? Infinity : Math.min(this.#timerSince, end);
  }

  add(frame: SavedFrame, isDoubtful: boolean): void {
    const { saved, capacity } = this;
    if (isDoubtful && !frame.samples.some((sample) => isInWait(sample, frame))) {
      if (this.#doubtful.push(frame) > MAX_DOUBTFUL) this.#doubtful.shift();
      return;
    }
    saved.push(frame);
    saved.sort((a, b) => durationOf(b) - durationOf(a)).splice(capacity);
    if (saved.length === capacity) this.threshold = durationOf(saved[capacity - 1]);
  }

  /** Whether the zone ran in one of the saved frames. */
  hasZone(name: string): boolean {
    return this.saved.some(({ zones }) => zones.has(name));
  }

  /** The runtime reports a garbage collection late, often after its frame was saved. */
  addCollection(collection: Span): void {
    this.#frameOf(collection)?.collections.push(collection);
  }

  /** A sample can also come after its frame was saved. */
  addSample(sample: Sample): void {
    this.#frameOf(sample)?.samples.push(sample);
    this.#confirm((frame) => isInWait(sample, frame));
  }

  clear(): void {
    this.saved.length = this.#doubtful.length = 0;
    this.threshold = this.capacity === 0 ? Infinity : 0;
  }

  #frameOf(span: Interval): SavedFrame | undefined {
    return this.saved.concat(this.#doubtful).find((frame) => beginsIn(span, frame));
  }

  #confirm(isHitch: (frame: SavedFrame) => boolean): void {
    for (const frame of this.#doubtful.splice(0)) this.add(frame, !isHitch(frame));
  }
}

function beginsIn(span: Interval, frame: Interval): boolean {
  return span.start >= frame.start && span.start < frame.end;
}

/** Whether a sample shows that code ran after the frame's work. */
function isInWait(sample: Sample, frame: FrameRecord): boolean {
  return beginsIn(sample, frame) && sample.end > frame.start + frame.work;
}
