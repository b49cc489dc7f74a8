// Deep copies of recorded values. Functions, and the keys of a Map, are kept by reference.

import { type Fields, isObject, isPlainObject, printable } from '../checks/arguments.js';
import { succeeds } from '../checks/error-collector.js';

const MAX_DEPTH = 64;
/** An error shows this many steps of the path to a value. */
const MAX_PATH = 8;

export function isTypedArray(value: unknown): value is Float64Array {
  return ArrayBuffer.isView(value) && 'length' in value;
}

/**
 * Copies `value`, which an error calls `name`. With `plainOnly`, instances of classes are kept by reference. Throws a
 * `TypeError` for what cannot be copied, and a `RangeError` past 64 levels, and so for a cycle.
 */
export function copy<Value>(value: Value, plainOnly: boolean, name: string = 'value'): Value {
  return isObject(value) ? (copyObject(value, [name], plainOnly) as Value) : value;
}

/** The message for a value that cannot be copied. A path has the argument's name, and then the keys that lead to the value. */
function refusal([name, ...keys]: readonly unknown[], reason: string): string {
  const steps = keys.map((key) => (typeof key === 'string' ? `.${key}` : `[${String(key)}]`));
  const place = name + steps.slice(0, MAX_PATH).join('') + (steps.length > MAX_PATH ? '…' : '');
  return `${printable(place)} ${reason}. Leave it out, or handle it in the copy option`;
}

function copyPart(part: unknown, key: unknown, path: unknown[], plainOnly: boolean): unknown {
  if (!isObject(part)) return part;
  if (path.push(Object(key) === key ? 'an object' : key) > MAX_DEPTH + 1)
    throw new RangeError(refusal(path, `is circular, or nested more than ${MAX_DEPTH} levels deep`));
  const result = copyObject(part, path, plainOnly);
  path.pop();
  return result;
}

function copyObject(value: object, path: unknown[], plainOnly: boolean): object {
  if (Array.isArray(value)) return value.map((item, index) => copyPart(item, index, path, plainOnly));
  // A Buffer's own `slice` shares the bytes.
  if (isTypedArray(value)) return Float64Array.prototype.slice.call(value);
  if (!isPlainObject(value)) return plainOnly ? value : copyInstance(value as Fields, path);
  const fields: Fields = { ...value };
  for (const key of Object.keys(fields)) {
    const field = fields[key];
    if (typeof field === 'object') fields[key] = copyPart(field, key, path, plainOnly);
  }
  return fields;
}

/** The prototypes whose instances are known to keep all their state where a copy finds it. */
const copyable = new WeakSet<object>();

function copyInstance(value: Fields, path: unknown[]): object {
  const prototype: object = Object.getPrototypeOf(value);
  const builtIn = copyBuiltIn(value, path);
  const result = builtIn ? Object.setPrototypeOf(builtIn, prototype) : Object.create(prototype);
  for (const key of Reflect.ownKeys(value)) {
    const field = copyPart(Reflect.get(value, key), key, path, false);
    const enumerable = Object.prototype.propertyIsEnumerable.call(value, key);
    // An assignment is much faster, but it would call a setter of the class.
    if (enumerable && !(key in result)) result[key] = field;
    else Object.defineProperty(result, key, { value: field, enumerable, writable: true, configurable: true });
  }
  if (copyable.has(prototype)) return result;
  if (hasHiddenState(value, result)) {
    const name = prototype.constructor?.name || 'a class';
    throw new TypeError(refusal(path, `is an instance of ${name}, whose private state cannot be copied`));
  }
  copyable.add(prototype);
  return result;
}

/** Copies the contents of a built-in object, which are not in its properties. Undefined for any other object. */
function copyBuiltIn(value: object, path: unknown[]): object | undefined {
  if (value instanceof Map)
    return new Map(Array.from(value, ([key, item]) => [key, copyPart(item, key, path, false)]));
  if (value instanceof Set)
    return new Set(Array.from(value, (item, index) => copyPart(item, index, path, false)));
  if (/ (Date|RegExp|ArrayBuffer)]/.test(Object.prototype.toString.call(value)))
    return structuredClone(value);
  if (!(value instanceof DataView)) return undefined;
  return new DataView(new Uint8Array(value.buffer, value.byteOffset, value.byteLength).slice().buffer);
}

const COPIED_BUILT_INS = ['Object', 'Map', 'Set', 'Date', 'RegExp', 'ArrayBuffer', 'DataView'];

/** JavaScript cannot list private fields. So this reads the source of each class, and tries its getters on the copy. */
function hasHiddenState(value: Fields, result: Fields): boolean {
  for (let each = Object.getPrototypeOf(value); each !== null; each = Object.getPrototypeOf(each)) {
    const type: unknown = each.constructor;
    if (typeof type !== 'function') continue;
    const source = Function.prototype.toString.call(type);
    if (/\{\s*\[native code\]\s*\}\s*$/.test(source) && !COPIED_BUILT_INS.includes(type.name)) return true;
    // Compilers turn private fields into calls of helpers, such as `__privateGet` or `__classPrivateFieldGet`.
    if (/_(classPrivateField|private)[A-Z]\w*\(this\b/.test(source)) return true;
    for (const [, name] of source.matchAll(/\bthis\.(#[\p{ID_Continue}$]+)/gu))
      if (!source.includes(`static ${name}`)) return true;
    for (const [key, { get }] of Object.entries(Object.getOwnPropertyDescriptors(each)))
      if (get && !succeeds(() => result[key]) && succeeds(() => value[key])) return true;
  }
  return false;
}
