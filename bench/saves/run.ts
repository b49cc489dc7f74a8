// Saving and loading a clock, against the JSON calls that go with them.
// `npm run bench -- saves full` adds two million timers, which takes minutes and 4 GB.
import { inChild } from '../support/measure.js';
import { printTable, printTargets } from '../support/print.js';
import type { SaveCosts } from './contender.js';
import type { MotionCosts } from './motions.js';

const measure = (count: number): SaveCosts => inChild(new URL('contender.js', import.meta.url), [count]);

const counts = [20_000, 200_000, ...(process.argv[2] === 'full' ? [2_000_000] : [])];
const results = counts.map(measure);
const COLUMNS = ['saveClock', 'JSON.stringify', 'JSON.parse', 'loadClock, new clock', 'loadClock, in place'];
const timesOf = ({ save, stringify, parse, load, reload }: SaveCosts): number[] => [
  save,
  stringify,
  parse,
  load,
  reload,
];

printTable(
  'Growth: ns for each timer',
  ['timers', ...COLUMNS, 'bytes of JSON'],
  results.map((costs, index) => [counts[index], ...timesOf(costs), costs.bytes]),
);

const ROLLBACK = 100;
printTable(`A rollback with ${ROLLBACK} timers: µs for each call`, COLUMNS, [
  timesOf(measure(ROLLBACK)).map((nanos) => (nanos * ROLLBACK) / 1000),
]);

const motionCounts = [10_000, 100_000];
const [few, many] = motionCounts.map((count) =>
  inChild<MotionCosts>(new URL('motions.js', import.meta.url), [count]),
);
printTable(
  'Saved motions: ns for each',
  ['motions', 'starting it', 'saveClock', 'loadClock and building it', 'bytes of JSON'],
  [few, many].map(({ start, save, load, bytes }, index) => [motionCounts[index], start, save, load, bytes]),
);

const { save, stringify, parse, load, reload } = results[1];
printTargets([
  ['saveClock / JSON.stringify, 200,000 timers', save / stringify, '≤', 3],
  ['loadClock into a new clock / JSON.parse, 200,000 timers', load / parse, '≤', 3],
  ['the same in place of 200,000 others', reload / parse, '≤', 3],
  // A cost that grew with the count would give 10.
  ['saving one of 100,000 motions / one of 10,000', many.save / few.save, '≤', 2],
  ['loading one of 100,000 motions / one of 10,000', many.load / few.load, '≤', 2],
]);
