import { allFrames, type Capture, type CapturedFrame, spansOf } from '../capture-format.js';
import { buildReport, isGap, type ProfileReport, statisticsFilter, sum } from '../report.js';
import { heaviestPaths } from '../samples.js';
import { durationOf } from '../slowest-frames.js';
import { type FrameDetail, frameDetail, rounded } from './frame-detail.js';

/** The most bytes of data, which leaves the page under 30 MB. The limits below are halved until the data fits. */
const MAX_BYTES = 29.9e6;
const MAX_NAME_LENGTH = 400;
const MAX_ZONES = 20_000;
/** The most peaks of zones, and the most values of counters. */
const MAX_PEAKS = 120_000;
/** The most boxes of one kind in all the slowest frames together. */
const MAX_BOXES = 150_000;
/** How many characters the names and the frames' details may take. */
const MAX_DETAIL = 15e6;
/** The most counters that are drawn. It is not halved. */
const MAX_COUNTERS = 200;
/** The most rows in the table of clocks. It is not halved. */
const MAX_CLOCKS = 1000;

/** How a frame counts. The statistics leave out a frame that was cut short, and a gap that the loop discarded. */
export const enum FrameKind {
  Counted,
  CutShort,
  Gap,
}

/** What the page has of every frame. A summarised frame has no `boxes`, and only the zones that peak in it. */
export type FrameRow = [
  index: number,
  start: number,
  time: number,
  work: number,
  missed: number,
  collections: number,
  kind: FrameKind,
  detail?: FrameDetail,
];

/** All the data that is embedded in the page. Times are in milliseconds, from the start of the oldest frame. */
export interface PageData {
  readonly title: string;
  readonly report: Omit<ProfileReport, 'slowest' | 'async'>;
  /** How many zones, clocks and counters were left out to keep the page small. */
  readonly omitted: Record<'zones' | 'clocks' | 'counters', number>;
  /** All names. The report's zones come first, in the report's order. */
  readonly names: string[];
  /** The slowest frames from before the window, and then the window. */
  readonly frames: FrameRow[];
  /** Longest first, each with the end of its heaviest call path, if it was sampled. */
  readonly slowest: [index: number, cause: string][];
  /** For each zone of the report, the position in the window of the frame that has its `max`, or -1. */
  readonly worst: number[];
  /** In each block of this many frames, the longest frame and each zone's peak are kept. */
  readonly block: number;
  /** How many frames share one value of a counter. */
  readonly counterBlock: number;
  readonly counters: CounterPeaks[];
  /** The async spans, longest first. */
  readonly async: [name: number, start: number, time: number, running: boolean][];
  /** For each name of async spans: `mean` to `max` of those that have ended. */
  readonly asyncFigures: [name: number, ...times: number[]][];
  /** The `spans` option that would have kept every span. */
  readonly spansNeeded: number;
}

/** Converts a capture to the form that the page draws. If it is large, old ordinary frames are summarised. */
export function pageData(capture: Capture): PageData {
  const report = buildReport(capture);
  for (let scale = 1; ; scale /= 2) {
    const data = scaledData(capture, report, scale);
    if (new TextEncoder().encode(embed(data)).length <= MAX_BYTES) return data;
  }
}

/** Returns JSON in which every "<" is escaped, so that a name cannot close the script element or open an HTML comment. */
export function embed(value: unknown): string {
  return JSON.stringify(value).replaceAll('<', '\\u003c');
}

/** `scale` multiplies the limits. */
function scaledData(
  capture: Capture,
  { async, slowest: _, ...whole }: ProfileReport,
  scale: number,
): PageData {
  const { frames, slowest } = capture;
  const half = Math.max(Math.floor((MAX_NAME_LENGTH * scale) / 2), 10);
  const short = (name: string): string =>
    name.length > 2 * half ? `${name.slice(0, half)}…${name.slice(-half)}` : name;
  const named = <Row extends { name: string }>(rows: readonly Row[], most: number): Row[] =>
    rows.slice(0, most).map((row) => ({ ...row, name: short(row.name) }));
  const report = {
    ...whole,
    zones: named(whole.zones, MAX_ZONES * scale),
    clocks: named(whole.clocks, MAX_CLOCKS),
  };
  const ids = new Map(report.zones.map((_, id) => [whole.zones[id].name, id]));
  let size = 0;
  const idOf = (name: string): number => {
    if (ids.has(name)) return ids.get(name) as number;
    size += embed(short(name)).length;
    return ids.set(name, ids.size).size - 1;
  };
  const all = allFrames(capture);
  const window = all.slice(all.length - frames.length);
  const blockFor = (list: readonly number[]): number =>
    Math.ceil((frames.length * list.length) / (MAX_PEAKS * scale)) || 1;
  const block = blockFor(capture.zones);
  const counterIds = capture.counters.slice(0, MAX_COUNTERS);
  const counterBlock = blockFor(counterIds);
  const peaks = zonePeaks(
    capture,
    block,
    capture.names.map((name) => ids.has(name)),
  );
  const worst: Peak[] = [];
  for (const list of peaks)
    list.forEach((peak, name) => {
      const id = idOf(capture.names[name]);
      if (peak.total > (worst[id]?.total ?? -1)) worst[id] = peak;
    });

  const maxBoxes = Math.ceil((MAX_BOXES * scale) / Math.max(slowest.length, 5));
  const context = { capture, median: report.frames.p50, maxBoxes, idOf };
  const details = new Map<number, FrameDetail>();
  const keep = (list: readonly CapturedFrame[], share: number): void => {
    for (const frame of list) {
      if (size > share * scale * MAX_DETAIL) return;
      if (details.has(frame.index)) continue;
      details.set(frame.index, frameDetail(context, frame));
      size += JSON.stringify(details.get(frame.index)).length;
    }
  };
  const longestFirst = (list: CapturedFrame[]): CapturedFrame[] =>
    list.sort((a, b) => durationOf(b) - durationOf(a));
  keep(slowest, Infinity);
  keep(
    worst.flatMap(({ at }) => window[at]),
    0.4,
  );
  keep(longestFirst(window.filter(({ samples }) => samples.length > 0)), 0.5);
  keep(longestFirst(peaks.map((_, at) => longestFirst(window.slice(at * block, (at + 1) * block))[0])), 0.8);
  keep(window.toReversed(), 1);
  for (const list of peaks)
    list.forEach(({ at, self, total }, name) => {
      const detail = details.get(window[at].index) ?? { zones: [] };
      details.set(window[at].index, detail);
      if (!detail.boxes) detail.zones.push([idOf(capture.names[name]), rounded(self), rounded(total)]);
    });

  const counts = statisticsFilter(frames);
  const origin = all[0]?.start ?? 0;
  const spans = [capture.async, capture.running].flatMap((flat = [], running) =>
    spansOf(capture, flat).map((span): PageData['async'][number] => [
      idOf(span.name),
      rounded(span.start - origin),
      rounded(durationOf(span)),
      running === 1,
    ]),
  );
  return {
    title: short(capture.name),
    report,
    omitted: {
      zones: whole.zones.length - report.zones.length,
      clocks: whole.clocks.length - report.clocks.length,
      counters: capture.counters.length - counterIds.length,
    },
    names: Array.from(ids.keys(), short),
    frames: all.map(
      (frame): FrameRow => [
        frame.index,
        rounded(frame.start - origin),
        rounded(durationOf(frame)),
        rounded(frame.work),
        frame.missed,
        frame.collections.length / 3,
        isGap(frame) ? FrameKind.Gap : counts(frame) ? FrameKind.Counted : FrameKind.CutShort,
        details.get(frame.index),
      ],
    ),
    slowest: slowest.map((frame) => [frame.index, short(causeOf(capture, frame))]),
    worst: report.zones.map((_, id) => worst[id]?.at ?? -1),
    block,
    counterBlock,
    counters: named(counterPeaks({ ...capture, counters: counterIds }, counterBlock), MAX_COUNTERS),
    async: spans.sort((a, b) => b[2] - a[2]),
    asyncFigures: async.map(({ name, mean, p50, p95, p99, max }) => [
      idOf(name),
      ...[mean, p50, p95, p99, max].map(rounded),
    ]),
    spansNeeded: capture.droppedSpans + sum([capture, ...frames].map(({ spans }) => spans.length / 3)),
  };
}

/** Names the two innermost calls of the heaviest path. Those of the runtime count only if there are no others. */
function causeOf(capture: Capture, frame: CapturedFrame): string {
  const calls = heaviestPaths(capture, frame)[0]?.calls ?? [];
  const own = calls.filter(({ url }) => !/^(node:|$)/.test(url));
  return (own.length > 0 ? own : calls)
    .slice(0, 2)
    .map(({ name }) => name)
    .join(' ← ');
}

/** A zone in the frame where its total time is highest. `at` is the frame's position in the window. */
interface Peak {
  readonly at: number;
  readonly self: number;
  readonly total: number;
}

/** For each block of `size` frames, returns the peak of each wanted zone, at the index of its name in the capture. */
function zonePeaks({ frames }: Capture, size: number, wanted: readonly boolean[]): Peak[][] {
  const blocks: Peak[][] = [];
  frames.forEach(({ zones }, at) => {
    if (at % size === 0) blocks.push([]);
    const peaks = blocks[blocks.length - 1];
    for (let row = 0; row < zones.length; row += 4) {
      const total = zones[row + 2];
      if (wanted[zones[row]] && total > (peaks[zones[row]]?.total ?? -1))
        peaks[zones[row]] = { at, self: zones[row + 3], total };
    }
  });
  return blocks;
}

/** A counter's highest value in each block of frames, or null where it had none. */
interface CounterPeaks {
  readonly name: string;
  readonly values: (number | null)[];
}

/** Uses blocks of `size` frames. It leaves out the counters that were never set. */
function counterPeaks({ names, counters, frames }: Capture, size: number): CounterPeaks[] {
  const lists = new Map(
    counters.map((id) => [id, new Array<number | null>(Math.ceil(frames.length / size)).fill(null)]),
  );
  frames.forEach(({ counters: pairs }, at) => {
    const block = Math.floor(at / size);
    for (let pair = 0; pair < pairs.length; pair += 2) {
      const values = lists.get(pairs[pair]);
      if (values) values[block] = Math.max(values[block] ?? -Infinity, pairs[pair + 1]);
    }
  });
  return Array.from(lists, ([id, values]) => ({ name: names[id], values })).filter(({ values }) =>
    values.some((value) => value !== null),
  );
}
