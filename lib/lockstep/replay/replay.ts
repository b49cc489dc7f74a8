import { checkInteger } from '../../checks/arguments.js';
import { checkBytes, copyOf } from '../bytes.js';
import { checksum } from '../determinism/checksum.js';
import { FrameView, frameSize } from '../determinism/frame.js';
import { checkSimulation, type PlayerInput, type Simulation, saveState } from '../determinism/simulation.js';
import { type ParsedReplay, parseReplay } from './parse.js';

/** How playing a replay ended. */
export interface ReplayResult {
  /** How many ticks were played. */
  readonly ticks: number;
  /** Whether the file was cut off, so that the match may have gone on. */
  readonly truncated: boolean;
  /** The checksum of the last state. */
  readonly checksum: number;
  /** The first tick that came out otherwise than it did for the players, as when the game has changed since. */
  readonly desyncTick: number | undefined;
}

/** A match that a server's `record` option wrote. */
export class Replay {
  /** Ticks per second. */
  readonly hz: number;
  /** The number of seats. */
  readonly players: number;
  /** The bytes in an input. */
  readonly inputSize: number;
  /** How many ticks it holds. */
  readonly ticks: number;
  /** Whether the file was cut off. It plays up to the cut. */
  readonly truncated: boolean;

  readonly #bytes: Uint8Array;
  readonly #parsed: ParsedReplay;
  readonly #view: FrameView;

  /** Throws an `Error` that says so if the file is no replay, is damaged, or comes from a newer release. */
  constructor(bytes: Uint8Array) {
    this.#bytes = copyOf(checkBytes('bytes', bytes));
    const parsed = parseReplay(this.#bytes);
    this.#parsed = parsed;
    this.#view = new FrameView(parsed);
    this.hz = parsed.hz;
    this.players = parsed.players;
    this.inputSize = parsed.inputSize;
    this.ticks = parsed.frameOffsets.length;
    this.truncated = parsed.truncated;
  }

  /** A copy of the server's `initialState`, if it had one. */
  get initialState(): Uint8Array | undefined {
    return this.#parsed.state && copyOf(this.#parsed.state);
  }

  /** The inputs of a tick, for a viewer that steps by itself. The next call reuses them. Throws for a tick it lacks. */
  inputsAt(tick: number): readonly PlayerInput[] {
    const at = this.#parsed.frameOffsets[checkInteger('tick', tick, 0, this.ticks - 1)];
    return this.#view.show(this.#bytes.subarray(at, at + frameSize(this)));
  }

  /** Plays every tick at once, on a game in its first state. Throws what the game throws. */
  play(simulation: Simulation): ReplayResult {
    checkSimulation(simulation);
    const { ticks, truncated, initialState } = this;
    if (initialState) simulation.load(initialState);
    let desyncTick: number | undefined;
    for (let tick = 0; tick < ticks; tick++) {
      simulation.step(this.inputsAt(tick), tick);
      const expected = desyncTick === undefined ? this.#parsed.checksums[tick] : undefined;
      if (expected !== undefined && expected !== checksum(saveState(simulation))) desyncTick = tick;
    }
    return { ticks, truncated, checksum: checksum(saveState(simulation)), desyncTick };
  }
}
