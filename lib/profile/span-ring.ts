import { countWhile } from '../base/numbers.js';

/** The largest value of the profiler's `spans` option. */
export const MAX_SPANS = 1_000_000;

/** A stretch of time, in milliseconds on the profiler's time source. */
export interface Interval {
  readonly start: number;
  readonly end: number;
}

/** One run of a zone, from `begin` to `end`. */
export interface Span extends Interval {
  readonly name: string;
}

/** What another thread did. Spans must nest. Of two with the same start and end, the later in the list is the parent. */
export interface ThreadSpans {
  readonly name: string;
  readonly spans: readonly Span[];
}

export function durationOf({ start, end }: Interval): number {
  return end - start;
}

/** The entries of `list` that begin during `frame`. The list must be in the order of time. */
export function during<Entry extends Interval>(frame: Interval, list: readonly Entry[]): Entry[] {
  if (list.length === 0) return [];
  const countBefore = (time: number): number => countWhile(list.length, (at) => list[at].start < time);
  return list.slice(countBefore(frame.start), countBefore(frame.end));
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

  /** The serial number of the oldest span that has not been overwritten. */
  get first(): number {
    return Math.max(this.next - this.names.length, 0);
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

  /** Gives three numbers for each kept span from `from` up to `to`: the id of its name, its start and its end. */
  read(idOf: (name: string) => number, from: number = 0, to: number = this.next): number[] {
    const { names, times } = this;
    const flat: number[] = [];
    for (let serial = Math.max(from, this.first); serial < to; serial++) {
      const slot = serial % names.length;
      flat.push(idOf(names[slot]), times[2 * slot], times[2 * slot + 1]);
    }
    return flat;
  }

  /** Copies the spans from `serial` on to a new ring. */
  copySince(serial: number): SpanRing {
    const first = Math.max(serial, this.first);
    const copy = new SpanRing(this.next - first);
    for (let at = first, next = this.next; at < next; at++) {
      const slot = at % this.names.length;
      copy.push(this.names[slot], this.times[2 * slot], this.times[2 * slot + 1]);
    }
    return copy;
  }
}
