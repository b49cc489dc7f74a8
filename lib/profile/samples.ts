import { groupBy, highest, sum } from '../base/lists.js';
import type { Capture, CapturedFrame, FunctionPlace, FunctionTime } from './capture-format.js';
import { durationOf, type Interval, type Span } from './span-ring.js';

const MAX_PATHS = 3;
/** How many callers the text of a path names. */
const MAX_CALLERS = 8;

/** A stretch of time, on the global clock, in which the thread had this call stack. The outermost call is first. */
export interface Sample extends Interval {
  readonly stack: readonly FunctionPlace[];
}

/** The recorder tells this when frames happen. Times are on the global clock. `tickwright/hitches` implements it. */
export interface FrameWatcher {
  beginFrame(time: number): void;
  /** The next frame should begin at `due`, which is `Infinity` if none is expected. */
  endWork(time: number, due: number): void;
  /** Adds the samples of the finished frames to the recorder, if the runtime can hand them over at once. */
  flush(): void;
  dispose(): void;
}

export interface FunctionDetail extends FunctionTime, Pick<FunctionPlace, 'mapped'> {
  /** The sampled milliseconds in which it was the innermost call. */
  readonly self: number;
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
  const sums = new Map<number, { time: number; self: number; depth: number }>();
  for (const { start, end, stack } of samples) {
    stack.forEach((id, depth) => {
      const entry = sums.get(id) ?? { time: 0, self: 0, depth };
      sums.set(id, entry);
      if (depth === stack.length - 1) entry.self += end - start;
      // A recursive function counts once in each sample.
      if (stack.indexOf(id) === depth) entry.time += end - start;
    });
  }
  return [...sums]
    .sort(([, a], [, b]) => b.time - a.time || b.depth - a.depth)
    .map(([id, { time, self }]) => ({ ...functions[id], column: functions[id].column ?? 0, time, self }));
}

/** A chain of calls, innermost first, and the sampled milliseconds in which it was the whole call stack. */
export interface CallPath {
  readonly calls: readonly FunctionPlace[];
  readonly time: number;
}

/**
 * Returns a frame's three heaviest call paths. Each is found by going from caller to callee, always where the most
 * of the remaining time is. So a caller whose time is spread over many callees still comes first.
 */
export function heaviestPaths({ functions }: Capture, { samples }: CapturedFrame): CallPath[] {
  // A recursive function is named once, so that its depth neither divides its time nor hides its caller.
  const all = samples.map((sample) => ({ ...sample, ids: [...new Set(sample.stack.toReversed())] }));
  const timeOf = (group: readonly Interval[]): number => sum(group.map(durationOf));
  const rest = new Set(all);
  const paths: CallPath[] = [];
  while (rest.size > 0 && paths.length < MAX_PATHS) {
    let group = [...rest];
    for (let depth = 1; group.some(({ ids }) => ids.length >= depth); depth++)
      group = highest([...groupBy(group, ({ ids }) => ids.at(-depth)).values()], timeOf);
    const calls = group[0].ids.map((id) => functions[id]);
    if (calls.length > 0) paths.push({ calls, time: timeOf(group) });
    for (const sample of group) rest.delete(sample);
  }
  return paths;
}

/** Such as "helper (ai.js:3) ← costly ← update". */
export function pathText({ calls: [first, ...callers] }: CallPath): string {
  const names = callers.slice(0, MAX_CALLERS).map(({ name }) => name);
  return [`${first.name} ${placeOf(first)}`.trim(), ...names].join(' ← ');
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
