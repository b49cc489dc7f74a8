import { expect, test } from 'vitest';
import { formatComparison, runOf } from '../../lib/cli/against.js';
import { Random } from '../../lib/lockstep/index.js';
import { rig } from '../profile/rig.js';

/** `costs` gives each zone's time in a frame. Each time gets 10% of noise, and now and then a stall. */
function capture(seed, costs, frames = 300) {
  const random = new Random(seed);
  const { profiler, spend } = rig({ spans: 1, slowest: 0 });
  for (let index = 0; index < frames; index++) {
    for (const [name, ms] of Object.entries(costs(index)))
      spend(name, ms * (0.9 + random.int(0, 200) / 1000) * (random.int(0, 99) === 0 ? 8 : 1));
    profiler.frame();
  }
  return profiler.capture();
}

/** One run for each of `speeds`, which scales all of its times as a busy machine does. */
const runs = (seed, costs, speeds = [1, 1.01, 0.99], frames = 300) =>
  speeds.map((speed, run) => {
    const scaled = (index) =>
      Object.fromEntries(Object.entries(costs(index)).map(([name, ms]) => [name, ms * speed]));
    return runOf(capture(10 * seed + run, scaled, frames));
  });
const verdicts = (old, now) =>
  formatComparison(old, now).match(/(slower|faster|added|removed) {2}[^(\n]+$/gm) ?? [];
const usual = () => ({ physics: 2, ai: 1, render: 4 });
const doubled = () => ({ ...usual(), ai: 2 });

test('it marks a change of 10% in either direction, and nothing else', () => {
  for (let seed = 0; seed < 5; seed++) {
    const old = runs(seed, usual);
    expect(verdicts(old, runs(seed + 100, usual))).toEqual([]);
    const changed = runs(seed + 200, () => ({ physics: 1.8, ai: 1.1, render: 4 }));
    expect(verdicts(old, changed)).toEqual(['slower  ai', 'faster  physics']);
  }
});

test('ranges that overlap, or that are far apart only by their own noise, mark nothing', () => {
  expect(verdicts(runs(1, usual, [1, 1, 1.5]), runs(2, usual, [1.4, 1.5, 1.5]))).toEqual([]);
  expect(verdicts(runs(1, usual, [1, 1.2, 1.4]), runs(2, usual, [1.5, 1.6, 1.8]))).toEqual([]);
});

test('a spike in every tenth frame is a change', () => {
  const spiky = runs(2, (index) => ({ ...usual(), ai: index % 10 === 0 ? 9 : 1 }));
  expect(verdicts(runs(1, usual), spiky)).toEqual(['slower  ai']);
});

test('it lists zones that came or went, as text', () => {
  const [old, now] = [runs(1, () => ({ old: 1 })), runs(2, () => ({ '\x1b': 1 }))];
  expect(verdicts(old, now)).toEqual(['added  \\u001b', 'removed  old']);
});

test('a zone that one run lacks took no time in that run', () => {
  const now = [...runs(2, doubled, [1, 1]), ...runs(3, () => ({ physics: 2, render: 4 }), [1])];
  expect(verdicts(runs(1, usual), now)).toEqual([]);
});

test('with fewer than three runs on a side it prints the figures and no verdict', () => {
  const [three, two] = [runs(1, usual), runs(2, doubled, [1, 1])];
  expect([verdicts(three, two), verdicts(two, three)]).toEqual([[], []]);
  expect(formatComparison(three, two)).toMatch(/\+\d+\.\d% +ai.*needs 3 captures on each side/s);
});

test('a run with no whole frame is not compared', () => {
  expect(formatComparison(runs(1, usual, [1], 0), runs(1, usual))).toMatch(/nothing to compare/);
});
