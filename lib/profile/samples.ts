import type { Capture, CapturedFrame, FunctionPlace } from './capture-format.js';
import type { Span } from './span-ring.js';

/** A stretch of time, on the global clock, in which the thread had this call stack. The outermost call is first. */
export interface Sample {
  readonly start: number;
  readonly end: number;
  readonly stack: readonly FunctionPlace[];
}

/** The recorder tells this when frames happen. Times are on the global clock. `tickwright/hitches` implements it. */
export interface FrameWatcher {
  beginFrame(time: number): void;
  /** The next frame should begin at `due`. */
  endWork(time: number, due: number): void;
  /** No frame is being recorded, and none is expected. */
  rest(time: number): void;
  /** Adds the samples of the finished frames to the recorder, if the runtime can hand them over at once. */
  flush(): void;
  dispose(): void;
}

/** A function that `watchHitches` saw in a frame. */
export interface FunctionTime {
  /** `'(anonymous)'` if it has none. */
  readonly name: string;
  /** The URL or path of its script. Empty if it is unknown. */
  readonly url: string;
  /** The line on which the function begins, counted from 1. It is 0 if it is unknown. */
  readonly line: number;
  /** The column at which it begins, counted from 1. It is 0 if it is unknown. */
  readonly column: number;
  /** The sampled milliseconds in which it was anywhere on the call stack. */
  readonly time: number;
}

export interface FunctionDetail extends FunctionTime, Pick<FunctionPlace, 'mapped'> {
  /** The sampled milliseconds in which it was the innermost call. */
  readonly self: number;
  /** The names of its callers in its longest sample, innermost first. */
  readonly callers: readonly string[];
}

/** Two places have the same key only if they are the same function. */
export function keyOf({ name, url, line, column = 0 }: FunctionPlace): string {
  return `${line}:${column} ${url.length} ${url}${name}`;
}

/** The file's name and the line, such as "(ai.js:12)", or "(src/ai.ts:8)" from a source map. Empty if they are unknown. */
export function placeOf({ url, line, mapped }: FunctionPlace): string {
  return url === '' ? '' : `(${mapped ? url : url.split(/[/\\]/).at(-1)}:${line})`;
}

/** Adds up a frame's samples, most time first. In a tie, a function comes before its callers. */
export function functionTimes({ functions }: Capture, { samples }: CapturedFrame): FunctionDetail[] {
  const sums = new Map<number, { time: number; self: number; longest: number; callers: readonly number[] }>();
  for (const { start, end, stack } of samples) {
    const time = end - start;
    stack.forEach((id, depth) => {
      const entry = sums.get(id) ?? { time: 0, self: 0, longest: -1, callers: [] };
      sums.set(id, entry);
      if (depth === stack.length - 1) entry.self += time;
      // A recursive function counts once in each sample.
      if (stack.indexOf(id) < depth) return;
      entry.time += time;
      if (time <= entry.longest) return;
      entry.longest = time;
      entry.callers = stack.slice(0, depth);
    });
  }
  return Array.from(sums, ([id, { time, self, callers }]) => {
    const { name, url, line, column = 0, mapped } = functions[id];
    return {
      name,
      url,
      line,
      column,
      mapped,
      time,
      self,
      callers: callers.map((caller) => functions[caller].name).reverse(),
    };
  }).sort((a, b) => b.time - a.time || b.callers.length - a.callers.length);
}

/** Joins a frame's samples into one span for each call, in the order the calls ended. */
export function callsOf({ functions }: Capture, { samples }: CapturedFrame): (Span & FunctionPlace)[] {
  const calls: (Span & FunctionPlace)[] = [];
  const open: { id: number; start: number }[] = [];
  let lastEnd = NaN;
  for (const { start, end, stack } of [...samples, { start: NaN, end: NaN, stack: [] }]) {
    let shared = 0;
    while (start === lastEnd && shared < open.length && open[shared].id === stack[shared]) shared++;
    for (const call of open.splice(shared).reverse())
      calls.push({ ...functions[call.id], start: call.start, end: lastEnd });
    for (const id of stack.slice(shared)) open.push({ id, start });
    lastEnd = end;
  }
  return calls;
}
