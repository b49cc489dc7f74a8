import { show } from '../checks/arguments.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { TOLERANCE } from '../game-clock/precision.js';
import { type Rewind, Task } from '../game-clock/task.js';
import type { Overload } from './overload.js';

export const MIN_HZ = 1e-6;
export const MAX_HZ = 1e6;

const JUST_UNDER_ONE = 1 - Number.EPSILON / 2;

/** What a fixed-rate system saves. Its `hz` is the rate that its times were computed for. */
export interface SystemRecord {
  readonly type: 'system';
  readonly name: string;
  readonly steps: number;
  readonly hz: number;
  readonly due: number;
  readonly anchor: number;
  /** The time of slot 0. */
  readonly origin: number;
  readonly slot: number;
}

/** The loaded records of each clock whose systems have not been added yet. The records of one name are oldest first. */
const waitingRecords = new WeakMap<ClockState, Map<string, { records: FixedRateSteps[]; taken: number }>>();

/**
 * The task behind a system with `hz`. It keeps its place in a tie for as long as it lives. One that has no `step` holds a
 * loaded record until its system is added. It sleeps from its first step on, and the steps that pass are not made up.
 */
export class FixedRateSteps extends Task {
  /** How many times the system has been updated. */
  steps = 0;
  /** `alpha` as it was when the system ended or was disabled, until its next step. */
  heldAlpha = 0;
  /** For `Overload`: the frame of its last step, and how many steps in a row have taken longer than its period. */
  lastFrame = -1;
  slowSteps = 0;

  /** The system steps at evenly spaced times, called slots. `rate` is how many there are in a second. */
  private rate: number;
  /** One period before slot 0. */
  private anchor: number;
  /** The slot of the next step. */
  private slot = 0;
  /** The time of the last step, if the rate has changed since. It cannot be computed from the new slots. */
  #lastStep: number | undefined;
  /** The steps of this advance or step of the clock. They are counted only if they have a limit. */
  #stepsInMove = 0;

  /** `name` is undefined if the system was given none. If a load has left a record with this name, the system goes on from it. */
  constructor(
    clock: ClockState,
    readonly name: string | undefined,
    hz: number,
    /** Undefined once the system has ended, so that it holds nothing of the game. */
    public step?: () => void,
    private readonly overload?: Overload,
    /** Milliseconds by which every step is delayed. */
    private readonly phase: number = 0,
    private readonly maxSteps: number = Infinity,
  ) {
    super(clock);
    this.rate = hz;
    this.anchor = clock.now + phase;
    this.start(1000 / hz + phase);
    if (name === undefined) return;
    const queues = waitingRecords.get(clock) ?? new Map();
    const queue = queues.get(name) ?? { records: [], taken: 0 };
    if (step === undefined) {
      queue.records.push(this);
      waitingRecords.set(clock, queues.set(name, queue));
    } else if (queue.taken < queue.records.length) {
      const waiting = queue.records[queue.taken++];
      this.load(waiting.save(), waiting);
      waiting.cancel();
    }
  }

  get hz(): number {
    return this.rate;
  }

  /** The next step comes one new period after the last step, or at once if that time has passed. */
  set hz(hz: number) {
    if (hz === this.rate) return;
    const { now } = this.clock;
    this.#lastStep ??= this.timeOf(this.slot - 1);
    const last = Math.max(this.#lastStep, now - 1000 / hz);
    // The new slots reach as far back as the old ones, so that the system goes on after a rewind.
    this.slot = Math.ceil(((last - this.anchor) * hz) / 1000);
    this.anchor = last - (this.slot * 1000) / hz;
    this.rate = hz;
    if (this.active && !this.#atLimit) this.wakeIn(Math.max(this.timeOf(this.slot) - now, 0));
  }

  /** Whether another step is due in the present move of its clock. */
  get hasStepLeft(): boolean {
    return this.wakeTime <= this.clock.endOfMove + TOLERANCE;
  }

  get alpha(): number {
    const sinceLastStep = this.clock.now - this.timeOf(this.slot - 1);
    return Math.min(Math.max(sinceLastStep / (1000 / this.rate), 0), JUST_UNDER_ONE);
  }

  override get description(): string | undefined {
    return this.name === undefined ? undefined : `the system ${show(this.name)}`;
  }

  override fire(): void {
    const { step, overload } = this;
    const { tree } = this.clock;
    if (step === undefined || overload === undefined) return;
    if (tree.catchingUp) {
      this.skipRestOfMove();
      return;
    }
    this.slot++;
    this.#lastStep = undefined;
    if (this.maxSteps < Infinity && this.#stepsInMove++ === 0) tree.afterTimers.push(this.#dropMissedSteps);
    if (tree.skipping || this.#atLimit) this.skipRestOfMove();
    else this.wakeAt(this.timeOf(this.slot));
    const began = overload.enabled ? overload.source.now() : undefined;
    step();
    if (began !== undefined) overload.afterStep(this, overload.source.now() - began);
  }

  /** Drops its further steps in the present move. Call it only while timers fire. */
  skipRestOfMove(): void {
    if (this.#stepsInMove === 0) this.clock.tree.afterTimers.push(this.#dropMissedSteps);
    this.#stepsInMove = Infinity;
    this.wakeAt(Infinity);
  }

  override timeJumped(ms: number): void {
    this.anchor += ms;
    if (this.#lastStep !== undefined) this.#lastStep += ms;
  }

  override rewound({ carryBack }: Rewind): void {
    this.anchor -= carryBack(this.anchor - this.phase, 1000 / this.rate);
    const slot = this.firstSlotAfter(this.clock.now);
    if (slot < this.slot || this.wakeTime === Infinity) this.slot = slot;
    this.wakeAt(this.timeOf(this.slot));
    this.#lastStep = undefined;
    this.heldAlpha = this.alpha;
  }

  override save(): SystemRecord | undefined {
    const { name, steps, hz, anchor, clock } = this;
    if (name === undefined) return undefined;
    let { slot, wakeTime: due } = this;
    if (due === Infinity) {
      const passed = this.#atLimit ? clock.endOfMove : clock.now;
      slot = Math.max(slot, this.firstSlotAfter(passed));
      due = this.timeOf(slot);
    }
    return { type: 'system', name, steps, hz, due, anchor, origin: this.timeOf(0), slot };
  }

  /** Goes on from `record`. In a tie the system then has the place of `waiting`, or else comes last. */
  load({ hz, steps, anchor, slot, due }: SystemRecord, waiting?: Task): void {
    const ownRate = this.hz;
    this.rate = hz;
    this.anchor = anchor;
    this.slot = slot;
    this.steps = steps;
    this.wakeInPlaceOf(waiting, due);
    this.#lastStep = undefined;
    // The rate that the code gave wins. If the save has another rate, treat that as an ordinary change of rate.
    this.hz = ownRate;
    this.heldAlpha = this.alpha;
  }

  override beforeLoad(): void {
    waitingRecords.delete(this.clock);
    if (this.step === undefined) this.cancel();
  }

  override drop(disposing: boolean): void {
    if (disposing) this.cancel();
  }

  override cancel(): boolean {
    this.step = undefined;
    return super.cancel();
  }

  /** Multiplies, because adding up periods would drift. Dividing last puts step 120 of 120 Hz at exactly 1000. */
  private timeOf(slot: number): number {
    return this.anchor + ((slot + 1) * 1000) / this.rate;
  }

  private firstSlotAfter(time: number): number {
    return Math.max(Math.floor(((time + TOLERANCE - this.anchor) * this.rate) / 1000), 0);
  }

  get #atLimit(): boolean {
    return this.#stepsInMove >= this.maxSteps;
  }

  readonly #dropMissedSteps = (): void => {
    const wasAtLimit = this.#atLimit;
    this.#stepsInMove = 0;
    if (!wasAtLimit || !this.active) return;
    const missed = Math.max(this.firstSlotAfter(this.clock.now) - this.slot, 0);
    if (this.overload && !this.clock.tree.catchingUp) this.overload.droppedSteps += missed;
    this.slot += missed;
    this.wakeAt(this.timeOf(this.slot));
  };
}
