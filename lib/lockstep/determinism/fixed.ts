// A double holds every integer below 2^53 exactly, and a product whose result fits Q16.16 is below 2^49. So
// plain arithmetic is exact for every result that does not overflow, and BigInt is not needed.
import { badNumber, checkFinite } from '../../checks/arguments.js';

const ONE = 65536;

/**
 * Q16.16 fixed-point arithmetic that gives the same bits on every machine and in every release. A value is an
 * int32 that counts 65536ths, so it ranges from −32768 to just under 32768. Add, subtract and compare values with
 * the normal operators, which do not check for overflow. Angles are in radians.
 *
 * Each function throws a `RangeError` on overflow, and a `TypeError` or `RangeError` for an argument that is
 * not an int32.
 *
 * @example
 * const speed = fixed.from(1.5);
 * const dx = fixed.mul(speed, fixed.cos(fixed.PI));
 * console.log(fixed.toNumber(dx)); // -1.5
 */
export const fixed = /* @__PURE__ */ Object.freeze({
  /** The number 1 as a fixed-point value. */
  ONE: ONE as number,
  /** The nearest value to π. */
  PI: 205887 as number,

  /** Converts a finite number to the nearest fixed-point value. A tie rounds up. */
  from(value: number): number {
    return fit(Math.round(checkFinite('value', value) * ONE), 'from', value);
  },

  /** Converts a fixed-point value to a plain number, exactly. */
  toNumber(x: number): number {
    return check('x', x) / ONE;
  },

  /** `a × b`, rounded toward minus infinity. */
  mul(a: number, b: number): number {
    // Checking the range before rounding takes a third less time than calling `fit` afterwards.
    const product = (check('a', a) * check('b', b)) / ONE;
    return product >= -(2 ** 31) && product < 2 ** 31 ? Math.floor(product) | 0 : overflow('mul', [a, b]);
  },

  /** `a ÷ b`, rounded toward zero. Throws a `RangeError` if `b` is 0. */
  div(a: number, b: number): number {
    if (check('b', b) === 0) throw new RangeError(`fixed.div(${check('a', a)}, 0) divides by zero`);
    return fit(Math.trunc((check('a', a) * ONE) / b), 'div', a, b);
  },

  /** The square root, rounded down. Throws a `RangeError` if `x` is negative. */
  sqrt(x: number): number {
    if (check('x', x) < 0) badNumber('x', 'at least 0', x);
    // Math.sqrt may differ between engines. The exact comparison below corrects its result.
    const root = Math.round(Math.sqrt(x * ONE));
    return (root * root > x * ONE ? root - 1 : root) | 0;
  },

  /**
   * The length of the vector (x, y), rounded down. It throws only if the result overflows, even when the
   * squares would.
   */
  hypot(x: number, y: number): number {
    const root = Math.round(Math.sqrt(check('x', x) * x + check('y', y) * y));
    return fit(squareExceeds(root, x, y) ? root - 1 : root, 'hypot', x, y);
  },

  /**
   * Interpolates from `a` (`t` is 0) to `b` (`t` is `ONE`), rounded toward minus infinity. `t` is not
   * clamped.
   */
  lerp(a: number, b: number, t: number): number {
    return fit(check('a', a) + Math.floor(((check('b', b) - a) * check('t', t)) / ONE), 'lerp', a, b, t);
  },

  /** The sine, within 2/65536 for any angle. */
  sin(angle: number): number {
    const sine = sineOfPhase(toPhase(Math.abs(check('angle', angle))));
    return (angle < 0 ? -sine : sine) | 0;
  },

  /** The cosine, within 2/65536 for any angle. */
  cos(angle: number): number {
    return sineOfPhase(toPhase(Math.abs(check('angle', angle))) + QUARTER_TURN);
  },

  /** The angle of the vector, from `-PI` to `PI`, within 2/65536. It is 0 for (0, 0). */
  atan2(y: number, x: number): number {
    return arctangent(check('y', y), check('x', x));
  },
});

function check(name: string, value: number): number {
  return typeof value === 'number' && (value | 0) === value
    ? value
    : badNumber(name, 'a fixed-point value (an int32; see fixed.from)', value);
}

function fit(result: number, operation: string, a: number, b?: number, c?: number): number {
  return (result | 0) === result ? result | 0 : overflow(operation, [a, b, c]);
}

function overflow(operation: string, operands: (number | undefined)[]): never {
  const shown = operands.filter((operand) => operand !== undefined).join(', ');
  throw new RangeError(`fixed.${operation}(${shown}) overflows: a result must be from -32768 to under 32768`);
}

/** Whether `root² > x² + y²`. A double loses the low bits of the squares, so a close case compares those bits. */
function squareExceeds(root: number, x: number, y: number): boolean {
  const rough = root * root - x * x - y * y;
  if (Math.abs(rough) > 2 ** 30) return rough > 0;
  return ((Math.imul(root, root) - Math.imul(x, x) - Math.imul(y, y)) | 0) > 0;
}

// Sine and arctangent from lookup tables with linear interpolation. The tables are computed on first use from
// power series, with only the four operations that every engine rounds alike, so no result depends on an engine's
// Math.sin. Entries are Q2.30, and each result is rounded only once, at the end.

const INTERVALS = 512;
const HALF_PI_Q30 = 1686629713;

/** A phase is an angle in units where a full turn is 2^32. */
const QUARTER_TURN = 0x4000_0000;

let sines: Int32Array | undefined;
let arctangents: Int32Array | undefined;

/**
 * Converts a Q16.16 angle of at least 0 to a phase. The factor, 2^16 / 2π, is split in two to keep the
 * products exact.
 */
function toPhase(angle: number): number {
  return (angle * 10430 + Math.floor((angle * 1586917) / 2 ** 22)) >>> 0;
}

function sineOfPhase(phase: number): number {
  sines ??= tabulate(sineSeries);
  const quadrant = phase >>> 30;
  const within = phase & (QUARTER_TURN - 1);
  const sine = toQ16(lookUp(sines, quadrant & 1 ? QUARTER_TURN - within : within));
  return (quadrant & 2 ? -sine : sine) | 0;
}

function arctangent(y: number, x: number): number {
  if (x === 0 && y === 0) return 0;
  arctangents ??= tabulate(arctangentSeries);
  const rise = Math.abs(y);
  const run = Math.abs(x);
  const slope = Math.floor((Math.min(rise, run) * 2 ** 21) / Math.max(rise, run));
  let angle = lookUp(arctangents, slope << 9);
  if (rise > run) angle = HALF_PI_Q30 - angle;
  if (x < 0) angle = 2 * HALF_PI_Q30 - angle;
  return (y < 0 ? -toQ16(angle) : toQ16(angle)) | 0;
}

/** `at` runs from 0 to 2^30 over the table. */
function lookUp(table: Int32Array, at: number): number {
  const index = at >>> 21;
  return table[index] + Math.floor(((table[index + 1] - table[index]) * (at & 0x1fffff)) / 2 ** 21);
}

function toQ16(q30: number): number {
  return (q30 + 0x2000) >>> 14;
}

/** The table has one extra entry, because a lookup at the very end reads it, with a weight of 0. */
function tabulate(series: (share: number) => number): Int32Array {
  return Int32Array.from({ length: INTERVALS + 2 }, (_, at) => Math.round(series(at / INTERVALS) * 2 ** 30));
}

/** The sine by Taylor's series. `share` is the angle as a fraction of a quarter turn. */
function sineSeries(share: number): number {
  const x = (share * Math.PI) / 2;
  return sumSeries(x, (n) => -(x * x) / (n * (n + 1)));
}

/** The arctangent by Euler's series, which converges quickly even at 1, where Taylor's does not. */
function arctangentSeries(x: number): number {
  return sumSeries(x / (1 + x * x), (n) => (x * x * n) / ((1 + x * x) * (n + 1)));
}

/** Each term is the one before it times `ratio(n)`, for n = 2, 4, 6 and so on. */
function sumSeries(term: number, ratio: (n: number) => number): number {
  let sum = 0;
  for (let n = 2; sum + term !== sum; term *= ratio(n), n += 2) sum += term;
  return sum;
}
