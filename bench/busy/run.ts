// Pacing while other processes keep every core busy. `npm run bench -- busy FILE.svg` also draws the intervals.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { raisePriority } from 'tickwright';
import { withBusyCores } from '#dist/cli/load.js';
import { inNode, pingTime, race } from '../pacing/race.js';
import { withBaseline } from '../support/baseline.js';
import { printTargets, type Target } from '../support/print.js';
import { plotIntervals } from './plot.js';

const OURS = ['wait()', 'waitSync()', 'run()'];
/** Starts a program under a seccomp filter that allows every call. The library does not test such a filter. */
const OWN_FILTER = ['out/seccomp', 'allow'];
/** In a container, the parent has the filter too. `exit` keeps the shell from replacing itself with the program. */
const CONTAINER = [...OWN_FILTER, 'sh', '-c', '"$@"; exit', 'sh'];
const SHOW_HINTS = ['dist/cli/main.js', '--json', '--seconds', '0.1'];
const conditions = { fps: 60, seconds: 4, rounds: 3 };
const [plotFile] = process.argv.slice(2);
const targets: Target[] = [];

await withBusyCores(1, () => {
  for (const work of [0, 4]) {
    const names = [...OURS, 'fallback wait()', 'setInterval'];
    const results = race(`A busy process on each core, ${work} ms of work`, names, { ...conditions, work });
    for (const name of OURS)
      targets.push([`${work} ms of work, % over 1 ms: ${name}`, results[name].late, '≤', 2]);
    const ratio = results['wait()'].p90 / results.setInterval.p90;
    targets.push([`${work} ms of work, p90: wait() / setInterval`, ratio, '≤', 1 / 15]);
    if (plotFile === undefined || work === 0) continue;
    const stampsOf = (name: string): number[][] => results[name].runs.map((run) => run.stamps);
    const series = { tickwright: stampsOf('run()'), setInterval: stampsOf('setInterval') };
    writeFileSync(plotFile, plotIntervals(series, 1000 / conditions.fps));
  }
  const servers = ['wait()', 'run()'];
  const pinged = race(
    'The same with no work, and with pings from another process',
    [...withBaseline(servers), 'fallback wait()', 'setInterval'],
    { ...conditions, pings: true },
  );
  for (const name of servers) {
    const ratio = pingTime(pinged[name], 0.9) / pingTime(pinged.setInterval, 0.9);
    targets.push([`a ping's p90: ${name} / setInterval`, ratio, '≤', 1.5]);
  }
  if (process.platform !== 'linux') return;
  execFileSync('cc', ['test/platform/seccomp.c', '-o', 'out/seccomp']);
  const raceUnder = (filter: string, launcher: string[]): ReturnType<typeof race> =>
    race(`The same with no work, under ${filter}`, [...OURS, 'setInterval'], conditions, (name, round) =>
      inNode(name, round, launcher),
    );
  const hints = execFileSync(CONTAINER[0], [...CONTAINER.slice(1), process.execPath, ...SHOW_HINTS]);
  console.log(`\nHints under a container's kind of filter: ${JSON.parse(String(hints)).hints.description}`);
  const filtered = raceUnder("a container's kind of seccomp filter", CONTAINER);
  for (const name of OURS) targets.push([`seccomp, % over 1 ms: ${name}`, filtered[name].late, '≤', 2]);
  raceUnder('a seccomp filter of its own, and so with no hint', OWN_FILTER);
});

const priority = raisePriority();
priority.dispose();
await withBusyCores(3, () => {
  const title = 'Three busy processes on each core, 4 ms of work';
  const crowded = { ...conditions, rounds: 2, work: 4 };
  const usual = race(title, [...OURS, 'setInterval'], crowded);
  for (const name of OURS) {
    const ratio = usual[name].late / usual.setInterval.late;
    targets.push([`three on each core, share over 1 ms: ${name} / setInterval`, ratio, '≤', 0.5]);
  }
  if (!priority.granted) {
    console.log(`\nSkipped raisePriority(): ${priority.description}`);
    return;
  }
  const results = race(`${title}, raisePriority()`, [...OURS, 'setInterval'], { ...crowded, priority: true });
  for (const name of OURS)
    targets.push([`raisePriority(), % over 1 ms: ${name}`, results[name].late, '≤', 1]);
});
printTargets(targets);
