/** A finished frame. Times are in the source's milliseconds. */
export interface FrameRecord {
  readonly index: number;
  readonly start: number;
  readonly end: number;
  /** Slots passed over before the next frame began. */
  readonly missed: number;
  /** Set if recording began or ended inside it, so that its length is not an interval between frames. */
  readonly partial: boolean;
  /** The serials of its spans, the second not included. */
  readonly firstSpan: number;
  readonly endSpan: number;
}

const enum Field {
  Start,
  End,
  Missed,
  Partial,
  FirstSpan,
  EndSpan,
  Size,
}

/** The window: the latest finished frames. */
export class FrameRing {
  readonly capacity: number;
  /** The index of the frame under way. */
  next = 0;

  readonly #rows: Float64Array;
  #floor = 0;

  constructor(capacity: number) {
    this.capacity = capacity;
    this.#rows = new Float64Array(capacity * Field.Size);
  }

  /** The index of the oldest frame. */
  get first(): number {
    return Math.max(this.next - this.capacity, this.#floor);
  }

  push(frame: Omit<FrameRecord, 'index'>): void {
    const rows = this.#rows;
    const row = this.#rowOf(this.next++);
    rows[row + Field.Start] = frame.start;
    rows[row + Field.End] = frame.end;
    rows[row + Field.Missed] = frame.missed;
    rows[row + Field.Partial] = frame.partial ? 1 : 0;
    rows[row + Field.FirstSpan] = frame.firstSpan;
    rows[row + Field.EndSpan] = frame.endSpan;
  }

  /** 0 for a frame before the window. */
  timeOf(index: number): number {
    const row = this.#rowOf(index);
    return index < this.first ? 0 : this.#rows[row + Field.End] - this.#rows[row + Field.Start];
  }

  at(index: number): FrameRecord {
    const rows = this.#rows;
    const row = this.#rowOf(index);
    return {
      index,
      start: rows[row + Field.Start],
      end: rows[row + Field.End],
      missed: rows[row + Field.Missed],
      partial: rows[row + Field.Partial] === 1,
      firstSpan: rows[row + Field.FirstSpan],
      endSpan: rows[row + Field.EndSpan],
    };
  }

  /** Oldest first. */
  all(): FrameRecord[] {
    const { first } = this;
    return Array.from({ length: this.next - first }, (_, offset) => this.at(first + offset));
  }

  /** Empties the window. Indexes go on counting. */
  clear(): void {
    this.#floor = this.next;
  }

  #rowOf(index: number): number {
    return (index % this.capacity) * Field.Size;
  }
}
