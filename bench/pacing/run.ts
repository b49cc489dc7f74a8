// `npm run bench -- pacing 60 144` runs only those rates.
import { printTargets, type Target } from '../support/print.js';
import { CONTENDERS, race } from './race.js';

const rates = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [60, 144, 240, 1000];
const targets: Target[] = [];

for (const fps of rates) {
  const [seconds, rounds] = fps <= 60 ? [4, 5] : [2, 3];
  const results = race(`${fps} fps`, Object.keys(CONTENDERS), fps, seconds, rounds);
  const compare = (ours: string, key: 'p50' | 'p90' | 'cpu', peer: string, bound: number): void => {
    if (peer in results)
      targets.push([
        `${fps} fps, ${key}: ${ours} / ${peer}`,
        results[ours][key] / results[peer][key],
        '≤',
        bound,
      ]);
  };
  if (fps === 60) {
    compare('wait()', 'p50', 'setInterval', 1 / 80);
    compare('wait()', 'p90', 'setInterval', 1 / 15);
    compare('wait()', 'cpu', 'node-gameloop', 0.5);
    compare('fallback wait()', 'p50', 'setInterval', 1 / 20);
    compare('fallback wait()', 'cpu', 'node-gameloop', 1.5);
  }
  if (fps === 60 || fps === 144) {
    compare('waitSync()', 'p50', 'busy loop', 2);
    compare('waitSync()', 'p90', 'busy loop', 3);
    compare('waitSync()', 'cpu', 'SDL3', 1);
  }
  const drift = Math.max(...['wait()', 'waitSync()', 'fallback wait()'].map((name) => results[name].drift));
  targets.push([`${fps} fps: worst error of the rate, missed frames aside (%)`, drift, '≤', 0.01]);
}
printTargets(targets);
