import { copyOf, sameBytes } from '../bytes.js';
import type { CallbackQueue } from '../callback-queue.js';
import {
  FILLED,
  type FrameShape,
  frameSize,
  frameViewer,
  SENT,
  seatOffset,
} from '../determinism/input-frame.js';
import { saveState } from '../determinism/simulation.js';
import type { ClientSettings } from './client-options.js';
import { PredictedEffects } from './predicted-effects.js';
import type { StateReporter } from './state-reporter.js';

/** A tick that has been run. */
interface SavedTick {
  readonly frame: Uint8Array;
  /** The saved state after the tick. */
  readonly state: Uint8Array;
  readonly deferred: (() => void)[];
}

/**
 * Runs a simulation ahead of the server on predicted inputs, and rolls it back when a prediction was wrong.
 */
export class Rollback {
  /** How many ticks have been run with the server's input frames. */
  confirmed = 0;
  /** Set this to stop running and confirming ticks, even from inside a step. */
  halted = false;
  /** The functions that the running step has passed to `whenConfirmed`. Undefined outside a step. */
  deferred: (() => void)[] | undefined;
  /**
   * The local player's inputs that were sent but have not come back in an input frame, each with the tick it is
   * expected to get. This mirrors the queue that the server keeps in the player's `Seat`.
   */
  pendingInputs: { tick: number; readonly data: Uint8Array }[] = [];
  readonly stats = { rollbacks: 0, rolledBackTicks: 0, stalls: 0 };
  readonly effects = new PredictedEffects(this.callbacks, this.settings.rollbackWindow);

  private readonly inputsOf = frameViewer(this.shape);
  private readonly ownSeat = seatOffset(this.shape, this.shape.player);
  /** The server's input frames, from tick `confirmed` on. */
  private frames: Uint8Array[] = [];
  /** The ticks that were run on predicted inputs, from tick `confirmed` on. */
  private predictions: SavedTick[] = [];
  private confirmedFrame: Uint8Array = new Uint8Array(frameSize(this.shape));
  private confirmedState: Uint8Array | undefined;
  private mustLoad = false;

  constructor(
    private readonly shape: FrameShape & { player: number },
    private readonly settings: ClientSettings,
    private readonly callbacks: CallbackQueue,
    private readonly stateReporter: StateReporter,
  ) {}

  /** How many ticks have been run. */
  get tick(): number {
    return this.confirmed + this.predictions.length;
  }

  /** How many ticks have an input frame from the server. */
  get received(): number {
    return this.confirmed + this.frames.length;
  }

  /**
   * Stores the server's next frame, and removes the local input that it used. If an input was too late for that
   * frame, moves it and the inputs behind it to later ticks, as the server does.
   */
  receive(frame: Uint8Array): void {
    this.frames.push(frame);
    if (frame[this.ownSeat] === SENT) this.pendingInputs.shift();
    for (const [index, input] of this.pendingInputs.entries()) {
      input.tick = Math.max(input.tick, this.received + index);
    }
  }

  /** Restarts from a snapshot. The next `advance` loads it. */
  reset(ticks: number, state: Uint8Array): void {
    this.effects.undoFrom(this.confirmed);
    this.confirmed = ticks;
    this.confirmedState = state;
    this.frames = [];
    this.predictions = [];
    this.mustLoad = true;
  }

  /**
   * Rolls back and reruns wrong predictions. Then runs new ticks up to `target`, as far as the rollback
   * window and the `catchUpBudget` from `startedAt` allow. A rollback is always completed, so the player never
   * sees the game go backwards.
   */
  advance(target: number, startedAt: number): void {
    const { source, catchUpBudget, rollbackWindow } = this.settings;
    this.load();
    while (!this.halted && this.predictions.length > 0 && this.frames.length > 0) {
      const wasRight = sameBytes(this.predictions[0].frame, this.frames[0]);
      if (wasRight) this.confirm(this.predictions.shift() as SavedTick);
      else this.rollBack();
    }
    if (this.halted) return;
    this.effects.cancelUndone(this.confirmed);
    while (
      !this.halted &&
      this.tick < Math.min(target, Math.max(this.received, this.confirmed + rollbackWindow))
    ) {
      this.step();
      if (this.tick < target && source.now() - startedAt >= catchUpBudget) break;
    }
  }

  /** Undoes the predicted ticks, which returns the simulation to the last confirmed state. */
  dropPredictions(): void {
    this.undoPredictions();
    this.effects.cancelUndone(this.confirmed);
  }

  private rollBack(): void {
    const shown = this.tick;
    this.stats.rollbacks++;
    this.stats.rolledBackTicks += this.predictions.length;
    const afterRollback = this.callbacks.callNow(this.settings.onRollback);
    if (!this.halted) this.undoPredictions();
    while (!this.halted && this.tick < shown) this.step();
    if (!this.halted && typeof afterRollback === 'function')
      this.callbacks.callNow(afterRollback as () => void);
  }

  private undoPredictions(): void {
    this.effects.undoFrom(this.confirmed);
    this.mustLoad ||= this.predictions.length > 0;
    this.predictions = [];
    this.load();
  }

  private load(): void {
    this.confirmedState ??= saveState(this.settings.simulation);
    if (this.mustLoad) this.settings.simulation.load(copyOf(this.confirmedState));
    this.mustLoad = false;
  }

  private step(): void {
    const { tick } = this;
    const last = this.predictions.at(-1);
    const known = this.frames.length > 0;
    const frame = known ? this.frames[0] : this.predict(last?.frame ?? this.confirmedFrame);

    const deferred: (() => void)[] = [];
    this.deferred = deferred;
    try {
      this.settings.simulation.step(this.inputsOf(frame), tick);
    } finally {
      this.deferred = undefined;
    }
    if (this.halted) return;
    const state = saveState(this.settings.simulation, last?.state ?? this.confirmedState);
    const step = { frame, state, deferred };
    if (known) this.confirm(step);
    else this.predictions.push(step);
  }

  /** The next tick's input frame, if the other players repeat their `previous` inputs. */
  private predict(previous: Uint8Array): Uint8Array {
    const frame = copyOf(previous);
    const input = this.pendingInputs.find(({ tick }) => tick === this.tick);
    frame[this.ownSeat] = input ? SENT : FILLED;
    if (input) frame.set(input.data, this.ownSeat + 1);
    return frame;
  }

  private confirm(step: SavedTick): void {
    this.frames.shift();
    this.confirmedFrame = step.frame;
    this.confirmedState = step.state;
    this.effects.confirm(this.confirmed);
    for (const effect of step.deferred) this.callbacks.post(effect);
    this.stateReporter.confirm(this.confirmed++, step.state, this.received);
  }
}
