import { percentile } from '../base/numbers.js';
import { type Capture, type CapturedFrame, clocksOf, spansOf, zonesOf } from './capture-format.js';
import { type FunctionTime, functionTimes } from './samples.js';
import { type ClockTime, durationOf, wasBlocked } from './slowest-frames.js';
import type { ZoneTime } from './zone-totals.js';

/**
 * Statistics of a time per frame, in milliseconds. Percentiles use the nearest rank, so each one is a time that
 * really occurred. All are 0 if there are no frames.
 */
export interface TimeStatistics {
  readonly mean: number;
  readonly p50: number;
  readonly p95: number;
  readonly p99: number;
  readonly max: number;
}

/** Statistics of the frames in the window. A frame lasts from its start to the start of the next frame. */
export interface FrameReport extends TimeStatistics {
  readonly count: number;
  /** Frames per second: 1000 / `mean`. */
  readonly fps: number;
  /** The 1% low, in frames per second: 1000 / the mean time of the slowest 1% of frames, rounded up to whole frames. */
  readonly onePercentLow: number;
  /** How many frame deadlines passed without a frame. */
  readonly missed: number;
}

/**
 * Statistics of one zone. `count`, `total` and `self` are sums over the window. `mean`, the percentiles and `max`
 * describe the zone's total time per frame. A frame in which the zone did not run counts as 0.
 */
export interface ZoneReport extends ZoneTime, TimeStatistics {}

/** One of the longest frames since the profiler was made or reset. Times are in milliseconds. */
export interface SlowFrame {
  /** The index of the frame. The first frame has index 0. */
  readonly index: number;
  /** When the frame began, read from the profiler's time source. */
  readonly start: number;
  /** The duration of the frame. */
  readonly time: number;
  /** The time spent in garbage collection. It is also included in the zones that were interrupted. */
  readonly gc: number;
  /** Sorted by self time, highest first. */
  readonly zones: ZoneTime[];
  /**
   * The CPU time that the thread used in the frame. For the rest of `time` it slept, waited or was kept from
   * running. Undefined where it is unknown, as without the addon.
   */
  readonly cpu: number | undefined;
  /** The functions that `watchHitches` saw, most time first. Empty unless the profiler was watched. */
  readonly functions: FunctionTime[];
  /** The named clocks whose systems and timers took the most time, at most 10, most time first. */
  readonly clocks: ClockTime[];
}

/** The async spans with one name. `count` and the statistics describe those that have ended. */
export interface AsyncReport extends TimeStatistics {
  readonly name: string;
  readonly count: number;
  /** How many are still running. */
  readonly running: number;
  /** For how many milliseconds the oldest of those has been running, or 0 if none is. */
  readonly runningFor: number;
}

/** Statistics of the time that a named clock's systems and timers together took in each frame of the window. */
export interface ClockReport extends TimeStatistics {
  /** The names from `loop.clock` down to it, such as `'room 7/player 2'`. */
  readonly name: string;
}

/** What `Profiler.report()` returns: plain data, ready for JSON. Times are in milliseconds. */
export interface ProfileReport {
  readonly frames: FrameReport;
  /** The time of each frame outside the zone `sleep`. It shows how much of the period is used. */
  readonly work: TimeStatistics;
  /** Sorted by self time, highest first. */
  readonly zones: ZoneReport[];
  /** The named clocks, highest `mean` first. */
  readonly clocks: ClockReport[];
  /** The slowest frames, longest first. They may be older than the window. */
  readonly slowest: SlowFrame[];
  /** The running async spans and the latest 10,000 ended ones, by name, longest first. They may be older than the window. */
  readonly async: AsyncReport[];
  /** The window's garbage collections, if the runtime reports them. */
  readonly gc: { readonly count: number; readonly total: number; readonly max: number };
  /** How many of the window's spans were overwritten. Flame charts and traces lack them. The statistics do not. */
  readonly droppedSpans: number;
}

/** Computes the report. It does not need the capture's spans. */
export function buildReport(capture: Capture): ProfileReport {
  const { frames } = capture;
  const pauses = frames.flatMap((frame) => spansOf(capture, frame.collections)).map(durationOf);
  const counted = frames.filter(statisticsFilter(frames));
  return {
    frames: frameReport(frames, sortedTimes(counted)),
    work: statisticsOf(Float64Array.from(counted, ({ work }) => work).sort()),
    zones: zoneReports(capture).sort(bySelfTime),
    clocks: clockReports(capture).sort((a, b) => b.mean - a.mean),
    slowest: capture.slowest.map((frame) => slowFrame(capture, frame)),
    async: asyncReports(capture),
    gc: { count: pauses.length, total: sum(pauses), max: pauses.reduce((a, b) => Math.max(a, b), 0) },
    droppedSpans: capture.droppedSpans,
  };
}

/**
 * Returns a test of whether a frame's duration belongs in the statistics. A partial frame would lower them, so it
 * is included only if it is at least as long as the median. A gap is never included.
 */
export function statisticsFilter(window: readonly CapturedFrame[]): (frame: CapturedFrame) => boolean {
  const median = percentile(sortedTimes(window.filter(({ partial }) => !partial)), 0.5);
  return (frame) => !frame.partial || (!isGap(frame) && durationOf(frame) >= median);
}

/** Samples come after their frame was recorded as a gap. They may show that it was a call that blocked. */
export function isGap({ gap, start, end, work, cpu, samples }: CapturedFrame): boolean {
  return (
    gap === true && !wasBlocked(end - start - work, Math.max(sum(samples.map(durationOf)), cpu ?? 0) - work)
  );
}

function sortedTimes(frames: readonly CapturedFrame[]): Float64Array {
  return new Float64Array(frames.map(durationOf)).sort();
}

function frameReport(window: readonly CapturedFrame[], times: Float64Array): FrameReport {
  return {
    count: window.length,
    fps: fpsOf(times),
    onePercentLow: onePercentLow(times),
    ...statisticsOf(times),
    missed: sum(window.map(({ missed }) => missed)),
  };
}

/** The times of a zone or a clock in the frames in which it ran. It is small if there are few such frames. */
class Series {
  #times = new Float64Array(8);
  #length = 0;

  add(time: number): void {
    if (this.#length === this.#times.length) {
      const old = this.#times;
      this.#times = new Float64Array(2 * old.length);
      this.#times.set(old);
    }
    this.#times[this.#length++] = time;
  }

  /** Overwrites `window`, which has an element for each frame. The frames in which it did not run count as 0. */
  statistics(window: Float64Array): TimeStatistics {
    const times = this.#times.subarray(0, Math.min(this.#length, window.length)).sort();
    window.fill(0).set(times, window.length - times.length);
    return statisticsOf(window);
  }
}

function zoneReports({ names, zones, frames }: Capture): ZoneReport[] {
  const sums = new Map(zones.map((id) => [id, { count: 0, total: 0, self: 0, times: new Series() }]));
  for (const { zones: rows } of frames) {
    for (let at = 0; at < rows.length; at += 4) {
      const zone = sums.get(rows[at]);
      if (zone === undefined) continue;
      zone.count += rows[at + 1];
      zone.total += rows[at + 2];
      zone.self += rows[at + 3];
      zone.times.add(rows[at + 2]);
    }
  }
  const window = new Float64Array(frames.length);
  return Array.from(sums, ([id, { times, ...zone }]) => ({
    name: names[id],
    ...zone,
    ...times.statistics(window),
  }));
}

function clockReports({ names, clocks = [], frames }: Capture): ClockReport[] {
  const series = new Map(clocks.map((id) => [id, new Series()]));
  for (const { clocks: pairs = [] } of frames)
    for (let at = 0; at < pairs.length; at += 2) series.get(pairs[at])?.add(pairs[at + 1]);
  const window = new Float64Array(frames.length);
  return Array.from(series, ([id, times]) => ({ name: names[id], ...times.statistics(window) }));
}

function asyncReports(capture: Capture): AsyncReport[] {
  const times = new Map<string, Record<'async' | 'running', number[]>>();
  for (const kind of ['async', 'running'] as const) {
    for (const span of spansOf(capture, capture[kind] ?? [])) {
      if (!times.has(span.name)) times.set(span.name, { async: [], running: [] });
      times.get(span.name)?.[kind].push(durationOf(span));
    }
  }
  return Array.from(times, ([name, { async, running }]) => ({
    name,
    count: async.length,
    ...statisticsOf(Float64Array.from(async).sort()),
    running: running.length,
    runningFor: running.reduce((a, b) => Math.max(a, b), 0),
  })).sort((a, b) => Math.max(b.max, b.runningFor) - Math.max(a.max, a.runningFor));
}

function slowFrame(capture: Capture, frame: CapturedFrame): SlowFrame {
  return {
    index: frame.index,
    start: frame.start,
    time: durationOf(frame),
    gc: sum(spansOf(capture, frame.collections).map(durationOf)),
    zones: zonesOf(capture, frame).sort(bySelfTime),
    cpu: frame.cpu ?? undefined,
    functions: functionTimes(capture, frame).map(({ name, url, line, column, time }) => ({
      name,
      url,
      line,
      column,
      time,
    })),
    clocks: clocksOf(capture, frame),
  };
}

function statisticsOf(sorted: Float64Array): TimeStatistics {
  return {
    mean: sum(sorted) / Math.max(sorted.length, 1),
    p50: percentile(sorted, 0.5),
    p95: percentile(sorted, 0.95),
    p99: percentile(sorted, 0.99),
    max: percentile(sorted, 1),
  };
}

/** The rate of the slowest 1% of frames. `sorted` holds the frame times in ascending order. */
export function onePercentLow(sorted: Float64Array): number {
  return fpsOf(sorted.subarray(sorted.length - Math.ceil(sorted.length / 100)));
}

function fpsOf(times: Float64Array): number {
  const total = sum(times);
  return total > 0 ? (1000 * times.length) / total : 0;
}

/** Adds the values up. */
export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index];
  return total;
}

function bySelfTime(a: ZoneTime, b: ZoneTime): number {
  return b.self - a.self;
}

/** A frame is explained only if it is longer than the median by this share, and by this many milliseconds. */
const MIN_EXCESS_SHARE = 0.25;
const MIN_EXCESS = 2;

/** Says whether a slow frame was spent computing or waiting. */
interface Explanation {
  /** True if the thread was not running for most of the extra time. */
  readonly stalled: boolean;
  readonly text: string;
}

/** Returns undefined for an ordinary frame, and for one whose CPU time is unknown. */
export function explainFrame({ start, end, cpu }: CapturedFrame, median: number): Explanation | undefined {
  const time = end - start;
  const excess = time - median;
  if (cpu === null || excess < Math.max(median * MIN_EXCESS_SHARE, MIN_EXCESS)) return undefined;
  // An ordinary frame also sleeps. So only the time beyond both the median and the CPU time was lost by waiting.
  const stalled = time - Math.max(cpu, median) > excess / 2;
  const text = stalled
    ? `The thread was not running for ${(time - cpu).toFixed(1)} ms: the machine was busy, or a call blocked.`
    : `The thread was running for ${cpu.toFixed(1)} ms: the program's own work made this frame slow.`;
  return { stalled, text };
}
