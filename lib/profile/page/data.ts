import type { FrameRecord } from '../frame-ring.js';
import type { Recorder } from '../recorder.js';
import { countsIn, type ProfileReport } from '../report.js';
import { timeOf } from '../slowest.js';
import type { Span } from '../span-ring.js';

/** A span in a flame chart. `name` is an index into `names`, and `start` counts from the start of the frame. */
export type Box = [name: number, depth: number, start: number, time: number, self: number];

export interface PageFrame {
  readonly index: number;
  readonly time: number;
  readonly missed: number;
  /** False for a frame cut short by a stop, which the statistics leave out. */
  readonly counted: boolean;
  /** How many of its spans were lost to overflow. */
  readonly dropped: number;
  /** In order of their starts, parents first. */
  readonly boxes: Box[];
  readonly collections: Box[];
}

/** All that the page is given. Times are in milliseconds. */
export interface PageData {
  readonly title: string;
  readonly report: ProfileReport;
  /** The report's zones first, in its order. */
  readonly names: string[];
  /** The window. */
  readonly frames: PageFrame[];
  /** The slowest frames from before the window, oldest first. */
  readonly older: PageFrame[];
}

export function pageData(title: string, report: ProfileReport, recorder: Recorder): PageData {
  const ids = new Map(report.zones.map(({ name }, id) => [name, id]));
  const idOf = (name: string): number => {
    if (!ids.has(name)) ids.set(name, ids.size);
    return ids.get(name) as number;
  };
  const window = recorder.frames.all();
  const counts = countsIn(window);
  const toPage = (frame: FrameRecord, spans: Span[], collections: Span[]): PageFrame => ({
    index: frame.index,
    time: rounded(timeOf(frame)),
    missed: frame.missed,
    counted: counts(frame),
    dropped: frame.endSpan - frame.firstSpan - spans.length,
    boxes: nest(spans, frame.start, idOf),
    collections: nest(collections, frame.start, idOf),
  });

  const pauses = recorder.collections();
  const kept = new Map(recorder.slowest.kept.map((entry) => [entry.frame.index, entry]));
  let pause = 0;
  const frames = window.map((frame) => {
    while (pauses[pause]?.start < frame.start) pause++;
    const firstPause = pause;
    while (pauses[pause]?.start < frame.end) pause++;
    const spans =
      kept.get(frame.index)?.spans.read(0) ?? recorder.stack.spans.read(frame.firstSpan, frame.endSpan);
    return toPage(frame, spans, pauses.slice(firstPause, pause));
  });
  const older = [...kept.values()]
    .filter(({ frame }) => frame.index < recorder.frames.first)
    .map(({ frame, spans, collections }) => toPage(frame, spans.read(0), collections))
    .sort((a, b) => a.index - b.index);
  return { title, report, names: [...ids.keys()], frames, older };
}

/** Spans come in the order they ended, so backwards each parent comes before its children. */
function nest(spans: readonly Span[], origin: number, idOf: (name: string) => number): Box[] {
  const boxes: Box[] = [];
  const parents: { span: Span; box: Box }[] = [];
  for (const span of spans.toReversed()) {
    const time = rounded(timeOf(span));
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

/** To the nanosecond, which keeps the file small. */
function rounded(ms: number): number {
  return Math.round(ms * 1e6) / 1e6;
}
