import { arcBetween, shortestTurn, slerp } from '../base/rotation.js';
import { badType, checkFunction, checkNumber, checkString, isPlainObject } from '../checks/arguments.js';
import { copy, type Fields, isOpaque, isTypedArray } from './plain-data.js';
import type { TimedRecord } from './record-list.js';

/**
 * How a `History` or a `SnapshotBuffer` blends two values. By default, numbers are blended linearly, inside
 * arrays and plain objects too, and all else is taken from the earlier value.
 */
export interface BlendOptions<Value> {
  /**
   * The property that identifies the entities of an array, such as `'id'`. Entities may then come, go and
   * change places. By default the items of an array are paired by index.
   */
  key?: string;
  /** The names of properties that are never blended, such as a score. They count at any depth. */
  discrete?: readonly string[];
  /** The names of properties that hold radians, and are blended the short way round. They count at any depth. */
  angles?: readonly string[];
  /**
   * The names of properties that hold a rotation as `{ x, y, z, w }`, or as `[x, y, z, w]` in an array or a
   * typed array of floats. They are blended by slerp, and count at any depth.
   */
  quaternions?: readonly string[];
  /**
   * Replaces the default blending, so it cannot be combined with the other options here. Returns the
   * value `t` of the way from `earlier` to `later`. `t` is between 0 and 1, or above 1 while a
   * `SnapshotBuffer` extrapolates.
   */
  interpolate?: (earlier: Value, later: Value, t: number) => Value;
}

export const BLEND_KEYS = ['key', 'discrete', 'angles', 'quaternions', 'interpolate'] as const;

type Rule = 'linear' | 'angle' | 'quaternion' | 'discrete';

/** Copies and blends recorded values. It never changes a record, and returns nothing that `copy` would copy. */
export class Blender<Value> {
  readonly #key: string | undefined;
  readonly #rules = new Map<string, Rule>();
  readonly #interpolate: BlendOptions<Value>['interpolate'];
  readonly #customCopy: ((value: Value) => Value) | undefined;

  constructor(options: BlendOptions<Value>, customCopy?: (value: Value) => Value) {
    const { key, discrete = [], angles = [], quaternions = [], interpolate } = options;
    for (const name of checkNames('angles', angles)) this.#rules.set(name, 'angle');
    for (const name of checkNames('quaternions', quaternions)) this.#rules.set(name, 'quaternion');
    for (const name of checkNames('discrete', discrete)) this.#rules.set(name, 'discrete');
    if (key !== undefined) this.#rules.set(checkString('key', key), 'discrete');
    if (interpolate !== undefined && this.#rules.size > 0) {
      throw new TypeError(
        'interpolate replaces the default blending, so leave out key, discrete, angles and quaternions',
      );
    }
    this.#key = key;
    this.#interpolate = interpolate === undefined ? undefined : checkFunction('interpolate', interpolate);
    this.#customCopy = customCopy === undefined ? undefined : checkFunction('copy', customCopy);
  }

  /** Checks the argument called `name`, and returns a copy to keep. */
  accept(name: string, value: Value): Value {
    if (typeof value === 'number') checkNumber(name, value);
    const takesInstances = this.#interpolate !== undefined || this.#customCopy !== undefined;
    if (value === undefined || (!takesInstances && isOpaque(value))) {
      badType(name, 'plain data, or else an object that the interpolate option can blend', value);
    }
    const kept = this.copy(value);
    // The default blending follows plain data to any depth, so a cycle in a custom copy must be refused too.
    return this.#customCopy && !this.#interpolate ? copy(kept) : kept;
  }

  copy(value: Value): Value {
    // Called with no `this`, because a browser's `structuredClone` refuses any other.
    const copyValue: (value: Value) => Value = this.#customCopy ?? copy;
    const result = copyValue(value);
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
    if (rule === 'discrete') return copy(base);
    if (typeof base === 'number') return blendNumber(base, other, t, rule);
    const turned = rule === 'quaternion' ? blendQuaternions(base, other, t) : undefined;
    if (turned !== undefined) return turned;
    if (isPlainObject(base) && isPlainObject(other)) return this.#blendFields(base, other, t, rule);
    if (!isList(base) || !isList(other)) return copy(base);
    if (Array.isArray(base) && this.#idOf(base.find(isPlainObject)) !== undefined) {
      return this.#blendEntities(base, other, t, rule);
    }
    // After an insertion or removal, an index no longer means the same thing in both.
    if (base.length !== other.length) return copy(base);
    if (Array.isArray(base)) return base.map((item, index) => this.#blend(item, other[index], t, rule));
    // Extrapolating an array of integers could overflow it.
    if (t < 0 && !base.constructor.name.startsWith('Float')) return copy(base);
    return base.map((item, index) => this.#blend(item, other[index], t, rule) as number);
  }

  #blendFields(base: Fields, other: Fields, t: number, rule: Rule): Fields {
    const fields = { ...base };
    for (const name of Object.keys(fields)) {
      fields[name] = this.#blend(fields[name], other[name], t, this.#rules.get(name) ?? rule);
    }
    return fields;
  }

  #blendEntities(base: unknown[], other: List, t: number, rule: Rule): unknown[] {
    // Most entities keep their index, so the map is built only when one has not.
    let byId: Map<unknown, unknown> | undefined;
    return base.map((entity, index) => {
      const id = this.#idOf(entity);
      if (id === undefined) return copy(entity);
      if (id === this.#idOf(other[index])) return this.#blend(entity, other[index], t, rule);
      byId ??= new Map(Array.from<unknown, [unknown, unknown]>(other, (each) => [this.#idOf(each), each]));
      return this.#blend(entity, byId.get(id), t, rule);
    });
  }

  #idOf(entity: unknown): unknown {
    return this.#key === undefined ? undefined : (entity as Fields | null | undefined)?.[this.#key];
  }
}

type List = unknown[] | Float64Array;

function isList(value: unknown): value is List {
  return Array.isArray(value) || isTypedArray(value);
}

function blendNumber(base: number, other: unknown, t: number, rule: Rule): number {
  if (typeof other !== 'number') return base;
  const change = rule === 'angle' ? shortestTurn(base, other) : other - base;
  return Number.isFinite(change) ? base + change * t : base;
}

function checkNames(option: string, names: readonly string[]): string[] {
  if (!Array.isArray(names)) badType(option, 'an array of property names', names);
  return Array.from(names, (name, index) => checkString(`${option}[${index}]`, name));
}

const AXES = ['x', 'y', 'z', 'w'] as const;

/**
 * A copy of `base` turned `t` of the way to `other`, with length 1. It is undefined if `base` is not in the form
 * of a quaternion. A flat list may hold several, such as the bones of a skeleton.
 */
function blendQuaternions(base: unknown, other: unknown, t: number): unknown {
  if (isPlainObject(base)) {
    if (!AXES.every((axis) => typeof base[axis] === 'number')) return undefined;
    return Object.assign(copy(base), turn(partsOf(base, 0), partsOf(other, 0), t));
  }
  if (!isTypedArray(base) && !(Array.isArray(base) && typeof base[0] === 'number')) return undefined;
  const result = copy(base);
  // An array of integers cannot hold a quaternion of length 1.
  const holdsFractions = Array.isArray(base) || base.constructor.name.startsWith('Float');
  const isPaired = base.length === 4 || base.length === (other as Fields | null | undefined)?.length;
  if (!holdsFractions || !isPaired || base.length % 4 !== 0) return result;
  for (let start = 0; start < base.length; start += 4) {
    const turned = turn(partsOf(base, start), partsOf(other, start), t);
    if (turned) for (const [index, axis] of AXES.entries()) result[start + index] = turned[axis];
  }
  return result;
}

type Quaternion = Record<(typeof AXES)[number], number>;

function turn(from: Quaternion | undefined, to: Quaternion | undefined, t: number): Quaternion | undefined {
  return from && to && slerp({ ...from }, arcBetween(from, to), t);
}

/** The quaternion in an object, or at `start` in a list, scaled to length 1. Undefined if it is no rotation. */
function partsOf(value: unknown, start: number): Quaternion | undefined {
  const isList = Array.isArray(value) || isTypedArray(value);
  if (!isList && !isPlainObject(value)) return undefined;
  const parts: unknown[] = AXES.map((axis, index) => (isList ? value[start + index] : value[axis]));
  if (!parts.every((part) => typeof part === 'number')) return undefined;
  const [x, y, z, w] = parts;
  const length = Math.hypot(x, y, z, w);
  if (!(length > 0 && length < Infinity)) return undefined;
  return { x: x / length, y: y / length, z: z / length, w: w / length };
}
