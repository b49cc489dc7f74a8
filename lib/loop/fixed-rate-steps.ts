import type { ClockState, Rewind } from '../game-clock/clock-state.js';
import { Repeat } from '../game-clock/repeat.js';
import type { Task } from '../game-clock/task.js';
import { describeSystem, type SystemRecord, WaitingSystem } from './waiting-system.js';

export const MIN_HZ = 1e-6;
export const MAX_HZ = 1e6;

const JUST_UNDER_ONE = 1 - Number.EPSILON / 2;

export interface StepOptions {
  /** Undefined if the system was given none. */
  readonly name: string | undefined;
  readonly hz: number;
  /** Milliseconds by which every step is delayed. */
  readonly phase: number;
  readonly maxSteps: number;
  readonly step: () => void;
  readonly onDropped: (steps: number) => void;
}

/** The repeating timer behind a system with `hz`. */
export class FixedRateSteps extends Repeat {
  readonly name: string | undefined;
  /** How many times the system has been updated. */
  steps = 0;
  /** One period before slot 0. */
  anchor: number;
  /** `alpha` as it was when the system ended or was disabled, until its next step. */
  heldAlpha = 0;

  #hz: number;
  /** The time of the last step, if the rate has changed since. It cannot be computed from the new slots. */
  #lastStep: number | undefined;
  readonly #onDropped: (steps: number) => void;

  constructor(clock: ClockState, { name, hz, phase, maxSteps, step, onDropped }: StepOptions) {
    super(clock, 1000 / hz, step, { times: Infinity, perAdvance: maxSteps });
    this.name = name;
    this.#hz = hz;
    this.anchor = clock.now + phase;
    this.#onDropped = onDropped;
    this.begin(1000 / hz + phase);
    const waiting =
      name === undefined ? undefined : (clock.takePlaceholder(name) as WaitingSystem | undefined);
    if (waiting === undefined) return;
    this.#load(waiting.save(), waiting);
    waiting.cancel();
  }

  /** Gives a record to the `living` system of its name, or keeps it until that system is added. */
  static restoreSystem(clock: ClockState, record: SystemRecord, living: Task | undefined): void {
    if (living === undefined) new WaitingSystem(clock, record);
    else (living as FixedRateSteps).#load(record, undefined);
  }

  get hz(): number {
    return this.#hz;
  }

  /** The next step comes one new period after the last step, or at once if that time has passed. */
  set hz(hz: number) {
    if (hz === this.#hz) return;
    const { now } = this.clock;
    this.#lastStep ??= this.dueTime(this.slot - 1);
    const last = Math.max(this.#lastStep, now - 1000 / hz);
    // The new slots reach as far back as the old ones, so that the system goes on after a rewind.
    this.slot = Math.ceil(((last - this.anchor) * hz) / 1000);
    this.anchor = last - (this.slot * 1000) / hz;
    this.#setRate(hz);
    if (this.active) this.fireIn(Math.max(this.dueTime(this.slot) - now, 0));
  }

  get alpha(): number {
    return Math.min(
      Math.max((this.clock.now - this.dueTime(this.slot - 1)) / this.duration, 0),
      JUST_UNDER_ONE,
    );
  }

  override get description(): string | undefined {
    return this.name === undefined ? undefined : describeSystem(this.name);
  }

  override fire(): void {
    this.#lastStep = undefined;
    super.fire();
  }

  override timeJumped(ms: number): void {
    super.timeJumped(ms);
    this.anchor += ms;
    if (this.#lastStep !== undefined) this.#lastStep += ms;
  }

  override rewound(rewind: Rewind): void {
    super.rewound(rewind);
    this.#lastStep = undefined;
    this.heldAlpha = this.alpha;
  }

  override save(): SystemRecord | undefined {
    const { name, steps, hz, anchor, origin, slot } = this;
    return name === undefined
      ? undefined
      : { type: 'system', name, steps, hz, due: this.wakeTime, anchor, origin, slot };
  }

  override beforeLoad(): string | undefined {
    return this.name;
  }

  override drop(disposing: boolean): void {
    if (disposing) this.cancel();
  }

  // Dividing last puts step 120 of 120 Hz at exactly 1000.
  override dueTime(slot: number): number {
    return this.anchor + ((slot + 1) * 1000) / this.#hz;
  }

  protected override skipped(slots: number): void {
    this.#onDropped(slots);
  }

  /** In a tie the system then has the place of `placeholder`, or else comes last. */
  #load({ hz, steps, anchor, origin, slot, due }: SystemRecord, placeholder: Task | undefined): void {
    const ownRate = this.#hz;
    this.#setRate(hz);
    Object.assign(this, { steps, anchor, origin, slot });
    this.wakeInPlaceOf(placeholder, due);
    this.#lastStep = undefined;
    // The rate that the code gave wins. If the save has another rate, treat that as an ordinary change of rate.
    this.hz = ownRate;
    this.heldAlpha = this.alpha;
  }

  #setRate(hz: number): void {
    this.#hz = hz;
    this.duration = 1000 / hz;
  }
}
