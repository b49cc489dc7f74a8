const FRESH = 4;

/**
 * One end of three slots that a writer and a reader share. Each holds a slot of its own and trades it for
 * the spare in one atomic step, so neither ever waits, and the reader never sees a slot being written.
 */
export class TripleBuffer<Slot> {
  /** The writer's next slot, or the reader's latest. */
  slot: Slot;

  readonly #slots: readonly Slot[];
  /** The spare's index, plus `FRESH` if it has not been read. It starts at 0. */
  readonly #spare: Int32Array;
  #held: number;

  constructor({ slots, spare }: SharedSlots<Slot>, end: 'writer' | 'reader') {
    this.#slots = slots;
    this.#spare = spare;
    this.#held = end === 'writer' ? 1 : 2;
    this.slot = slots[this.#held];
  }

  /** Hands the writer's slot over. */
  publish(): void {
    this.#trade(this.#held | FRESH);
  }

  /** The latest published slot. It is the reader's until the next call. */
  read(): Slot {
    if (Atomics.load(this.#spare, 0) & FRESH) this.#trade(this.#held);
    return this.slot;
  }

  #trade(given: number): void {
    this.#held = Atomics.exchange(this.#spare, 0, given) & ~FRESH;
    this.slot = this.#slots[this.#held];
  }
}

/** The memory of a `TripleBuffer`, fit to be posted. */
export interface SharedSlots<Slot> {
  readonly slots: readonly Slot[];
  readonly spare: Int32Array;
}

/** `make` returns one slot, on shared memory. */
export function sharedSlots<Slot>(make: () => Slot): SharedSlots<Slot> {
  return { slots: [make(), make(), make()], spare: new Int32Array(new SharedArrayBuffer(4)) };
}
