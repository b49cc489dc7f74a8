import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fixed } from '../../lib/lockstep/index.js';
import { fingerprints } from './support/fingerprints.js';

const anySize = fc.tuple(fc.integer(), fc.nat(31)).map(([value, shift]) => value >> shift);
const value = fc.oneof(anySize, fc.constantFrom(0, 1, -1, 65536, -65536, 2 ** 31 - 1, -(2 ** 31)));

function bigSqrt(square: bigint) {
  let root = 0n;
  for (let bit = 1n << 32n; bit > 0n; bit >>= 1n) if ((root | bit) ** 2n <= square) root |= bit;
  return root;
}

test.each([
  ['mul', (a, b) => (a * b) >> 16n],
  ['div', (a, b) => (b === 0n ? undefined : (a << 16n) / b)],
  ['sqrt', (a) => (a < 0n ? undefined : bigSqrt(a << 16n))],
  ['hypot', (a, b) => bigSqrt(a * a + b * b)],
  ['lerp', (a, b, t) => a + (((b - a) * t) >> 16n)],
])('%s agrees with BigInt, or throws where that does not fit', (name, model) => {
  const agrees = (...operands) => {
    const exact = model(...operands.map(BigInt));
    if (exact === BigInt.asIntN(32, exact ?? 0n)) expect(fixed[name](...operands)).toBe(Number(exact));
    else expect(() => fixed[name](...operands)).toThrow(RangeError);
  };
  fc.assert(fc.property(value, value, value, agrees), { numRuns: 5000 });
});

test('hypot is exact where a double rounds the squares up to a whole root', () => {
  // (2n²)² + (2n)² is one short of (2n² + 1)².
  for (let n = 30_000; n < 30_100; n++) expect(fixed.hypot(2 * n * n, 2 * n)).toBe(2 * n * n);
});

test('overflow and division by zero throw', () => {
  expect(() => fixed.mul(fixed.from(182), fixed.from(182))).toThrow(RangeError);
  expect(fixed.toNumber(fixed.mul(fixed.from(181), fixed.from(181)))).toBe(32761);
  for (const a of [0, 1, -1]) expect(() => fixed.div(a, 0)).toThrow(/divides by zero/);
  expect(() => fixed.from(32768)).toThrow(RangeError);
});

test('from rounds to the nearest, and never gives -0', () => {
  expect([1.5, -32768, -1e-9, 0.5 / 65536, Math.PI].map(fixed.from)).toEqual([
    98304,
    -(2 ** 31),
    0,
    1,
    fixed.PI,
  ]);
});

test('a plain number in place of a fixed one is refused', () => {
  expect(() => fixed.mul(1.5, 2)).toThrow(/a must be a fixed-point value.*1.5/);
  expect(() => fixed.sin('1')).toThrow(TypeError);
  expect(() => fixed.div(1, 1n)).toThrow(/b must be/);
  expect(() => fixed.from(Number.NaN)).toThrow(RangeError);
});

test('sin and cos are within 2/65536 over a whole turn, and out to the largest angles', () => {
  let worst = 0;
  const check = (angle) => {
    const [sin, cos] = [Math.sin(angle / 65536) * 65536, Math.cos(angle / 65536) * 65536];
    worst = Math.max(worst, Math.abs(fixed.sin(angle) - sin), Math.abs(fixed.cos(angle) - cos));
  };
  for (let angle = 0; angle <= 2 * fixed.PI; angle++) check(angle);
  for (let angle = -(2 ** 31); angle < 2 ** 31; angle += 9973) check(angle);
  expect(worst).toBeLessThan(1);
  expect([fixed.sin(0), fixed.cos(0), fixed.cos(fixed.PI)]).toEqual([0, 65536, -65536]);
});

test('atan2 is within 2/65536', () => {
  const error = (y, x) => Math.abs(fixed.atan2(y, x) - Math.atan2(y, x) * 65536);
  fc.assert(
    fc.property(value, value, (y, x) => error(y, x) < 1),
    { numRuns: 20_000 },
  );
  expect([fixed.atan2(0, 0), fixed.atan2(0, -1)]).toEqual([0, fixed.PI]);
});

test('every function keeps its released bits', () => {
  expect(fingerprints()).toMatchInlineSnapshot(`
    {
      "atan2": 3501172369,
      "cos": 1153573525,
      "div": 1313802718,
      "hypot": 879827921,
      "lerp": 1745578807,
      "mul": 3849402765,
      "sin": 4110398369,
      "sqrt": 2017313784,
    }
  `);
});
