/** The largest value of the profiler's `spans` option. */
export const MAX_SPANS = 1_000_000;

/** One run of a zone, from `begin` to `end`. Times are in milliseconds, read from the profiler's time source. */
export interface Span {
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

/** A ring buffer of the latest spans, in the order they ended. Each has a serial number, counted from 0. */
export class SpanRing {
  // Spans store names instead of ids, so they stay valid after their zone is disposed.
  // These two fields are not `#` fields for speed: see `ZoneStack`.
  private readonly names: string[];
  private readonly times: Float64Array;
  #head = 0;
  #timesWrapped = 0;

  constructor(capacity: number) {
    this.names = new Array<string>(capacity).fill('');
    this.times = new Float64Array(2 * capacity);
  }

  /** The serial number of the next span. */
  get next(): number {
    return this.#timesWrapped * this.names.length + this.#head;
  }

  push(name: string, start: number, end: number): void {
    const head = this.#head;
    const { names, times } = this;
    names[head] = name;
    times[2 * head] = start;
    times[2 * head + 1] = end;
    this.#head = head + 1;
    if (head + 1 < names.length) return;
    this.#head = 0;
    this.#timesWrapped++;
  }

  /** How many spans from `serial` on have been overwritten. */
  lostSince(serial: number): number {
    return Math.max(this.next - this.names.length - serial, 0);
  }

  /** Returns the spans from `from` up to, but not including, `to`, except those that were overwritten. */
  read(from: number, to: number = this.next): Span[] {
    const spans: Span[] = [];
    for (let serial = from + this.lostSince(from); serial < to; serial++) {
      const slot = serial % this.names.length;
      spans.push({ name: this.names[slot], start: this.times[2 * slot], end: this.times[2 * slot + 1] });
    }
    return spans;
  }

  /** Like `read`, but gives three numbers for each span: the id of its name, its start and its end. */
  readFlat(from: number, to: number, idOf: (name: string) => number): number[] {
    const { names, times } = this;
    const flat: number[] = [];
    for (let serial = from + this.lostSince(from); serial < to; serial++) {
      const slot = serial % names.length;
      flat.push(idOf(names[slot]), times[2 * slot], times[2 * slot + 1]);
    }
    return flat;
  }

  /** Copies the spans from `serial` on to a new ring. Much faster than `read`, which makes an object per span. */
  copySince(serial: number): SpanRing {
    const first = serial + this.lostSince(serial);
    const copy = new SpanRing(this.next - first);
    for (let at = first, next = this.next; at < next; at++) {
      const slot = at % this.names.length;
      copy.push(this.names[slot], this.times[2 * slot], this.times[2 * slot + 1]);
    }
    return copy;
  }
}
