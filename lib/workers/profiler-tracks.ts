import type { Subscription } from '../base/subscription.js';
import { badType } from '../checks/arguments.js';
import { Profiler } from '../profile/profiler.js';
import type { Span } from '../profile/span-ring.js';
import type { ThreadSpans } from '../profile/take-capture.js';

/**
 * A profiler keeps the tracks of this many closed pools, because a trace is often written after a pool has
 * closed.
 */
const MAX_CLOSED = 8;
const closed = new WeakMap<Profiler, Subscription[]>();

export function checkProfiler(profiler: Profiler | undefined): Profiler | undefined {
  if (profiler === undefined || profiler instanceof Profiler) return profiler;
  return badType('profiler', 'a Profiler', profiler);
}

/**
 * Adds a track to a profiler's trace for each of `names`. A replacement thread continues the dead thread's
 * track.
 */
export class ProfilerTracks {
  readonly spans: readonly SharedSpans[];

  readonly #profiler: Profiler;
  readonly #names: readonly string[];
  readonly #subscription: Subscription;
  #enabled = false;

  constructor(profiler: Profiler, names: readonly string[]) {
    this.spans = names.map(() => new SharedSpans());
    this.#profiler = profiler;
    this.#names = names;
    this.#subscription = profiler.addThreads(() => this.#read());
  }

  /** Copies the profiler's `enabled` to the threads. */
  sync(): void {
    if (this.#enabled === this.#profiler.enabled) return;
    this.#enabled = this.#profiler.enabled;
    for (const spans of this.spans) spans.enabled = this.#enabled;
  }

  close(): void {
    const kept = closed.get(this.#profiler) ?? [];
    closed.set(this.#profiler, kept);
    if (kept.push(this.#subscription) > MAX_CLOSED) kept.shift()?.dispose();
  }

  #read(): ThreadSpans[] {
    return this.spans.map((spans, at) => ({ name: this.#names[at], spans: spans.read() }));
  }
}

const CAPACITY = 16_384;
/** The bytes in one record, which holds the start, the end, the name's length and the name. */
const RECORD = 128;
const MAX_NAME = (RECORD - 18) / 2;

/**
 * One thread's latest spans, in shared memory. The profiler's thread can read them at any time, even while
 * the writing thread is busy, asleep or dead.
 */
export class SharedSpans {
  readonly memory: SharedArrayBuffer;

  readonly #times: Float64Array;
  readonly #text: Uint16Array;
  readonly #written: BigInt64Array;
  readonly #enabled: Int32Array;

  constructor(memory: SharedArrayBuffer = new SharedArrayBuffer(CAPACITY * RECORD + 16)) {
    this.memory = memory;
    this.#times = new Float64Array(memory);
    this.#text = new Uint16Array(memory);
    this.#written = new BigInt64Array(memory, CAPACITY * RECORD, 1);
    this.#enabled = new Int32Array(memory, CAPACITY * RECORD + 8, 1);
  }

  get enabled(): boolean {
    return Atomics.load(this.#enabled, 0) === 1;
  }

  set enabled(enabled: boolean) {
    Atomics.store(this.#enabled, 0, Number(enabled));
  }

  push(name: string, start: number, end: number): void {
    const at = (this.#count % CAPACITY) * RECORD;
    const length = Math.min(name.length, MAX_NAME);
    this.#times[at / 8] = start;
    this.#times[at / 8 + 1] = end;
    this.#text[at / 2 + 8] = length;
    for (let unit = 0; unit < length; unit++) this.#text[at / 2 + 9 + unit] = name.charCodeAt(unit);
    Atomics.add(this.#written, 0, 1n);
  }

  read(): Span[] {
    const spans: Span[] = [];
    const end = this.#count;
    const first = Math.max(end - CAPACITY, 0);
    for (let serial = first; serial < end; serial++) {
      const at = (serial % CAPACITY) * RECORD;
      const name = this.#text.subarray(at / 2 + 9, at / 2 + 9 + this.#text[at / 2 + 8]);
      spans.push({
        name: String.fromCharCode(...name),
        start: this.#times[at / 8],
        end: this.#times[at / 8 + 1],
      });
    }
    // Drop the oldest spans, which the writer may have overwritten during this read, and one more that it may
    // be overwriting now.
    return spans.slice(Math.max(this.#count + 1 - CAPACITY - first, 0));
  }

  get #count(): number {
    return Number(Atomics.load(this.#written, 0));
  }
}
