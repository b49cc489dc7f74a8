import { checkFinite, checkNonNegative, checkNumber, checkOptions } from '../checks/arguments.js';
import { BLEND_KEYS, Blender, type BlendOptions } from './blender.js';
import { RecordList } from './record-list.js';

const MAX_RECORDS = 1_000_000;

/** Options of a `History`. */
export interface HistoryOptions<Value> extends BlendOptions<Value> {}

/**
 * The values that something had over the last `span` milliseconds, for a rewind or for a server's lag
 * compensation. It reads no clock. Values are copied on the way in and on the way out.
 *
 * Every method throws a `TypeError` or `RangeError` for a bad argument, and then changes nothing.
 *
 * @example
 * const past = new History<{ x: number }>(1000);
 * past.record(0, { x: 0 });
 * past.record(100, { x: 30 });
 * past.sample(50); // { x: 15 }
 */
export class History<Value = number> {
  readonly #span: number;
  readonly #blender: Blender<Value>;
  readonly #records = new RecordList<Value>();

  /** `span` is in milliseconds, from 0 to `Infinity`. */
  constructor(span: number, options: HistoryOptions<Value> = {}) {
    checkOptions(options, BLEND_KEYS);
    this.#span = checkNonNegative('span', span);
    this.#blender = new Blender(options);
  }

  /** How many milliseconds back from the newest record it can be sampled. */
  get span(): number {
    return this.#span;
  }

  /** The number of records. One record from before the span is kept, so that all of the span can be sampled. */
  get size(): number {
    return this.#records.size;
  }

  /** The time of the first record, if there is one. */
  get oldest(): number | undefined {
    return this.#records.first?.time;
  }

  /** The time of the last record, if there is one. */
  get newest(): number | undefined {
    return this.#records.last?.time;
  }

  /**
   * Notes the value at `time`. Records may come in any order, and one for the same time replaces the first.
   * Throws for a value that cannot be copied, and a `RangeError` past 1,000,000 records.
   */
  record(time: number, value: Value): void {
    checkFinite('time', time);
    const kept = this.#blender.accept('value', value);
    const records = this.#records;
    const spanStart = Math.max(time, this.newest ?? time) - this.#span;
    if (records.size >= MAX_RECORDS && this.#wouldGrow(time, spanStart))
      throw new RangeError(`Too many records in a span of ${this.#span} ms: the limit is ${MAX_RECORDS}`);
    records.set({ time, value: kept });
    while (records.second !== undefined && records.second.time <= spanStart) records.removeFirst();
  }

  /** The value at `time`. Outside the records it is the nearest one, and with no records undefined. */
  sample(time: number): Value | undefined {
    const [earlier, later] = this.#records.around(checkNumber('time', time));
    if (earlier && later) return this.#blender.valueAt(time, earlier, later);
    const nearest = earlier ?? later;
    return nearest && this.#blender.copy(nearest.value);
  }

  /** Forgets the records after `time`: those that a rewind has undone. */
  truncate(time: number): void {
    this.#records.removeAfter(checkNumber('time', time));
  }

  /** Forgets every record. */
  clear(): void {
    this.truncate(-Infinity);
  }

  /** Whether a record at `time` would neither replace a record nor push one out of the span. */
  #wouldGrow(time: number, spanStart: number): boolean {
    const { first, second } = this.#records;
    const beforeSpan = [time, first?.time, second?.time].filter((each = Infinity) => each <= spanStart);
    return beforeSpan.length < 2 && this.#records.around(time)[0]?.time !== time;
  }
}
