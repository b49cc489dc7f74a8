import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Random } from '../../lib/lockstep/index.js';

const draw = (count, next) => Array.from({ length: count }, next);

test('gives the sequence of xoshiro128** 1.1', () => {
  const random = Random.fromState([1, 2, 3, 4]);
  expect(draw(6, () => random.nextUint32())).toEqual([11520, 0, 5927040, 70819200, 2031721883, 1637235492]);
});

test('a seed is expanded with SplitMix64', () => {
  expect(new Random(0).state).toEqual([0x7b1dcdaf, 0xe220a839, 0xa1b965f4, 0x6e789e6a]);
});

test('seeds and ranges keep their released results', () => {
  const random = new Random(-(2 ** 40));
  expect([...draw(4, () => random.int(1, 6)), ...draw(4, () => random.int(-5, 3e9))]).toMatchInlineSnapshot(`
    [
      5,
      2,
      3,
      6,
      1969362249,
      2049556047,
      2810239336,
      1150800095,
    ]
  `);
});

test('a state that went through JSON goes on where it was', () => {
  const random = new Random(Number.MAX_SAFE_INTEGER);
  random.nextUint32();
  const copy = Random.fromState(JSON.parse(JSON.stringify(random.state)));
  expect(draw(9, () => copy.nextUint32())).toEqual(draw(9, () => random.nextUint32()));
});

test('int includes both ends and nothing beyond', () => {
  fc.assert(
    fc.property(fc.integer(), fc.integer(), fc.nat(3), (seed, min, span) => {
      const random = new Random(seed);
      const seen = new Set(draw(200, () => random.int(min, min + span)));
      expect([...seen].sort((a, b) => a - b)).toEqual(draw(span + 1, (_, index) => min + index));
    }),
  );
});

test('int has no bias where a remainder would favour the first third twice over', () => {
  const random = new Random(1);
  const low = draw(30_000, () => random.int(0, 3 * 2 ** 30 - 1)).filter((value) => value < 2 ** 30);
  expect(low.length / 30_000).toBeCloseTo(1 / 3, 1);
});

test('bad arguments are named and change nothing', () => {
  const random = Random.fromState([1, 2, 3, 4]);
  expect(() => new Random(0.5)).toThrow(/seed .* got 0.5/);
  expect(() => Random.fromState([0, 0, 0, 0])).toThrow(RangeError);
  expect(() => Random.fromState([1, 2, 3])).toThrow(TypeError);
  expect(() => Object.assign(random, { state: [9, 9, 9, -1] })).toThrow(/state\[3\]/);
  expect(() => random.int(2, 1)).toThrow(/max/);
  expect(() => random.int(0, 2 ** 32)).toThrow(RangeError);
  expect(random.state).toEqual([1, 2, 3, 4]);
});
