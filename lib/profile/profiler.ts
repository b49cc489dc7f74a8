import {
  badType,
  checkBoolean,
  checkFunction,
  checkInteger,
  checkOptions,
  checkPositive,
  checkString,
} from '../checks/arguments.js';
import { throwAll } from '../checks/errors.js';
import { globalClock } from '../clock/global-clock.js';
import { checkSource, type TimeSource } from '../clock/time-source.js';
import { type Subscription, subscription } from '../game-clock/subscription.js';
import { LoopProbe } from './loop-probe.js';
import { pageData } from './page/data.js';
import { formatHtml } from './page/html.js';
import { type OverBudget, Recorder } from './recorder.js';
import { buildReport, type ProfileReport } from './report.js';
import { formatTable } from './table.js';
import { readTimeline, type ThreadTimeline } from './timeline.js';
import { formatTrace } from './trace.js';
import { ProfilerZone, type Zone } from './zone.js';

export const MAX_FRAMES = 100_000;
const MAX_SPANS = 1_000_000;
const MAX_SLOWEST = 100;

/** Options of a `Profiler`. */
export interface ProfilerOptions {
  /** The window: how many of the latest frames a report covers, up to 100,000. Default 600. */
  frames?: number;
  /** How many passes through zones the timeline holds, up to a million, at 24 bytes each. Default 100,000. */
  spans?: number;
  /** How many of the longest frames to keep with their zones, up to 100. Default 5. */
  slowest?: number;
  /** Labels its track in a trace, and its page. Default `'main'`. */
  name?: string;
  /** Default true. */
  enabled?: boolean;
  /** Default `globalClock`. With any other, garbage collections are left out. */
  source?: TimeSource;
}

/** Options of `Profiler.zone`. */
export interface ZoneOptions {
  /** Sets the zone's `budget`, in milliseconds per frame. */
  budget?: number;
}

/** Times named zones of code, frame by frame, in a fixed amount of memory. */
export class Profiler implements Disposable {
  readonly #name: string;
  readonly #recorder: Recorder;
  readonly #zones = new Map<string, ProfilerZone>();
  readonly #listeners = new Set<{ listener: (event: OverBudget) => void }>();
  readonly #otherThreads = new Set<{ read: () => readonly ThreadTimeline[] }>();

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: ProfilerOptions = {}) {
    checkOptions(options, ['frames', 'spans', 'slowest', 'name', 'enabled', 'source']);
    const { frames = 600, spans = 100_000, slowest = 5 } = options;
    const { name = 'main', enabled = true, source = globalClock } = options;
    this.#name = checkString('name', name);
    this.#recorder = new Recorder(checkSource(source), checkBoolean('enabled', enabled), {
      frames: checkInteger('frames', frames, 1, MAX_FRAMES),
      spans: checkInteger('spans', spans, 1, MAX_SPANS),
      slowest: checkInteger('slowest', slowest, 0, MAX_SLOWEST),
    });
  }

  /** While false nothing is measured, and what was measured stays. It may change at any time, even inside a zone. */
  get enabled(): boolean {
    return this.#recorder.stack.enabled;
  }

  set enabled(enabled: boolean) {
    if (checkBoolean('enabled', enabled)) this.#recorder.enable();
    else this.#recorder.disable();
    this.#announce();
  }

  /** The milliseconds of the last finished frame; 0 if there is none. */
  get last(): number {
    const { frames } = this.#recorder;
    return frames.timeOf(frames.next - 1);
  }

  /** The zone of that name, made if there is none. Throws a `TypeError` or `RangeError` for a bad argument. */
  zone(name: string, options?: ZoneOptions): Zone {
    checkString('name', name);
    const budget = options === undefined ? undefined : checkOptions(options, ['budget']).budget;
    if (budget !== undefined) checkPositive('budget', budget);
    const zone = this.#zoneOf(name);
    if (budget !== undefined) zone.budget = budget;
    return zone;
  }

  /**
   * Ends a frame and begins the next; a `GameLoop` does so itself. `missed` is the slots passed over since the
   * last call, as in a `FrameLimiter`'s frame; default 0. Throws for a bad one, and what budget listeners threw.
   */
  frame(missed: number = 0): void {
    checkInteger('missed', missed, 0, Number.MAX_SAFE_INTEGER);
    this.#recorder.boundary(missed, true);
    this.#announce();
  }

  /** Calls `listener` once a frame has ended, for each zone that exceeded its budget in it. */
  onOverBudget(listener: (event: OverBudget) => void): Subscription {
    const entry = { listener: checkFunction('listener', listener) };
    this.#listeners.add(entry);
    return subscription(() => this.#listeners.delete(entry));
  }

  /**
   * Copies the latest frames' milliseconds to the start of `target`, oldest first, and returns how many. It
   * allocates nothing, so an overlay can call it every frame. Throws a `TypeError` for any other target.
   */
  readFrameTimes(target: Float32Array | Float64Array): number {
    if (!(target instanceof Float32Array || target instanceof Float64Array))
      badType('target', 'a Float32Array or Float64Array', target);
    const { frames } = this.#recorder;
    const count = Math.min(target.length, frames.next - frames.first);
    for (let at = 0; at < count; at++) target[at] = frames.timeOf(frames.next - count + at);
    return count;
  }

  /** The figures of the window's finished frames. */
  report(): ProfileReport {
    const tallies = Array.from(this.#zones.values(), (zone) => zone.tally);
    return buildReport(this.#recorder, tallies);
  }

  /** The report as a table for a terminal, without colours. */
  toTable(): string {
    return formatTable(this.report());
  }

  /** One offline page, with the frame times, their histogram, the zones and each frame's flame chart. */
  toHtml(): string {
    return formatHtml(pageData(this.#name, this.report(), this.#recorder));
  }

  /** The window and the slowest frames as JSON in Chrome's trace event format, for Perfetto or DevTools. */
  toTrace(): string {
    return formatTrace([this.timeline(), ...[...this.#otherThreads].flatMap(({ read }) => read())]);
  }

  /** Forgets every frame, the slowest too, as after loading a level. Zones stay, and frames' indexes count on. */
  reset(): void {
    this.#recorder.reset();
  }

  /** Disables it, and removes its zones and listeners. */
  dispose(): void {
    this.#listeners.clear();
    this.#otherThreads.clear();
    this.enabled = false;
    for (const zone of this.#zones.values()) zone.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal What `toTrace` shows of this thread. */
  timeline(): Required<ThreadTimeline> {
    return readTimeline(this.#name, this.#recorder);
  }

  /** @internal Each `toTrace` calls `read`, and gives every thread that it returns a track. */
  addThreads(read: () => readonly ThreadTimeline[]): Subscription {
    const entry = { read };
    this.#otherThreads.add(entry);
    return subscription(() => this.#otherThreads.delete(entry));
  }

  /** @internal */
  loopProbe(): LoopProbe {
    return new LoopProbe(
      this.#recorder,
      (name) => this.#zoneOf(name),
      () => this.#announce(),
    );
  }

  #zoneOf(name: string): ProfilerZone {
    return this.#zones.get(name) ?? new ProfilerZone(name, this.#recorder, this.#zones);
  }

  #announce(): void {
    const { overruns } = this.#recorder;
    if (overruns.length === 0) return;
    const errors: unknown[] = [];
    for (const event of overruns.splice(0)) {
      for (const entry of [...this.#listeners]) {
        try {
          if (this.#listeners.has(entry)) entry.listener(event);
        } catch (error) {
          errors.push(error);
        }
      }
    }
    throwAll(errors);
  }
}
