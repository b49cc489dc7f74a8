// Tweens of two properties against GSAP and tween.js, and the cost of coroutines.
import { GameClock, type Script, spawn } from 'tickwright';
import { inChild, nanosEach, takeTurns } from '../support/measure.js';
import { printTable, printTargets } from '../support/print.js';
import type { TweenCosts } from './contender.js';

const NAMES = ['tickwright', 'GSAP', 'tween.js'];
const CASES: [scene: string, count: number][] = [
  ['one shape', 1000],
  ['one shape', 10_000],
  ['one shape', 100_000],
  ['mixed shapes', 10_000],
  ['16 shapes of x and y', 10_000],
];

const results = CASES.map((each) =>
  NAMES.map((name) => inChild<TweenCosts>(new URL('contender.js', import.meta.url), [name, ...each])),
);
for (const [title, cost] of [
  ['Updating a tween of two properties, ns', 'update'],
  ['Creating one, with its first frame, ns', 'create'],
  ['Bytes allocated in a frame', 'bytes'],
] as const) {
  printTable(
    title,
    ['targets', 'tweens', ...NAMES],
    CASES.map((each, index) => [...each, ...results[index].map((costs) => costs[cost])]),
  );
}

function* sleeper(ms: number | undefined): Script {
  for (;;) yield ms;
}

/** Times frames of a clock with `count` coroutines that wait `ms` over and over. */
function framesWith(count: number, ms: number | undefined, frames: number): () => number {
  const clock = new GameClock();
  for (let index = 0; index < count; index++) spawn(clock, sleeper(ms));
  return (): number =>
    nanosEach(frames, () => {
      for (let frame = 0; frame < frames; frame++) clock.advance(16);
    });
}

const frame = takeTurns(11, {
  none: framesWith(0, 0, 200_000),
  one: framesWith(1, 1e12, 200_000),
  asleep: framesWith(100_000, 1e12, 200_000),
  timed: framesWith(10_000, 16, 10),
  bare: framesWith(10_000, undefined, 10),
});
printTable(
  'Coroutines',
  ['', 'ns'],
  [
    ['a frame with none', frame.none],
    ['a frame with one asleep', frame.one],
    ['a frame with 100,000 asleep', frame.asleep],
    ['resuming one of 10,000 from yield 16', frame.timed / 10_000],
    ['resuming one of 10,000 from a bare yield', frame.bare / 10_000],
  ],
);

const [, uniform, , mixed] = results;
const againstPeers = ([ours, ...peers]: TweenCosts[], cost: keyof TweenCosts): number =>
  ours[cost] / Math.min(...peers.map((peer) => peer[cost]));
printTargets([
  ['update / the faster peer', againstPeers(uniform, 'update'), '≤', 1 / 3],
  ['the same with mixed shapes', againstPeers(mixed, 'update'), '≤', 1 / 3],
  // The advance itself boxes a few numbers, with tweens or without. The table above has the frame's total.
  ['whole bytes allocated per tween and frame', Math.round(uniform[0].bytes / 10_000), '≤', 0],
  ['the same with mixed shapes', Math.round(mixed[0].bytes / 10_000), '≤', 0],
  ['create / the faster peer', againstPeers(uniform, 'create'), '≤', 1],
  [
    'idle frame, 100,000 sleeping coroutines / the faster of none and one',
    frame.asleep / Math.min(frame.none, frame.one),
    '≤',
    1.1,
  ],
]);
