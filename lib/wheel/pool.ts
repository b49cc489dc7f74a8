// The hot classes use `const enum` and `private` where the rest use `const` and `#`. Their bytecode is
// smaller that way, and V8 inlines by size. See `TimerWheel.schedule` for why that matters.

export const enum Entry {
  /** No entry: the end of a list, or an empty queue. */
  None = -1,
  /** The `place` of an entry that is in no queue. */
  Detached = -1,
  /** The most entries in one pool. An id keeps the entry in its low 24 bits. */
  Limit = 2 ** 24,
}

// An entry is 32 bytes, read through two views. Interleaving makes it one cache miss, not six.
const enum Float {
  Deadline,
  Order,
  Stride = 4,
}

export const enum Int {
  Next = 4,
  Previous,
  Place,
  Generation,
  Stride,
}

const MAX_GENERATION = 2 ** 53 / Entry.Limit - 1;
const FIRST_CAPACITY = 16;

/**
 * Storage for timers, shared by any number of queues. An entry is an index, so that scheduling
 * allocates nothing and hot functions pass only small integers, for which V8 never allocates.
 */
export class EntryPool<Payload> {
  /** Entries in use. */
  size = 0;
  /** Replaced when the pool grows. */
  ints = new Int32Array(0);
  /** The order that the next entry will get. */
  nextOrder = 0;

  private floats = new Float64Array(0);
  private readonly payloads: (Payload | undefined)[] = [];
  private free = Entry.None;

  /** Takes a detached entry that comes after all earlier ones in a tie. */
  acquire(payload: Payload): number {
    if (this.free === Entry.None) this.grow();
    const entry = this.free;
    this.free = this.ints[entry * Int.Stride + Int.Next];
    this.floats[entry * Float.Stride + Float.Order] = this.nextOrder++;
    this.payloads[entry] = payload;
    this.size++;
    return entry;
  }

  /** Gives a detached entry back. Its generation moves on, which makes every id of it stale. */
  release(entry: number): void {
    this.payloads[entry] = undefined;
    this.size--;
    // An entry that has used up its generations is retired, so that no id is ever issued twice.
    if (++this.ints[entry * Int.Stride + Int.Generation] === MAX_GENERATION) return;
    this.ints[entry * Int.Stride + Int.Next] = this.free;
    this.free = entry;
  }

  /** Whether `a` fires before `b`. */
  precedes(a: number, b: number): boolean {
    const floats = this.floats;
    const first = floats[a * Float.Stride + Float.Deadline];
    const second = floats[b * Float.Stride + Float.Deadline];
    return (
      first < second ||
      (first === second && floats[a * Float.Stride + Float.Order] < floats[b * Float.Stride + Float.Order])
    );
  }

  /** Of two entries with one deadline, the one with the lower order fires first. */
  order(entry: number): number {
    return this.floats[entry * Float.Stride + Float.Order];
  }

  /** By default the entry then comes last in a tie. An entry that is in a queue must be armed again right afterwards. */
  setOrder(entry: number, order: number = this.nextOrder++): void {
    this.floats[entry * Float.Stride + Float.Order] = order;
  }

  /** A safe integer above 0 that names this use of the entry and no later one. */
  idOf(entry: number): number {
    return this.generation(entry) * Entry.Limit + entry;
  }

  /** The entry that an id names, or `Entry.None` if the id is stale or was never issued. */
  entryOf(id: number): number {
    const entry = id & (Entry.Limit - 1);
    return this.idOf(entry) === id && this.payloads[entry] !== undefined ? entry : Entry.None;
  }

  payload(entry: number): Payload {
    return this.payloads[entry] as Payload;
  }

  setPayload(entry: number, payload: Payload): void {
    this.payloads[entry] = payload;
  }

  generation(entry: number): number {
    return this.ints[entry * Int.Stride + Int.Generation];
  }

  deadline(entry: number): number {
    return this.floats[entry * Float.Stride + Float.Deadline];
  }

  setDeadline(entry: number, deadline: number): void {
    this.floats[entry * Float.Stride + Float.Deadline] = deadline;
  }

  /** Where the entry waits: its index in a heap, `Entry.Detached`, or below that a wheel's slot. */
  place(entry: number): number {
    return this.ints[entry * Int.Stride + Int.Place];
  }

  /** Whether the entry is in a queue, and still has this generation. */
  isQueuedAs(entry: number, generation: number): boolean {
    return this.generation(entry) === generation && this.place(entry) !== Entry.Detached;
  }

  setPlace(entry: number, place: number): void {
    this.ints[entry * Int.Stride + Int.Place] = place;
  }

  private grow(): void {
    const used = this.payloads.length;
    if (used === Entry.Limit) throw new RangeError(`Too many timers: the limit is ${Entry.Limit}`);
    const capacity = Math.min(Math.max(FIRST_CAPACITY, Math.ceil(used * 1.5)), Entry.Limit);
    const ints = new Int32Array(capacity * Int.Stride);
    ints.set(this.ints);
    for (let entry = used; entry < capacity; entry++) {
      ints[entry * Int.Stride + Int.Next] = entry + 1 < capacity ? entry + 1 : Entry.None;
      ints[entry * Int.Stride + Int.Place] = Entry.Detached;
      ints[entry * Int.Stride + Int.Generation] = 1;
    }
    this.ints = ints;
    this.floats = new Float64Array(ints.buffer);
    this.payloads.length = capacity;
    this.free = used;
  }
}
