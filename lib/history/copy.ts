// Deep copies of recorded values. Functions, and the keys of a Map, are kept by reference.
import { isPlainObject, printable } from '../checks/arguments.js';

const MAX_DEPTH = 64;
/** An error shows this many steps of the path to a value. */
const MAX_PATH = 8;

export type Fields = Record<PropertyKey, unknown>;

export function isTypedArray(value: unknown): value is Float64Array {
  return ArrayBuffer.isView(value) && 'length' in value;
}

/** Says why a value cannot be copied. It collects the path on its way out of the copy. */
class Refusal {
  readonly path: unknown[] = [];

  constructor(
    readonly type: new (message: string) => Error,
    readonly reason: string,
  ) {}
}

/**
 * Copies `value`, which an error calls `name`. With `plainOnly`, instances of classes are kept by reference. Throws a
 * `TypeError` for what cannot be copied, and a `RangeError` past 64 levels, and so for a cycle.
 */
export function copy<Value>(value: Value, plainOnly: boolean, name: string = 'value'): Value {
  if (typeof value !== 'object' || value === null) return value;
  try {
    return copyObject(value, 0, plainOnly) as Value;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const steps = error.path.map((key) => (typeof key === 'string' ? `.${key}` : `[${String(key)}]`));
    const path = name + steps.slice(0, MAX_PATH).join('') + (steps.length > MAX_PATH ? '…' : '');
    throw new error.type(printable(`${path} ${error.reason}. Leave it out, or handle it in the copy option`));
  }
}

function copyPart(part: unknown, key: unknown, depth: number, plainOnly: boolean): unknown {
  if (typeof part !== 'object' || part === null) return part;
  try {
    return copyObject(part, depth + 1, plainOnly);
  } catch (error) {
    if (error instanceof Refusal) error.path.unshift(Object(key) === key ? 'an object' : key);
    throw error;
  }
}

function copyObject(value: object, depth: number, plainOnly: boolean): object {
  if (depth > MAX_DEPTH)
    throw new Refusal(RangeError, `is circular, or nested more than ${MAX_DEPTH} levels deep`);
  if (Array.isArray(value)) return value.map((item, index) => copyPart(item, index, depth, plainOnly));
  // A Buffer's own `slice` shares the bytes.
  if (isTypedArray(value)) return Float64Array.prototype.slice.call(value);
  if (!isPlainObject(value)) return plainOnly ? value : copyInstance(value as Fields, depth);
  const fields: Fields = { ...value };
  for (const key of Object.keys(fields)) {
    const field = fields[key];
    if (typeof field === 'object') fields[key] = copyPart(field, key, depth, plainOnly);
  }
  return fields;
}

/** The prototypes whose instances are known to keep all their state where a copy finds it. */
const copyable = new WeakSet<object>();

function copyInstance(value: Fields, depth: number): object {
  const prototype: object = Object.getPrototypeOf(value);
  const builtIn = copyBuiltIn(value, depth);
  const result = builtIn ? Object.setPrototypeOf(builtIn, prototype) : Object.create(prototype);
  for (const key of Reflect.ownKeys(value)) {
    const field = copyPart(value[key], key, depth, false);
    const enumerable = Object.prototype.propertyIsEnumerable.call(value, key);
    // An assignment is much faster, but it would call a setter of the class.
    if (enumerable && !(key in result)) result[key] = field;
    else Object.defineProperty(result, key, { value: field, enumerable, writable: true, configurable: true });
  }
  if (copyable.has(prototype)) return result;
  if (hasHiddenState(value, result)) {
    const name = prototype.constructor?.name || 'a class';
    throw new Refusal(TypeError, `is an instance of ${name}, whose private state cannot be copied`);
  }
  copyable.add(prototype);
  return result;
}

/** Copies the contents of a built-in object, which are not in its properties. Undefined for any other object. */
function copyBuiltIn(value: object, depth: number): object | undefined {
  if (value instanceof Map)
    return new Map(Array.from(value, ([key, item]) => [key, copyPart(item, key, depth, false)]));
  if (value instanceof Set)
    return new Set(Array.from(value, (item, index) => copyPart(item, index, depth, false)));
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
      if (get && !isReadable(result, key) && isReadable(value, key)) return true;
  }
  return false;
}

function isReadable(object: Fields, key: string): boolean {
  try {
    Reflect.get(object, key);
    return true;
  } catch {
    return false;
  }
}
