import { shortestTurn } from '../base/rotation.js';
import { badNumber, checkFinite, checkFunction, checkInteger } from '../checks/arguments.js';
import { blendColors } from './color.js';
import { EndValue } from './end-value.js';
import { checkQuaternion, QuaternionTrack } from './quaternion.js';
import { Formula, type Part, Track } from './track.js';
import type { QuaternionLike } from './value-types.js';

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
  private readonly offset: number;

  constructor(part: Part, key: string, offset: number) {
    super(part, key, offset);
    this.offset = offset;
  }

  override startFrom(value: number): void {
    this.from = value;
    this.to = value + this.offset;
  }

  protected override canReachFrom(value: number): boolean {
    return Number.isFinite(value + this.offset);
  }
}

type Blend<Value> = (start: Value, end: Value, progress: number) => Value;

class CustomTrack<Value> extends Track {
  private start: Value;
  private readonly end: Value;
  private readonly blend: Blend<Value>;

  constructor(part: Part, key: string, end: Value, blend: Blend<Value>) {
    super(part, key, 0);
    this.start = this.end = end;
    this.blend = blend;
  }

  override get formula(): Formula {
    return Formula.Other;
  }

  override check(value: unknown, argument: string): Value {
    if (!(this.key in this.part.object)) throw new TypeError(`${this.name(argument)} does not exist`);
    return value as Value;
  }

  override startFrom(value: Value): void {
    this.start = value;
  }

  override valueAt(progress: number): Value {
    const { start, end, blend } = this;
    if (progress === 0 || progress === 1) return progress === 0 ? start : end;
    const value = blend(start, end, progress);
    // A function that forgets to return must not wipe the property.
    if (Number.isNaN(value) || (value === undefined && start !== undefined && end !== undefined))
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
export const to: {
  /** A 0xRRGGBB number. Red, green and blue each move on their own. */
  readonly color: (end: number) => EndValue<number>;
  /** An angle in radians, reached the short way round. The last value is exactly `end`. */
  readonly angle: (end: number) => EndValue<number>;
  /** The start value plus `offset`. */
  readonly offset: (offset: number) => EndValue<number>;
  /** A rotation, reached the short way round. The target's quaternion is changed in place, and keeps a length of 1. */
  readonly quaternion: (end: Readonly<QuaternionLike>) => EndValue<QuaternionLike>;
  /** A value of any type. `blend` returns the values in between, and must not change `start` or `end`. */
  readonly custom: <Value>(
    end: Value,
    blend: (start: Value, end: Value, progress: number) => Value,
  ) => EndValue<Value>;
} = /* @__PURE__ */ Object.freeze({
  color(end: number): EndValue<number> {
    checkInteger('color', end, 0, WHITE);
    return new EndValue((part, key) => new ColorTrack(part, key, end));
  },
  angle(end: number): EndValue<number> {
    checkFinite('angle', end);
    return new EndValue((part, key) => new AngleTrack(part, key, end));
  },
  offset(offset: number): EndValue<number> {
    checkFinite('offset', offset);
    return new EndValue((part, key) => new OffsetTrack(part, key, offset));
  },
  quaternion(end: Readonly<QuaternionLike>): EndValue<QuaternionLike> {
    const copy = checkQuaternion('quaternion', end);
    return new EndValue((part, key) => new QuaternionTrack(part, key, copy));
  },
  custom<Value>(end: Value, blend: Blend<Value>): EndValue<Value> {
    checkFunction('blend', blend);
    return new EndValue((part, key) => new CustomTrack(part, key, end, blend));
  },
});
