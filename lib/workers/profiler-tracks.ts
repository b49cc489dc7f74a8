import { checkFunction, checkString } from '../checks/arguments.js';
import { now } from '../clock/global-clock.js';
import { type Profiler, recorderOf } from '../profile/profiler.js';
import type { Span, ThreadSpans } from '../profile/span-ring.js';
import { sharedFloats, sharedInts } from './shared-data.js';

/**
 * A profiler keeps the tracks of this many closed pools, because a trace is often written after a pool has
 * closed.
 */
const MAX_CLOSED = 8;
const closed = new WeakMap<Profiler, (() => ThreadSpans[])[]>();

/**
 * Adds a track to a profiler's trace for each of `names`. A replacement thread continues the dead thread's
 * track.
 */
export class ProfilerTracks {
  private readonly enabled = sharedInts(1);
  readonly rings = this.names.map(() => spanRing(this.enabled));
  private readonly read = (): ThreadSpans[] =>
    this.names.map((name, index) => ({ name, spans: readSpans(this.rings[index]) }));

  constructor(
    private readonly profiler: Profiler,
    private readonly names: readonly string[],
  ) {
    recorderOf(profiler).otherThreads.add(this.read);
  }

  /** Copies the profiler's `enabled` to the threads. */
  sync(): void {
    Atomics.store(this.enabled, 0, Number(this.profiler.enabled));
  }

  close(): void {
    const kept = closed.get(this.profiler) ?? [];
    closed.set(this.profiler, kept);
    if (kept.push(this.read) > MAX_CLOSED)
      recorderOf(this.profiler).otherThreads.delete(kept.splice(0, 1)[0]);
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

export function pushSpan({ numbers, names, written }: SpanRing, { name, start, end }: Span): void {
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

/**
 * Where zones are recorded: in `spans` on a worker thread, and in `profiler` while the calling thread runs a
 * job.
 */
let spans: SpanRing | undefined;
let profiler: Profiler | undefined;

/**
 * Calls `fn` and returns its result. Inside a job or a step of a `ThreadSystem`, it also times the call as a
 * profiler zone of the thread that runs it. If there is no profiler, it only calls `fn`. Throws a `TypeError`
 * for a bad argument, and whatever `fn` throws.
 *
 * The track of another thread keeps its latest 16,383 zones, with names cut to 55 characters. Those zones are in
 * the profiler's trace, and not in its report.
 *
 * @example
 * export function sortScores({ scores }: { scores: Int32Array }): void {
 *   measureZone('sort', () => scores.sort());
 * }
 */
export function measureZone<Result>(name: string, fn: () => Result): Result {
  checkString('name', name);
  checkFunction('fn', fn);
  if (profiler) return profiler.zone(name).measure(fn);
  const endSpan = beginSpan(name);
  try {
    return fn();
  } finally {
    endSpan?.();
  }
}

/** Runs a job on the calling thread, as a zone of `target`. */
export function measureOn<Result>(target: Profiler | undefined, name: string, fn: () => Result): Result {
  const outer = profiler;
  profiler = target;
  try {
    return target ? measureZone(name, fn) : fn();
  } finally {
    profiler = outer;
  }
}

/** Makes this worker thread record its zones in `target`. */
export function recordTo(target: SpanRing | undefined): void {
  spans = target;
}

/** Returns a function that ends the span, or undefined if nothing is being recorded. */
export function beginSpan(name: string): (() => void) | undefined {
  const ring = spans;
  if (!ring || Atomics.load(ring.enabled, 0) === 0) return undefined;
  const start = now();
  return (): void => pushSpan(ring, { name, start, end: now() });
}
