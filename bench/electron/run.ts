// Pacing in each of Electron's places, for an ordinary user. `npm run bench -- electron busy` skips the idle machine.
import { withBusyCores } from '#dist/cli/load.js';
import { type Host, race } from '../pacing/race.js';
import type { Run } from '../pacing/record.js';
import { withBaseline } from '../support/baseline.js';
import { electronApp } from '../support/electron.js';
import { printTargets } from '../support/print.js';

const PLACES = ['main process', 'utility process', 'worker thread'];
const conditions = { fps: 60, seconds: 6, warmUp: 2, rounds: 3 };
const runApp = electronApp(import.meta.dirname, 'renderer.js');

/** Each name is a place and a contender, such as "main process: run()". */
const host: Host = (name, round) => {
  const run = runApp<Run | string>({ BENCH_ROUND: JSON.stringify([...name.split(': '), round]) });
  if (typeof run === 'string') throw new Error(run);
  return run;
};

if (process.argv[2] !== 'busy') {
  const names = [
    'main process: run()',
    'main process: setInterval',
    'renderer: wait()',
    'renderer: setInterval',
  ];
  race('60 fps', names, { ...conditions, seconds: 3 }, host);
}
const names = PLACES.flatMap((place) => [...withBaseline([`${place}: run()`]), `${place}: setInterval`]);
const results = await withBusyCores(1, () =>
  race('60 fps, with a busy process on each core', names, conditions, host),
);
printTargets(PLACES.map((place) => [`busy, % over 1 ms: ${place}`, results[`${place}: run()`].late, '≤', 2]));
