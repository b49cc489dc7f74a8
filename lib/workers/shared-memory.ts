// V8 does not count the size of a SharedArrayBuffer when it decides whether to collect garbage, and the memory
// is freed only after every thread that saw the buffer has collected it. So a thread that allocates little else
// would keep gigabytes. To prevent that, the sender of a message measures the new shared memory in it, and each
// thread that handles the message reports that size to its own garbage collector.
import { types } from 'node:util';

/**
 * The most levels of nesting in a job's arguments. Searching and cloning both recurse, and overflow the stack
 * at about twice this depth.
 */
const MAX_DEPTH = 1000;

/** From this size on, allocators take fresh pages from the OS, which use no RAM until they are written. */
const MIN_BALLAST = 32 * 2 ** 20;
const MAX_BALLAST = 2 * MIN_BALLAST;

const reported = new WeakSet<object>();
/**
 * An ordinary buffer that is never used. V8 does count its size. The latest one is kept, because a buffer that
 * is dropped at once causes only minor collections, which do not free the arrays of long jobs.
 */
const ballast: ArrayBuffer[] = [];
let unreported = 0;

/** Finds the shared memory in `value`. An object below `MAX_DEPTH` is left out, or refused if the value has a `name`. */
export function sharedBuffersIn(value: unknown, name?: string): SharedArrayBuffer[] {
  const found: SharedArrayBuffer[] = [];
  if (typeof value !== 'object' || value === null) return found;
  const seen = new Set<object>();
  const search = (item: unknown, depth: number): void => {
    if (typeof item !== 'object' || item === null || seen.has(item)) return;
    const buffer = ArrayBuffer.isView(item) ? item.buffer : item;
    if (types.isAnyArrayBuffer(buffer)) {
      if (types.isSharedArrayBuffer(buffer)) found.push(buffer);
    } else if (depth > MAX_DEPTH) {
      if (name) throw new RangeError(`${name} are nested too deeply: the limit is ${MAX_DEPTH} levels`);
    } else {
      seen.add(item);
      const children = types.isMap(item) || types.isSet(item) ? item : Object.values(item);
      for (const child of children) search(child, depth + 1);
    }
  };
  search(value, 1);
  return found;
}

/**
 * Reports those of `buffers` that this thread has not reported before, and returns their size in bytes. So an
 * array that is passed to every job counts once.
 */
export function reportNewBuffers(buffers: readonly SharedArrayBuffer[]): number {
  let bytes = 0;
  for (const buffer of buffers) {
    if (!reported.has(buffer)) bytes += buffer.byteLength;
    reported.add(buffer);
  }
  reportSharedBytes(bytes);
  return bytes;
}

/** `reportNewBuffers` for a job's result. A shared array that the job only hands back is not new memory. */
export function reportResult(result: unknown, args: unknown): number {
  const buffers = sharedBuffersIn(result);
  if (buffers.length > 0) for (const buffer of sharedBuffersIn(args)) reported.add(buffer);
  return reportNewBuffers(buffers);
}

/** Tells this thread's garbage collector that the thread holds `bytes` more of shared memory. */
export function reportSharedBytes(bytes: number): void {
  unreported += bytes;
  if (unreported < MIN_BALLAST) return;
  ballast[0] = new ArrayBuffer(Math.min(unreported, MAX_BALLAST));
  unreported = 0;
}
