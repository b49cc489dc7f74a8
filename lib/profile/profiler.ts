import { type Subscription, subscription } from '../base/subscription.js';
import {
  badType,
  checkBoolean,
  checkFunction,
  checkInteger,
  checkOptions,
  checkPositive,
  checkString,
} from '../checks/arguments.js';
import { now } from '../clock/global-clock.js';
import { isRealTimeOf } from '../clock/real-time.js';
import { checkSource, type TimeSource } from '../clock/time-source.js';
import type { Capture, ProfileCapture } from './capture-format.js';
import { ClockZones } from './clock-zones.js';
import { Counter } from './counter.js';
import { formatHtml } from './html/document.js';
import { LoopProbe } from './loop-probe.js';
import { type ProfiledLoop, ProfileRecorder } from './profile-recorder.js';
import { buildReport, type ProfileReport } from './report.js';
import { applyProcessMaps } from './source-maps/process-maps.js';
import { MAX_SPANS } from './span-ring.js';
import { formatTable } from './table.js';
import { copyCapture, takeCapture } from './take-capture.js';
import { formatTrace } from './trace.js';
import { type OverBudget, Zone } from './zone.js';
import { SLEEP } from './zone-totals.js';

/** The largest value of the `frames` option. */
export const MAX_FRAMES = 100_000;
const MAX_SLOWEST = 100;
/** Under a loop, "sleep" is the loop's own zone. The user's zone of that name is recorded under this one. */
const USERS_SLEEP = `zone: ${SLEEP}`;

/** Options of a `Profiler`. */
export interface ProfilerOptions {
  /**
   * The size of the window: how many of the latest frames a report covers, from 1 to 100,000. Each zone takes 32 bytes
   * per frame, and each counter 8. Default 600.
   */
  frames?: number;
  /**
   * How many spans are kept for `toHtml` and `toTrace`, from 1 to 1,000,000. A span is one run of a zone, and
   * takes 24 bytes. Default 100,000.
   */
  spans?: number;
  /** How many of the longest frames to keep with their zones, from 0 to 100. Default 5. */
  slowest?: number;
  /**
   * Named clocks down to this many levels below `loop.clock` get a zone. Deeper ones count toward their ancestor.
   * Unnamed clocks are not counted as levels. At most 1,000 live clocks get a zone. Default `Infinity`.
   */
  clockDepth?: number;
  /** The title of the HTML page, and the name of this profiler's track in a trace. Default `'main'`. */
  name?: string;
  /** Whether to start measuring at once. Default `true`. */
  enabled?: boolean;
  /** The clock to read, which must also be the loop's. Default `globalClock`. */
  source?: TimeSource;
}

/** Options of `Profiler.zone`. */
export interface ZoneOptions {
  /** Sets the zone's `budget`, in milliseconds per frame. By default the budget does not change. */
  budget?: number;
}

/** Work that {@link Profiler.beginAsync} is timing. Ending it twice is harmless. */
export interface AsyncSpan extends Disposable {
  /** Ends the span, and records it. */
  end(): void;
  /** The same as `end`. */
  dispose(): void;
}

/** Returns a profiler's recorder, for the overlay and the hitch watch. Throws a `TypeError` for anything else. */
export let recorderOf: (profiler: Profiler) => ProfileRecorder;

/**
 * Measures how long named parts of the code, called zones, take in each frame. Its memory use does not grow
 * with time. It serves one running `GameLoop` at a time, and a second loop throws when it starts.
 *
 * @example
 * const profiler = new Profiler();
 * const loop = new GameLoop({ fps: 60, profiler });
 * loop.addSystem({ name: 'physics', update: () => {} }); // Each system gets a zone.
 * loop.clock.after(100, () => loop.stop());
 * await loop.run();
 * console.log(profiler.toTable());
 */
export class Profiler implements Disposable {
  readonly #name: string;
  readonly #clockZones: ClockZones;
  readonly #recorder: ProfileRecorder;

  static {
    recorderOf = (profiler: Profiler): ProfileRecorder =>
      profiler instanceof Profiler ? profiler.#recorder : badType('profiler', 'a Profiler', profiler);
  }

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: ProfilerOptions = {}) {
    checkOptions(options, ['frames', 'spans', 'slowest', 'clockDepth', 'name', 'enabled', 'source']);
    const { frames = 600, spans = 100_000, slowest = 5, clockDepth = Infinity } = options;
    const { name = 'main', enabled = true, source } = options;
    this.#name = checkString('name', name);
    this.#recorder = new ProfileRecorder(ownSource(source), checkBoolean('enabled', enabled), {
      frames: checkInteger('frames', frames, 1, MAX_FRAMES),
      spans: checkInteger('spans', spans, 1, MAX_SPANS),
      slowest: checkInteger('slowest', slowest, 0, MAX_SLOWEST),
    });
    this.#clockZones = new ClockZones(this.#recorder, checkInteger('clockDepth', clockDepth, 0));
  }

  /**
   * Whether the profiler is measuring. Turning it off keeps the results so far. You may set it at any time,
   * even inside a zone. Setting it throws a `TypeError` for a value that is not a boolean. Turning it off
   * ends the frame, so it also rethrows errors from `onOverBudget` listeners.
   */
  get enabled(): boolean {
    return this.#recorder.stack.enabled;
  }

  set enabled(enabled: boolean) {
    if (checkBoolean('enabled', enabled)) this.#recorder.enable();
    else this.#recorder.disable();
    this.#recorder.notifyOverBudget();
  }

  /** The duration of the last finished frame in milliseconds, or 0 if no frame has finished. */
  get last(): number {
    const { frames } = this.#recorder;
    return frames.durationOf(frames.next - 1);
  }

  /**
   * Returns the zone called `name`, and creates it on first use. This also gives you a system's zone. A system
   * that is named like a zone of the loop gets the prefix `system: `. Under a loop, your own zone `sleep` is listed as
   * `zone: sleep`. Throws a `TypeError` or `RangeError` for a bad argument.
   */
  zone(name: string, options?: ZoneOptions): Zone {
    checkString('name', name);
    const budget = options === undefined ? undefined : checkOptions(options, ['budget']).budget;
    if (budget !== undefined) checkPositive('budget', budget);
    const { zones, hasLoop } = this.#recorder;
    const key = name === SLEEP && hasLoop ? USERS_SLEEP : name;
    const zone = zones.get(key) ?? new Zone(key, this.#recorder, zones);
    if (budget !== undefined) zone.budget = budget;
    return zone;
  }

  /**
   * Returns the counter called `name`, and creates it on first use. Throws a `TypeError` if `name` is not a string.
   *
   * @example
   * const profiler = new Profiler();
   * profiler.counter('entities').set(250);
   */
  counter(name: string): Counter {
    checkString('name', name);
    const { counters, frames } = this.#recorder;
    return counters.get(name) ?? new Counter(name, frames.capacity, counters);
  }

  /**
   * Starts timing work that may overlap other work and last for many frames. It changes no zone's or frame's figures.
   * Until it ends, every output shows it as running. It is recorded if the profiler is enabled at both of its ends.
   * The latest 10,000 ended spans are kept, and the oldest 10,000 running ones are listed.
   * Throws a `TypeError` if `name` is not a string.
   *
   * @example
   * const profiler = new Profiler();
   * const load = profiler.beginAsync('load level');
   * await Promise.resolve();
   * load.end();
   */
  beginAsync(name: string): AsyncSpan {
    checkString('name', name);
    const span = subscription(this.enabled ? this.#recorder.beginAsync(name) : (): void => {});
    return { ...span, end: span.dispose };
  }

  /**
   * Ends a frame and begins the next. A `GameLoop` does this for you. `missed` is how many frame deadlines
   * passed without a frame since the last call, as a `FrameLimiter` reports it. Default 0.
   *
   * Throws a `TypeError` or `RangeError` for a bad `missed`, and rethrows errors from `onOverBudget` listeners.
   */
  frame(missed: number = 0): void {
    checkInteger('missed', missed, 0, Number.MAX_SAFE_INTEGER);
    this.#recorder.nextFrame(missed, true, 0, 'display');
    this.#recorder.notifyOverBudget();
  }

  /**
   * After each frame, calls `listener` once for each zone that took longer than its budget. Throws a `TypeError`
   * if `listener` is not a function.
   *
   * @example
   * const profiler = new Profiler();
   * profiler.zone('physics', { budget: 4 });
   * profiler.onOverBudget(({ name, time }) => console.warn(`${name} took ${time} ms`));
   */
  onOverBudget(listener: (event: OverBudget) => void): Subscription {
    const entry = { listener: checkFunction('listener', listener) };
    this.#recorder.budgetListeners.add(entry);
    return subscription(() => this.#recorder.budgetListeners.delete(entry));
  }

  /**
   * Copies the durations of the latest frames, in milliseconds and oldest first, to the start of `target`.
   * Returns how many were copied. It allocates nothing, so an overlay can call it in every frame. Throws a
   * `TypeError` if `target` is not a `Float32Array` or a `Float64Array`.
   */
  readFrameTimes(target: Float32Array | Float64Array): number {
    if (!(target instanceof Float32Array || target instanceof Float64Array))
      badType('target', 'a Float32Array or Float64Array', target);
    const { frames } = this.#recorder;
    const count = Math.min(target.length, frames.next - frames.first);
    for (let at = 0; at < count; at++) target[at] = frames.durationOf(frames.next - count + at);
    return count;
  }

  /** Returns statistics of the window, which is the latest `frames` finished frames. */
  report(): ProfileReport {
    return buildReport(this.#capture(false));
  }

  /**
   * Returns all that the profiler has recorded, as plain data that survives JSON and `postMessage`. It only copies
   * numbers, so a live server can afford it. `tickwright report` makes the table, the page and the trace from it.
   * Throws a `RangeError` if it would have over 36 million numbers, which is about what fits in a string of JSON.
   * A capture reaches that when `frames` times the number of zones is 9 million.
   *
   * @example
   * const profiler = new Profiler();
   * const json = JSON.stringify(profiler.capture());
   */
  capture(): ProfileCapture {
    return copyCapture(this.#capture(true, true));
  }

  /** Returns the slowest frames and the top 15 zones as a table for a terminal, without colours. */
  toTable(): string {
    return formatTable(this.#capture(false));
  }

  /**
   * Returns an offline HTML page with the frame times, a histogram, the zones and each frame's flame chart. To stay
   * under 30 MB, it summarises the old ordinary frames of a large window, and says so. The statistics, each zone's worst
   * frame and the slowest frames stay exact. It has at most 200 counters and 1,000 clocks. It also has at most 20,000
   * zones, 400 characters of a name and 30,000 spans of a frame, and halves these three limits until it fits.
   * The page needs a browser from 2024 or later.
   */
  toHtml(): string {
    return formatHtml(this.#capture(true));
  }

  /**
   * Returns the window and the slowest frames as JSON in Chrome's trace event format, for Perfetto or DevTools.
   * Throws a `RangeError` if that would be over 512 MB, which is about 5 million spans.
   */
  toTrace(): string {
    return formatTrace(this.#capture(true, true));
  }

  /**
   * Forgets every frame, including the slowest. Call it after loading a level, for example. The zones stay, and
   * frame indexes do not restart at 0.
   */
  reset(): void {
    this.#recorder.reset();
  }

  /** Disables the profiler, removes its zones, counters and listeners, and ends its hitch watch. */
  dispose(): void {
    const recorder = this.#recorder;
    recorder.budgetListeners.clear();
    recorder.otherThreads.clear();
    this.enabled = false;
    for (const registry of [recorder.zones, recorder.clockHistories, recorder.counters])
      for (const entry of registry.values()) entry.dispose();
    recorder.watcher?.dispose();
    recorder.watcher = undefined;
  }

  /** The same as `dispose()`, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal Connects a `GameLoop` to this profiler. Throws a `TypeError` if the loop has another source. */
  loopProbe(source?: TimeSource, loop: ProfiledLoop = { running: false }): LoopProbe {
    const recorder = this.#recorder;
    if (ownSource(source) !== recorder.source)
      throw new TypeError(
        'profiler must have the same source as the loop; pass it as new Profiler({ source })',
      );
    const usersSleep = recorder.hasLoop ? undefined : recorder.zones.get(SLEEP);
    if (usersSleep !== undefined) {
      usersSleep.totals.name = USERS_SLEEP;
      recorder.zones.set(USERS_SLEEP, usersSleep).delete(SLEEP);
    }
    recorder.hasLoop = true;
    return new LoopProbe(recorder, this.#clockZones, loop);
  }

  #capture(withSpans: boolean, withThreads: boolean = false): Capture {
    const threads = withThreads ? [...this.#recorder.otherThreads].flatMap((read) => read()) : [];
    return applyProcessMaps(takeCapture(this.#recorder, this.#name, withSpans, threads));
  }
}

/** Returns undefined for the global clock. */
function ownSource(source: TimeSource | undefined): TimeSource | undefined {
  return source === undefined || isRealTimeOf(checkSource(source), now) ? undefined : source;
}
