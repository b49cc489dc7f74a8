import { type Arc, arcBetween, type QuaternionLike, shortestTurn, slerp } from '../base/rotation.js';
import { badNumber, badType, checkFinite, checkFunction, checkInteger } from '../checks/arguments.js';
import { blendColors, Formula, type Part, Track } from './track.js';
import { EndValue } from './value-types.js';

const WHITE = 0xffffff;

class ColorTrack extends Track {
  override get formula(): Formula {
    return Formula.Color;
  }

  override check(value: unknown, argument: string): number {
    if (typeof value === 'number' && value >= 0 && value <= WHITE) return value;
    return badNumber(this.name(argument), 'a number from 0x000000 to 0xffffff', value);
  }

  override valueAt(progress: number): number {
    return blendColors(this.from, this.to, progress);
  }
}

class AngleTrack extends Track {
  override get distance(): number {
    return shortestTurn(this.from, this.to);
  }
}

class OffsetTrack extends Track {
  override readonly isOffset = true;

  override get to(): number {
    return (this.base ?? this.from) + (this.end as number);
  }

  override startFrom(value: number, base?: number): void {
    this.start = value;
    this.base = base;
  }

  /** A yoyo goes back to `base` and not to `start`. Otherwise yoyos that replace each other would drift. */
  override valueAt(progress: number, turned?: boolean): unknown {
    if (!turned || this.base === undefined) return super.valueAt(progress);
    return this.checkNext(this.base + (this.end as number) * progress);
  }
}

type Blend<Value> = (start: Value, end: Value, progress: number) => Value;

class CustomTrack<Value> extends Track {
  private readonly blend: Blend<Value>;

  constructor(part: Part, key: string, end: Value, blend: Blend<Value>) {
    super(part, key, end);
    this.blend = blend;
  }

  override get formula(): Formula {
    return Formula.Other;
  }

  override check(value: unknown, argument: string): Value {
    if (!(this.key in this.part.object)) throw new TypeError(`${this.name(argument)} does not exist`);
    return value as Value;
  }

  override valueAt(progress: number): unknown {
    const { start, end, blend } = this;
    if (progress === 0 || progress === 1) return progress === 0 ? start : end;
    const value = blend(start as Value, end as Value, progress);
    // A function that forgets to return must not wipe the property.
    const forgot = value === undefined && start !== undefined && end !== undefined;
    if (forgot || (typeof value === 'number' && !Number.isFinite(value) && value !== start && value !== end))
      throw new TypeError(`The blend of ${this.name('target')} must return a value, got ${value}`);
    return value;
  }
}

/**
 * End values that a tween does not reach in a straight line. Each function throws a `TypeError` or `RangeError` for a
 * bad argument.
 *
 * @example
 * tween(clock, sprite, { tint: to.color(0x0000ff), y: to.offset(-20) }, { duration: 300 });
 */
export const to = /* @__PURE__ */ Object.freeze({
  /** A 0xRRGGBB number, such as a `tint` of PixiJS. Red, green and blue each move on their own. */
  color(end: number): EndValue<number> {
    checkInteger('color', end, 0, WHITE);
    return new EndValue((part, key) => new ColorTrack(part, key, end));
  },
  /** An angle in radians, reached the short way round. The last value is exactly `end`, so it may jump by whole turns. */
  angle(end: number): EndValue<number> {
    checkFinite('angle', end);
    return new EndValue((part, key) => new AngleTrack(part, key, end));
  },
  /**
   * The start value plus `offset`. If it replaces another motion, it counts from that motion's goal, so offsets that
   * overlap add up. A yoyo then also returns to that goal.
   */
  offset(offset: number): EndValue<number> {
    checkFinite('offset', offset);
    return new EndValue((part, key) => new OffsetTrack(part, key, offset));
  },
  /** A rotation, reached the short way round (slerp). The target's quaternion is changed in place, and keeps a length of 1. */
  quaternion(end: Readonly<QuaternionLike>): EndValue<QuaternionLike> {
    const copy = checkQuaternion('quaternion', end);
    return new EndValue((part, key) => new QuaternionTrack(part, key, copy));
  },
  /** A value of any type. `blend` returns the values in between, and must not change `start` or `end`. */
  custom<Value>(end: Value, blend: (start: Value, end: Value, progress: number) => Value): EndValue<Value> {
    checkFunction('blend', blend);
    return new EndValue((part, key) => new CustomTrack(part, key, end, blend));
  },
});

/** Returns a copy of length 1. Throws unless `value` has four finite numbers that are not all 0. */
function checkQuaternion(name: string, value: unknown): QuaternionLike {
  if (typeof value !== 'object' || value === null) badType(name, 'an object with x, y, z and w', value);
  const [x, y, z, w] = ['x', 'y', 'z', 'w'].map((key) =>
    checkFinite(`${name}.${key}`, Reflect.get(value, key)),
  );
  const length = Math.hypot(x, y, z, w);
  if (length === 0 || length === Infinity)
    throw new RangeError(`${name} must have a finite length above 0, got ${length}`);
  return { x: x / length, y: y / length, z: z / length, w: w / length };
}

/** A rotation at constant speed, the short way round (slerp). It changes the target's quaternion in place. */
class QuaternionTrack extends Track {
  declare end: QuaternionLike;
  override readonly changedInPlace = this.part.object[this.key] as QuaternionLike;
  declare private arc: Arc;

  override get formula(): Formula {
    return Formula.Other;
  }

  override check(value: unknown, argument: string): QuaternionLike {
    return checkQuaternion(this.name(argument), value);
  }

  override read(): QuaternionLike {
    return this.check(this.changedInPlace, 'target');
  }

  override startFrom(start: QuaternionLike): void {
    this.start = start;
    this.arc = arcBetween(start, this.end);
  }

  override valueAt(progress: number): QuaternionLike {
    const { arc } = this;
    if (progress === 0) return arc.start;
    return progress === 1 ? arc.end : slerp({ ...arc.start }, arc, progress);
  }

  override write({ x, y, z, w }: QuaternionLike): void {
    const quaternion = this.changedInPlace;
    quaternion.x = x;
    quaternion.y = y;
    quaternion.z = z;
    quaternion.w = w;
  }

  override writeAt(progress: number): void {
    if (progress === 0 || progress === 1) super.writeAt(progress);
    else slerp(this.changedInPlace, this.arc, progress);
  }
}
