/** The name of the zone in which the thread waits for the next frame. All other time is work. */
export const SLEEP = 'sleep';

const enum Field {
  /** The frame's index plus 1, so that a row of zeros belongs to no frame. */
  FrameNumber,
  Count,
  Total,
  Self,
  Size,
}

/** The time that a zone took in one or more frames, in milliseconds. */
export interface ZoneTime {
  readonly name: string;
  /** How many times the zone ended. */
  readonly count: number;
  /** The time including nested zones. If a zone is nested in itself, that time is counted once. */
  readonly total: number;
  /** The self time: the time excluding nested zones. */
  readonly self: number;
}

/**
 * A zone's totals for the current frame and for each frame of the window. They are kept apart from the spans, so
 * they stay correct when spans are overwritten.
 */
export class ZoneTotals implements ZoneTime {
  name: string;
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
  /** The first and the latest frame in which it ran. */
  firstFrame = Infinity;
  lastFrame = -1;

  readonly #frames: number;
  /** A ring buffer of `#size` rows. */
  #rows: Float64Array | undefined;
  #size: number;
  #hasShrunk = false;

  constructor(name: string, frames: number) {
    this.name = name;
    this.#frames = this.#size = frames;
    this.#rows = new Float64Array(frames * Field.Size);
  }

  /** Saves the current totals as those of `frame`. */
  store(frame: number): void {
    if (this.#size < this.#frames) this.#resize(this.#frames);
    const rows = this.#rows;
    if (rows === undefined) return;
    if (this.lastFrame < 0) this.firstFrame = frame;
    this.lastFrame = frame;
    const row = (frame % this.#size) * Field.Size;
    rows[row + Field.FrameNumber] = frame + 1;
    rows[row + Field.Count] = this.count;
    rows[row + Field.Total] = this.total;
    rows[row + Field.Self] = this.self;
  }

  clear(): void {
    this.count = this.total = this.self = 0;
    this.listed = false;
  }

  /** Frees the rows that a short-lived zone never used. It does so only once, because a zone that ran again may keep coming back. */
  shrink(): void {
    const used = Math.max(this.lastFrame - this.firstFrame + 1, 1);
    if (!this.#hasShrunk && used < this.#size / 2) this.#resize(used);
    this.#hasShrunk = true;
  }

  /** Frees the history. The zone may still be open, so the current totals remain usable. */
  release(): void {
    this.#rows = undefined;
    this.budget = Infinity;
  }

  /** Writes the count, total and self time of `frame` to `target`, from `at` on. Returns whether the zone ran in it. */
  copyRow(frame: number, target: number[], at: number): boolean {
    const rows = this.#rowsWith(frame);
    if (rows === undefined) return false;
    const row = (frame % this.#size) * Field.Size;
    target[at] = rows[row + Field.Count];
    target[at + 1] = rows[row + Field.Total];
    target[at + 2] = rows[row + Field.Self];
    return target[at] > 0 || target[at + 1] > 0;
  }

  totalIn(frame: number): number {
    return this.#rowsWith(frame)?.[(frame % this.#size) * Field.Size + Field.Total] ?? 0;
  }

  selfIn(frame: number): number {
    return this.#rowsWith(frame)?.[(frame % this.#size) * Field.Size + Field.Self] ?? 0;
  }

  /** Returns the history if it has a row for `frame`. */
  #rowsWith(frame: number): Float64Array | undefined {
    if (frame < this.firstFrame || frame > this.lastFrame) return undefined;
    const rows = this.#rows;
    return rows?.[(frame % this.#size) * Field.Size + Field.FrameNumber] === frame + 1 ? rows : undefined;
  }

  #resize(size: number): void {
    const old = this.#rows;
    if (old === undefined) return;
    const rows = new Float64Array(size * Field.Size);
    for (let frame = this.firstFrame; frame <= this.lastFrame; frame++) {
      const [from, to] = [(frame % this.#size) * Field.Size, (frame % size) * Field.Size];
      for (let field = 0; field < Field.Size; field++) rows[to + field] = old[from + field];
    }
    this.#rows = rows;
    this.#size = size;
  }
}
