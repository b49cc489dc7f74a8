import { checkMethods } from '../../checks/arguments.js';
import { checkBytes } from '../bytes.js';

/**
 * One seat's input for one tick. Every field is the same on every machine, so the game may depend on all of
 * them.
 */
export interface PlayerInput {
  /** Whether a player holds the seat. A seat is empty for at least one tick between two players. */
  readonly present: boolean;
  /** Whether the player's input did not arrive in time. If so, `data` repeats the player's previous input. */
  readonly filled: boolean;
  /** The input, as `inputSize` bytes. A cheater can send any values. All zeros for an empty seat. */
  readonly data: Uint8Array;
}

/**
 * A deterministic game: its state depends only on its initial state and its inputs.
 *
 * @example
 * let score = 0;
 * const game: Simulation = {
 *   step(inputs) {
 *     for (const { data } of inputs) score = (score + data[0]) % 256;
 *   },
 *   save: () => Uint8Array.of(score),
 *   load(state) {
 *     score = state[0];
 *   },
 * };
 */
export interface Simulation {
  /**
   * Runs tick number `tick`, counted from 0. `inputs` has one entry for each seat. Do not change or keep it,
   * because it is reused after the call.
   */
  step(inputs: readonly PlayerInput[], tick: number): void;
  /**
   * Returns the whole state as new bytes, which the game must not change later. Equal states must give equal
   * bytes. A client calls this after every step.
   */
  save(): Uint8Array;
  /** Restores a saved state. `state` is a copy that fills its own buffer, so the game may keep it. */
  load(state: Uint8Array): void;
}

/** The saved state after `ticks` ticks. */
export interface Snapshot {
  readonly ticks: number;
  readonly state: Uint8Array;
}

export function checkSimulation(simulation: Simulation): Simulation {
  const expected = 'an object with step, save and load';
  return checkMethods('simulation', simulation, ['step', 'save', 'load'], expected);
}

/**
 * Calls `save()`. Throws a `TypeError` if the game returns the same memory as last time, because every
 * rollback would then cause a silent desync.
 */
export function saveState(simulation: Simulation, previous?: Uint8Array): Uint8Array {
  const state = checkBytes('The result of save()', simulation.save());
  if (state.length > 0 && state.buffer === previous?.buffer && state.byteOffset === previous.byteOffset) {
    throw new TypeError('save() must return new bytes each time, got the same memory again; return a copy');
  }
  return state;
}

export function checkInput(input: Uint8Array, inputSize: number): Uint8Array {
  if (checkBytes('The result of input()', input).length === inputSize) return input;
  throw new RangeError(`input() must return as many bytes as inputSize (${inputSize}), got ${input.length}`);
}
