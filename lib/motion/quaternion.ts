import { type Arc, arcBetween, slerp } from '../base/rotation.js';
import { badType, checkFinite } from '../checks/arguments.js';
import { Formula, type Part, Track } from './track.js';
import type { QuaternionLike } from './value-types.js';

/** Returns a copy of length 1. Throws unless `value` has four finite numbers that are not all 0. */
export function checkQuaternion(name: string, value: unknown): QuaternionLike {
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
export class QuaternionTrack extends Track {
  private readonly quaternion: QuaternionLike;
  private arc: Arc;

  constructor(part: Part, key: string, end: QuaternionLike) {
    super(part, key, 0);
    this.quaternion = part.object[key] as QuaternionLike;
    this.arc = arcBetween(end, end);
  }

  override get formula(): Formula {
    return Formula.Other;
  }

  override get changedInPlace(): object {
    return this.quaternion;
  }

  override check(value: unknown, argument: string): QuaternionLike {
    return checkQuaternion(this.name(argument), value);
  }

  override read(): QuaternionLike {
    return this.check(this.quaternion, 'target');
  }

  override startFrom(start: QuaternionLike): void {
    this.arc = arcBetween(start, this.arc.end);
  }

  override valueAt(progress: number): QuaternionLike {
    const { arc } = this;
    if (progress === 0) return arc.start;
    return progress === 1 ? arc.end : slerp({ ...arc.start }, arc, progress);
  }

  override write({ x, y, z, w }: QuaternionLike): void {
    const { quaternion } = this;
    quaternion.x = x;
    quaternion.y = y;
    quaternion.z = z;
    quaternion.w = w;
  }

  override writeAt(progress: number): void {
    if (progress === 0 || progress === 1) super.writeAt(progress);
    else slerp(this.quaternion, this.arc, progress);
  }
}
