import { groupBy, sum } from '../../base/lists.js';
import { type Capture, type CapturedFrame, spansOf } from '../capture-format.js';
import { clocksOf, explainFrame, zonesOf } from '../report.js';
import { callsOf, functionTimes, heaviestPaths, pathText, placeOf } from '../samples.js';
import { durationOf, type Span } from '../span-ring.js';

/** The most sampled functions that are listed for a frame. */
const MAX_FUNCTIONS = 100;

/** A span in a flame chart. `start` is measured from the start of the frame. */
export type Box = [name: number, depth: number, start: number, time: number, self: number];

/** A zone that ran in a frame. */
export type ZoneRow = [name: number, self: number, total: number];

/** What happened in a frame. Times are in milliseconds. A number that stands for text is an index into `names`. */
export interface FrameDetail {
  /** Highest self time first. These times are complete even if spans are missing. */
  readonly zones: ZoneRow[];
  /** Null if it is unknown. */
  readonly cpu: number | null;
  readonly explanation?: string;
  /** How many of its spans were overwritten. */
  readonly dropped: number;
  /** How many of its shortest boxes were left out to keep the page small. */
  readonly omitted: number;
  /** Zones, garbage collections and sampled calls. Each list is sorted by start time, with parents first. */
  readonly boxes: Box[][];
  /** Highest self time first. `place` is short, and `path` has the whole URL. */
  readonly functions: [name: number, place: number, path: number, time: number, self: number][];
  /** The heaviest call paths, and the named clocks that took the most time. */
  readonly paths: [text: number, time: number][];
  readonly clocks: [name: number, time: number][];
}

/** Converts one frame to the form that the page draws. It keeps the `most` longest zones, and boxes of each kind. */
export function frameDetail(
  capture: Capture,
  frame: CapturedFrame,
  median: number,
  most: number,
  idOf: (name: string) => number,
): FrameDetail {
  const spans = [
    spansOf(capture, frame.spans),
    spansOf(capture, frame.collections),
    callsOf(capture, frame).map((call) => ({ ...call, name: `${call.name} ${placeOf(call)}`.trim() })),
  ];
  const boxes = spans.map((list) => toBoxes(longest(list, most), frame.start, idOf));
  const zones = zonesOf(capture, frame)
    .slice(0, most)
    .map(({ name, self, total }): ZoneRow => [idOf(name), rounded(self), rounded(total)]);
  return {
    zones: zones.concat(disposedZones(zones, boxes[0])).sort((a, b) => b[1] - a[1]),
    cpu: frame.cpu && rounded(frame.cpu),
    explanation: explainFrame(frame, median)?.text,
    dropped: frame.droppedSpans,
    omitted: sum(spans.map(({ length }) => Math.max(length - most, 0))),
    boxes,
    functions: functionTimes(capture, frame)
      .sort((a, b) => b.self - a.self || b.time - a.time)
      .slice(0, Math.min(MAX_FUNCTIONS, most))
      .map((entry) => {
        const path = entry.url && `${entry.url}:${entry.line}${entry.column ? `:${entry.column}` : ''}`;
        return [idOf(entry.name), idOf(placeOf(entry)), idOf(path), rounded(entry.time), rounded(entry.self)];
      }),
    paths: heaviestPaths(capture, frame).map((path) => [idOf(pathText(path)), rounded(path.time)]),
    clocks: clocksOf(capture, frame).map(({ name, time }) => [idOf(name), rounded(time)]),
  };
}

/** Keeps the order. Ties are taken from the end, so the parent of a kept span is also kept. */
function longest(spans: readonly Span[], count: number): readonly Span[] {
  if (spans.length <= count) return spans;
  const kept = new Set(spans.toSorted((a, b) => durationOf(a) - durationOf(b)).slice(-count));
  return spans.filter((span) => kept.has(span));
}

/** A zone that was disposed has no totals any more, so they are added up from its boxes. */
function disposedZones(zones: readonly ZoneRow[], boxes: readonly Box[]): ZoneRow[] {
  const known = new Set(zones.map(([id]) => id));
  return [...groupBy(boxes, ([id]) => id)]
    .filter(([id]) => !known.has(id))
    .map(([id, own]) => [id, sum(own.map((box) => box[4])), sum(own.map((box) => box[3]))]);
}

/** `spans` is in the order they ended. Read backwards, each parent therefore comes before its children. */
function toBoxes(spans: readonly Span[], origin: number, idOf: (name: string) => number): Box[] {
  const boxes: Box[] = [];
  const parents: { span: Span; box: Box }[] = [];
  for (const span of spans.toReversed()) {
    const time = rounded(durationOf(span));
    if (time === 0) continue;
    while (parents.length > 0 && span.start < parents[parents.length - 1].span.start) parents.pop();
    const parent = parents.at(-1)?.box;
    if (parent) parent[4] = Math.max(rounded(parent[4] - time), 0);
    const box: Box = [idOf(span.name), parents.length, rounded(span.start - origin), time, time];
    boxes.push(box);
    parents.push({ span, box });
  }
  return boxes.sort((a, b) => a[2] - b[2] || a[1] - b[1]);
}

/** Rounds to a nanosecond, which keeps the file small. */
export function rounded(ms: number): number {
  return Math.round(ms * 1e6) / 1e6;
}
