import { show } from '../checks/arguments.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { TOLERANCE } from '../game-clock/precision.js';
import { type Rewind, Task } from '../game-clock/task.js';

export const MIN_HZ = 1e-6;
export const MAX_HZ = 1e6;

const JUST_UNDER_ONE = 1 - Number.EPSILON / 2;

/** The evenly spaced times at which a system steps, called slots. */
interface Slots {
  hz: number;
  /** One period before slot 0. */
  anchor: number;
  /** The slot of the next step. */
  slot: number;
}

/** What a fixed-rate system saves. Its `hz` is the rate that its times were computed for. */
export interface SystemRecord extends Readonly<Slots> {
  readonly type: 'system';
  readonly name: string;
  readonly steps: number;
  readonly due: number;
  /** The time of slot 0. */
  readonly origin: number;
}

export interface StepOptions {
  /** Milliseconds by which every step is delayed. */
  readonly phase: number;
  readonly maxSteps: number;
  /** Undefined once the system has ended, so that it holds nothing of the game. */
  step: (() => void) | undefined;
  /** Where it counts the steps that it drops. */
  readonly totals: { droppedSteps: number };
}

/** Multiplies, because adding up periods would drift. Dividing last puts step 120 of 120 Hz at exactly 1000. */
function timeOf({ anchor, hz }: Slots, slot: number): number {
  return anchor + ((slot + 1) * 1000) / hz;
}

function firstSlotAfter({ anchor, hz }: Slots, time: number): number {
  return Math.max(Math.floor(((time - anchor) * hz) / 1000), 0);
}

function recordOf(name: string, steps: number, slots: Slots, due: number): SystemRecord {
  const { hz, anchor, slot } = slots;
  return { type: 'system', name, steps, hz, due, anchor, origin: timeOf(slots, 0), slot };
}

/** The loaded records of each clock whose systems have not been added yet. The records of one name are oldest first. */
const waitingRecords = new WeakMap<ClockState, Map<string, { records: WaitingRecord[]; taken: number }>>();

/** The task behind a system with `hz`. It keeps its place in a tie for as long as it lives. */
export class FixedRateSteps extends Task {
  /** How many times the system has been updated. */
  steps = 0;
  /** `alpha` as it was when the system ended or was disabled, until its next step. */
  heldAlpha = 0;
  /** For `Overload`: the frame of its last step, and how many steps in a row have taken longer than its period. */
  lastFrame = -1;
  slowSteps = 0;

  readonly #slots: Slots;
  /** The time of the last step, if the rate has changed since. It cannot be computed from the new slots. */
  #lastStep: number | undefined;
  /** The steps of this advance or step of the clock. They are counted only if they have a limit. */
  #stepsInMove = 0;

  /** `name` is undefined if the system was given none. If a load has left a record with this name, the system goes on from it. */
  constructor(
    clock: ClockState,
    readonly name: string | undefined,
    hz: number,
    private readonly options: StepOptions,
  ) {
    super(clock);
    const { phase } = options;
    this.#slots = { hz, anchor: clock.now + phase, slot: 0 };
    this.start(1000 / hz + phase);
    const queue = name === undefined ? undefined : waitingRecords.get(clock)?.get(name);
    if (queue === undefined || queue.taken === queue.records.length) return;
    const waiting = queue.records[queue.taken++];
    this.load(waiting.save(), waiting);
    waiting.cancel();
  }

  get hz(): number {
    return this.#slots.hz;
  }

  /** The next step comes one new period after the last step, or at once if that time has passed. */
  set hz(hz: number) {
    const slots = this.#slots;
    if (hz === slots.hz) return;
    const { now } = this.clock;
    this.#lastStep ??= timeOf(slots, slots.slot - 1);
    const last = Math.max(this.#lastStep, now - 1000 / hz);
    // The new slots reach as far back as the old ones, so that the system goes on after a rewind.
    slots.slot = Math.ceil(((last - slots.anchor) * hz) / 1000);
    slots.anchor = last - (slots.slot * 1000) / hz;
    slots.hz = hz;
    if (this.active && !this.#atLimit) this.wakeIn(Math.max(timeOf(slots, slots.slot) - now, 0));
  }

  /** When the next step is due. It is `Infinity` while the rest of a move is being skipped. */
  get nextStep(): number {
    return this.wakeTime;
  }

  get alpha(): number {
    const slots = this.#slots;
    const sinceLastStep = this.clock.now - timeOf(slots, slots.slot - 1);
    return Math.min(Math.max(sinceLastStep / (1000 / slots.hz), 0), JUST_UNDER_ONE);
  }

  override get description(): string | undefined {
    return this.name === undefined ? undefined : `the system ${show(this.name)}`;
  }

  override fire(): void {
    const { tree } = this.clock;
    if (tree.catchingUp) {
      this.skipRestOfMove();
      return;
    }
    const slots = this.#slots;
    slots.slot++;
    this.#lastStep = undefined;
    if (this.options.maxSteps < Infinity && this.#stepsInMove++ === 0)
      tree.afterTimers.push(this.#dropMissedSteps);
    if (tree.skipping || this.#atLimit) this.skipRestOfMove();
    else this.wakeAt(timeOf(slots, slots.slot));
    this.options.step?.();
  }

  /** Drops its further steps in the present move. Call it only while timers fire. */
  skipRestOfMove(): void {
    if (this.#stepsInMove === 0) this.clock.tree.afterTimers.push(this.#dropMissedSteps);
    this.#stepsInMove = Infinity;
    this.wakeAt(Infinity);
  }

  timeJumped(ms: number): void {
    this.#slots.anchor += ms;
    if (this.#lastStep !== undefined) this.#lastStep += ms;
  }

  rewound({ carryBack }: Rewind): void {
    const slots = this.#slots;
    slots.anchor -= carryBack(slots.anchor - this.options.phase, 1000 / slots.hz);
    slots.slot = Math.min(slots.slot, firstSlotAfter(slots, this.clock.now + TOLERANCE));
    this.wakeAt(timeOf(slots, slots.slot));
    this.#lastStep = undefined;
    this.heldAlpha = this.alpha;
  }

  override save(): SystemRecord | undefined {
    if (this.name === undefined) return undefined;
    if (!this.#atLimit) return recordOf(this.name, this.steps, this.#slots, this.wakeTime);
    const slot = Math.max(this.#slots.slot, firstSlotAfter(this.#slots, this.clock.endOfMove + TOLERANCE));
    return recordOf(this.name, this.steps, { ...this.#slots, slot }, timeOf(this.#slots, slot));
  }

  /** Goes on from `record`. In a tie the system then has the place of `waiting`, or else comes last. */
  load({ hz, steps, anchor, slot, due }: SystemRecord, waiting?: Task): void {
    const ownRate = this.hz;
    Object.assign(this.#slots, { hz, anchor, slot });
    this.steps = steps;
    this.wakeInPlaceOf(waiting, due);
    this.#lastStep = undefined;
    // The rate that the code gave wins. If the save has another rate, treat that as an ordinary change of rate.
    this.hz = ownRate;
    this.heldAlpha = this.alpha;
  }

  override drop(disposing: boolean): void {
    if (disposing) this.cancel();
  }

  override cancel(): boolean {
    this.options.step = undefined;
    return super.cancel();
  }

  get #atLimit(): boolean {
    return this.#stepsInMove >= this.options.maxSteps;
  }

  readonly #dropMissedSteps = (): void => {
    const wasAtLimit = this.#atLimit;
    this.#stepsInMove = 0;
    if (!wasAtLimit || !this.active) return;
    const slots = this.#slots;
    const missed = Math.max(firstSlotAfter(slots, this.clock.now + TOLERANCE) - slots.slot, 0);
    if (!this.clock.tree.catchingUp) this.options.totals.droppedSteps += missed;
    slots.slot += missed;
    this.wakeAt(timeOf(slots, slots.slot));
  };
}

/** A loaded record whose system has not been added yet. Its entry keeps the system's place in a tie. */
export class WaitingRecord extends Task {
  readonly #record: { -readonly [Field in keyof SystemRecord]: SystemRecord[Field] };

  constructor(clock: ClockState, record: SystemRecord) {
    super(clock);
    this.#record = { ...record }; // The save still belongs to the caller.
    this.start();
    const queues = waitingRecords.get(clock) ?? new Map();
    const queue = queues.get(record.name) ?? { records: [], taken: 0 };
    queue.records.push(this);
    waitingRecords.set(clock, queues.set(record.name, queue));
  }

  override get description(): string {
    return `the system ${show(this.#record.name)}`;
  }

  /** The record as it would be by now. The steps that the clock has passed in the meantime are not made up. */
  override save(): SystemRecord {
    const { name, steps, due, ...slots } = this.#record;
    const { now } = this.clock;
    if (due >= now) return recordOf(name, steps, slots, due);
    slots.slot = Math.max(slots.slot + 1, firstSlotAfter(slots, now));
    return recordOf(name, steps, slots, Math.max(timeOf(slots, slots.slot), now));
  }

  override beforeLoad(): void {
    waitingRecords.delete(this.clock);
    this.cancel();
  }

  timeJumped(ms: number): void {
    this.#record.due += ms;
    this.#record.anchor += ms;
  }

  rewound({ carryBack }: Rewind): void {
    const record = this.#record;
    const { now } = this.clock;
    this.timeJumped(-carryBack(record.anchor, 1000 / record.hz));
    const slot = firstSlotAfter(record, now + TOLERANCE);
    if (slot >= record.slot) return;
    record.slot = slot;
    record.due = Math.max(timeOf(record, slot), now);
  }

  override drop(disposing: boolean): void {
    if (disposing) this.cancel();
  }
}
