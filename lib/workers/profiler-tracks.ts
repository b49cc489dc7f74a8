import type { Subscription } from '../base/subscription.js';
import { badType } from '../checks/arguments.js';
import { Profiler } from '../profile/profiler.js';
import type { Span } from '../profile/span-ring.js';
import { sharedFloats, sharedInts } from './shared-data.js';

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
  private readonly enabled = sharedInts(1);
  readonly rings = this.names.map(() => spanRing(this.enabled));
  private readonly subscription = this.profiler.addThreads(() =>
    this.names.map((name, index) => ({ name, spans: readSpans(this.rings[index]) })),
  );

  constructor(
    private readonly profiler: Profiler,
    private readonly names: readonly string[],
  ) {}

  /** Copies the profiler's `enabled` to the threads. */
  sync(): void {
    Atomics.store(this.enabled, 0, Number(this.profiler.enabled));
  }

  close(): void {
    const kept = closed.get(this.profiler) ?? [];
    closed.set(this.profiler, kept);
    if (kept.push(this.subscription) > MAX_CLOSED) kept.shift()?.dispose();
  }
}

const CAPACITY = 16_384;
const MAX_NAME = 55;

/**
 * One thread's latest spans, in shared memory. The profiler's thread can read them at any time, even while
 * the writing thread is busy, asleep or dead.
 */
export interface SpanRing {
  /** For each span: its start, its end, and the length of its name. */
  readonly numbers: Float64Array;
  /** `MAX_NAME` code units for each span. */
  readonly names: Uint16Array;
  readonly written: BigInt64Array;
  readonly enabled: Int32Array;
}

export function spanRing(enabled: Int32Array): SpanRing {
  const names = new Uint16Array(new SharedArrayBuffer(2 * MAX_NAME * CAPACITY));
  const written = new BigInt64Array(new SharedArrayBuffer(8));
  return { numbers: sharedFloats(3 * CAPACITY), names, written, enabled };
}

export function pushSpan(
  { numbers, names, written }: SpanRing,
  name: string,
  start: number,
  end: number,
): void {
  const slot = Number(Atomics.load(written, 0)) % CAPACITY;
  const length = Math.min(name.length, MAX_NAME);
  numbers.set([start, end, length], 3 * slot);
  for (let unit = 0; unit < length; unit++) names[MAX_NAME * slot + unit] = name.charCodeAt(unit);
  Atomics.add(written, 0, 1n);
}

export function readSpans({ numbers, names, written }: SpanRing): Span[] {
  const spans: Span[] = [];
  const count = Number(Atomics.load(written, 0));
  const first = Math.max(count - CAPACITY, 0);
  for (let serial = first; serial < count; serial++) {
    const slot = serial % CAPACITY;
    const [start, end, length] = numbers.subarray(3 * slot);
    const name = names.subarray(MAX_NAME * slot, MAX_NAME * slot + length);
    spans.push({ name: String.fromCharCode(...name), start, end });
  }
  // Drop the oldest spans, which the writer may have overwritten during this read, and one more that it may
  // be overwriting now.
  return spans.slice(Math.max(Number(Atomics.load(written, 0)) + 1 - CAPACITY - first, 0));
}
