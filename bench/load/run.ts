// Pacing in company: on busy cores, beside a socket, among many limiters, and for a long time.
import { spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { race } from '../pacing/race.js';
import { inChild } from '../support/measure.js';
import { printTable } from '../support/print.js';

const BACKENDS = ['native', 'js'];

function scenario<Result>(name: string, argument: number, backend: string): Result {
  return inChild(new URL('scenario.js', import.meta.url), [name, argument], { TICKWRIGHT_BACKEND: backend });
}

const burn = 'for (const end = Date.now() + 120_000; Date.now() < end; );';
const burners = Array.from({ length: availableParallelism() }, () => spawn(process.execPath, ['-e', burn]));
try {
  race(
    '60 fps with every core busy',
    ['wait()', 'waitSync()', 'fallback wait()', 'setInterval', 'busy loop'],
    60,
    3,
    3,
  );
} finally {
  for (const burner of burners) burner.kill();
}

printTable(
  'Round trip of a loopback echo',
  ['beside', 'p50 µs', 'p90 µs', 'p99 µs'],
  [
    ['nothing', ...scenario<number[]>('echo', 0, 'native')],
    ...BACKENDS.map((backend) => [`60 fps, ${backend}`, ...scenario<number[]>('echo', 60, backend)]),
  ],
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
