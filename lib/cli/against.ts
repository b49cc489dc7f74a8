import { sorted, sum } from '../base/lists.js';
import { percentile } from '../base/numbers.js';
import type { Capture } from '../profile/capture-format.js';
import { seriesOf } from '../profile/report.js';
import { durationOf } from '../profile/span-ring.js';
import { row } from '../profile/table.js';
import { SLEEP } from '../profile/zone-totals.js';

/** Most noise lies between runs, such as the machine's speed and the code that the JIT made. One run cannot show it. */
const MIN_RUNS = 3;
/** A change is marked only above this share of the old time, and above this many milliseconds. */
const MIN_SHARE = 0.05;
const MIN_DIFFERENCE = 0.002;

/** Milliseconds per frame. `typical` is the mean of the middle half of the frames, which ignores spikes. */
type Figures = Record<'typical' | 'mean', number>;

/** What a comparison needs of one capture. `zones` has self times, by name. */
export interface Run extends Record<'frame' | 'work', Figures> {
  readonly frames: number;
  readonly zones: ReadonlyMap<string, Figures>;
}

/** One row's figures in each run of one side. They are undefined in a run that lacks the zone. */
type Side = readonly (Figures | undefined)[];

/** Sums up the whole frames of a capture. */
export function runOf(capture: Capture): Run {
  const whole = capture.frames.filter(({ partial }) => !partial);
  const zones = seriesOf({ ...capture, frames: whole }, 'zones', 3).filter(({ name }) => name !== SLEEP);
  // A frame in which the zone did not run counts as 0, and so does a self time that rounding took below 0.
  const padded = (times: Float64Array): number[] => whole.map((_, at) => Math.max(times[at] ?? 0, 0));
  return {
    frames: whole.length,
    frame: figuresOf(whole.map(durationOf)),
    work: figuresOf(whole.map(({ work }) => work)),
    zones: new Map(zones.map(({ name, values }) => [name, figuresOf(padded(values))])),
  };
}

function figuresOf(times: ArrayLike<number>): Figures {
  const quarter = Math.floor(times.length / 4);
  const middle = sorted(times).subarray(quarter, times.length - quarter);
  return { typical: sum(middle) / middle.length, mean: sum(times) / times.length };
}

/** Returns a table that compares the self time of each zone, and marks the changes that are larger than noise. */
export function formatComparison(old: readonly Run[], now: readonly Run[]): string {
  const headline = `${describe(now, 'new')} against ${describe(old, 'old')}`;
  if ([...old, ...now].some(({ frames }) => frames === 0))
    return `${headline}. A capture has no whole frame, so there is nothing to compare.`;

  const canJudge = Math.min(old.length, now.length) >= MIN_RUNS;
  const rowOf = (label: string, pick: (run: Run) => Side[number]): { text: string; growth: number } => {
    const [before, after] = [old.map(pick), now.map(pick)];
    const growth = rangeOf(after, 'mean').median - rangeOf(before, 'mean').median;
    return { text: row(cellsOf(before, after, canJudge), label), growth };
  };
  const zones = [...new Set([...now, ...old].flatMap((run) => [...run.zones.keys()]))]
    .map((name) => rowOf(name, (run) => run.zones.get(name)))
    .sort((a, b) => b.growth - a.growth);
  const rows = [rowOf('(whole frame)', (run) => run.frame), rowOf('(work)', (run) => run.work), ...zones];
  return [
    headline,
    '',
    row(['typical', '', '', 'mean', '', '', ''], ''),
    row(['old', 'new', 'change', 'old', 'new', 'change', ''], 'self time per frame, in ms'),
    ...rows.map(({ text }) => text),
    '',
    'Each figure is the median of the runs. "typical" is the mean of the middle half of the frames.',
    canJudge
      ? 'A * marks a change that is larger than the noise between runs.'
      : `No change is marked, because that needs ${MIN_RUNS} captures on each side, each from a run of its own.`,
  ].join('\n');
}

function describe(runs: readonly Run[], side: string): string {
  const frames = runs.reduce((total, run) => total + run.frames, 0);
  return `${runs.length} ${side} ${runs.length === 1 ? 'run' : 'runs'} (${frames} whole frames)`;
}

function rangeOf(side: Side, figure: keyof Figures): { min: number; median: number; max: number } {
  const times = Float64Array.from(side, (figures) => figures?.[figure] ?? 0).sort();
  return { min: times[0], median: percentile(times, 0.5), max: times[times.length - 1] };
}

function cellsOf(before: Side, after: Side, canJudge: boolean): string[] {
  const [existed, exists] = [before.some(Boolean), after.some(Boolean)];
  let verdict = !existed ? 'added' : !exists ? 'removed' : '';
  const cells = (['typical', 'mean'] as const).flatMap((figure) => {
    const [old, now] = [rangeOf(before, figure), rangeOf(after, figure)];
    const medians = [existed ? old.median.toFixed(3) : '–', exists ? now.median.toFixed(3) : '–'];
    if (!existed || !exists) return [...medians, ''];
    // By chance alone, two ranges of three runs are apart one time in ten. So the gap must also exceed their noise.
    const gap = Math.max(now.min - old.max, old.min - now.max);
    const noise = (old.max - old.min) / (before.length - 1) + (now.max - now.min) / (after.length - 1);
    const isLarge = Math.abs(now.median - old.median) > Math.max(MIN_SHARE * old.median, MIN_DIFFERENCE);
    const isReal = canJudge && isLarge && gap > noise;
    if (isReal) verdict = now.median > old.median ? 'slower' : 'faster';
    const percent = 100 * (now.median / old.median - 1);
    const change =
      old.median > 0 ? `${percent < 0 ? '' : '+'}${percent.toFixed(percent > 900 ? 0 : 1)}%` : '';
    return [...medians, change + (isReal ? '*' : ' ')];
  });
  return [...cells, verdict];
}
