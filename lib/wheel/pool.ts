/** No entry: the end of a list, or an empty queue. */
export const NONE = -1;

/** The most entries in one pool. An id keeps the entry in its low 24 bits. */
export const MAX_ENTRIES = 2 ** 24;

const MAX_GENERATION = 2 ** 53 / MAX_ENTRIES - 1;
const FIRST_CAPACITY = 16;

// An entry is 32 bytes, read through two views. Interleaving makes it one cache miss, not six.
const BYTES = 32;
const DEADLINE = 0;
const ORDER = 1;
const NEXT = 4;
const PREVIOUS = 5;
const PLACE = 6;
const GENERATION = 7;

/** The `place` of an entry that is in no queue. */
export const DETACHED = -1;

/**
 * Storage for timers, shared by any number of queues. An entry is an index, so that scheduling
 * allocates nothing and hot functions pass only small integers, which V8 never boxes.
 */
export class EntryPool<Payload> {
  /** Entries in use. */
  size = 0;

  #floats = new Float64Array(0);
  #ints = new Int32Array(0);
  #payloads: (Payload | undefined)[] = [];
  #free = NONE;
  #nextOrder = 0;

  /** Takes a detached entry that comes after all earlier ones in a tie. */
  acquire(payload: Payload): number {
    if (this.#free === NONE) this.#grow();
    const entry = this.#free;
    this.#free = this.#ints[entry * 8 + NEXT];
    this.#floats[entry * 4 + ORDER] = this.#nextOrder++;
    this.#payloads[entry] = payload;
    this.size++;
    return entry;
  }

  /** Gives a detached entry back. Its generation moves on, which makes every id of it stale. */
  release(entry: number): void {
    this.#payloads[entry] = undefined;
    this.size--;
    // An entry that has used up its generations is retired, so that no id is ever issued twice.
    if (++this.#ints[entry * 8 + GENERATION] === MAX_GENERATION) return;
    this.#ints[entry * 8 + NEXT] = this.#free;
    this.#free = entry;
  }

  /** Whether `a` fires before `b`. */
  precedes(a: number, b: number): boolean {
    const floats = this.#floats;
    const first = floats[a * 4 + DEADLINE];
    const second = floats[b * 4 + DEADLINE];
    return first < second || (first === second && floats[a * 4 + ORDER] < floats[b * 4 + ORDER]);
  }

  /** Makes the entry come after all others in a tie. */
  renewOrder(entry: number): void {
    this.#floats[entry * 4 + ORDER] = this.#nextOrder++;
  }

  /** A safe integer above 0 that names this use of the entry and no later one. */
  idOf(entry: number): number {
    return this.generation(entry) * MAX_ENTRIES + entry;
  }

  /** The entry that an id names, or `NONE` if the id is stale or was never issued. */
  entryOf(id: number): number {
    const entry = id & (MAX_ENTRIES - 1);
    return this.idOf(entry) === id && this.#payloads[entry] !== undefined ? entry : NONE;
  }

  payload(entry: number): Payload {
    return this.#payloads[entry] as Payload;
  }

  generation(entry: number): number {
    return this.#ints[entry * 8 + GENERATION];
  }

  deadline(entry: number): number {
    return this.#floats[entry * 4 + DEADLINE];
  }

  setDeadline(entry: number, deadline: number): void {
    this.#floats[entry * 4 + DEADLINE] = deadline;
  }

  /** Where the entry waits: its index in a heap, `DETACHED`, or below that a wheel's slot. */
  place(entry: number): number {
    return this.#ints[entry * 8 + PLACE];
  }

  setPlace(entry: number, place: number): void {
    this.#ints[entry * 8 + PLACE] = place;
  }

  next(entry: number): number {
    return this.#ints[entry * 8 + NEXT];
  }

  /** Puts the entry before `head`, as the first of that list. */
  link(entry: number, head: number): void {
    const ints = this.#ints;
    ints[entry * 8 + NEXT] = head;
    ints[entry * 8 + PREVIOUS] = NONE;
    if (head !== NONE) ints[head * 8 + PREVIOUS] = entry;
  }

  /** Takes the entry out of its list, and says whether it was the first. */
  unlink(entry: number): boolean {
    const ints = this.#ints;
    const next = ints[entry * 8 + NEXT];
    const previous = ints[entry * 8 + PREVIOUS];
    if (next !== NONE) ints[next * 8 + PREVIOUS] = previous;
    if (previous === NONE) return true;
    ints[previous * 8 + NEXT] = next;
    return false;
  }

  #grow(): void {
    const entry = this.#payloads.length;
    if (entry === MAX_ENTRIES) throw new RangeError(`Too many timers: the limit is ${MAX_ENTRIES}`);
    if (entry * 8 === this.#ints.length) {
      const capacity = Math.min(Math.max(FIRST_CAPACITY, Math.ceil(entry * 1.5)), MAX_ENTRIES);
      const ints = new Int32Array(new ArrayBuffer(capacity * BYTES));
      ints.set(this.#ints);
      this.#ints = ints;
      this.#floats = new Float64Array(ints.buffer);
    }
    this.#payloads.push(undefined);
    this.#ints[entry * 8 + NEXT] = NONE;
    this.#ints[entry * 8 + PLACE] = DETACHED;
    this.#ints[entry * 8 + GENERATION] = 1;
    this.#free = entry;
  }
}
