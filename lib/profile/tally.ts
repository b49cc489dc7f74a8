const enum Field {
  /** The frame's index plus 1, so that a row of zeros belongs to no frame. */
  Stamp,
  Count,
  Total,
  Self,
  Size,
}

/** What a zone took in some frames. Times are in milliseconds. */
export interface ZoneTime {
  readonly name: string;
  /** How many times it ended. */
  readonly count: number;
  /** Its time with the zones inside it. A zone inside itself counts once. */
  readonly total: number;
  /** Its time without the zones inside it. */
  readonly self: number;
}

/** A zone's sums, for the frame under way and for each of the window. They do not depend on the ring of spans. */
export class Tally implements ZoneTime {
  readonly name: string;
  count = 0;
  total = 0;
  self = 0;
  /** How many times it is on the stack. */
  open = 0;
  /** Whether it is on the list of zones that ran in this frame. */
  listed = false;
  budget = Infinity;

  readonly #frames: number;
  #rows: Float64Array | undefined;

  constructor(name: string, frames: number) {
    this.name = name;
    this.#frames = frames;
    this.#rows = new Float64Array(frames * Field.Size);
  }

  /** Files the sums under `frame`. */
  store(frame: number): void {
    const rows = this.#rows;
    if (rows === undefined) return;
    const row = (frame % this.#frames) * Field.Size;
    rows[row + Field.Stamp] = frame + 1;
    rows[row + Field.Count] = this.count;
    rows[row + Field.Total] = this.total;
    rows[row + Field.Self] = this.self;
  }

  clear(): void {
    this.count = this.total = this.self = 0;
    this.listed = false;
  }

  /** Frees the history. The zone may still be open, so the sums go on working. */
  release(): void {
    this.#rows = undefined;
    this.budget = Infinity;
  }

  countIn(frame: number): number {
    return this.#read(frame, Field.Count);
  }

  totalIn(frame: number): number {
    return this.#read(frame, Field.Total);
  }

  selfIn(frame: number): number {
    return this.#read(frame, Field.Self);
  }

  #read(frame: number, field: Field): number {
    const rows = this.#rows;
    const row = (frame % this.#frames) * Field.Size;
    return rows !== undefined && frame >= 0 && rows[row + Field.Stamp] === frame + 1 ? rows[row + field] : 0;
  }
}
