import type { EntryHeap } from './heap.js';
import { DETACHED, type EntryPool, NONE } from './pool.js';

/** The latest time, in milliseconds, that a wheel can reach. Past 2^53 a double cannot count them. */
export const MAX_TIME = 2 ** 52;

/** A slot of one level spans this many slots of the level below, which is one occupancy mask. */
const FAN_OUT = 32;
/** A level holds two such blocks: the cursor's and the next. */
const SLOTS = 2 * FAN_OUT;
const LEVELS = Math.ceil(Math.log2(2 * MAX_TIME) / Math.log2(FAN_OUT));
/** One more list, for deadlines that are never reached. */
const NEVER = LEVELS * SLOTS;
/** Milliseconds in a slot of each level. */
const WIDTH = Float64Array.from({ length: LEVELS + 1 }, (_, level) => FAN_OUT ** level);
/** Entries cascaded at a time. A slot with more is crowded. */
const BATCH = 64;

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

  readonly #pool: EntryPool<unknown>;
  readonly #heads = new Int32Array(NEVER + 1).fill(NONE);
  readonly #counts = new Int32Array(NEVER + 1);
  readonly #masks = new Int32Array(NEVER / FAN_OUT + 1);
  /** For each level, the end of the time it covers. */
  readonly #horizons = new Float64Array(LEVELS).fill(NaN);
  /** For each level, when its crowded slot may move its next batch. */
  readonly #nextBatch = new Float64Array(LEVELS).fill(-Infinity);
  /** The highest level ever used. */
  #top = 0;
  /** The slot that `wake` stands for, as of the last `#plan`. */
  #planned = NONE;

  constructor(pool: EntryPool<unknown>, time: number) {
    this.#pool = pool;
    this.cursor = Math.floor(Math.min(time, MAX_TIME));
    this.#moveHorizons();
  }

  add(entry: number): void {
    const deadline = this.#pool.deadline(entry);
    let slot = NEVER;
    if (deadline < 2 * MAX_TIME) {
      let level = 0;
      while (deadline >= this.#horizons[level]) level++;
      slot = level * SLOTS + (Math.floor(deadline / WIDTH[level]) & (SLOTS - 1));
    }
    this.#pool.link(entry, this.#heads[slot]);
    this.#pool.setPlace(entry, DETACHED - 1 - slot);
    this.#heads[slot] = entry;
    const count = ++this.#counts[slot];
    if (count === 1 || count === BATCH + 1) this.#noteFilled(slot);
  }

  remove(entry: number): void {
    const slot = DETACHED - 1 - this.#pool.place(entry);
    if (this.#pool.unlink(entry)) this.#heads[slot] = this.#pool.next(entry);
    this.#pool.setPlace(entry, DETACHED);
    if (--this.#counts[slot] === 0) this.#masks[slot >> 5] &= ~(1 << slot);
  }

  /** Does the piece of work that is due at `wake`, if removals have left any, and moves `wake` on. */
  work(heap: EntryHeap): void {
    const due = this.wake;
    this.#plan();
    if (this.wake > due) return;

    const slot = this.#planned;
    const level = (slot / SLOTS) | 0;
    const start = this.#startOf(slot);
    let batch = this.#counts[slot];
    if (this.wake < start) {
      // Finish one lower slot early, so that the first of those can be spread in its turn.
      const timeLeft = Math.max(start - WIDTH[level - 1] - this.wake, 0);
      this.#nextBatch[level] = this.wake + (timeLeft * BATCH) / batch;
      batch = BATCH;
    }
    this.cursor = level === 0 ? start + 1 : Math.floor(this.wake);
    this.#moveHorizons();
    for (; batch > 0; batch--) {
      const entry = this.#heads[slot];
      this.remove(entry);
      if (level === 0) heap.add(entry);
      else this.add(entry);
    }
    this.#plan();
  }

  /** Brings the cursor up to `time` across empty slots, so that new entries land on the lowest level they can. */
  catchUp(time: number): void {
    this.#plan();
    this.cursor = Math.max(this.cursor, Math.floor(Math.min(time, this.wake, MAX_TIME)));
    this.#moveHorizons();
  }

  /** The entry that is due first, or `NONE`. It searches the earliest slot of each level. */
  findFirst(): number {
    const pool = this.#pool;
    let first = NONE;
    for (let level = 0; level <= this.#top; level++) {
      const slot = this.#earliestSlot(level);
      if (slot === NONE || (first !== NONE && this.#startOf(slot) > pool.deadline(first))) continue;
      for (let entry = this.#heads[slot]; entry !== NONE; entry = pool.next(entry)) {
        if (first === NONE || pool.precedes(entry, first)) first = entry;
      }
    }
    return first;
  }

  /** Appends every entry to `entries`. */
  collect(entries: number[]): void {
    for (const head of this.#heads) {
      for (let entry = head; entry !== NONE; entry = this.#pool.next(entry)) entries.push(entry);
    }
  }

  /** The slot has become occupied or crowded. */
  #noteFilled(slot: number): void {
    if (slot === NEVER) return;
    this.#masks[slot >> 5] |= 1 << slot;
    this.#top = Math.max(this.#top, (slot / SLOTS) | 0);
    this.wake = Math.min(this.wake, this.#wakeOf(slot));
  }

  #plan(): void {
    this.wake = Infinity;
    for (let level = 0; level <= this.#top; level++) {
      const slot = this.#earliestSlot(level);
      if (slot === NONE) continue;
      const wake = this.#wakeOf(slot);
      // In a tie the higher level goes first, as it may hold entries for the lower one's slot.
      if (wake > this.wake) continue;
      this.wake = wake;
      this.#planned = slot;
    }
  }

  #wakeOf(slot: number): number {
    const level = (slot / SLOTS) | 0;
    const start = this.#startOf(slot);
    if (level === 0 || this.#counts[slot] <= BATCH) return start;
    return Math.max(start - WIDTH[level], this.#nextBatch[level], this.cursor);
  }

  #earliestSlot(level: number): number {
    let block = level * 2 + this.#currentHalf(level);
    if (this.#masks[block] === 0) block ^= 1;
    const mask = this.#masks[block];
    return mask === 0 ? NONE : block * FAN_OUT + 31 - Math.clz32(mask & -mask);
  }

  #startOf(slot: number): number {
    const level = (slot / SLOTS) | 0;
    const offset = (slot - this.#currentHalf(level) * FAN_OUT) & (SLOTS - 1);
    return this.#horizons[level] - (SLOTS - offset) * WIDTH[level];
  }

  /** Which of the level's two blocks the cursor is in. */
  #currentHalf(level: number): number {
    return (this.#horizons[level] / WIDTH[level + 1]) & 1;
  }

  #moveHorizons(): void {
    for (let level = 0; level < LEVELS; level++) {
      const block = WIDTH[level + 1];
      const horizon = (Math.floor(this.cursor / block) + 2) * block;
      if (horizon === this.#horizons[level]) return;
      this.#horizons[level] = horizon;
    }
  }
}
