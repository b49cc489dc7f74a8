import { Entry, type EntryPool } from './pool.js';

/** A binary heap of a pool's entries in firing order, from which any entry can be removed. */
export class EntryHeap {
  size = 0;

  // Never shortened, because V8 would then reallocate it as the heap fills and empties. It starts with room for one
  // entry, which is all that many clocks need; V8 gives an empty array room for 17 at the first write.
  private readonly entries: number[] = [Entry.None];

  constructor(private readonly pool: EntryPool<unknown>) {}

  /** The entry that fires first, or `Entry.None`. */
  get first(): number {
    return this.size > 0 ? this.entries[0] : Entry.None;
  }

  add(entry: number): void {
    this.siftUp(entry, this.size++);
  }

  remove(entry: number): void {
    const index = this.pool.place(entry);
    const last = this.entries[--this.size];
    this.pool.setPlace(entry, Entry.Detached);
    if (last !== entry) this.siftUp(last, this.sinkHole(index));
  }

  /** The entries that are due by `limit`, or undefined unless there are at least two. */
  severalDueBy(limit: number): number[] | undefined {
    if (!this.isDueBy(1, limit) && !this.isDueBy(2, limit)) return undefined;
    const indexes = [0];
    for (const index of indexes) {
      if (this.isDueBy(index * 2 + 1, limit)) indexes.push(index * 2 + 1);
      if (this.isDueBy(index * 2 + 2, limit)) indexes.push(index * 2 + 2);
    }
    return indexes.map((index) => this.entries[index]);
  }

  /** The entries, in no order. */
  toArray(): number[] {
    return this.entries.slice(0, this.size);
  }

  private isDueBy(index: number, limit: number): boolean {
    return index < this.size && this.pool.deadline(this.entries[index]) <= limit;
  }

  private siftUp(entry: number, from: number): void {
    let index = from;
    while (index > 0) {
      const parent = (index - 1) >> 1;
      if (!this.pool.precedes(entry, this.entries[parent])) break;
      this.put(this.entries[parent], index);
      index = parent;
    }
    this.put(entry, index);
  }

  // Moves a hole down to a leaf. Its filler, the last entry, mostly belongs there, so this takes half
  // the comparisons of sifting the filler down.
  private sinkHole(from: number): number {
    const entries = this.entries;
    let hole = from;
    for (let child = hole * 2 + 1; child < this.size; child = hole * 2 + 1) {
      if (child + 1 < this.size && this.pool.precedes(entries[child + 1], entries[child])) child++;
      this.put(entries[child], hole);
      hole = child;
    }
    return hole;
  }

  private put(entry: number, index: number): void {
    this.entries[index] = entry;
    this.pool.setPlace(entry, index);
  }
}
