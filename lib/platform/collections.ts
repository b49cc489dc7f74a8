import { clockOffset } from '../base/numbers.js';

/**
 * The watch is suspended once the event loop has been blocked for this many milliseconds. Node queues a report of
 * each collection until the event loop turns, so under a blocking loop the queue would grow without end.
 */
const MAX_BLOCKED = 60_000;

/** By the `kind` in an entry's detail. */
const NAMES: Record<number, string> = { 1: 'minor GC', 2: 'minor GC', 4: 'major GC', 8: 'incremental GC' };

/** The most garbage collections that are kept. */
export const MAX_COLLECTIONS = 4096;

/** Garbage collections, oldest first. Times are in milliseconds. */
type Inbox = { name: string; start: number; end: number }[];

export interface CollectionWatch {
  listen(): void;
  /** Stops listening, once the collections so far have been reported. */
  windDown(): void;
  /** Delivers what the runtime has reported so far. */
  flush(): void;
  /** Call it often. It suspends the watch while the event loop has been blocked for long. */
  check(time: number): void;
}

/**
 * Adds this thread's garbage collections to `inbox`, on the clock `now`, a turn of the event loop after they happen.
 * It keeps neither the process nor `inbox` alive. Undefined where the runtime reports none.
 */
export function watchCollections(now: () => number, inbox: Inbox): CollectionWatch | undefined {
  if (typeof globalThis.process?.getBuiltinModule !== 'function') return undefined;
  const { PerformanceObserver, performance } = process.getBuiltinModule('perf_hooks');
  const { supportedEntryTypes } = PerformanceObserver as { supportedEntryTypes?: readonly string[] };
  if (!supportedEntryTypes?.includes('gc')) return undefined;
  const { setImmediate } = process.getBuiltinModule('timers');
  // V8 keeps the target of a `WeakRef` until the event loop turns. So it is a small list, and not the whole profiler.
  const reference = new WeakRef(inbox);
  const observer = new PerformanceObserver((list) => deliver(list.getEntries()));
  let nextCheck = -Infinity;
  let turned = true;
  let wanted = false;

  function deliver(entries: readonly { startTime: number; duration: number; detail?: unknown }[]): void {
    const target = reference.deref();
    if (target === undefined) observer.disconnect();
    // The two clocks drift apart, so the offset is taken anew.
    const offset = clockOffset(now, () => performance.now());
    for (const { startTime, duration, detail } of entries) {
      const name = NAMES[(detail as { kind?: number } | undefined)?.kind ?? 0] ?? 'GC';
      target?.push({ name, start: startTime + offset, end: startTime + offset + duration });
    }
    target?.splice(0, target.length - MAX_COLLECTIONS);
  }

  function afterTurn(): void {
    if (turned) setImmediate(onTurn).unref();
    turned = false;
  }

  function onTurn(): void {
    turned = true;
    watch.flush();
    if (wanted && reference.deref()) observer.observe({ type: 'gc' });
    else observer.disconnect();
  }

  const watch: CollectionWatch = {
    listen(): void {
      wanted = true;
      observer.observe({ type: 'gc' });
    },
    windDown(): void {
      wanted = false;
      afterTurn();
    },
    flush: (): void => deliver(observer.takeRecords()),
    check(time: number): void {
      if (time < nextCheck) return;
      if (!turned && nextCheck > -Infinity) observer.disconnect();
      nextCheck = time + MAX_BLOCKED;
      afterTurn();
    },
  };
  return watch;
}
