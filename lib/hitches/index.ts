/// <reference lib="esnext.disposable" preserve="true" />

import { checkBetween, checkOptions, messageOf } from '../checks/arguments.js';
import { now } from '../clock/global-clock.js';
import { startSelfProfiling } from '../platform/self-profiling.js';
import { startV8Profiler } from '../platform/v8-profiler.js';
import { type Profiler, recorderOf } from '../profile/profiler.js';
import { HitchWatcher } from './hitch-watcher.js';

const MAX_AFTER = 60_000;

/** Options of `watchHitches`. */
export interface WatchHitchesOptions {
  /**
   * A frame's samples are kept if its work runs for more than this many milliseconds, or if the next frame is this
   * much overdue. Without a `GameLoop` the time counts from `profiler.frame()`, so set it above the frame period.
   * From 1 to 60,000. Default 25.
   */
  after?: number;
}

/** What `watchHitches` returns. Disposing it twice is harmless. */
export interface HitchWatch extends Disposable, AsyncDisposable {
  /** Stops watching. Resolves when the last samples are in the profiler. */
  dispose(): Promise<void>;
}

/**
 * Samples the call stack every 10 ms and keeps the samples of slow frames, so that the profiler can name the functions
 * that took the time. They appear in `report().slowest`, the table, the page and the trace. It keeps no process alive.
 *
 * The latest 10,000 samples are kept, and those of the slowest frames. tickwright's own functions are left out, unless
 * it is bundled with your code.
 *
 * - Node, its workers, and Electron's main and utility processes use V8's profiler, which opens no port. The samples are
 *   collected in idle time after a hitch, or for a report. Before Node 26 this goes through the inspector: an attached
 *   debugger sees each collection as a console profile, and `--permission` needs `--allow-inspector`. On Windows,
 *   Node 20's profiler is reported to keep one core busy.
 * - A page or an Electron renderer needs the header `Document-Policy: js-profiling, js-profiling-mode=eager`. Its
 *   samples arrive about a second after a hitch, or when `dispose()` resolves.
 *
 * Rejects with an `Error` where sampling is not possible, or if the profiler is already watched. Rejects with a
 * `TypeError` or `RangeError` for a bad argument, such as a profiler whose `source` is not `globalClock`.
 *
 * @example
 * const profiler = new Profiler();
 * await using watch = await watchHitches(profiler, { after: 25 });
 */
export async function watchHitches(
  profiler: Profiler,
  options: WatchHitchesOptions = {},
): Promise<HitchWatch> {
  const recorder = recorderOf(profiler);
  const { after = 25 } = checkOptions(options, ['after']);
  checkBetween('after', after, 1, MAX_AFTER);
  if (recorder.source !== undefined) throw new TypeError('profiler must have globalClock as its source');
  if (recorder.watcher !== undefined) throw new Error('This profiler is already watched');

  // An Electron renderer may have Node's modules, but its inspector belongs to Chromium.
  const isNode = typeof globalThis.process?.getBuiltinModule === 'function';
  const start = isNode && Reflect.get(process, 'type') !== 'renderer' ? startV8Profiler : startSelfProfiling;
  let watcher: HitchWatcher;
  try {
    watcher = new HitchWatcher(now, after, start, (sample) => recorder.addSample(sample));
  } catch (cause) {
    throw new Error(`Cannot watch for hitches: ${messageOf(cause)}`, { cause });
  }
  recorder.watcher = watcher;
  const dispose = (): Promise<void> => {
    if (recorder.watcher === watcher) recorder.watcher = undefined;
    return watcher.dispose();
  };
  return { dispose, [Symbol.dispose]: dispose, [Symbol.asyncDispose]: dispose };
}
