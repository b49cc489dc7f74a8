import { inChild } from '../support/measure.js';
import { printTable, printTargets, type Target } from '../support/print.js';

interface Reads {
  counter: string;
  ours: number;
  node: number;
}

const settings = [{}, { TICKWRIGHT_COUNTER: 'os' }, { TICKWRIGHT_BACKEND: 'js' }];
const runs = settings.map((env) => inChild<Reads>(new URL('reads.js', import.meta.url), [], env));

printTable(
  'One clock read (ns)',
  ['counter', 'now()', 'performance.now()', 'ratio'],
  runs.map(({ counter, ours, node }) => [counter, ours, node, ours / node]),
);
printTargets(
  runs
    .slice(0, 2)
    .map(
      ({ counter, ours, node }): Target => [
        `now() / performance.now(), ${counter}`,
        ours / node,
        '≤',
        counter.includes('rdtsc') ? 0.6 : 1,
      ],
    ),
);
