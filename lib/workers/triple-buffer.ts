/**
 * A flag beside the spare slot's index: the writer has published that slot, and the reader has not taken it
 * yet.
 */
const FRESH = 4;

/**
 * The writer's or the reader's end of three shared slots. Each end holds one slot, and swaps it for the spare
 * slot in one atomic step. So neither end ever waits, and the reader never sees a slot that is being written.
 */
export class TripleBuffer<Slot> {
  private held = this.end === 'writer' ? 1 : 2;

  constructor(
    private readonly shared: SharedSlots<Slot>,
    private readonly end: 'writer' | 'reader',
  ) {}

  /** For the writer, the slot to fill next. For the reader, the slot that it read last. */
  get slot(): Slot {
    return this.shared.slots[this.held];
  }

  /** Makes the writer's slot available to the reader, and gives the writer another. */
  publish(): void {
    this.held = Atomics.exchange(this.shared.spare, 0, this.held | FRESH) & ~FRESH;
  }

  /** Returns the latest published slot. The writer does not touch that slot until the next `read`. */
  read(): Slot {
    const { spare } = this.shared;
    if (Atomics.load(spare, 0) & FRESH) this.held = Atomics.exchange(spare, 0, this.held) & ~FRESH;
    return this.slot;
  }
}

/** The memory of a `TripleBuffer`, in a form that can be posted to another thread. */
export interface SharedSlots<Slot> {
  readonly slots: readonly Slot[];
  /** The spare slot's index, plus `FRESH` if that slot has not been read. It starts at 0. */
  readonly spare: Int32Array;
}

/** Makes the memory of a `TripleBuffer`. `make` must return a new slot on shared memory. */
export function sharedSlots<Slot>(make: () => Slot): SharedSlots<Slot> {
  return { slots: [make(), make(), make()], spare: new Int32Array(new SharedArrayBuffer(4)) };
}
