import { checkFunction, checkString } from '../checks/arguments.js';
import { now } from '../clock/global-clock.js';
import type { Profiler } from '../profile/profiler.js';
import type { SharedSpans } from './profiler-tracks.js';

/**
 * Where zones are recorded: in `spans` on a worker thread, and in `profiler` while the calling thread runs a
 * job.
 */
let spans: SharedSpans | undefined;
let profiler: Profiler | undefined;

/**
 * Calls `fn` and returns its result. Inside a job or a step of a `ThreadSystem`, it also times the call as a
 * profiler zone of the thread that runs it. If there is no profiler, it only calls `fn`. Throws a `TypeError`
 * for a bad argument, and whatever `fn` throws.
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
  const start = beginSpan();
  try {
    return fn();
  } finally {
    endSpan(name, start);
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
export function recordTo(target: SharedSpans): void {
  spans = target;
}

/** Returns the `start` to pass to `endSpan`: the current time, or NaN if nothing is being recorded. */
export function beginSpan(): number {
  return spans?.enabled ? now() : NaN;
}

export function endSpan(name: string, start: number): void {
  if (!Number.isNaN(start)) spans?.push(name, start, now());
}
