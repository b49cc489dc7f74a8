// Copying of numbers, arrays, typed arrays and plain objects. All else is kept by reference.
import { isPlainObject } from '../checks/arguments.js';

const MAX_DEPTH = 64;

export type Fields = Record<string, unknown>;

export function isTypedArray(value: unknown): value is Float64Array {
  return ArrayBuffer.isView(value) && 'length' in value;
}

/** Whether this is an object that `copy` keeps by reference. */
export function isOpaque(value: unknown): boolean {
  return Object(value) === value && !Array.isArray(value) && !isTypedArray(value) && !isPlainObject(value);
}

/** Throws a `RangeError` past 64 levels, and so for a cycle. */
export function copy<Value>(value: Value, depth: number = 0): Value {
  if (typeof value !== 'object') return value;
  if (depth > MAX_DEPTH)
    throw new RangeError(`value is circular, or nested more than ${MAX_DEPTH} levels deep`);
  if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1)) as Value;
  // Not `slice`, which on a Buffer shares the bytes.
  if (isTypedArray(value)) return value.map((item) => item) as Value;
  if (!isPlainObject(value)) return value;
  const fields: Fields = { ...value };
  for (const key of Object.keys(fields)) fields[key] = copy(fields[key], depth + 1);
  return fields as Value;
}
