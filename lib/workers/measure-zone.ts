import { checkFunction, checkString } from '../checks/arguments.js';
import { now } from '../clock/global-clock.js';
import type { Profiler } from '../profile/profiler.js';
import { pushSpan, type SpanRing } from './profiler-tracks.js';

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
  return (): void => pushSpan(ring, name, start, now());
}
