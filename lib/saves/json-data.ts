import { isPlainObject, show, showPath } from '../checks/arguments.js';

/** How deeply an action's data may be nested. Data that contains itself passes this limit too. */
const MAX_DEPTH = 32;
/** The most values in one action's data, at all depths together. */
const MAX_VALUES = 100_000;

/**
 * Returns a deeply frozen copy of `data`, equal to what a trip through JSON would give. Throws a `TypeError` that names
 * any part which that trip would lose or change, and a `RangeError` past the limits.
 */
export function frozenCopy(name: string, data: unknown): unknown {
  /** The keys and indexes on the way to the value that is being copied. */
  const path: (string | number)[] = [];
  let valuesLeft = MAX_VALUES;

  function copyValue(value: unknown): unknown {
    if (--valuesLeft < 0) throw new RangeError(`${name} is too large: the limit is ${MAX_VALUES} values`);
    // Adding 0 turns -0 into 0, as JSON does.
    if (typeof value === 'number' && Number.isFinite(value)) return value + 0;
    if (typeof value === 'string' || typeof value === 'boolean' || value === null) return value;
    if (!Array.isArray(value) && !isPlainObject(value)) refuse(value, name, path);
    if (path.length === MAX_DEPTH)
      throw new RangeError(`${name} contains itself or is too deep: the limit is ${MAX_DEPTH} levels`);
    const copy = Array.isArray(value) ? [] : {};
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      path.push(key);
      const member = copyValue((value as Record<string, unknown>)[key]);
      path.pop();
      // Assigning to this key would set the copy's prototype.
      if (key === '__proto__') Object.defineProperty(copy, key, { value: member, enumerable: true });
      else (copy as Record<string, unknown>)[key] = member;
    }
    return Object.freeze(copy);
  }

  return copyValue(data);
}

/** Like `frozenCopy`, for the data of an action or a motion, which may be left out. */
export function copyData(name: string, data: unknown): unknown {
  return data === undefined ? data : frozenCopy(name, data);
}

function refuse(value: unknown, name: string, path: readonly (string | number)[]): never {
  let found = typeof value === 'symbol' ? 'a symbol' : show(value);
  if (typeof value === 'object')
    found = `an instance of ${show(Object.getPrototypeOf(value).constructor?.name)}`;
  throw new TypeError(`${showPath(name, path)} must be plain JSON data, got ${found}`);
}
