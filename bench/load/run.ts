// Pacing beside other work in the same process: a socket, many limiters, and a million frames.
import { race } from '../pacing/race.js';
import { withBaseline } from '../support/baseline.js';
import { inChild } from '../support/measure.js';
import { printTable } from '../support/print.js';

const BACKENDS = ['native', 'js'];

function scenario<Result>(name: string, argument: number, backend: string): Result {
  return inChild(new URL('scenario.js', import.meta.url), [name, argument], { TICKWRIGHT_BACKEND: backend });
}

race(
  '60 fps, with pings from another process',
  [...withBaseline(['wait()', 'fallback wait()']), 'setInterval'],
  {
    fps: 60,
    seconds: 3,
    rounds: 3,
    pings: true,
  },
);

printTable(
  'Limiters at 60 fps in one process',
  ['backend', 'limiters', 'CPU %', 'missed frames'],
  BACKENDS.flatMap((backend) =>
    [1, 200].map((count) => {
      const { cpu, missed } = scenario<{ cpu: number; missed: number }>('limiters', count, backend);
      return [backend, count, cpu, missed];
    }),
  ),
);

printTable(
  'Growth of the live heap over a million frames',
  ['backend', 'KB'],
  BACKENDS.map((backend) => [backend, scenario<number>('memory', 1e6, backend) / 1024]),
);
