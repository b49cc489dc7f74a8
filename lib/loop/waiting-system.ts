import { show } from '../checks/arguments.js';
import type { ClockState, Rewind } from '../game-clock/clock-state.js';
import { TOLERANCE } from '../game-clock/precision.js';
import { Task } from '../game-clock/task.js';

/** What a fixed-rate system saves. */
export interface SystemRecord {
  readonly type: 'system';
  readonly name: string;
  readonly steps: number;
  /** The rate that the other fields were computed for. A load keeps the rate that the code gave. */
  readonly hz: number;
  readonly due: number;
  readonly anchor: number;
  readonly origin: number;
  readonly slot: number;
}

/** A loaded record whose system has not been added yet. Its entry keeps the system's place in a tie. */
export class WaitingSystem extends Task {
  #record: SystemRecord;

  constructor(clock: ClockState, record: SystemRecord) {
    super(clock);
    this.#record = { ...record }; // The save still belongs to the caller.
    this.start();
    clock.addPlaceholder(record.name, this);
  }

  override get description(): string {
    return describeSystem(this.#record.name);
  }

  /** The record as it would be by now. The steps that the clock has passed in the meantime are not made up. */
  override save(): SystemRecord {
    const { due, slot } = this.#record;
    const { now } = this.clock;
    return this.#withSlot(due < now ? Math.max(slot + 1, this.#slotAfter(now)) : slot);
  }

  override beforeLoad(): undefined {
    this.cancel();
  }

  timeJumped(ms: number): void {
    const { due, anchor, origin } = this.#record;
    this.#record = { ...this.#record, due: due + ms, anchor: anchor + ms, origin: origin + ms };
  }

  rewound({ carryBack }: Rewind): void {
    const { now } = this.clock;
    this.timeJumped(-carryBack(this.#record.anchor, 1000 / this.#record.hz));
    this.#record = this.#withSlot(Math.min(this.#record.slot, Math.max(this.#slotAfter(now + TOLERANCE), 0)));
  }

  override drop(disposing: boolean): void {
    if (disposing) this.cancel();
  }

  #slotAfter(time: number): number {
    return Math.floor(((time - this.#record.anchor) * this.#record.hz) / 1000);
  }

  #withSlot(slot: number): SystemRecord {
    const { name, steps, hz, anchor, origin } = this.#record;
    const due =
      slot === this.#record.slot
        ? this.#record.due
        : Math.max(anchor + ((slot + 1) * 1000) / hz, this.clock.now);
    return { type: 'system', name, steps, hz, due, anchor, origin, slot };
  }
}

export function describeSystem(name: string): string {
  return `the system ${show(name)}`;
}
