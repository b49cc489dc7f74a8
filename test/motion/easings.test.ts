import { Easing } from '@tweenjs/tween.js';
import { gsap } from 'gsap';
import { afterAll, expect, test } from 'vitest';
import { easings } from '../../lib/index.js';

afterAll(() => gsap.ticker.sleep());

const times = Array.from({ length: 199 }, (_, index) => (index + 1) / 200);
const PEER_FAMILIES = {
  quad: Easing.Quadratic,
  cubic: Easing.Cubic,
  quart: Easing.Quartic,
  quint: Easing.Quintic,
  sine: Easing.Sinusoidal,
  expo: Easing.Exponential,
  circ: Easing.Circular,
  back: Easing.Back,
  bounce: Easing.Bounce,
};

const references = {
  linear: (t) => t,
  // The elastic of tween.js has another period than Penner's.
  elasticIn: gsap.parseEase('elastic.in(1, 0.3)'),
  elasticOut: gsap.parseEase('elastic.out(1, 0.3)'),
  elasticInOut: gsap.parseEase('elastic.inOut(1, 0.45)'),
};
for (const [family, peer] of Object.entries(PEER_FAMILIES)) {
  for (const mode of ['In', 'Out', 'InOut']) references[family + mode] = peer[mode];
}

test('there are 31, and they cannot be replaced', () => {
  expect(Object.keys(easings)).toHaveLength(31);
  expect(Object.isFrozen(easings)).toBe(true);
});

test.each(Object.entries(easings))(
  '%s is exact at its ends and agrees with another library',
  (name, ease) => {
    expect([ease(-1), ease(0), ease(1), ease(2)]).toEqual([0, 0, 1, 1]);
    for (const t of times) expect(ease(t)).toBeCloseTo(references[name](t), 9);
  },
);
