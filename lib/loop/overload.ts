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
  /** What the steps of systems that are too slow have taken, since the latest frame began. */
  slowWork = 0;
  /** Steps that systems have lost, to `maxSteps` or because their own clock was stopped. */
  droppedSteps = 0;

  readonly #game: ClockState;
  #period = 1000 / DEFAULT_FPS;
  /** How long the open frame may spend on making up steps. */
  #budget = Infinity;
  #frame = 0;
  /** What this frame has spent on steps after each system's first: in all, and on each clock. */
  #spent = 0;
  readonly #spentOn = new Map<ClockState, number>();

  constructor(game: ClockState) {
    this.#game = game;
  }

  openFrame(period: number, enabled: boolean): void {
    this.enabled = enabled;
    // At a high frame rate the budget stays that of 60 fps, or any hitch would lose time.
    this.#period = Math.max(period, 1000 / DEFAULT_FPS);
    // The other systems must be able to make up for the time in which a slow one held them up.
    this.#budget = BUDGET * this.#period + this.slowWork;
    this.slowWork = 0;
  }

  /** Steps from now on count toward the next frame. */
  endFrame(): void {
    this.#frame++;
    this.lostTime = this.#spent = 0;
    if (this.#spentOn.size > 0) this.#spentOn.clear();
  }

  /** Takes a step that has just run, and how long it took. */
  afterStep(system: FixedRateSteps, work: number): void {
    const { clock } = system;
    // A game that calls `step` wants all of those steps.
    if (clock.tree.step !== undefined || !system.active) return;
    const overran = work > this.#period && work * clock.speed > 1000 / system.hz;
    const madeUp = system.lastFrame === this.#frame;
    system.slowSteps = overran ? system.slowSteps + 1 : 0;
    system.lastFrame = this.#frame;
    if (system.slowSteps >= TOO_SLOW) {
      this.slowWork += work;
      if (hasStepLeft(system)) this.#stop(clock, system);
      return;
    }
    if (madeUp) {
      this.#spent += work;
      this.#spentOn.set(clock, (this.#spentOn.get(clock) ?? 0) + work);
    }
    if (this.#spent < this.#budget) return;
    const [cause, spent] = [...this.#spentOn].reduce((most, each) => (each[1] > most[1] ? each : most));
    if (spent < this.#spent / 2) this.#stop(isBelow(clock, this.#game) ? this.#game : clock, system);
    else {
      // That clock's time no longer counts against the others.
      this.#spent -= spent;
      this.#spentOn.delete(cause);
      // If it was one long step and nothing is left to make up, no time need be lost.
      if (work < spent / 2 || hasStepLeft(system)) this.#stop(cause, system);
    }
  }

  /** Stops `clock` for the rest of the frame, after a step of `system`. */
  #stop(clock: ClockState, system: FixedRateSteps): void {
    const { parent, tree } = clock;
    // `realClock` and a followed clock must keep their time, so there only the steps are lost.
    if (parent === undefined || clock.lock !== undefined) {
      if (system.clock === clock) system.skipRestOfMove();
      return;
    }
    if (clock === this.#game) this.lostTime += tree.end - tree.now;
    else if (system.clock === clock)
      this.droppedSteps += Math.floor(((clock.endOfMove - clock.now + TOLERANCE) * system.hz) / 1000);
    clock.standStillUntil(parent.endOfMove);
  }
}

function hasStepLeft(system: FixedRateSteps): boolean {
  return system.nextStep <= system.clock.endOfMove + TOLERANCE;
}

function isBelow(clock: ClockState | undefined, ancestor: ClockState): boolean {
  return clock !== undefined && (clock === ancestor || isBelow(clock.parent, ancestor));
}
