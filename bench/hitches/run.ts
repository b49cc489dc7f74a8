// How often watchHitches names a planted function, and what it costs the frames that are not slow.
import { Session } from 'node:inspector';
import { GameLoop, now, Profiler } from 'tickwright';
import { watchHitches } from 'tickwright/hitches';
import { inChild, median, quantile } from '../support/measure.js';
import { printTable, printTargets } from '../support/print.js';

const HITCHES = 100;
const AFTER = 10;
const ROUNDS = 5;
const FRAMES = 150;
const PERIOD = 1000 / 60;

type Driver = 'run' | 'runSync';

interface Result {
  readonly profiler: Profiler;
  /** The CPU time of all threads, in percent of one core. */
  readonly cpu: number;
  /** How far each interval between two frames was from the period, in microseconds. */
  readonly errors: number[];
}

function computeFor(ms: number): void {
  for (const end = now() + ms; now() < end; );
}

function planted(): void {
  computeFor(30);
}

/** Runs a loop at 60 fps. */
async function play(
  driver: Driver,
  frames: number,
  watched: boolean,
  update: (index: number) => void,
): Promise<Result> {
  const profiler = new Profiler({ slowest: HITCHES });
  const watch = watched ? await watchHitches(profiler, { after: AFTER }) : undefined;
  const loop = new GameLoop({ fps: 60, profiler });
  const stamps: number[] = [];
  loop.addSystem({ update: (): void => update(loop.stats.frames) });
  loop.onFrameStart(() => {
    if (stamps.push(now()) === frames) loop.stop();
  });
  const [start, cpuAtStart] = [now(), process.cpuUsage()];
  await loop[driver]();
  const { user, system } = process.cpuUsage(cpuAtStart);
  const cpu = (user + system) / 10 / (now() - start);
  await watch?.dispose();
  const errors = stamps.slice(1).map((time, index) => 1000 * Math.abs(time - stamps[index] - PERIOD));
  return { profiler, cpu, errors };
}

/** Returns the idle time that each collection left before the next frame, in milliseconds. Frames are half work, with a hitch each second. */
async function idleAfterCollecting(driver: Driver): Promise<number[]> {
  const session = new Session();
  const left: number[] = [];
  let due = Infinity;
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.setSamplingInterval', { interval: 1_000_000 });
  // The watch ends a console profile to collect, and every session hears of that. On Node 26 none does.
  session.on('Profiler.consoleProfileFinished', () => left.push(due - now()));
  await play(driver, FRAMES, true, (index) => {
    due = now() + PERIOD;
    if (index % 60 === 30) planted();
    computeFor(PERIOD / 2);
  }).finally(() => session.disconnect());
  // The first is the start of the watch, and the last is its end.
  return left.slice(1, -1);
}

const { profiler } = await play('run', 3 * HITCHES, true, (index) => {
  computeFor(2.5);
  if (index % 3 === 1) planted();
  computeFor(2.5);
});
const named = profiler
  .report()
  .slowest.filter(
    ({ index, functions }) => index % 3 === 1 && functions.some(({ name }) => name === 'planted'),
  ).length;

const rows: [string, number, number][] = [];
const targets: Parameters<typeof printTargets>[0] = [
  [`a function of 30 ms in a frame of 35: times named, of ${HITCHES}`, named, '≥', HITCHES],
  [
    'memory growth with no hitch, MB a day',
    inChild<number>(new URL('memory.js', import.meta.url), []),
    '≤',
    1,
  ],
];
for (const [driver, rounds] of [
  ['run', ROUNDS],
  ['runSync', ROUNDS - 2],
] as const) {
  const results: Result[][] = [[], []];
  for (let round = 0; round < 2 * rounds; round++)
    results[round % 2].push(await play(driver, FRAMES, round % 2 === 1, () => {}));
  const [plain, watched] = results.map((runs) => ({
    cpu: median(runs.map(({ cpu }) => cpu)),
    p90: quantile(
      runs.flatMap(({ errors }) => errors),
      0.9,
    ),
  }));
  const left = await idleAfterCollecting(driver);
  rows.push(
    [`${driver}, not watched`, plain.cpu, plain.p90],
    [`${driver}, watched`, watched.cpu, watched.p90],
  );
  targets.push(
    [`${driver}: more CPU while watched, % of a core`, watched.cpu - plain.cpu, '≤', 1.2],
    [`${driver}: p90 error, watched / not watched`, watched.p90 / plain.p90, '≤', 2],
    [
      `${driver}: collections that made a frame late, of ${left.length}`,
      left.filter((ms) => ms < 0).length,
      '≤',
      0,
    ],
  );
}

printTable('An idle loop at 60 fps', ['', 'CPU, % of a core', 'p90 error, µs'], rows);
printTargets(targets);
