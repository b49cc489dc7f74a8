import type { TimeSource } from '../clock/time-source.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { TOLERANCE } from '../game-clock/precision.js';
import type { FixedRateSteps } from './fixed-rate-steps.js';
import { DEFAULT_FPS } from './frame-grid.js';

/** A frame may spend this many periods on making up steps. */
const BUDGET = 3;
/** A system is too slow once this many of its steps in a row have each taken longer than its period. */
const TOO_SLOW = 2;

/**
 * Keeps frames short when the steps cannot keep up. It stops the clock that is the cause for the rest of the frame, so
 * that clock's game slows down and all the others keep real time. Times are in milliseconds.
 */
export class Overload {
  /** Whether steps are timed. */
  enabled = false;
  /** The time that the game's clock has lost in this frame. */
  lostTime = 0;
  /** What long steps have taken that are no hitch, because their system is rare or is too slow, since the latest frame began. */
  slowWork = 0;
  /** Steps that systems have lost, to `maxSteps` or because their own clock was stopped. */
  droppedSteps = 0;

  private period = 1000 / DEFAULT_FPS;
  /** How long the open frame may spend on making up steps. */
  private budget = Infinity;
  private frame = 0;
  /** What this frame has spent on steps after each system's first: on each clock and those below it. */
  private readonly spentOn = new Map<ClockState, number>();

  constructor(
    private readonly game: ClockState,
    readonly source: TimeSource,
  ) {}

  openFrame(period: number, enabled: boolean): void {
    this.enabled = enabled;
    // At a high frame rate the budget stays that of 60 fps, or any hitch would lose time.
    this.period = Math.max(period, 1000 / DEFAULT_FPS);
    // The other systems must be able to make up for the time in which a slow one held them up.
    this.budget = BUDGET * this.period + this.slowWork;
    this.slowWork = 0;
  }

  /** Steps from now on count toward the next frame. */
  endFrame(): void {
    this.frame++;
    this.lostTime = 0;
    if (this.spentOn.size > 0) this.spentOn.clear();
  }

  /** Takes a step that has just run, and how long it took. */
  afterStep(system: FixedRateSteps, work: number): void {
    const { clock } = system;
    // A game that calls `step` wants all of those steps.
    if (clock.tree.step !== undefined || !system.active) return;
    const isLong = work > this.period;
    const madeUp = system.lastFrame === this.frame;
    system.slowSteps = isLong && work * clock.speed > 1000 / system.hz ? system.slowSteps + 1 : 0;
    system.lastFrame = this.frame;
    if (system.slowSteps >= TOO_SLOW || (isLong && system.slowSteps === 0)) this.slowWork += work;
    if (system.slowSteps >= TOO_SLOW) {
      if (system.hasStepLeft) this.stop(clock, system);
      return;
    }
    const total = madeUp ? this.charge(clock, work) : 0;
    if (total < this.budget) return;
    // The cause is the deepest clock that has taken at least half of the time.
    const [cause, spent] = [...this.spentOn]
      .filter(([, each]) => each >= total / 2)
      .reduce((a, b) => (b[0].depth > a[0].depth ? b : a));
    // Once it stands still, its time no longer counts against the others.
    if (canStop(cause)) {
      this.charge(cause, -spent);
      for (const each of this.spentOn.keys()) if (isBelow(each, cause)) this.spentOn.delete(each);
    }
    // If it was one long step and nothing is left to make up, no time need be lost.
    if (work < spent / 2 || system.hasStepLeft) this.stop(cause, system);
  }

  /** Adds `work` to a clock and to those above it, and returns the total of the whole tree. */
  private charge(clock: ClockState, work: number): number {
    const spent = (this.spentOn.get(clock) ?? 0) + work;
    this.spentOn.set(clock, spent);
    return clock.parent === undefined ? spent : this.charge(clock.parent, work);
  }

  /** Stops `clock` for the rest of the frame, after a step of `system`. */
  private stop(clock: ClockState, system: FixedRateSteps): void {
    const { parent, tree } = clock;
    if (parent === undefined || !canStop(clock)) {
      if (isBelow(system.clock, clock)) system.skipRestOfMove();
      return;
    }
    if (clock === this.game) this.lostTime += tree.end - tree.now;
    else if (isBelow(system.clock, clock))
      this.droppedSteps += Math.floor(
        ((system.clock.endOfMove - system.clock.now + TOLERANCE) * system.hz) / 1000,
      );
    clock.standStillUntil(parent.endOfMove);
  }
}

/** `realClock` and a followed clock must keep their time, so there only the steps are lost. */
function canStop({ parent, lock }: ClockState): boolean {
  return parent !== undefined && lock === undefined;
}

function isBelow(clock: ClockState | undefined, ancestor: ClockState): boolean {
  return clock !== undefined && (clock === ancestor || isBelow(clock.parent, ancestor));
}
