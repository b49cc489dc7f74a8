import type { FrameRecord } from './frame-ring.js';
import { percentile } from './percentile.js';
import type { Recorder } from './recorder.js';
import { type KeptFrame, timeOf } from './slowest.js';
import type { Tally, ZoneTime } from './tally.js';

/** Milliseconds per frame. Percentiles are by nearest rank, so each is a time that occurred. All are 0 with no frames. */
interface Spread {
  readonly mean: number;
  readonly p50: number;
  readonly p95: number;
  readonly p99: number;
  readonly max: number;
}

/** The window's frames, each timed from its start to the start of the next. */
export interface FrameReport extends Spread {
  readonly count: number;
  /** 1000 / `mean`. */
  readonly fps: number;
  /** The 1% low, in frames per second: 1000 / the mean time of the slowest 1% of frames, rounded up to whole frames. */
  readonly onePercentLow: number;
  /** Slots that passed without a frame. */
  readonly missed: number;
}

/** `count`, `total` and `self` are sums over the window. The rest is its total per frame, 0 where it did not run. */
export interface ZoneReport extends ZoneTime, Spread {}

/** One of the longest frames since the profiler was made or reset. Times are in milliseconds. */
export interface SlowFrame {
  /** Counts from 0. */
  readonly index: number;
  /** On the source's clock. */
  readonly start: number;
  readonly time: number;
  /** The garbage collections in it. Their time is also part of the zones that they interrupted. */
  readonly gc: number;
  /** Most self time first. */
  readonly zones: ZoneTime[];
}

/** What `Profiler.report()` returns: plain data, ready for JSON. Times are in milliseconds. */
export interface ProfileReport {
  readonly frames: FrameReport;
  /** Most self time first. */
  readonly zones: ZoneReport[];
  /** Longest first. They may be older than the window. */
  readonly slowest: SlowFrame[];
  /** The window's garbage collections, where the runtime reports them. */
  readonly gc: { readonly count: number; readonly total: number; readonly max: number };
  /** Spans of the window that the ring had no room for. The timeline lacks them; the figures do not. */
  readonly droppedSpans: number;
}

export function buildReport(recorder: Recorder, tallies: readonly Tally[]): ProfileReport {
  const window = recorder.frames.all();
  const pauses = recorder
    .collections()
    .filter(
      ({ start }) => window.length > 0 && start >= window[0].start && start < window[window.length - 1].end,
    )
    .map(timeOf);
  const scratch = new Float64Array(window.length);
  return {
    frames: frameReport(window),
    zones: tallies.map((tally) => zoneReport(tally, recorder.frames.first, scratch)).sort(bySelf),
    slowest: recorder.slowest.kept.map(slowFrame),
    gc: { count: pauses.length, total: sum(pauses), max: Math.max(0, ...pauses) },
    droppedSpans: recorder.stack.spans.lostSince(recorder.firstSpan),
  };
}

/** Tells which frames' times count. A partial frame's does only if it is already as long as most. */
export function countsIn(window: readonly FrameRecord[]): (frame: FrameRecord) => boolean {
  const median = percentile(sortedTimes(window.filter(({ partial }) => !partial)), 0.5);
  return (frame) => !frame.partial || timeOf(frame) >= median;
}

function sortedTimes(frames: readonly FrameRecord[]): Float64Array {
  return new Float64Array(frames.map(timeOf)).sort();
}

function frameReport(window: readonly FrameRecord[]): FrameReport {
  const times = sortedTimes(window.filter(countsIn(window)));
  return {
    count: window.length,
    fps: rateOf(times),
    onePercentLow: rateOf(times.subarray(times.length - Math.ceil(times.length / 100))),
    ...spreadOf(times),
    missed: sum(window.map(({ missed }) => missed)),
  };
}

function zoneReport(tally: Tally, first: number, times: Float64Array): ZoneReport {
  let count = 0;
  let self = 0;
  for (let offset = 0; offset < times.length; offset++) {
    count += tally.countIn(first + offset);
    self += tally.selfIn(first + offset);
    times[offset] = tally.totalIn(first + offset);
  }
  return { name: tally.name, count, total: sum(times), self, ...spreadOf(times.sort()) };
}

function slowFrame({ frame, zones, collections }: KeptFrame): SlowFrame {
  return {
    index: frame.index,
    start: frame.start,
    time: timeOf(frame),
    gc: sum(collections.map(timeOf)),
    zones: zones.map((zone) => ({ ...zone })).sort(bySelf),
  };
}

function spreadOf(sorted: Float64Array): Spread {
  return {
    mean: sum(sorted) / Math.max(sorted.length, 1),
    p50: percentile(sorted, 0.5),
    p95: percentile(sorted, 0.95),
    p99: percentile(sorted, 0.99),
    max: percentile(sorted, 1),
  };
}

function rateOf(times: Float64Array): number {
  const total = sum(times);
  return total > 0 ? (1000 * times.length) / total : 0;
}

function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index];
  return total;
}

function bySelf(a: ZoneTime, b: ZoneTime): number {
  return b.self - a.self;
}
