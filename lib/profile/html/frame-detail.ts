import { type Capture, type CapturedFrame, clocksOf, spansOf, zonesOf } from '../capture-format.js';
import { explainFrame } from '../report.js';
import { callsOf, functionTimes, heaviestPaths, pathText, placeOf } from '../samples.js';
import { durationOf } from '../slowest-frames.js';
import type { Span } from '../span-ring.js';

/** The most sampled functions that are listed for a frame. */
const MAX_FUNCTIONS = 100;

/** A span in a flame chart. `start` is measured from the start of the frame. */
export type Box = [name: number, depth: number, start: number, time: number, self: number];

/** A zone that ran in a frame. */
export type ZoneRow = [name: number, self: number, total: number];

/** A sampled function. `place` is short, and `path` has the whole URL. */
export type FunctionRow = [name: number, place: number, path: number, time: number, self: number];

/** What happened in a frame. Times are in milliseconds. A number that stands for text is an index into `names`. */
export interface FrameDetail {
  /** Highest self time first. These times are complete even if spans are missing. */
  zones: ZoneRow[];
  /** Null if it is unknown. */
  readonly cpu?: number | null;
  readonly explanation?: string;
  /** How many of its spans were overwritten. */
  readonly dropped?: number;
  /** How many of its shortest boxes were left out to keep the page small. */
  readonly omitted?: number;
  /** Zones, garbage collections and sampled calls. Each list is sorted by start time, with parents first. */
  readonly boxes?: Box[][];
  /** Highest self time first. */
  readonly functions?: FunctionRow[];
  /** The heaviest call paths, and the named clocks that took the most time. */
  readonly paths?: [text: number, time: number][];
  readonly clocks?: [name: number, time: number][];
}

/** What the details of all frames share. */
export interface DetailContext {
  readonly capture: Capture;
  readonly median: number;
  /** The most zones in a frame, and the most boxes of each kind. */
  readonly maxBoxes: number;
  idOf(name: string): number;
}

/** Converts one frame to the form that the page draws. */
export function frameDetail(context: DetailContext, frame: CapturedFrame): FrameDetail {
  const { capture, median, maxBoxes, idOf } = context;
  let omitted = 0;
  const boxesOf = (spans: readonly Span[]): Box[] => {
    const kept = longest(spans, maxBoxes);
    omitted += spans.length - kept.length;
    return toBoxes(kept, frame.start, idOf);
  };
  const boxes = [
    spansOf(capture, frame.spans),
    spansOf(capture, frame.collections),
    callsOf(capture, frame).map((call) => ({ ...call, name: `${call.name} ${placeOf(call)}`.trim() })),
  ].map(boxesOf);
  const zones = zonesOf(capture, frame)
    .sort((a, b) => b.self - a.self)
    .slice(0, maxBoxes)
    .map(({ name, self, total }): ZoneRow => [idOf(name), rounded(self), rounded(total)]);
  return {
    zones: zones.concat(disposedZones(zones, boxes[0])).sort((a, b) => b[1] - a[1]),
    cpu: frame.cpu && rounded(frame.cpu),
    explanation: explainFrame(frame, median)?.text,
    dropped: frame.droppedSpans,
    omitted,
    boxes,
    functions: functionTimes(capture, frame)
      .sort((a, b) => b.self - a.self || b.time - a.time)
      .slice(0, Math.min(MAX_FUNCTIONS, maxBoxes))
      .map((entry) => [
        idOf(entry.name),
        idOf(placeOf(entry)),
        idOf(entry.url && `${entry.url}:${entry.line}${entry.column ? `:${entry.column}` : ''}`),
        rounded(entry.time),
        rounded(entry.self),
      ]),
    paths: heaviestPaths(capture, frame).map((path) => [idOf(pathText(path)), rounded(path.time)]),
    clocks: clocksOf(capture, frame).map(({ name, time }) => [idOf(name), rounded(time)]),
  };
}

/** Keeps the order. Ties are taken from the end, so the parent of a kept span is also kept. */
function longest(spans: readonly Span[], count: number): readonly Span[] {
  if (spans.length <= count) return spans;
  const times = new Float64Array(spans.map(durationOf)).sort().subarray(-count);
  let ties = times.lastIndexOf(times[0]) + 1;
  return spans
    .toReversed()
    .filter((span) => durationOf(span) > times[0] || (durationOf(span) === times[0] && ties-- > 0))
    .reverse();
}

/** A zone that was disposed has no totals any more, so they are added up from its boxes. */
function disposedZones(zones: readonly ZoneRow[], boxes: readonly Box[]): ZoneRow[] {
  const known = new Set(zones.map(([id]) => id));
  const rows = new Map<number, ZoneRow>();
  for (const [id, , , time, self] of boxes) {
    if (known.has(id)) continue;
    const row = rows.get(id) ?? [id, 0, 0];
    rows.set(id, [id, row[1] + self, row[2] + time]);
  }
  return [...rows.values()];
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
