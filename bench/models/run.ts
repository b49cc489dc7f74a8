// The real limiter on models of other systems' timers. Every figure here is modelled.
import { realTime } from '#dist/clock/real-time.js';
import { FrameLimiter } from '#dist/loop/frame-limiter.js';
import { printTable, printTargets, type Target } from '../support/print.js';
import {
  type ModelledPacing,
  ModelThread,
  paceModel,
  TIMER_MODELS,
  type TimerModel,
} from './timer-models.js';

const RATES = [60, 144, 240];
const SEEDS = [1, 2, 3, 4, 5];

/** The worst of several seeds. */
async function pace(model: TimerModel, fps: number, blocking: boolean): Promise<ModelledPacing> {
  const runs: ModelledPacing[] = [];
  for (const seed of SEEDS) {
    const thread = new ModelThread(model, seed);
    runs.push(
      await paceModel(thread, new FrameLimiter({ fps, source: realTime(thread) }), { fps, blocking }),
    );
  }
  return runs.reduce((worst, run) => (run.within50 < worst.within50 ? run : worst));
}

const targets: Target[] = [];
for (const blocking of [false, true]) {
  const call = blocking ? 'waitSync()' : 'wait()';
  const rows: string[][] = [];
  for (const [name, model] of Object.entries<TimerModel>(TIMER_MODELS)) {
    if (blocking && model.canBlock === false) continue;
    const runs: ModelledPacing[] = [];
    for (const fps of RATES) runs.push(await pace(model, fps, blocking));
    const percent = (share: number): string => (100 * share).toFixed(1);
    rows.push([
      name,
      ...runs.map(
        (run) => `${percent(run.within50)} (${run.fps.toFixed(1)} fps, spins ${percent(run.spinning)})`,
      ),
    ]);
    if (name === 'Linux' || model.hints === false || !(model.addon || /on mains/.test(name))) continue;
    targets.push(
      [
        `${name}, ${call}: % within 50 µs at 60 and 144 fps`,
        100 * Math.min(runs[0].within50, runs[1].within50),
        '≥',
        99,
      ],
      ['the same at 240 fps', 100 * runs[2].within50, '≥', 95],
    );
    if (!model.busy) continue;
    const slowest = Math.min(...runs.map((run, index) => run.fps / RATES[index]));
    targets.push(['the same, % of the cap that the slowest rate reaches', 100 * slowest, '≥', 99.9]);
  }
  printTable(
    `${call}, modelled: % of intervals within 50 µs`,
    ['', ...RATES.map((fps) => `${fps} fps`)],
    rows,
  );
}
printTargets(targets);
