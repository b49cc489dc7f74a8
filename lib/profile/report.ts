import { groupBy, sorted, sum } from '../base/lists.js';
import { percentile, resized } from '../base/numbers.js';
import { type Capture, type CapturedFrame, type FunctionTime, spansOf } from './capture-format.js';
import { functionTimes } from './samples.js';
import { durationOf } from './span-ring.js';

/** Code that ran for fewer milliseconds did not block the thread. */
const MIN_BLOCK = 10;
/** How many clocks a slow frame lists. */
export const CLOCKS_PER_FRAME = 10;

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

/** The time that a zone took in one or more frames, in milliseconds. */
export interface ZoneTime {
  /** The zone's name. */
  readonly name: string;
  /** How many times the zone ended. */
  readonly count: number;
  /** The time including nested zones. If a zone is nested in itself, that time is counted once. */
  readonly total: number;
  /** The self time: the time excluding nested zones. */
  readonly self: number;
}

/** The time that a named clock's systems and timers took in one frame. */
export interface ClockTime {
  /** The names from `loop.clock` down to it, such as `'room 7/player 2'`. */
  readonly name: string;
  /** In milliseconds. */
  readonly time: number;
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
  const window = new Float64Array(frames.length);
  /** The frames in which a zone or a clock did not run count as 0. */
  const perFrame = (values: Float64Array): TimeStatistics => {
    const ran = values.subarray(0, window.length).sort();
    window.fill(0).set(ran, window.length - ran.length);
    return statisticsOf(window);
  };
  return {
    frames: {
      count: frames.length,
      fps: fpsOf(times),
      onePercentLow: onePercentLow(times),
      ...statisticsOf(times),
      missed: sum(frames.map(({ missed }) => missed)),
    },
    work: statisticsOf(sorted(counted.map(({ work }) => work))),
    zones: seriesOf(capture, 'zones', 2)
      .map(({ name, count, self, values }) => ({
        name,
        count,
        total: sum(values),
        self,
        ...perFrame(values),
      }))
      .sort((a, b) => b.self - a.self),
    clocks: seriesOf(capture, 'clocks')
      .map(({ name, values }) => ({ name, ...perFrame(values) }))
      .sort((a, b) => b.mean - a.mean),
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

/** The zones that ran in a frame, highest self time first. */
export function zonesOf({ names }: Capture, { zones: flat }: CapturedFrame): ZoneTime[] {
  const zones: ZoneTime[] = [];
  for (let at = 0; at < flat.length; at += 4)
    zones.push({ name: names[flat[at]], count: flat[at + 1], total: flat[at + 2], self: flat[at + 3] });
  return zones.sort((a, b) => b.self - a.self);
}

/** The named clocks that took the most time in a frame, most time first. */
export function clocksOf({ names }: Capture, { clocks: flat = [] }: CapturedFrame): ClockTime[] {
  const clocks: ClockTime[] = [];
  for (let at = 0; at < flat.length; at += 2) clocks.push({ name: names[flat[at]], time: flat[at + 1] });
  return clocks.sort((a, b) => b.time - a.time).slice(0, CLOCKS_PER_FRAME);
}

/**
 * For each zone, clock or counter, lists the figure at `field` of its rows in the window, oldest first. For a zone, it also
 * adds up `count` and `self`. The lists are typed arrays, because together they may not fit in the heap.
 */
export function seriesOf(capture: Capture, list: 'zones' | 'clocks' | 'counters', field: number = 1) {
  const blank = () => ({ count: 0, self: 0, length: 0, values: new Float64Array(8) });
  const all = new Map(capture[list]?.map((id) => [id, blank()]));
  const width = list === 'zones' ? 4 : 2;
  for (const frame of capture.frames) {
    const rows = frame[list] ?? [];
    for (let at = 0; at < rows.length; at += width) {
      const series = all.get(rows[at]);
      if (series === undefined) continue;
      if (series.length === series.values.length) series.values = resized(series.values, 2 * series.length);
      series.values[series.length++] = rows[at + field];
      if (width === 2) continue;
      series.count += rows[at + 1];
      series.self += rows[at + 3];
    }
  }
  return Array.from(all, ([id, { count, self, values, length }]) => {
    return { name: capture.names[id], count, self, values: values.subarray(0, length) };
  });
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

export function statisticsOf(times: Float64Array): TimeStatistics {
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
