import { EntryHeap } from './heap.js';
import { Levels } from './levels.js';
import { Entry, type EntryPool } from './pool.js';

/** A queue this small is only a heap. The levels take 6 KB, and most clocks never need them. */
const SMALL = 32;
/** How far, in milliseconds, the cursor may trail the time before it is worth moving. */
const MAX_LAG = 32;

/** A pool's entries in firing order: those due soonest in a heap, the rest in the levels of a wheel. */
export class TimerQueue {
  size = 0;
  /** The owner calls `setTime` before an `add` at or after this time. */
  needsTimeAt = Infinity;

  private readonly heap: EntryHeap;
  private levels: Levels | undefined = undefined;

  constructor(private readonly pool: EntryPool<unknown>) {
    this.heap = new EntryHeap(pool);
  }

  /** No entry is due before this time, and `peek` has nothing to do before it. */
  get nextWake(): number {
    if (this.heap.size > 0) return this.pool.deadline(this.heap.first);
    return this.levels === undefined ? Infinity : this.levels.wake;
  }

  /** Whether an entry is due exactly at `nextWake`. */
  get nextWakeIsExact(): boolean {
    return this.heap.size > 0;
  }

  /** Adds a detached entry at the deadline it has in the pool. */
  add(entry: number): void {
    const levels = this.levels;
    this.size++;
    if (levels !== undefined && this.pool.deadline(entry) >= levels.cursor) {
      levels.add(entry);
    } else {
      this.heap.add(entry);
      if (levels === undefined && this.size >= SMALL) this.needsTimeAt = -Infinity;
    }
  }

  remove(entry: number): void {
    this.size--;
    if (this.pool.place(entry) >= 0) this.heap.remove(entry);
    else this.levels?.remove(entry);
  }

  /** The first entry if it is due by `limit`, which must be finite; else `Entry.None`. */
  peek(limit: number): number {
    const heap = this.heap;
    const levels = this.levels;
    if (levels !== undefined) while (heap.size === 0 && levels.wake <= limit) levels.work(heap);
    return heap.size > 0 && this.pool.deadline(heap.first) <= limit ? heap.first : Entry.None;
  }

  /** The entries that are due by `limit`, which must be finite, or undefined unless there are at least two. */
  severalDueBy(limit: number): number[] | undefined {
    const levels = this.levels;
    if (levels !== undefined) while (levels.wake <= limit) levels.work(this.heap);
    return this.heap.severalDueBy(limit);
  }

  /**
   * The first entry whenever it is due, or `Entry.None`. A small slot is searched. A crowded one is moved down into
   * the heap ahead of its time, because searching it again after each removal would take quadratic time.
   */
  findFirst(): number {
    if (this.heap.size > 0) return this.heap.first;
    const found = this.levels?.findFirst() ?? Entry.None;
    return found === Entry.None ? this.peek(Number.MAX_VALUE) : found;
  }

  /** Every entry, in no order. */
  toArray(): number[] {
    const entries = this.heap.toArray();
    this.levels?.collect(entries);
    return entries;
  }

  /** Tells the queue the time, which it needs only to place entries well. */
  setTime(time: number): void {
    this.needsTimeAt = time + MAX_LAG;
    if (this.levels !== undefined) {
      this.levels.catchUp(time);
      return;
    }
    this.levels = new Levels(this.pool, time);
    for (const entry of this.heap.toArray()) {
      this.remove(entry);
      this.add(entry);
    }
  }
}
