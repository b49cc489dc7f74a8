import { percentile } from '../base/numbers.js';
import {
  type Capture,
  type CapturedFrame,
  type ClockTime,
  clocksOf,
  type FunctionTime,
  spansOf,
  type ZoneTime,
  zonesOf,
} from './capture-format.js';
import { groupBy, sorted, sum } from './lists.js';
import { functionTimes } from './samples.js';
import { durationOf } from './span-ring.js';

/** Code that ran for fewer milliseconds did not block the thread. */
const MIN_BLOCK = 10;

/**
 * Statistics of a time per frame, in milliseconds. Percentiles use the nearest rank, so each one is a time that
 * really occurred. All are 0 if there are no frames.
 */
export interface TimeStatistics {
  /** The average time. */
  readonly mean: number;
  /** The median: half of the times are no longer. */
  readonly p50: number;
  /** 95% of the times are no longer. */
  readonly p95: number;
  /** 99% of the times are no longer. */
  readonly p99: number;
  /** The longest time. */
  readonly max: number;
}

/**
 * Statistics of the frames in the window. A frame lasts from its start to the start of the next frame. Stopping the loop
 * or disabling the profiler ends a frame early, and that frame's time counts only if it is at least the median.
 *
 * The late frames of a minimised window do not count. Nor does a pause that the loop discards, such as a suspend, unless
 * CPU time, zones or samples show that code ran for a quarter of it.
 */
export interface FrameReport extends TimeStatistics {
  /** How many frames the window has. */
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
   * running. Undefined without the addon, on Windows on ARM, and with a `source` other than `globalClock`.
   */
  readonly cpu: number | undefined;
  /** The functions that `watchHitches` saw, most time first. Empty unless the profiler was watched. */
  readonly functions: FunctionTime[];
  /** The named clocks whose systems and timers took the most time, at most 10, most time first. */
  readonly clocks: ClockTime[];
}

/** The async spans with one name. `count` and the statistics describe those that have ended. */
export interface AsyncReport extends TimeStatistics {
  /** The name of the spans. */
  readonly name: string;
  /** How many have ended. */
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
  /** The frame rate and the frame times. */
  readonly frames: FrameReport;
  /** The time of each frame outside the zone `sleep`. It shows how much of the period is used. */
  readonly work: TimeStatistics;
  /** Highest self time first. The zone of a system or clock that has ended stays while a recorded frame has it. */
  readonly zones: ZoneReport[];
  /** The named clocks, highest `mean` first. */
  readonly clocks: ClockReport[];
  /** The slowest frames, longest first. They may be older than the window. */
  readonly slowest: SlowFrame[];
  /** The running async spans and the latest 10,000 ended ones, by name, longest first. They may be older than the window. */
  readonly async: AsyncReport[];
  /**
   * How many garbage collections the window had, their total time and the longest. They are recorded only in Node, with
   * `globalClock`, and the latest 4,096 are kept. Node reports them when its event loop runs, so after `runSync()` let it
   * run once before the report. Once it has been blocked for one to two minutes, `frame()` pauses their recording.
   */
  readonly gc: { readonly count: number; readonly total: number; readonly max: number };
  /** How many of the window's spans were overwritten. Flame charts and traces lack them. The statistics do not. */
  readonly droppedSpans: number;
}

/** Computes the report. It does not need the capture's spans. */
export function buildReport(capture: Capture): ProfileReport {
  const { frames, droppedSpans } = capture;
  const pauses = sorted(frames.flatMap((frame) => spansOf(capture, frame.collections)).map(durationOf));
  const counted = frames.filter(statisticsFilter(frames));
  const times = sorted(counted.map(durationOf));
  return {
    frames: {
      count: frames.length,
      fps: fpsOf(times),
      onePercentLow: onePercentLow(times),
      ...statisticsOf(times),
      missed: sum(frames.map(({ missed }) => missed)),
    },
    work: statisticsOf(sorted(counted.map(({ work }) => work))),
    zones: zoneReports(capture).sort((a, b) => b.self - a.self),
    clocks: clockReports(capture).sort((a, b) => b.mean - a.mean),
    slowest: capture.slowest.map((frame) => slowFrame(capture, frame)),
    async: asyncReports(capture),
    gc: { count: pauses.length, total: sum(pauses), max: percentile(pauses, 1) },
    droppedSpans,
  };
}

/**
 * Returns a test of whether a frame's duration belongs in the statistics. A partial frame would lower them, so it
 * is included only if it is at least as long as the median. A gap is never included.
 */
export function statisticsFilter(window: readonly CapturedFrame[]): (frame: CapturedFrame) => boolean {
  const median = percentile(sorted(window.filter(({ partial }) => !partial).map(durationOf)), 0.5);
  return (frame) => !frame.partial || (!isGap(frame) && durationOf(frame) >= median);
}

/** Samples come after their frame was recorded as a gap. They may show that it was a call that blocked. */
export function isGap({ gap, start, end, work, cpu, samples }: CapturedFrame): boolean {
  const used = Math.max(sum(samples.map(durationOf)), cpu ?? 0) - work;
  return gap === true && !wasBlocked(end - start - work, used);
}

/**
 * Whether a long wait between frames was a hitch, given that code ran for `used` milliseconds of it. A quarter is enough,
 * because on a busy machine the thread gets only a part of a core.
 */
export function wasBlocked(wait: number, used: number): boolean {
  return used > Math.max(wait / 4, MIN_BLOCK);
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
  const [ended, running] = [capture.async, capture.running].map((flat) =>
    groupBy(spansOf(capture, flat), ({ name }) => name),
  );
  return Array.from(new Set([...ended.keys(), ...running.keys()]), (name) => {
    const [times, ages] = [ended, running].map((spans) => sorted(spans.get(name)?.map(durationOf) ?? []));
    const runningFor = percentile(ages, 1);
    return { name, count: times.length, ...statisticsOf(times), running: ages.length, runningFor };
  }).sort((a, b) => Math.max(b.max, b.runningFor) - Math.max(a.max, a.runningFor));
}

function slowFrame(capture: Capture, frame: CapturedFrame): SlowFrame {
  return {
    index: frame.index,
    start: frame.start,
    time: durationOf(frame),
    gc: sum(spansOf(capture, frame.collections).map(durationOf)),
    zones: zonesOf(capture, frame),
    cpu: frame.cpu ?? undefined,
    functions: functionTimes(capture, frame).map(({ self: _self, mapped: _mapped, ...entry }) => entry),
    clocks: clocksOf(capture, frame),
  };
}

function statisticsOf(times: Float64Array): TimeStatistics {
  const [p50, p95, p99, max] = [0.5, 0.95, 0.99, 1].map((share) => percentile(times, share));
  return { mean: sum(times) / Math.max(times.length, 1), p50, p95, p99, max };
}

/** The rate of the slowest 1% of frames. `times` must be in ascending order. */
export function onePercentLow(times: Float64Array): number {
  return fpsOf(times.subarray(times.length - Math.ceil(times.length / 100)));
}

function fpsOf(times: Float64Array): number {
  const total = sum(times);
  return total > 0 ? (1000 * times.length) / total : 0;
}

/** A frame is explained only if it is longer than the median by this share, and by this many milliseconds. */
const MIN_EXCESS_SHARE = 0.25;
const MIN_EXCESS = 2;

/**
 * Says whether a slow frame was spent computing, or was `stalled`: the thread was not running for most of the extra time.
 * Returns undefined for an ordinary frame, and for one whose CPU time is unknown.
 */
export function explainFrame(
  { start, end, cpu }: CapturedFrame,
  median: number,
): { stalled: boolean; text: string } | undefined {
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
