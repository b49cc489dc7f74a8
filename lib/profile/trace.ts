import { indexer } from '../base/lists.js';
import { badType } from '../checks/arguments.js';
import { attempt } from '../checks/error-collector.js';
import { allFrames, type Capture, type CapturedFrame, spansOf, tooLarge } from './capture-format.js';
import { callsOf } from './samples.js';
import type { Span } from './span-ring.js';

const PID = 1;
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
type Origin = Record<'timeOrigin' | 'clockDrift', number>;

/** Returns the JSON of a trace that has tracks for the threads, the sampled functions and the async spans. */
export function formatTrace(capture: Capture): string {
  const { timeOrigin, clockDrift } = capture;
  return stringify(eventsOf(capture), timeOrigin === null ? undefined : { timeOrigin, clockDrift });
}

/** Yields the events a frame or a track at a time, because all of them together may not fit in the heap. */
function* eventsOf(capture: Capture): Generator<TraceEvent[]> {
  const { name, names, droppedSpans } = capture;
  const frames = allFrames(capture);
  const slicesOf = (category: string, flat?: readonly number[]): TraceEvent[] =>
    spansOf(capture, flat).map((span) => slice(category, span));
  const contentsOf = ({ spans, collections }: Capture | CapturedFrame): TraceEvent[] =>
    slicesOf('zone', spans).reverse().concat(slicesOf('gc', collections));
  let tid = 1;
  const track = (title: string, slices: TraceEvent[]): TraceEvent[] =>
    [metadata('thread_name', ++tid, { name: title, droppedSpans: 0 })].concat(onTrack(tid, slices));

  yield [
    metadata('process_name', 1, { name: 'tickwright' }),
    metadata('thread_name', 1, { name, droppedSpans }),
  ];
  for (const frame of frames) {
    const { index, start, end, missed, cpu, counters } = frame;
    const whole = slice('frame', { name: 'frame', start, end }, { index, missed, cpu: cpu ?? undefined });
    const events = onTrack(1, [whole].concat(contentsOf(frame)));
    for (let at = 0; at < counters.length; at += 2) {
      const [name, args] = [names[counters[at]], { value: counters[at + 1] }];
      events.push({ name, cat: 'counter', ph: 'C', pid: PID, tid: 1, ts: whole.ts, args });
    }
    yield events;
  }
  yield onTrack(1, contentsOf(capture));
  for (const thread of capture.threads) yield track(thread.name, slicesOf('zone', thread.spans).reverse());
  // Samples do not nest with zones, because their times are only estimates. So they need a track of their own.
  const calls = frames
    .flatMap((frame) => callsOf(capture, frame))
    .map((call) => slice('function', call, { url: call.url, line: call.line, column: call.column ?? 0 }));
  if (calls.length > 0) yield track(`${name}: sampled functions`, calls.reverse());
  const running = spansOf(capture, capture.running).map((span) =>
    slice('async', { ...span, name: `${span.name} (running)` }, { running: true }),
  );
  for (const [row, slices] of rowsOf(slicesOf('async', capture.async).concat(running)).entries())
    yield track(`${name}: async ${row + 1}`, slices);
}

/** Puts each slice in the first row where it overlaps no other. */
function rowsOf(slices: TraceEvent[]): TraceEvent[][] {
  const rows: TraceEvent[][] = [];
  const ends: number[] = [];
  for (const event of slices.sort((a, b) => a.ts - b.ts)) {
    let row = ends.findIndex((end) => end <= event.ts);
    if (row < 0) row = rows.push([]) - 1;
    rows[row].push(event);
    ends[row] = event.ts + (event.dur as number);
  }
  return rows;
}

/**
 * Joins traces from `Profiler.toTrace()` into one trace, in which each has separate tracks. Traces of different
 * processes are lined up by their `timeOrigin`. A trace that has none keeps its times. A thread can have a trace even
 * if it never calls `frame()`. Throws a `TypeError` unless `traces` is an array of such traces.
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
  const trackOf = indexer<string>([], (thread) => thread);
  const events = parsed.flatMap(({ events, origin }, trace) => {
    // The threads of one process share a clock. They must move together, even if their drifts were read hours apart.
    const shared =
      origin && origins.find((other) => Math.abs(other.timeOrigin - origin.timeOrigin) < SAME_ORIGIN);
    const shift = shared ? micros(unixTimeOf(shared) - unixTimeOf(origins[0])) : 0;
    return events.map((event) => {
      const moved = { ...event, tid: trackOf(`${trace}/${event.pid}/${event.tid}`) + 1 };
      if (event.ph !== 'M') moved.ts += shift;
      if (event.ph === 'C') moved.id = String(moved.tid);
      return moved;
    });
  });
  return stringify([events], origins[0]);
}

function unixTimeOf({ timeOrigin, clockDrift }: Origin): number {
  return timeOrigin + clockDrift;
}

function parse(trace: string, index: number): { events: TraceEvent[]; origin: Origin | undefined } {
  const json = attempt<{ traceEvents?: unknown; otherData?: Origin }>(() => JSON.parse(trace));
  const events = json?.traceEvents;
  if (!Array.isArray(events) || !events.every((event) => typeof event?.ph === 'string'))
    badType(`traces[${index}]`, 'a string from toTrace()', trace);
  const origin = json?.otherData;
  return { events, origin: origin && Number.isFinite(unixTimeOf(origin)) ? origin : undefined };
}

function stringify(batches: Iterable<TraceEvent[]>, otherData: Origin | undefined): string {
  try {
    let events = '';
    for (const batch of batches)
      if (batch.length > 0) events += (events && ',') + JSON.stringify(batch).slice(1, -1);
    return `{"traceEvents":[${events}],${JSON.stringify({ displayTimeUnit: 'ms', otherData }).slice(1)}`;
  } catch (error) {
    // The runtime throws this as soon as a string would be too long.
    throw error instanceof RangeError ? tooLarge('trace') : error;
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
function onTrack(tid: number, slices: TraceEvent[]): TraceEvent[] {
  for (const event of slices) event.tid = tid;
  return slices.sort((a, b) => a.ts - b.ts || (b.dur as number) - (a.dur as number));
}

// Rounds to 1/8 of a microsecond, which is exact both in binary and in nanoseconds. Without this, a rounding error
// could put `ts + dur` after the end of the parent, and viewers drop a slice that does not nest.
function micros(ms: number): number {
  return Math.round(ms * 8000) / 8;
}
