import { types } from 'node:util';
import { badType, isPlainObject } from '../checks/arguments.js';
import { nameOf } from './shared-data.js';

/** Typed arrays by name. */
export type Arrays = Readonly<Record<string, NodeJS.TypedArray>>;

/** The cells that say when a state was reached. */
export const enum Stamp {
  Steps,
  /** How far the clock had moved forward when the last step was due, in the clock's milliseconds. */
  Travel,
  Length,
}

/** One published state. */
export interface StateSlot {
  readonly state: Arrays;
  readonly stamp: Float64Array;
}

export function checkState(state: unknown): Arrays {
  if (!isPlainObject(state)) badType('state', 'an object of typed arrays', state);
  for (const [key, array] of Object.entries(state)) {
    if (!types.isTypedArray(array)) badType(nameOf(['state', key]), 'a typed array', array);
  }
  return state as Arrays;
}

/** A copy of `state` on shared memory. */
export function stateSlot(state: Arrays): StateSlot {
  const arrays = Object.entries(state).map(([key, array]) => {
    // Find the constructor by the array's tag. The constructor of a subclass, such as Buffer, may take other
    // arguments.
    const type = globalThis[array[Symbol.toStringTag]] as new (
      memory: SharedArrayBuffer,
    ) => NodeJS.TypedArray;
    const copy = new type(new SharedArrayBuffer(array.byteLength));
    copy.set(array as never);
    return [key, copy];
  });
  return {
    state: Object.freeze(Object.fromEntries(arrays)),
    stamp: new Float64Array(new SharedArrayBuffer(8 * Stamp.Length)),
  };
}
