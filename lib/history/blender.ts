import { type Arc, arcBetween, shortestTurn, slerp } from '../base/rotation.js';
import {
  badType,
  checkFunction,
  checkNumber,
  checkString,
  type Fields,
  isObject,
  isPlainObject,
} from '../checks/arguments.js';
import { copy, isTypedArray } from './copy.js';
import type { TimedRecord } from './record-list.js';

/**
 * How a `History` or a `SnapshotBuffer` copies and blends values. By default, numbers are blended linearly at any
 * depth, and all else is taken from the earlier value. A name in `discrete`, `angles` or `quaternions` applies at any
 * depth, and to everything inside that property.
 */
export interface BlendOptions<Value> {
  /**
   * The property whose number or string identifies an entity in an array or a `Set`. It is never blended. Default `'id'`.
   * Other items of an array are paired by index, if both arrays have the same length. A `Map` is paired by its keys.
   */
  key?: string;
  /** The names of properties that are never blended, such as a score. */
  discrete?: readonly string[];
  /** The names of properties that hold radians. They turn the short way round, and are not wrapped into a range. */
  angles?: readonly string[];
  /** The names of rotations, which turn by slerp. Each is `{ x, y, z, w }`, or `[x, y, z, w]` in any array of floats. */
  quaternions?: readonly string[];
  /**
   * Replaces the default blending, so it cannot be combined with the options above. Returns the
   * value `t` of the way from `earlier` to `later`. `t` is between 0 and 1, or above 1 while a
   * `SnapshotBuffer` extrapolates.
   */
  interpolate?: (earlier: Value, later: Value, t: number) => Value;
  /**
   * Copies a whole value, when it is recorded and when it is sampled. The default copies everything but functions
   * and the keys of a `Map`. It throws for private fields, an object such as a `WeakMap`, a cycle, or over 64 levels.
   * The instances of classes that your function returns are used as they are, and only `interpolate` blends them.
   */
  copy?: (value: Value) => Value;
}

export const BLEND_KEYS = ['key', 'discrete', 'angles', 'quaternions', 'interpolate', 'copy'] as const;

type Rule = 'linear' | 'angles' | 'quaternions' | 'discrete';

/** Copies and blends recorded values. It never changes a record, and returns nothing that `copy` would copy. */
export class Blender<Value> {
  readonly #key: string;
  readonly #rules = new Map<string, Rule>();
  readonly #interpolate: BlendOptions<Value>['interpolate'];
  readonly #customCopy: ((value: Value) => Value) | undefined;

  constructor(options: BlendOptions<Value>) {
    const { key, interpolate, copy: customCopy } = options;
    // A name that is in several lists gets the last rule.
    for (const option of ['angles', 'quaternions', 'discrete'] as const) {
      const { [option]: names = [] } = options;
      if (!Array.isArray(names)) badType(option, 'an array of property names', names);
      for (const [index, name] of names.entries())
        this.#rules.set(checkString(`${option}[${index}]`, name), option);
    }
    if (key !== undefined) this.#rules.set(checkString('key', key), 'discrete');
    if (interpolate !== undefined && this.#rules.size > 0) {
      throw new TypeError(
        'interpolate replaces the default blending, so leave out key, discrete, angles and quaternions',
      );
    }
    this.#key = key ?? 'id';
    this.#rules.set('id', 'discrete');
    this.#interpolate = interpolate === undefined ? undefined : checkFunction('interpolate', interpolate);
    this.#customCopy = customCopy === undefined ? undefined : checkFunction('copy', customCopy);
  }

  /** Checks the argument called `name`, and returns a copy to keep. */
  accept(name: string, value: Value): Value {
    if (typeof value === 'number') checkNumber(name, value);
    if (value === undefined || typeof value === 'function') badType(name, 'data', value);
    const kept = this.copy(value, name);
    // The default blending follows plain data to any depth, so a cycle in a custom copy must be refused too.
    return this.#customCopy && !this.#interpolate ? copy(kept, true, name) : kept;
  }

  copy(value: Value, name?: string): Value {
    // Called with no `this`, because a browser's `structuredClone` refuses any other.
    const customCopy = this.#customCopy;
    const result = customCopy ? customCopy(value) : copy(value, false, name);
    return result === undefined ? badType('The result of copy', 'a copy of its argument', result) : result;
  }

  /** The value at `time`, which is not before `earlier`. Past `later`, the motion between the two goes on. */
  valueAt(time: number, earlier: TimedRecord<Value>, later: TimedRecord<Value>): Value {
    if (time === earlier.time) return this.copy(earlier.value);
    if (time === later.time) return this.copy(later.value);
    const t = (time - earlier.time) / (later.time - earlier.time);
    if (this.#interpolate) return this.#interpolate(this.copy(earlier.value), this.copy(later.value), t);
    // What is not blended comes from the last record before `time`.
    const [base, other, share] = time > later.time ? [later, earlier, 1 - t] : [earlier, later, t];
    const value = this.#customCopy ? this.copy(base.value) : base.value;
    return this.#blend(value, other.value, share, 'linear') as Value;
  }

  /** A copy of `base` with each number moved `t` of the way to its counterpart. A negative `t` moves it away. */
  #blend(base: unknown, other: unknown, t: number, rule: Rule): unknown {
    if (typeof base === 'number') return rule === 'discrete' ? base : blendNumber(base, other, t, rule);
    if (!isObject(base)) return base;
    if (rule === 'discrete' || !isObject(other)) return this.#copyPart(base);
    const isPlain = Boolean(isPlainObject(base));
    if (!isPlain && !isList(base) && this.#customCopy) return base;
    if (rule === 'quaternions' && isQuaternion(base)) return turnQuaternions(this.#copyPart(base), other, t);
    if (isList(base)) return isList(other) ? this.#blendList(base, other, t, rule) : this.#copyPart(base);
    const isSameKind = isPlain
      ? isPlainObject(other)
      : Object.getPrototypeOf(base) === Object.getPrototypeOf(other);
    if (!isSameKind || this.#idOf(base) !== this.#idOf(other)) return this.#copyPart(base);
    const result = isPlain ? { ...base } : this.#copyPart(base);
    for (const name of Object.keys(result))
      result[name] = this.#blend(result[name], other[name], t, this.#rules.get(name) ?? rule);
    if (!isPlain) this.#blendContents(result, other, t, rule);
    return result;
  }

  #copyPart<Part>(part: Part): Part {
    return copy(part, this.#customCopy !== undefined);
  }

  #blendList(base: List, other: List, t: number, rule: Rule): List {
    // After an insertion or removal, an index no longer means the same thing in both.
    const pairsByIndex = base.length === other.length;
    if (!Array.isArray(base)) {
      // Extrapolating an array of integers could overflow it.
      if (!pairsByIndex || (t < 0 && !holdsFractions(base))) return this.#copyPart(base);
      return base.map((item, index) => this.#blend(item, other[index], t, rule) as number);
    }
    // Most entities keep their index, so the map is built only when one has not.
    let byId: Map<unknown, unknown> | undefined;
    return base.map((item, index) => {
      const id = this.#idOf(item);
      if (id === undefined) return this.#blend(item, pairsByIndex ? other[index] : undefined, t, rule);
      if (id === this.#idOf(other[index])) return this.#blend(item, other[index], t, rule);
      byId ??= new Map(Array.from<unknown, [unknown, unknown]>(other, (each) => [this.#idOf(each), each]));
      return this.#blend(item, byId.get(id), t, rule);
    });
  }

  /** Blends in place the values of a `Map`, which are paired by their keys, or the entities of a `Set`. */
  #blendContents(result: object, other: object, t: number, rule: Rule): void {
    if (result instanceof Map && other instanceof Map) {
      for (const [key, item] of result)
        result.set(key, this.#blend(item, other.get(key), t, this.#rules.get(key) ?? rule));
    } else if (result instanceof Set && other instanceof Set) {
      const entities = [...other].filter((item) => this.#idOf(item) !== undefined);
      const items = this.#blendList([...result], entities, t, rule);
      result.clear();
      for (const item of items) result.add(item);
    }
  }

  #idOf(entity: unknown): unknown {
    return isObject(entity) ? (entity[this.#key] ?? undefined) : undefined;
  }
}

function holdsFractions(list: List): boolean {
  return Array.isArray(list) || list.constructor.name.startsWith('Float');
}

type List = unknown[] | Float64Array;

function isList(value: unknown): value is List {
  return Array.isArray(value) || isTypedArray(value);
}

function blendNumber(base: number, other: unknown, t: number, rule: Rule): number {
  if (typeof other !== 'number') return base;
  const change = rule === 'angles' ? shortestTurn(base, other) : other - base;
  return Number.isFinite(change) ? base + change * t : base;
}

const AXES = ['x', 'y', 'z', 'w'] as const;

/** Whether this has the form of a quaternion. A flat list may hold several, such as the bones of a skeleton. */
function isQuaternion(value: Fields): boolean {
  if (isList(value)) return typeof value[0] === 'number';
  return AXES.every((axis) => typeof value[axis] === 'number');
}

/** Turns `result` in place, `t` of the way to `other`, and gives it length 1. What is no rotation stays as it is. */
function turnQuaternions(result: Fields, other: Fields, t: number): Fields {
  const length = isList(result) ? result.length : 4;
  const isPaired = length === 4 || length === other.length;
  // An array of integers cannot hold a quaternion of length 1.
  if ((isList(result) && !holdsFractions(result)) || !isPaired || length % 4 !== 0) return result;
  for (let start = 0; start < length; start += 4) {
    const [from, to] = [quaternionAt(result, start), quaternionAt(other, start)];
    if (from === undefined || to === undefined) continue;
    const turned = slerp({ ...from }, arcBetween(from, to), t);
    for (const [index, axis] of AXES.entries()) result[isList(result) ? start + index : axis] = turned[axis];
  }
  return result;
}

/** The quaternion in an object, or at `start` in a list, scaled to length 1. Undefined if it is no rotation. */
function quaternionAt(value: Fields, start: number): Arc['start'] | undefined {
  const parts: unknown[] = AXES.map((axis, index) => value[isList(value) ? start + index : axis]);
  if (!parts.every((part) => typeof part === 'number')) return undefined;
  const [x, y, z, w] = parts;
  const length = Math.hypot(x, y, z, w);
  if (!(length > 0 && length < Infinity)) return undefined;
  return { x: x / length, y: y / length, z: z / length, w: w / length };
}
