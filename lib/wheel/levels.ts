import { MAX_TIME } from '../base/max-time.js';
import type { EntryHeap } from './heap.js';
import { Entry, type EntryPool, Int } from './pool.js';

const enum Wheel {
  /** A slot of one level spans this many slots of the level below, which is one occupancy mask. */
  FanOut = 32,
  /** A level holds two such blocks: the cursor's and the next. */
  Slots = 2 * FanOut,
  /** Enough to span `Reach`. */
  Levels = 11,
  Reach = 2 ** 53,
  /** One more list, for deadlines at `Infinity`. */
  Never = Levels * Slots,
  /** And one for finite deadlines from `Reach` on, which only a very fast clock gets to. */
  Distant,
  /** How many entries move down a level at a time. A slot with more is crowded. */
  Batch = 64,
}

/** Milliseconds in a slot of each level. */
const WIDTH = Float64Array.from({ length: Wheel.Levels + 1 }, (_, level) => Wheel.FanOut ** level);
const SLOTS_PER_MS = WIDTH.map((width) => 1 / width);

/**
 * The slots of a hierarchical wheel. They hold the entries due at or after the `cursor`, unsorted, and
 * hand them to a heap one millisecond at a time.
 *
 * A textbook wheel cascades a slot when its time comes, all in one frame. Here each level has room for
 * the whole of the next slot of the level above, so a crowded slot can move down a batch at a time while
 * the one before it is current. The batches are timed by the wheel's clock, not by its advances.
 */
export class Levels {
  /** A whole millisecond. Entries due before it belong in the heap. */
  cursor = 0;
  /** `work` has nothing to do before this time, and no entry here is due before it. */
  wake = Infinity;

  private readonly heads = new Int32Array(Wheel.Distant + 1).fill(Entry.None);
  private readonly counts = new Int32Array(Wheel.Distant + 1);
  private readonly masks = new Int32Array(Wheel.Never / Wheel.FanOut + 1);
  /** For each level, the end of the time it covers. */
  private readonly horizons = new Float64Array(Wheel.Levels).fill(NaN);
  /** For each level, when its crowded slot may move its next batch. */
  private readonly nextBatch = new Float64Array(Wheel.Levels).fill(-Infinity);
  /** The highest level ever used. */
  private top = 0;
  /** The slot that `wake` stands for, as of the last `plan`. */
  private planned: number = Entry.None;

  constructor(
    private readonly pool: EntryPool<unknown>,
    time: number,
  ) {
    this.cursor = Math.floor(Math.min(time, MAX_TIME));
    this.moveHorizons();
  }

  // In one long piece, which V8 leaves out of line. That keeps its callers small enough to be inlined.
  add(entry: number): void {
    const { heads, counts, horizons } = this;
    const ints = this.pool.ints;
    const deadline = this.pool.deadline(entry);
    let level = 0;
    let slot: number = Wheel.Never;
    let position = 0;
    if (deadline < Wheel.Reach) {
      while (deadline >= horizons[level]) level++;
      position = Math.floor(deadline * SLOTS_PER_MS[level]);
      slot = level * Wheel.Slots + (position & (Wheel.Slots - 1));
    } else if (deadline < Infinity) {
      slot = Wheel.Distant;
      this.wake = Math.min(this.wake, Wheel.Reach);
    }

    const head = heads[slot];
    ints[entry * Int.Stride + Int.Next] = head;
    ints[entry * Int.Stride + Int.Previous] = Entry.None;
    ints[entry * Int.Stride + Int.Place] = Entry.Detached - 1 - slot;
    if (head !== Entry.None) ints[head * Int.Stride + Int.Previous] = entry;
    heads[slot] = entry;

    const count = ++counts[slot];
    if (slot >= Wheel.Never) return;
    if (count === 1) {
      this.masks[slot >> 5] |= 1 << slot;
      this.top = Math.max(this.top, level);
      this.wake = Math.min(this.wake, position * WIDTH[level]);
    } else if (count === Wheel.Batch + 1 && level > 0) {
      const spreadFrom = Math.max((position - 1) * WIDTH[level], this.nextBatch[level], this.cursor);
      this.wake = Math.min(this.wake, spreadFrom);
    }
  }

  remove(entry: number): void {
    const ints = this.pool.ints;
    const at = entry * Int.Stride;
    const next = ints[at + Int.Next];
    const previous = ints[at + Int.Previous];
    const slot = Entry.Detached - 1 - ints[at + Int.Place];
    ints[at + Int.Place] = Entry.Detached;
    if (next !== Entry.None) ints[next * Int.Stride + Int.Previous] = previous;
    if (previous !== Entry.None) ints[previous * Int.Stride + Int.Next] = next;
    else this.heads[slot] = next;
    if (--this.counts[slot] === 0) this.masks[slot >> 5] &= ~(1 << slot);
  }

  /** Does the piece of work that is due at `wake`, if removals have left any, and moves `wake` on. */
  work(heap: EntryHeap): void {
    const due = this.wake;
    this.plan();
    if (this.wake > due) return;
    if (this.planned === Wheel.Distant) {
      this.handOverDistant(heap);
      return;
    }

    const slot = this.planned;
    const level = (slot / Wheel.Slots) | 0;
    const start = this.startOf(slot);
    let batch = this.counts[slot];
    if (this.wake < start) {
      // Finish one lower slot early, so that the first of those can be spread in its turn.
      const timeLeft = Math.max(start - WIDTH[level - 1] - this.wake, 0);
      this.nextBatch[level] = this.wake + (timeLeft * Wheel.Batch) / batch;
      batch = Wheel.Batch;
    }
    this.cursor = level === 0 ? start + 1 : Math.floor(this.wake);
    this.moveHorizons();
    for (; batch > 0; batch--) {
      const entry = this.heads[slot];
      this.remove(entry);
      if (level === 0) heap.add(entry);
      else this.add(entry);
    }
    this.plan();
  }

  /** Brings the cursor up to `time` across empty slots, so that new entries land on the lowest level they can. */
  catchUp(time: number): void {
    this.plan();
    this.cursor = Math.max(this.cursor, Math.floor(Math.min(time, this.wake, MAX_TIME)));
    this.moveHorizons();
  }

  /** Searches the earliest slot of each level for the first entry. Gives `Entry.None` rather than search a crowded slot. */
  findFirst(): number {
    const pool = this.pool;
    let first = Entry.None;
    for (let level = 0; level <= this.top; level++) {
      const slot = this.earliestSlot(level);
      if (slot === Entry.None || (first !== Entry.None && this.startOf(slot) > pool.deadline(first)))
        continue;
      if (this.counts[slot] > Wheel.Batch) return Entry.None;
      for (let entry = this.heads[slot]; entry !== Entry.None; entry = this.next(entry)) {
        if (first === Entry.None || pool.precedes(entry, first)) first = entry;
      }
    }
    return first;
  }

  /** Appends every entry to `entries`. */
  collect(entries: number[]): void {
    for (const head of this.heads) {
      for (let entry = head; entry !== Entry.None; entry = this.next(entry)) entries.push(entry);
    }
  }

  private next(entry: number): number {
    return this.pool.ints[entry * Int.Stride + Int.Next];
  }

  /** Past `Reach` a double cannot count milliseconds, so from here on the heap holds every finite deadline. */
  private handOverDistant(heap: EntryHeap): void {
    while (this.counts[Wheel.Distant] > 0) {
      const entry = this.heads[Wheel.Distant];
      this.remove(entry);
      heap.add(entry);
    }
    this.cursor = this.wake = Infinity;
  }

  /** Finds the next piece of work, and sets `wake` and `planned` for it. */
  private plan(): void {
    this.wake = this.counts[Wheel.Distant] > 0 ? Wheel.Reach : Infinity;
    this.planned = Wheel.Distant;
    for (let level = 0; level <= this.top; level++) {
      const slot = this.earliestSlot(level);
      if (slot === Entry.None) continue;
      const wake = this.wakeOf(slot);
      // In a tie the higher level goes first, as it may hold entries for the lower one's slot.
      if (wake > this.wake) continue;
      this.wake = wake;
      this.planned = slot;
    }
  }

  private wakeOf(slot: number): number {
    const level = (slot / Wheel.Slots) | 0;
    const start = this.startOf(slot);
    if (level === 0 || this.counts[slot] <= Wheel.Batch) return start;
    return Math.max(start - WIDTH[level], this.nextBatch[level], this.cursor);
  }

  private earliestSlot(level: number): number {
    let block = level * 2 + this.currentHalf(level);
    if (this.masks[block] === 0) block ^= 1;
    const mask = this.masks[block];
    return mask === 0 ? Entry.None : block * Wheel.FanOut + 31 - Math.clz32(mask & -mask);
  }

  private startOf(slot: number): number {
    const level = (slot / Wheel.Slots) | 0;
    const offset = (slot - this.currentHalf(level) * Wheel.FanOut) & (Wheel.Slots - 1);
    return this.horizons[level] - (Wheel.Slots - offset) * WIDTH[level];
  }

  /** Which of the level's two blocks the cursor is in. */
  private currentHalf(level: number): number {
    return (this.horizons[level] / WIDTH[level + 1]) & 1;
  }

  private moveHorizons(): void {
    for (let level = 0; level < Wheel.Levels; level++) {
      const block = WIDTH[level + 1];
      const horizon = (Math.floor(this.cursor / block) + 2) * block;
      if (horizon === this.horizons[level]) return;
      this.horizons[level] = horizon;
    }
  }
}
