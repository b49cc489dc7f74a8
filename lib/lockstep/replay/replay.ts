import { checkInteger } from '../../checks/arguments.js';
import { checkBytes, copyOf } from '../bytes.js';
import { checksum } from '../determinism/checksum.js';
import { frameSize, frameViewer } from '../determinism/input-frame.js';
import {
  checkSimulation,
  type PlayerInput,
  type Simulation,
  type Snapshot,
  saveState,
} from '../determinism/simulation.js';
import type { Desync } from '../protocol/messages.js';
import { type ParsedReplay, parseReplay } from './format.js';

/** The result of `Replay.play`. */
export interface ReplayResult {
  /** How many ticks were played. */
  readonly ticks: number;
  /** Whether the file was cut off. If so, the real match may have been longer. */
  readonly truncated: boolean;
  /** The checksum of the last state. */
  readonly checksum: number;
  /**
   * The first tick whose checksum differs from the one that the players recorded, for example because the
   * game's code has changed. A desync with no majority always counts. Undefined if there is none.
   */
  readonly desyncTick: number | undefined;
}

/**
 * A recorded match, read from the chunks that a server passed to its `record` option.
 *
 * @example
 * const replay = new Replay(readFileSync('match.replay'));
 * const { desyncTick } = replay.play(game);
 */
export class Replay {
  readonly #parsed: ParsedReplay;
  readonly #inputsOf: (frame: Uint8Array) => readonly PlayerInput[];
  #keyframes: Keyframes | undefined;

  /**
   * Throws a `TypeError` unless `bytes` is a `Uint8Array`. Throws an `Error` if the file is not a replay, is
   * damaged, or comes from a newer release.
   */
  constructor(bytes: Uint8Array) {
    this.#parsed = parseReplay(copyOf(checkBytes('bytes', bytes)));
    this.#inputsOf = frameViewer(this.#parsed);
  }

  /** Ticks per second. */
  get hz(): number {
    return this.#parsed.hz;
  }

  /** The number of seats. */
  get players(): number {
    return this.#parsed.players;
  }

  /** The size of one player's input, in bytes. */
  get inputSize(): number {
    return this.#parsed.inputSize;
  }

  /** How many ticks the replay has. */
  get ticks(): number {
    return this.#parsed.frameOffsets.length;
  }

  /** Whether the file was cut off, or ends in the zeros that a crash can leave. It plays up to that point. */
  get truncated(): boolean {
    return this.#parsed.truncated;
  }

  /** A copy of the server's `initialState`, if it had one. */
  get initialState(): Uint8Array | undefined {
    return this.#parsed.state && copyOf(this.#parsed.state);
  }

  /** The desyncs that the room saw, in tick order. */
  get desyncs(): readonly Desync[] {
    return this.#parsed.desyncs;
  }

  /**
   * Returns the inputs of a tick, for a viewer that calls `step` itself. The next call reuses the same
   * objects. Throws a `TypeError` or `RangeError` unless the replay has that tick.
   */
  inputsAt(tick: number): readonly PlayerInput[] {
    const at = this.#parsed.frameOffsets[checkInteger('tick', tick, 0, this.ticks - 1)];
    return this.#inputsOf(this.#parsed.bytes.subarray(at, at + frameSize(this.#parsed)));
  }

  /**
   * Runs all ticks on `simulation`, which must be in its initial state, and keeps states for `seek`. Throws a
   * `TypeError` if it is not a `Simulation`, and whatever the simulation throws.
   */
  play(simulation: Simulation): ReplayResult {
    checkSimulation(simulation);
    const { ticks, truncated, initialState } = this;
    if (initialState) simulation.load(copyOf(initialState));
    const keyframes = new Keyframes(initialState ?? saveState(simulation), ticks);
    this.#keyframes = keyframes;
    let desyncTick: number | undefined;
    for (let tick = 0; tick < ticks; tick++) {
      simulation.step(this.inputsAt(tick), tick);
      keyframes.passed(tick + 1, simulation);
      const expected = desyncTick === undefined ? this.#parsed.checksums[tick] : undefined;
      if (expected !== undefined && expected !== checksum(saveState(simulation))) desyncTick = tick;
    }
    return { ticks, truncated, checksum: checksum(saveState(simulation)), desyncTick };
  }

  /**
   * Brings `simulation` to its state after `tick` ticks, from 0 to `ticks`. It loads the nearest earlier state
   * that `play` or `seek` has kept, and runs the ticks from there. A replay keeps up to 256 states, in 64 MiB.
   *
   * Unless `play` has run, the first call needs the game in its initial state. To compare two versions of a
   * game, use a `Replay` for each. Throws a `TypeError` or `RangeError` for a bad argument, and whatever the
   * simulation throws.
   *
   * @example
   * replay.seek(game, 90 * replay.hz); // 90 seconds into the match
   */
  seek(simulation: Simulation, tick: number): void {
    checkSimulation(simulation);
    checkInteger('tick', tick, 0, this.ticks);
    this.#keyframes ??= new Keyframes(this.#parsed.state ?? saveState(simulation), this.ticks);
    const keyframes = this.#keyframes;
    const start = keyframes.nearest(tick);
    simulation.load(copyOf(start.state));
    for (let next = start.ticks; next < tick; next++) {
      simulation.step(this.inputsAt(next), next);
      keyframes.passed(next + 1, simulation);
    }
    keyframes.last = { ticks: tick, state: copyOf(saveState(simulation)) };
  }
}

const MAX_KEYFRAMES = 256;
const MAX_BYTES = 64 * 2 ** 20;

/** The states that a replay keeps at even intervals, so that a seek need not start from the first tick. */
export class Keyframes {
  /** Entry n is the state after `n * interval` ticks. */
  #states: Uint8Array[];
  #interval: number;
  /** Where the last seek ended. This makes it cheap to move forward a few ticks at a time. */
  last: Snapshot | undefined;

  /** `ticks` is the length of the replay. */
  constructor(firstState: Uint8Array, ticks: number) {
    this.#states = [copyOf(firstState)];
    this.#interval = Math.ceil(ticks / MAX_KEYFRAMES) || 1;
  }

  /** The latest kept state that is not after `ticks` ticks. */
  nearest(ticks: number): Snapshot {
    const index = Math.min(Math.floor(ticks / this.#interval), this.#states.length - 1);
    const kept = { ticks: index * this.#interval, state: this.#states[index] };
    return this.last && this.last.ticks > kept.ticks && this.last.ticks <= ticks ? this.last : kept;
  }

  /** Call this after each step. It saves the state if the next keyframe is due. */
  passed(ticks: number, simulation: Simulation): void {
    if (ticks !== this.#states.length * this.#interval) return;
    this.#states.push(copyOf(saveState(simulation)));
    while (this.#states.slice(1).reduce((sum, { length }) => sum + length, 0) > MAX_BYTES) {
      this.#interval *= 2;
      this.#states = this.#states.filter((_, index) => index % 2 === 0);
    }
  }
}
