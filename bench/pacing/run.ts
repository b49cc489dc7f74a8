// Pacing on an idle machine. `npm run bench -- pacing 60` runs only that rate.
import { execFileSync, spawnSync } from 'node:child_process';
import { SUFFIX, withBaseline } from '../support/baseline.js';
import { printTargets, type Target } from '../support/print.js';
import { type Host, inNode, race } from './race.js';

const OURS = ['wait()', 'waitSync()', 'run()'];
const rates = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [60, 144];
const targets: Target[] = [];

/** Builds the C peer against the system's SDL3, or the one under `SDL3_PREFIX`. Returns whether that worked. */
function buildSdl3(): boolean {
  const prefix = process.env.SDL3_PREFIX;
  const paths = prefix ? [`-I${prefix}/include`, `-L${prefix}/lib`, `-Wl,-rpath,${prefix}/lib`] : [];
  const built =
    spawnSync('cc', ['-O2', 'bench/pacing/sdl3.c', '-o', 'out/sdl3', ...paths, '-lSDL3']).status === 0;
  if (!built)
    console.log('Skipped SDL3: it is not installed. Set SDL3_PREFIX if it is in a folder of its own.');
  return built;
}

const peers = ['setInterval', 'nanotimer', 'busy loop', ...(buildSdl3() ? ['SDL3'] : [])];
const host: Host = (name, conditions) =>
  name === 'SDL3'
    ? JSON.parse(execFileSync('out/sdl3', [`${conditions.fps}`, `${conditions.seconds}`]).toString())
    : inNode(name, conditions);

for (const fps of rates) {
  // node-gameloop cannot go above 60 fps.
  const names = [...withBaseline(OURS), 'fallback wait()', ...peers, ...(fps <= 60 ? ['node-gameloop'] : [])];
  const length = fps <= 60 ? { seconds: 3, rounds: 5 } : { seconds: 2, rounds: 3 };
  const results = race(`${fps} fps`, names, { fps, ...length }, host);
  const compare = (ours: string, key: 'p50' | 'p90' | 'cpu', peer: string, bound: number): void => {
    if (!(peer in results)) return;
    targets.push([
      `${fps} fps, ${key}: ${ours} / ${peer}`,
      results[ours][key] / results[peer][key],
      '≤',
      bound,
    ]);
  };
  if (fps === 60) {
    compare('run()', 'cpu', 'setInterval', 1.5);
    compare('wait()', 'cpu', 'setInterval', 1.3);
    compare('waitSync()', 'cpu', 'setInterval', 1);
    for (const name of OURS.filter((ours) => ours + SUFFIX in results)) {
      const loss = results[name].p50 - results[name + SUFFIX].p50;
      targets.push([`${fps} fps, p50: ${name} minus the baseline's (µs)`, loss, '≤', 5]);
    }
  }
  if (fps === 144) compare('waitSync()', 'cpu', 'SDL3', 1.3);
  const drift = Math.max(...[...OURS, 'fallback wait()'].map((name) => results[name].drift));
  targets.push([`${fps} fps: worst error of the rate, missed frames aside (%)`, drift, '≤', 0.01]);
}
printTargets(targets);
