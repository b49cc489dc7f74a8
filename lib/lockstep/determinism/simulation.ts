import { badType } from '../../checks/arguments.js';
import { checkBytes } from '../bytes.js';

/** One seat's part in one tick. It is the same on every machine, so a game may act on all of it. */
export interface PlayerInput {
  /** Whether a player holds the seat. It changes on the tick on which they join or leave. */
  readonly present: boolean;
  /** Whether the player's input was not there in time, so that `data` repeats their last one. */
  readonly filled: boolean;
  /** `inputSize` bytes, which a cheat can set to anything. Zeros for an empty seat. */
  readonly data: Uint8Array;
}

/** A game whose state depends on nothing but its first state and its inputs. */
export interface Simulation {
  /** Runs tick number `tick`, counting from 0. `inputs` has every seat, in order, and is reused after the call. */
  step(inputs: readonly PlayerInput[], tick: number): void;
  /** The whole state, as new bytes that the game does not touch again. Equal states must give equal bytes. */
  save(): Uint8Array;
  /** Goes back to a saved state. The bytes fill a buffer of their own, which the game may keep. */
  load(state: Uint8Array): void;
}

export function checkSimulation(simulation: Simulation): Simulation {
  const methods = [simulation?.step, simulation?.save, simulation?.load];
  return methods.every((method) => typeof method === 'function')
    ? simulation
    : badType('simulation', 'an object with step, save and load', simulation);
}

/** Saves, and catches a game that hands out its live memory, which would make each rollback a silent desync. */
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
