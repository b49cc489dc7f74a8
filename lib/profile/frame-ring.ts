/** A frame. Times are in milliseconds, read from the profiler's time source. */
export class FrameRecord {
  index = 0;
  /** NaN while no frame has begun. */
  start = NaN;
  end = NaN;
  /** How many frame deadlines passed without a frame before the next frame began. */
  missed = 0;
  /** The time outside the zone "sleep". */
  work = NaN;
  /** The CPU time that the thread used, or NaN if it is unknown. */
  cpu = NaN;
  /** True if recording began or ended during the frame. Its duration is then less than a whole frame. */
  partial = false;
  /** True if most of it was a gap between frames that the loop discarded. */
  gap = false;
  /** The frame's spans have the serial numbers from `firstSpan` up to, but not including, `endSpan`. */
  firstSpan = 0;
  endSpan = 0;
}

/** The latest finished frames, which are called the window, and the current frame. Their records are used again. */
export class FrameRing {
  /** The index of the window's oldest frame. */
  first = 0;
  /** The index of the current frame. */
  next = 0;
  current: FrameRecord;

  private readonly records: FrameRecord[];

  constructor(readonly capacity: number) {
    this.records = Array.from({ length: capacity + 1 }, () => new FrameRecord());
    this.current = this.at(0);
  }

  /** The frame must be in the window, or be the current one. */
  at(index: number): FrameRecord {
    return this.records[index % this.records.length];
  }

  /** Moves the current frame into the window. */
  finish(): void {
    this.current = this.at(++this.next);
    this.current.index = this.next;
    this.first = Math.max(this.first, this.next - this.capacity);
  }

  /** Returns 0 for a frame that is older than the window. A gap counts only with its work. */
  durationOf(index: number): number {
    if (index < this.first) return 0;
    const { start, end, work, gap } = this.at(index);
    return gap ? work : end - start;
  }

  /** Returns the window's frames, or only the `most` latest, oldest first. */
  latest(most: number = Infinity): FrameRecord[] {
    const length = Math.min(this.next - this.first, most);
    return Array.from({ length }, (_, offset) => this.at(this.next - length + offset));
  }
}
