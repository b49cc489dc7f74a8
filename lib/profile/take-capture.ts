import { clockDrift, timeOrigin } from '../platform/time-origin.js';
import {
  allFrames,
  CAPTURE_FORMAT,
  CAPTURE_VERSION,
  type Capture,
  type CapturedFrame,
  type FunctionPlace,
  tooLarge,
} from './capture-format.js';
import type { FrameRecord } from './frame-ring.js';
import type { ProfileRecorder } from './profile-recorder.js';
import { keyOf, type Sample } from './samples.js';
import type { Interval, SavedFrame } from './slowest-frames.js';
import type { Span } from './span-ring.js';
import type { ZoneTotals } from './zone-totals.js';

/** What another thread did. Spans must nest. Of two with the same start and end, the later in the list is the parent. */
export interface ThreadSpans {
  readonly name: string;
  readonly spans: readonly Span[];
}

export type ReadThreads = () => readonly ThreadSpans[];

/** What goes into a capture, besides the recorder's frames. */
export interface CaptureContents {
  readonly name: string;
  readonly zones: readonly ZoneTotals[];
  readonly clocks: readonly ZoneTotals[];
  readonly threads: readonly ReadThreads[];
  /** A report needs no spans, and they are most of the data. */
  readonly withSpans: boolean;
}

/** Reads a frame's long lists. */
type FrameLists = Record<'zones' | 'counters' | 'clocks' | 'spans', () => number[]>;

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
  return { ...capture, frames: capture.frames.map(copy), slowest: capture.slowest.map(copy) };
}

/**
 * Returns a view of the recorded data, which is valid until the profiler records more. A large profile's zones, counters
 * and spans may not fit in the heap. Each use of such a list then reads it from the recorder again, and may add to `names`.
 */
export function takeCapture(recorder: ProfileRecorder, contents: CaptureContents): Capture {
  const writer = new CaptureWriter(recorder, contents);
  const frames = recorder.frames.all().map((frame) => writer.windowFrame(frame));
  const slowest = recorder.slowest.saved.map((saved) => writer.savedFrame(saved));
  const threads = contents.threads.flatMap((read) => read());
  const isShown = overlapTest(threads.length > 0 ? allFrames({ frames, slowest }) : []);
  return {
    format: CAPTURE_FORMAT,
    version: CAPTURE_VERSION,
    name: contents.name,
    timeOrigin: recorder.isRealTime ? timeOrigin : null,
    clockDrift: recorder.isRealTime ? clockDrift() : 0,
    zones: writer.zoneIds,
    counters: writer.counterIds,
    clocks: writer.clockIds,
    droppedSpans: recorder.stack.spans.lostSince(recorder.firstSpan),
    ...writer.outsideFrames(),
    async: writer.flatten(recorder.asyncSpans.ended()),
    running: writer.flatten(recorder.asyncSpans.running()),
    threads: threads.map(({ name, spans }) => ({ name, spans: writer.flatten(spans.filter(isShown)) })),
    names: writer.names,
    functions: writer.functions,
    frames,
    slowest,
  };
}

/** Returns a test of whether a span overlaps one of `frames`, or the current frame that follows them. */
function overlapTest(frames: readonly Interval[]): (span: Span) => boolean {
  const ranges: { start: number; end: number }[] = [];
  for (const { start, end } of [...frames, { start: frames.at(-1)?.end ?? -Infinity, end: Infinity }]) {
    const last = ranges.at(-1);
    if (last?.end === start) last.end = end;
    else ranges.push({ start, end });
  }
  return (span) => ranges.some(({ start, end }) => span.start <= end && span.end >= start);
}

/** Returns a flat list of each id and its value, without those whose value is NaN. */
function pairs(ids: readonly number[], valueAt: (at: number) => number): number[] {
  const flat: number[] = [];
  for (let at = 0; at < ids.length; at++) {
    const value = valueAt(at);
    if (!Number.isNaN(value)) flat.push(ids[at], value);
  }
  return flat;
}

/** Hands out the entries of a list in the order of time. */
class Cursor<Entry extends Interval> {
  readonly #entries: readonly Entry[];
  #next = 0;

  constructor(entries: readonly Entry[]) {
    this.#entries = entries;
  }

  /** Returns the entries that begin before `time` and were not taken yet. */
  takeBefore(time: number): Entry[] {
    const first = this.#next;
    while (this.#next < this.#entries.length && this.#entries[this.#next].start < time) this.#next++;
    return this.#entries.slice(first, this.#next);
  }
}

/** Converts frames, and gives each name and function an index. */
class CaptureWriter {
  readonly names: string[] = [];
  readonly functions: FunctionPlace[] = [];
  readonly zoneIds: number[];
  readonly counterIds: number[];
  readonly clockIds: number[];

  readonly #recorder: ProfileRecorder;
  readonly #contents: CaptureContents;
  readonly #isLarge: boolean;
  readonly #nameIds = new Map<string, number>();
  readonly #functionIds = new Map<string, number>();
  readonly #collections: Cursor<Span>;
  readonly #samples: Cursor<Sample>;
  readonly #spansOutside: number[][] = [];
  readonly #collectionsOutside: Span[] = [];
  /** Used for every frame, because growing a new list for each would take longer than filling it. */
  readonly #zoneRows: number[] = [];
  #nextSpan: number;

  constructor(recorder: ProfileRecorder, contents: CaptureContents) {
    const { frames } = recorder;
    this.#recorder = recorder;
    this.#contents = contents;
    const rows =
      (frames.next - frames.first) *
      (contents.zones.length + contents.clocks.length + recorder.counters.length);
    this.#isLarge = recorder.slowest.saved.reduce((sum, { spans }) => sum + spans.next, rows) > LARGE;
    this.zoneIds = contents.zones.map(({ name }) => this.#idOf(name));
    this.counterIds = recorder.counters.map(({ name }) => this.#idOf(name));
    this.clockIds = contents.clocks.map(({ name }) => this.#idOf(name));
    this.#collections = new Cursor(recorder.collections());
    this.#samples = new Cursor(recorder.samples);
    this.#nextSpan = recorder.firstSpan;
    if (frames.first < frames.next) this.#collections.takeBefore(frames.at(frames.first).start);
  }

  /** Call it for each frame of the window, oldest first. */
  windowFrame(frame: FrameRecord): CapturedFrame {
    const { index, start, end, firstSpan, endSpan } = frame;
    const { spans } = this.#recorder.stack;
    if (this.#nextSpan < firstSpan) this.#spansOutside.push(this.#spansUpTo(firstSpan));
    this.#nextSpan = endSpan;
    this.#collectionsOutside.push(...this.#collections.takeBefore(start));
    this.#samples.takeBefore(start);
    return this.#frame(
      frame,
      {
        zones: () => this.#zonesIn(index),
        counters: () => pairs(this.counterIds, (at) => this.#recorder.counters[at].valueIn(index)),
        clocks: () => pairs(this.clockIds, (at) => this.#contents.clocks[at].totalIn(index) || NaN),
        spans: () => spans.readFlat(firstSpan, endSpan, this.#idOf),
      },
      Math.min(spans.lostSince(firstSpan), endSpan - firstSpan),
      this.#collections.takeBefore(end),
      this.#samples.takeBefore(end),
    );
  }

  savedFrame({ frame, zones, counters, clocks, spans, collections, samples }: SavedFrame): CapturedFrame {
    return this.#frame(
      frame,
      {
        zones: () =>
          [...zones.values()].flatMap(({ name, count, total, self }) => [
            this.#idOf(name),
            count,
            total,
            self,
          ]),
        counters: () =>
          counters.flatMap(({ name, value }) => (Number.isNaN(value) ? [] : [this.#idOf(name), value])),
        clocks: () => clocks.flatMap(({ name, time }) => [this.#idOf(name), time]),
        spans: () => spans.readFlat(0, spans.next, this.#idOf),
      },
      frame.endSpan - frame.firstSpan - spans.next,
      collections,
      samples,
    );
  }

  /** What lies between the frames of the window, and after them. Call it after the last `windowFrame`. */
  outsideFrames(): Pick<Capture, 'spans' | 'collections'> {
    return {
      spans: this.#spansOutside.flat().concat(this.#spansUpTo(this.#recorder.stack.spans.next)),
      collections: this.flatten(this.#collectionsOutside.concat(this.#collections.takeBefore(Infinity))),
    };
  }

  flatten(spans: readonly Span[]): number[] {
    const flat: number[] = [];
    for (const { name, start, end } of spans) flat.push(this.#idOf(name), start, end);
    return flat;
  }

  #zonesIn(index: number): number[] {
    const rows = this.#zoneRows;
    const { zones } = this.#contents;
    let length = 0;
    for (let at = 0; at < zones.length; at++) {
      rows[length] = this.zoneIds[at];
      if (zones[at].copyRow(index, rows, length + 1)) length += 4;
    }
    return rows.slice(0, length);
  }

  #frame(
    { index, start, end, missed, partial, gap, work, cpu }: FrameRecord,
    read: FrameLists,
    droppedSpans: number,
    collections: readonly Span[],
    samples: readonly Sample[],
  ): CapturedFrame {
    const frame: CapturedFrame = {
      index,
      start,
      end,
      missed,
      partial,
      work,
      cpu: Number.isNaN(cpu) ? null : cpu,
      zones: this.#isLarge ? [] : read.zones(),
      counters: this.#isLarge ? [] : read.counters(),
      clocks: this.#isLarge ? [] : read.clocks(),
      spans: this.#isLarge || !this.#contents.withSpans ? [] : read.spans(),
      droppedSpans,
      collections: this.flatten(collections),
      samples: samples.map((sample) => ({
        start: sample.start,
        end: Math.min(sample.end, end),
        stack: sample.stack.map((place) => this.#functionIdOf(place)),
      })),
    };
    if (gap) Object.assign(frame, { gap });
    if (this.#isLarge)
      for (const [key, get] of Object.entries(read)) Object.defineProperty(frame, key, { get });
    return frame;
  }

  #spansUpTo(serial: number): number[] {
    const from = this.#nextSpan;
    this.#nextSpan = serial;
    return this.#contents.withSpans ? this.#recorder.stack.spans.readFlat(from, serial, this.#idOf) : [];
  }

  readonly #idOf = (name: string): number => {
    let id = this.#nameIds.get(name);
    if (id === undefined) {
      id = this.names.push(name) - 1;
      this.#nameIds.set(name, id);
    }
    return id;
  };

  #functionIdOf(place: FunctionPlace): number {
    const key = keyOf(place);
    if (!this.#functionIds.has(key)) this.#functionIds.set(key, this.functions.push({ ...place }) - 1);
    return this.#functionIds.get(key) as number;
  }
}
