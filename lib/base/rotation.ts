const TURN = 2 * Math.PI;

/** The turn from one angle to another the short way round, in radians from -π to π. */
export function shortestTurn(from: number, to: number): number {
  const turn = (to - from) % TURN;
  if (turn > Math.PI) return turn - TURN;
  return turn < -Math.PI ? turn + TURN : turn;
}

/** A rotation, such as a `Quaternion` of three.js. */
export interface QuaternionLike {
  /** The x of the axis, times the sine of half the angle. */
  x: number;
  /** The same for y. */
  y: number;
  /** The same for z. */
  z: number;
  /** The cosine of half the angle. */
  w: number;
}

/** Below this angle in radians, a straight line is as exact as the arc, whose formula would divide by 0. */
const SMALL_ANGLE = 1e-8;

/** The arc between two quaternions of length 1, the short way round. */
export interface Arc {
  readonly start: QuaternionLike;
  readonly end: QuaternionLike;
  /** A quaternion and its negative are the same rotation. This is -1 if the negative of `end` is nearer. */
  readonly sign: number;
  readonly angle: number;
}

export function arcBetween(start: QuaternionLike, end: QuaternionLike): Arc {
  const cosine = start.x * end.x + start.y * end.y + start.z * end.z + start.w * end.w;
  const angle = Math.max(Math.acos(Math.min(Math.abs(cosine), 1)), SMALL_ANGLE);
  return { start, end, sign: cosine < 0 ? -1 : 1, angle };
}

/** Writes the rotation that is `t` of the way along an arc into `result`. Outside 0 to 1 the turn goes on. */
export function slerp(result: QuaternionLike, { start, end, sign, angle }: Arc, t: number): QuaternionLike {
  const sine = Math.sin(angle);
  const ofStart = Math.sin((1 - t) * angle) / sine;
  const ofEnd = (sign * Math.sin(t * angle)) / sine;
  result.x = start.x * ofStart + end.x * ofEnd;
  result.y = start.y * ofStart + end.y * ofEnd;
  result.z = start.z * ofStart + end.z * ofEnd;
  result.w = start.w * ofStart + end.w * ofEnd;
  return result;
}
