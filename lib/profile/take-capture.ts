import { indexer } from '../base/lists.js';
import { countWhile } from '../base/numbers.js';
import { clockDrift, timeOrigin } from '../platform/time-origin.js';
import {
  allFrames,
  CAPTURE_VERSION,
  type Capture,
  type CapturedFrame,
  type FunctionPlace,
  tooLarge,
} from './capture-format.js';
import type { FrameRecord } from './frame-ring.js';
import type { ProfileRecorder } from './profile-recorder.js';
import { keyOf } from './samples.js';
import type { Row, SavedFrame } from './slowest-frames.js';
import { during, type Span, type ThreadSpans } from './span-ring.js';
import { Field } from './zone-totals.js';

/** A profile is large if it has more rows of zones and counters, and spans of slow frames, than this. */
const LARGE = 500_000;
/** The JSON of a capture with more numbers would not fit in a string, and its copy might not fit in the heap. */
const MAX_NUMBERS = 36e6;

/** Copies a result of `takeCapture`, so that it shares nothing with the recorder. Throws if it cannot become JSON. */
export function copyCapture(capture: Capture): Capture {
  let numbers = 0;
  const copy = (frame: CapturedFrame): CapturedFrame => {
    const plain = { ...frame };
    numbers += plain.zones.length + plain.counters.length + plain.spans.length + (plain.clocks?.length ?? 0);
    if (numbers > MAX_NUMBERS) throw tooLarge('capture');
    return plain;
  };
  const functions = structuredClone(capture.functions);
  return { ...capture, functions, frames: capture.frames.map(copy), slowest: capture.slowest.map(copy) };
}

/**
 * Returns a view of the recorded data, which is valid until the profiler records more. A large profile's zones, counters
 * and spans may not fit in the heap. Each use of such a list then reads it from the recorder again, and may add to `names`.
 * A report needs no spans, and they are most of the data, so `withSpans` can leave them out.
 */
export function takeCapture(
  recorder: ProfileRecorder,
  name: string,
  withSpans: boolean,
  threads: readonly ThreadSpans[],
): Capture {
  recorder.flush();
  const { stack, collections, samples } = recorder;
  const names: string[] = [];
  const functions: FunctionPlace[] = [];
  const idOf = indexer(names, (text) => text);
  const functionIdOf = indexer(functions, keyOf);
  const zones = Array.from(recorder.zones, ([key, { totals }]) => ({ id: idOf(key), totals }));
  const counters = Array.from(recorder.counters, ([key, counter]) => ({ id: idOf(key), counter }));
  const clocks = Array.from(recorder.clockHistories, ([key, { totals }]) => ({ id: idOf(key), totals }));
  const window = recorder.frames.latest();
  const rowCount = window.length * (zones.length + counters.length + clocks.length);
  const isLarge = recorder.slowest.saved.reduce((sum, { spans }) => sum + spans.next, rowCount) > LARGE;

  const flatSpans = (spans: readonly Span[]): number[] =>
    spans.flatMap((span) => [idOf(span.name), span.start, span.end]);
  const flatRows = (rows: Iterable<Row>): number[] =>
    [...rows].flatMap(([key, figures]) => (Number.isNaN(figures[0]) ? [] : [idOf(key), ...figures]));
  const readSpans = (from: number, to?: number): number[] =>
    withSpans ? stack.spans.read(idOf, from, to) : [];

  /** `lists` reads the long lists. They are read at once unless the profile is large. */
  const frameOf = (
    { index, start, end, missed, partial, gap, work, cpu }: FrameRecord,
    droppedSpans: number,
    events: Pick<SavedFrame, 'collections' | 'samples'>,
    lists: Record<'zones' | 'counters' | 'clocks' | 'spans', () => number[]>,
  ): CapturedFrame => {
    const frame = {
      index,
      start,
      end,
      missed,
      partial,
      work,
      cpu: Number.isNaN(cpu) ? null : cpu,
      zones: isLarge ? [] : lists.zones(),
      counters: isLarge ? [] : lists.counters(),
      clocks: isLarge ? [] : lists.clocks(),
      spans: isLarge ? [] : lists.spans(),
      droppedSpans,
      collections: flatSpans(events.collections),
      samples: events.samples.map((sample) => ({
        start: sample.start,
        end: Math.min(sample.end, end),
        stack: sample.stack.map(functionIdOf),
      })),
    };
    if (isLarge) for (const [key, get] of Object.entries(lists)) Object.defineProperty(frame, key, { get });
    return gap ? Object.assign(frame, { gap }) : frame;
  };

  // One list is used for every frame, because growing a new list would take longer than filling it.
  const rows: number[] = [];
  const zonesIn = (index: number): number[] => {
    let length = 0;
    for (const { id, totals } of zones) {
      rows[length] = id;
      if (totals.copyRow(index, rows, length + 1)) length += 4;
    }
    return rows.slice(0, length);
  };
  const frames = window.map((frame) => {
    const { index, firstSpan, endSpan } = frame;
    const dropped = Math.max(Math.min(stack.spans.first, endSpan) - firstSpan, 0);
    const events = { collections: during(frame, collections), samples: during(frame, samples) };
    return frameOf(frame, dropped, events, {
      zones: () => zonesIn(index),
      counters: () => pairs(counters, ({ counter }) => counter.valueIn(index)),
      clocks: () => pairs(clocks, ({ totals }) => totals.read(index, Field.Total) || NaN),
      spans: () => readSpans(firstSpan, endSpan),
    });
  });
  const slowest = recorder.slowest.saved.map((saved) =>
    frameOf(saved, saved.endSpan - saved.firstSpan - saved.spans.next, saved, {
      zones: () => flatRows(saved.zones),
      counters: () => flatRows(saved.counters),
      clocks: () => flatRows(saved.clocks),
      spans: () => (withSpans ? saved.spans.read(idOf) : []),
    }),
  );

  // Some spans and collections belong to no finished frame. They lie in a pause between two frames, or after the last.
  const { firstSpan } = recorder.frames.at(recorder.frames.first);
  const pauses = (window.length > 0 ? window : [{ end: -Infinity, endSpan: firstSpan }])
    .map((before, at) => ({ before, after: window.at(at + 1) }))
    .filter(({ before, after }) => after?.start !== before.end || after.firstSpan > before.endSpan);
  const collectionsInPauses = pauses.flatMap(({ before, after }) =>
    during({ start: before.end, end: after?.start ?? Infinity }, collections),
  );
  // A thread's span is shown if it overlaps a recorded frame, or the current frame that follows them.
  const shown = threads.length > 0 ? allFrames({ frames, slowest }) : [];
  const isShown = ({ start, end }: Span): boolean =>
    (shown[countWhile(shown.length, (at) => shown[at].end < start)]?.start ?? -Infinity) <= end;
  const end = stack.now();
  return {
    format: 'tickwright-capture',
    version: CAPTURE_VERSION,
    name,
    timeOrigin: recorder.source === undefined ? timeOrigin : null,
    clockDrift: recorder.source === undefined ? clockDrift() : 0,
    zones: zones.map(({ id }) => id),
    counters: counters.map(({ id }) => id),
    clocks: clocks.map(({ id }) => id),
    droppedSpans: Math.max(stack.spans.first - firstSpan, 0),
    spans: pauses.flatMap(({ before, after }) => readSpans(before.endSpan, after?.firstSpan)),
    collections: flatSpans(collectionsInPauses),
    async: recorder.endedAsync?.read(idOf) ?? [],
    running: flatSpans(Array.from(recorder.runningAsync, (span) => ({ ...span, end }))),
    threads: threads.map((thread) => ({ name: thread.name, spans: flatSpans(thread.spans.filter(isShown)) })),
    names,
    functions,
    frames,
    slowest,
  };
}

/** Returns a flat list of each entry's id and value, without those whose value is NaN. */
function pairs<Entry extends { id: number }>(list: Entry[], read: (entry: Entry) => number): number[] {
  const flat: number[] = [];
  for (const entry of list) {
    const value = read(entry);
    if (!Number.isNaN(value)) flat.push(entry.id, value);
  }
  return flat;
}
