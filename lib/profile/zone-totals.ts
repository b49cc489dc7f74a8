import { resized } from '../base/numbers.js';

/** The name of the zone in which the thread waits for the next frame. All other time is work. */
export const SLEEP = 'sleep';

/** The places in a row of a zone's history. */
export const enum Field {
  /** The frame's index plus 1, so that a row of zeros belongs to no frame. */
  FrameNumber,
  Count,
  Total,
  Self,
  Size,
}

/**
 * A zone's totals for the current frame and for each frame of the window. They are kept apart from the spans, so
 * they stay correct when spans are overwritten.
 */
export class ZoneTotals {
  count = 0;
  total = 0;
  self = 0;
  /** How many times the zone is on the stack now. */
  open = 0;
  /** Whether the zone is in `ZoneStack.ran`. */
  listed = false;
  budget = Infinity;
  /** How many callbacks and clocks of a loop use the zone. Systems with the same name share one zone. */
  loopUsers = 0;
  /** The first and the latest frame in which it ran. They stay small integers, which keeps `%` fast. */
  firstFrame = 0;
  lastFrame = -1;

  /** A ring buffer with a row for each frame of the window. It begins with the row of `firstFrame`. */
  private rows: Float64Array;
  private hasShrunk = false;

  constructor(
    public name: string,
    private frames: number,
  ) {
    this.rows = new Float64Array(frames * Field.Size);
  }

  /** Saves the current totals as those of `frame`. */
  store(frame: number): void {
    if (this.frames === 0) return;
    if (this.lastFrame < 0) this.firstFrame = frame;
    this.lastFrame = frame;
    const row = this.rowOf(frame);
    if (row >= this.rows.length) this.rows = resized(this.rows, this.frames * Field.Size);
    const { rows } = this;
    rows[row + Field.FrameNumber] = frame + 1;
    rows[row + Field.Count] = this.count;
    rows[row + Field.Total] = this.total;
    rows[row + Field.Self] = this.self;
  }

  /** Returns 0 if the zone did not run in `frame`. */
  read(frame: number, field: Field): number {
    const row = this.find(frame);
    return row < 0 ? 0 : this.rows[row + field];
  }

  /** Writes the count, total and self time of `frame` to `target`, from `at` on. Returns whether the zone ran in it. */
  copyRow(frame: number, target: number[], at: number): boolean {
    const row = this.find(frame);
    if (row < 0) return false;
    target[at] = this.rows[row + Field.Count];
    target[at + 1] = this.rows[row + Field.Total];
    target[at + 2] = this.rows[row + Field.Self];
    return target[at] > 0 || target[at + 1] > 0;
  }

  clear(): void {
    this.count = this.total = this.self = 0;
    this.listed = false;
  }

  /** Frees the rows that a short-lived zone never used. It does so only once, because a zone that ran again may keep coming back. */
  shrink(): void {
    const used = this.lastFrame - this.firstFrame + 1;
    if (!this.hasShrunk && used < this.frames / 2) this.rows = resized(this.rows, used * Field.Size);
    this.hasShrunk = true;
  }

  /** Frees the history. The zone may still be open, so the current totals remain usable. */
  release(): void {
    this.rows = new Float64Array();
    this.frames = 0;
    this.lastFrame = -1;
    this.budget = Infinity;
  }

  /** Where the row of `frame` begins, or -1 if there is none. */
  private find(frame: number): number {
    if (frame < this.firstFrame || frame > this.lastFrame) return -1;
    const row = this.rowOf(frame);
    return this.rows[row + Field.FrameNumber] === frame + 1 ? row : -1;
  }

  private rowOf(frame: number): number {
    return ((frame - this.firstFrame) % this.frames) * Field.Size;
  }
}
