import { badType } from '../checks/arguments.js';
import { allFrames, type Capture, type CapturedFrame, spansOf } from './capture-format.js';
import { MAX_JSON, refuseJson } from './json-limit.js';
import { callsOf } from './samples.js';
import { rowsOf, type Span } from './span-ring.js';

const PID = 1;
/** The fewest characters of an event, without its name and its time. */
const EVENT_LENGTH = 74;
/** Traces whose origins are closer than this many milliseconds come from one process. */
const SAME_ORIGIN = 0.05;

/** An event of Chrome's trace event format. Times are in microseconds. */
interface TraceEvent {
  name: string;
  cat: string;
  ph: string;
  pid: number;
  tid: number;
  ts: number;
  dur?: number;
  /** Keeps apart the counters of different tracks that have the same name. */
  id?: string;
  args: object;
}

/** Where a trace's time 0 is in Unix time. `Capture` describes the two fields. */
interface Origin {
  timeOrigin: number;
  clockDrift: number;
}

/** Returns the JSON of a trace that has tracks for the threads, the sampled functions and the async spans. */
export function formatTrace(capture: Capture): string {
  const { name, timeOrigin, clockDrift, droppedSpans } = capture;
  const frames = allFrames(capture);
  checkLength(capture, frames);
  const slicesOf = (category: string, flat: readonly number[]): TraceEvent[] =>
    spansOf(capture, flat).map((span) => slice(category, span));
  const own = [
    ...frames.map(({ index, start, end, missed, cpu }) =>
      slice(
        'frame',
        { name: 'frame', start, end },
        cpu === null ? { index, missed } : { index, missed, cpu },
      ),
    ),
    ...[...frames, capture].flatMap(({ spans }) => slicesOf('zone', spans)).reverse(),
    ...[...frames, capture].flatMap(({ collections }) => slicesOf('gc', collections)),
  ];
  const tracks = [
    { name, slices: own },
    ...capture.threads.map((thread) => ({
      name: thread.name,
      slices: slicesOf('zone', thread.spans).reverse(),
    })),
  ];
  // Samples do not nest with zones, because their times are only estimates. So they need a track of their own.
  const calls = frames.flatMap((frame) => callsOf(capture, frame)).reverse();
  if (calls.length > 0) {
    const slices = calls.map((call) =>
      slice('function', call, { url: call.url, line: call.line, column: call.column ?? 0 }),
    );
    tracks.push({ name: `${name}: sampled functions`, slices });
  }
  for (const [row, spans] of rowsOf(spansOf(capture, capture.async ?? [])).entries())
    tracks.push({ name: `${name}: async ${row + 1}`, slices: spans.map((span) => slice('async', span)) });
  const events = [metadata('process_name', 1, { name: 'tickwright' })].concat(
    tracks.flatMap((track, at) => trackEvents(track.name, at + 1, track.slices, at === 0 ? droppedSpans : 0)),
    frames.flatMap((frame) => counterEvents(capture, frame)),
  );
  return stringify(events, timeOrigin === null ? undefined : { timeOrigin, clockDrift });
}

/**
 * Joins traces from `Profiler.toTrace()` into one trace, in which each has separate tracks. Traces of different
 * processes are lined up by their `timeOrigin`. A trace that has none keeps its times. Throws a `TypeError` unless
 * `traces` is an array of such traces.
 *
 * @example
 * const game = new Profiler({ name: 'game' });
 * const audio = new Profiler({ name: 'audio' });
 * const trace = mergeTraces([game.toTrace(), audio.toTrace()]);
 */
export function mergeTraces(traces: readonly string[]): string {
  if (!Array.isArray(traces)) badType('traces', 'an array of traces', traces);
  const parsed = Array.from(traces, parse);
  const origins = parsed.flatMap(({ origin }) => origin ?? []).sort((a, b) => unixTimeOf(a) - unixTimeOf(b));
  let tracks = 0;
  const events = parsed.flatMap(({ events, origin }) => {
    // The threads of one process share a clock. They must move together, even if their drifts were read hours apart.
    const shared =
      origin && origins.find((other) => Math.abs(other.timeOrigin - origin.timeOrigin) < SAME_ORIGIN);
    const shift = shared ? micros(unixTimeOf(shared) - unixTimeOf(origins[0])) : 0;
    const tids = new Map<string, number>();
    return events.map((event) => {
      const thread = `${event.pid}/${event.tid}`;
      if (!tids.has(thread)) tids.set(thread, ++tracks);
      const moved = { ...event, tid: tids.get(thread) as number };
      if (event.ph !== 'M') moved.ts += shift;
      if (event.ph === 'C') moved.id = String(moved.tid);
      return moved;
    });
  });
  return stringify(events, origins[0]);
}

/** Refuses a trace that is sure to be too long, before its events fill the heap. */
function checkLength({ names }: Capture, frames: readonly CapturedFrame[]): void {
  let length = 0;
  for (const { start, spans, counters } of frames) {
    const least = EVENT_LENGTH + String(Math.trunc(start * 1000)).length;
    for (let at = 0; at < spans.length; at += 3) length += least + names[spans[at]].length;
    for (let at = 0; at < counters.length; at += 2) length += least + names[counters[at]].length;
    if (length > MAX_JSON) refuseJson('trace');
  }
}

function unixTimeOf({ timeOrigin, clockDrift }: Origin): number {
  return timeOrigin + clockDrift;
}

function parse(trace: string, index: number): { events: TraceEvent[]; origin: Origin | undefined } {
  let json: { traceEvents?: unknown; otherData?: Origin } | undefined;
  try {
    json = JSON.parse(trace);
  } catch {
    // `badType` below reports this, with the index of the trace.
  }
  const events = json?.traceEvents;
  if (!Array.isArray(events) || !events.every((event) => typeof event?.ph === 'string'))
    badType(`traces[${index}]`, 'a string from toTrace()', trace);
  const origin = json?.otherData;
  return { events, origin: origin && Number.isFinite(unixTimeOf(origin)) ? origin : undefined };
}

function stringify(traceEvents: TraceEvent[], otherData: Origin | undefined): string {
  try {
    return JSON.stringify({ traceEvents, displayTimeUnit: 'ms', otherData });
  } catch {
    return refuseJson('trace');
  }
}

function metadata(name: string, tid: number, args: object): TraceEvent {
  return { name, cat: '__metadata', ph: 'M', pid: PID, tid, ts: 0, args };
}

function slice(cat: string, { name, start, end }: Span, args: object = {}): TraceEvent {
  const ts = micros(start);
  return { name, cat, ph: 'X', pid: PID, tid: 1, ts, dur: micros(end) - ts, args };
}

/** If two slices have equal times, viewers treat the first as the parent. The sort keeps their order. */
function trackEvents(name: string, tid: number, slices: TraceEvent[], droppedSpans: number): TraceEvent[] {
  for (const event of slices) event.tid = tid;
  slices.sort((a, b) => a.ts - b.ts || (b.dur as number) - (a.dur as number));
  return [metadata('thread_name', tid, { name, droppedSpans })].concat(slices);
}

function counterEvents({ names }: Capture, { start, counters }: CapturedFrame): TraceEvent[] {
  return Array.from({ length: counters.length / 2 }, (_, at) => {
    const args = { value: counters[2 * at + 1] };
    return {
      name: names[counters[2 * at]],
      cat: 'counter',
      ph: 'C',
      pid: PID,
      tid: 1,
      ts: micros(start),
      args,
    };
  });
}

// Rounds to 1/8 of a microsecond, which is exact both in binary and in nanoseconds. Without this, a rounding error
// could put `ts + dur` after the end of the parent, and viewers drop a slice that does not nest.
function micros(ms: number): number {
  return Math.round(ms * 8000) / 8;
}
