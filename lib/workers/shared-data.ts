import { types } from 'node:util';
import { badType, isPlainObject, show } from '../checks/arguments.js';

/** The most values in one `data`, nested ones included. */
export const MAX_VALUES = 1024;

/** Shared arrays, primitives, and objects of those. */
export type Data = Readonly<Record<string, unknown>>;

type Path = [root: string, ...keys: string[]];

const ALLOWED = 'a typed array on a SharedArrayBuffer, a primitive or a plain object';

export function sharedInts(length: number): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4 * length));
}

export function sharedFloats(length: number): Float64Array {
  return new Float64Array(new SharedArrayBuffer(8 * length));
}

/**
 * Checks and copies `data`, and writes its numbers to `numbers`. The copy is frozen, because a write to it
 * would be seen by one thread only.
 */
export function packData(data: unknown, numbers?: Float64Array): Data {
  const path: Path = ['data'];
  let values = 0;
  let next = 0;
  const pack = (object: Data): Data => {
    const copy = { ...object };
    for (const key of Object.keys(copy)) {
      const value = copy[key];
      if (++values > MAX_VALUES) throw new RangeError(`data must hold at most ${MAX_VALUES} values`);
      if (typeof value === 'number' && numbers) numbers[next++] = value;
      if (isPrimitive(value) || isShared(value)) continue;
      path.push(key);
      if (ArrayBuffer.isView(value) || types.isArrayBuffer(value)) {
        const why = 'otherwise each thread would get its own copy';
        throw new TypeError(`${nameOf(path)} must be on a SharedArrayBuffer; ${why}`);
      }
      copy[key] = isPlainObject(value) ? pack(value) : badType(nameOf(path), ALLOWED, value);
      path.pop();
    }
    return Object.freeze(copy);
  };
  return isPlainObject(data) ? pack(data) : badType('data', 'a plain object, like { positions }', data);
}

/**
 * The reverse of `packData`: copies `layout`, which is an earlier `data`, and puts the current numbers into
 * it.
 */
export function unpackData(layout: Data, numbers: Float64Array): Data {
  let next = 0;
  const unpack = (object: Data): Data => {
    const copy = { ...object };
    for (const key of Object.keys(copy)) {
      const value = copy[key];
      if (typeof value === 'number') copy[key] = numbers[next++];
      else if (isPlainObject(value)) copy[key] = unpack(value);
    }
    return Object.freeze(copy);
  };
  return unpack(layout);
}

/** Whether `a` and `b` are equal apart from the values of their numbers. */
export function sameLayout(a: Data, b: Data): boolean {
  const keys = Object.keys(a);
  const others = Object.keys(b);
  return keys.length === others.length && keys.every((key, at) => key === others[at] && same(a[key], b[key]));
}

/** The path to a value, safe to print. */
export function nameOf([root, ...keys]: Path): string {
  return root + keys.map((key) => (/^\w{1,60}$/.test(key) ? `.${key}` : `[${show(key)}]`)).join('');
}

function same(a: unknown, b: unknown): boolean {
  if (a === b || (typeof a === 'number' && typeof b === 'number')) return true;
  return isPlainObject(a) && isPlainObject(b) && sameLayout(a, b);
}

function isPrimitive(value: unknown): boolean {
  return (
    value === null || (typeof value !== 'object' && typeof value !== 'function' && typeof value !== 'symbol')
  );
}

function isShared(value: unknown): boolean {
  const buffer = ArrayBuffer.isView(value) ? value.buffer : value;
  return buffer instanceof SharedArrayBuffer || types.isSharedArrayBuffer(buffer);
}
