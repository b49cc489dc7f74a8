import { copyOf, sameBytes } from '../bytes.js';
import { type FrameShape, FrameView, frameSize } from '../determinism/frame.js';
import { type Simulation, saveState } from '../determinism/simulation.js';

/** A tick that has been run. */
export interface Step {
  readonly frame: Uint8Array;
  /** The state after it. */
  readonly state: Uint8Array;
  readonly effects: (() => void)[] | undefined;
}

export interface RollbackHost {
  /** Changes a copy of the frame before `tick` into a guess at its own. */
  predict(tick: number, frame: Uint8Array): void;
  confirm(tick: number, step: Step): void;
}

/** Runs a simulation ahead of the server's frames on guesses, and goes back when one proves wrong. */
export class Rollback {
  /** How many ticks have been run with the server's frames. */
  confirmed = 0;
  rollbacks = 0;
  rolledBackTicks = 0;

  readonly #simulation: Simulation;
  readonly #window: number;
  readonly #host: RollbackHost;
  readonly #view: FrameView;
  /** The server's frames from tick `confirmed` on. */
  #frames: Uint8Array[] = [];
  /** The ticks from `confirmed` on that were run on guesses. */
  #guesses: Step[] = [];
  #confirmedFrame: Uint8Array;
  #confirmedState: Uint8Array | undefined;
  #mustLoad = false;
  #stepping = false;
  #halted = false;
  #effects: (() => void)[] | undefined;

  constructor(simulation: Simulation, shape: FrameShape, window: number, host: RollbackHost) {
    this.#simulation = simulation;
    this.#window = window;
    this.#host = host;
    this.#view = new FrameView(shape);
    this.#confirmedFrame = new Uint8Array(frameSize(shape));
  }

  /** How many ticks have been run. */
  get tick(): number {
    return this.confirmed + this.#guesses.length;
  }

  /** How many ticks the server's frames reach. */
  get received(): number {
    return this.confirmed + this.#frames.length;
  }

  receive(frame: Uint8Array): void {
    this.#frames.push(frame);
  }

  /** Starts over from a snapshot, which the next `advance` loads. */
  reset(ticks: number, state: Uint8Array): void {
    this.confirmed = ticks;
    this.#confirmedState = state;
    this.#frames = [];
    this.#guesses = [];
    this.#mustLoad = true;
  }

  /** Runs and confirms nothing more, even if a step is under way. */
  halt(): void {
    this.#halted = true;
  }

  /** Ties `effect` to the step that is running, and returns whether one is. */
  defer(effect: () => void): boolean {
    if (!this.#stepping) return false;
    this.#effects ??= [];
    this.#effects.push(effect);
    return true;
  }

  /**
   * Corrects wrong guesses, and then runs up to `target` ticks as far as the window and `hasTime` allow.
   * A correction is always finished, so the game is never seen to go backwards.
   */
  advance(target: number, hasTime: () => boolean): void {
    const shown = this.tick;
    this.#checkGuesses();
    this.#load();
    while (!this.#halted && this.tick < shown) this.#step();
    while (this.tick < target && this.#canStep()) {
      this.#step();
      if (this.tick < target && !hasTime()) break;
    }
  }

  /** Takes back the ticks that the server has not confirmed, and never will. */
  dropGuesses(): void {
    this.#mustLoad ||= this.#guesses.length > 0;
    this.#guesses = [];
    this.#load();
  }

  #canStep(): boolean {
    return !this.#halted && (this.#frames.length > 0 || this.#guesses.length < this.#window);
  }

  #checkGuesses(): void {
    while (!this.#halted && this.#guesses.length > 0 && this.#frames.length > 0) {
      if (sameBytes(this.#guesses[0].frame, this.#frames[0])) {
        this.#confirm(this.#guesses.shift() as Step);
      } else {
        this.rollbacks++;
        this.rolledBackTicks += this.#guesses.length;
        this.dropGuesses();
      }
    }
  }

  #load(): void {
    this.#confirmedState ??= saveState(this.#simulation);
    if (this.#mustLoad) this.#simulation.load(copyOf(this.#confirmedState));
    this.#mustLoad = false;
  }

  #step(): void {
    const { tick } = this;
    const last = this.#guesses.at(-1);
    const known = this.#frames.length > 0;
    const frame = known ? this.#frames[0] : copyOf(last?.frame ?? this.#confirmedFrame);
    if (!known) this.#host.predict(tick, frame);

    this.#effects = undefined;
    this.#stepping = true;
    try {
      this.#simulation.step(this.#view.show(frame), tick);
    } finally {
      this.#stepping = false;
    }
    if (this.#halted) return;
    const state = saveState(this.#simulation, last?.state ?? this.#confirmedState);
    const step = { frame, state, effects: this.#effects };
    if (known) this.#confirm(step);
    else this.#guesses.push(step);
  }

  #confirm(step: Step): void {
    this.#frames.shift();
    this.#confirmedFrame = step.frame;
    this.#confirmedState = step.state;
    this.#host.confirm(this.confirmed++, step);
  }
}
