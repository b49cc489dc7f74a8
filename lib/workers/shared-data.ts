// The data that threads share, and the memory through which the calling thread describes a fork to them.
import { types } from 'node:util';
import { badType, isObject, isPlainObject, showPath } from '../checks/arguments.js';

/** The most values in one `data`, nested ones included. */
const MAX_VALUES = 1024;

/** Shared arrays, primitives, and objects of those. */
export type Data = Readonly<Record<string, unknown>>;

const ALLOWED = 'a typed array on a SharedArrayBuffer, a primitive or a plain object';

/** The current fork, in shared memory. The owner writes it only while no other thread works on a fork. */
export interface Batches {
  readonly cells: Int32Array;
  /** The numbers in the fork's `data`. They often change each frame, and shared memory saves a message for that. */
  readonly numbers: Float64Array;
}

export const enum BatchCell {
  /** The first batch that no thread has taken. */
  Next,
  Count,
  Size,
  /** The `id` of the fork's `DataLayout`. */
  Job,
  Length = 16,
}

export function sharedBatches(): Batches {
  return { cells: sharedInts(BatchCell.Length), numbers: sharedFloats(MAX_VALUES) };
}

/**
 * The `data` of a fork. It is posted to the workers only when something other than its numbers has changed.
 */
export interface DataLayout {
  /** Each job name has its own id. */
  readonly id: number;
  readonly name: string;
  readonly data: Data;
  /** The size of the new shared memory in `data`. See shared-memory.ts. */
  readonly sharedBytes: number;
}

export function sharedInts(length: number): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4 * length));
}

export function sharedFloats(length: number): Float64Array {
  return new Float64Array(new SharedArrayBuffer(8 * length));
}

/**
 * Checks and copies `data`. The copy has the result of `swap` in place of each number, taken in a fixed order. It
 * is frozen, because a write to it would be seen by one thread only.
 */
export function copyData(data: unknown, swap?: (value: number, index: number) => number): Data {
  const path: string[] = [];
  let values = 0;
  let next = 0;
  const visit = (object: Data): Data => {
    const copy = { ...object };
    for (const key of Object.keys(copy)) {
      const value = copy[key];
      if (++values > MAX_VALUES) throw new RangeError(`data must hold at most ${MAX_VALUES} values`);
      if (typeof value === 'number' && swap) copy[key] = swap(value, next++);
      if (isPrimitive(value) || isShared(value)) continue;
      path.push(key);
      if (ArrayBuffer.isView(value) || types.isArrayBuffer(value)) {
        const why = 'otherwise each thread would get its own copy';
        throw new TypeError(`${showPath('data', path)} must be on a SharedArrayBuffer; ${why}`);
      }
      copy[key] = isPlainObject(value) ? visit(value) : badType(showPath('data', path), ALLOWED, value);
      path.pop();
    }
    return Object.freeze(copy);
  };
  return isPlainObject(data) ? visit(data) : badType('data', 'a plain object, like { positions }', data);
}

/** Whether `a` and `b` are equal apart from the values of their numbers. */
export function sameLayout(a: Data, b: Data): boolean {
  const keys = Object.keys(a);
  const others = Object.keys(b);
  return keys.length === others.length && keys.every((key, at) => key === others[at] && same(a[key], b[key]));
}

function same(a: unknown, b: unknown): boolean {
  if (a === b || (typeof a === 'number' && typeof b === 'number')) return true;
  return isPlainObject(a) && isPlainObject(b) && sameLayout(a, b);
}

function isPrimitive(value: unknown): boolean {
  return !isObject(value) && typeof value !== 'function' && typeof value !== 'symbol';
}

function isShared(value: unknown): boolean {
  const buffer = ArrayBuffer.isView(value) ? value.buffer : value;
  return buffer instanceof SharedArrayBuffer || types.isSharedArrayBuffer(buffer);
}
