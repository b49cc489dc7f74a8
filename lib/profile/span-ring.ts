/** One pass through a zone. Times are in the source's milliseconds. */
export interface Span {
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

/** The latest spans, in the order they ended. Each has a serial number, counted from 0. */
export class SpanRing {
  // Names and not ids, so that a span outlives its zone and no id has to be recycled.
  private readonly names: string[];
  private readonly times: Float64Array;
  #head = 0;
  #laps = 0;

  constructor(capacity: number) {
    this.names = new Array<string>(capacity).fill('');
    this.times = new Float64Array(2 * capacity);
  }

  /** The serial of the next span. */
  get next(): number {
    return this.#laps * this.names.length + this.#head;
  }

  push(name: string, start: number, end: number): void {
    const head = this.#head;
    this.names[head] = name;
    this.times[2 * head] = start;
    this.times[2 * head + 1] = end;
    if (++this.#head < this.names.length) return;
    this.#head = 0;
    this.#laps++;
  }

  /** How many spans from `serial` on have been overwritten. */
  lostSince(serial: number): number {
    return Math.max(this.next - this.names.length - serial, 0);
  }

  /** The spans from `from` up to `to` that are still here. */
  read(from: number, to: number = this.next): Span[] {
    const spans: Span[] = [];
    for (let serial = from + this.lostSince(from); serial < to; serial++) {
      const slot = serial % this.names.length;
      spans.push({ name: this.names[slot], start: this.times[2 * slot], end: this.times[2 * slot + 1] });
    }
    return spans;
  }

  /** A ring that holds just the spans from `serial` on. Far cheaper than `read`, as it makes no objects. */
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
