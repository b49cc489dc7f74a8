import { type Capture, zonesOf } from '../profile/capture-format.js';
import { sum } from '../profile/report.js';
import { durationOf } from '../profile/slowest-frames.js';
import { printable, row } from '../profile/table.js';
import { SLEEP } from '../profile/zone-totals.js';

const STATISTICS = [typical, mean];

/** A time in each whole frame of the two captures. It is undefined in a capture that lacks the zone. */
interface Pair {
  readonly label: string;
  readonly before: Float64Array | undefined;
  readonly after: Float64Array | undefined;
}

/** Returns a table that compares the self time of each zone, and marks the changes that are larger than noise. */
export function formatComparison(oldCapture: Capture, newCapture: Capture): string {
  const [old, now] = [oldCapture, newCapture].map(seriesOf);
  const headline = `${now.frames.length} whole frames against ${old.frames.length}`;
  if (old.frames.length === 0 || now.frames.length === 0) return `${headline}. There is nothing to compare.`;

  const growth = ({ before, after }: Pair): number => (after ? mean(after) : 0) - (before ? mean(before) : 0);
  const zones = [...new Set([...now.zones.keys(), ...old.zones.keys()])]
    .filter((name) => name !== SLEEP)
    .map(
      (name): Pair => ({ label: printable(name), before: old.zones.get(name), after: now.zones.get(name) }),
    )
    .sort((a, b) => growth(b) - growth(a));
  const pairs: Pair[] = [
    { label: '(whole frame)', before: old.frames, after: now.frames },
    { label: '(work)', before: old.work, after: now.work },
    ...zones,
  ];
  return [
    headline,
    '',
    row(['typical', '', '', 'mean', '', '', ''], ''),
    row(['old', 'new', 'change', 'old', 'new', 'change', ''], 'self time per frame, in ms'),
    ...pairs.map((pair) => row(cellsOf(pair, pairs.length * STATISTICS.length), pair.label)),
    '',
    Math.min(old.frames.length, now.frames.length) < BLOCKS
      ? `No change is marked, because that needs ${BLOCKS} frames in each capture.`
      : 'A * marks a change that is larger than noise. "typical" is the mean of the middle half of the frames.',
  ].join('\n');
}

function seriesOf(capture: Capture): {
  frames: Float64Array;
  work: Float64Array;
  zones: Map<string, Float64Array>;
} {
  const whole = capture.frames.filter(({ partial }) => !partial);
  const zones = new Map(capture.zones.map((id) => [capture.names[id], new Float64Array(whole.length)]));
  whole.forEach((frame, at) => {
    for (const { name, self } of zonesOf(capture, frame))
      zones.get(name)?.fill(Math.max(self, 0), at, at + 1);
  });
  return {
    frames: Float64Array.from(whole, durationOf),
    work: Float64Array.from(whole, ({ work }) => work),
    zones,
  };
}

function cellsOf({ before, after }: Pair, tests: number): string[] {
  let verdict = before === undefined ? 'added' : after === undefined ? 'removed' : '';
  const cells = STATISTICS.flatMap((statistic) => {
    const [old, now] = [before, after].map((times) => times && statistic(times));
    const figures = [old?.toFixed(3) ?? '–', now?.toFixed(3) ?? '–'];
    if (!before || !after || old === undefined || now === undefined) return [...figures, ''];
    const isReal = isRealChange(before, after, statistic, tests);
    if (isReal) verdict = now > old ? 'slower' : 'faster';
    const change =
      old > 0 ? `${now < old ? '' : '+'}${(100 * (now / old - 1)).toFixed(now > 10 * old ? 0 : 1)}%` : '';
    return [...figures, change + (isReal ? '*' : ' ')];
  });
  return [...cells, verdict];
}

// The rest of this file decides whether two series of frame times differ by more than noise. Neighbouring frames
// are alike, because load comes in bursts. So each series is cut into blocks, and the spread between them is its noise.

/** The number of blocks. It is also the fewest frames that can be judged. */
const BLOCKS = 20;
/** This many of the highest and of the lowest blocks are left out, so that a warm-up or a stall decides nothing. */
const TRIMMED = 4;
/** Two runs of one program differ in ways that neither run shows, such as the code that the JIT made. */
const MIN_SHARE = 0.05;
/** In milliseconds. */
const MIN_DIFFERENCE = 0.002;

type Statistic = (times: Float64Array) => number;

function mean(times: Float64Array): number {
  return sum(times) / times.length;
}

/** The mean of the middle half. It ignores spikes as a median does, but a coarse clock does not make it jump. */
function typical(times: Float64Array): number {
  const quarter = Math.floor(times.length / 4);
  return mean(times.toSorted().subarray(quarter, times.length - quarter));
}

/** Yuen's t-test on the blocks. `tests` is how many such tests the report makes: more of them need a higher bar. */
function isRealChange(
  before: Float64Array,
  after: Float64Array,
  statistic: Statistic,
  tests: number,
): boolean {
  if (Math.min(before.length, after.length) < BLOCKS) return false;
  const [old, now] = [before, after].map((times) => summarise(times, statistic));
  const noise = Math.sqrt(old.variance + now.variance) * (3.5 + 0.4 * Math.log(tests));
  const overall = statistic(after) - statistic(before);
  const least = Math.max(MIN_SHARE * statistic(before), MIN_DIFFERENCE);
  return Math.abs(overall) > least && (now.level - old.level) * Math.sign(overall) > Math.max(noise, least);
}

/** The trimmed mean of the blocks, and the square of its standard error. */
function summarise(times: Float64Array, statistic: Statistic): { level: number; variance: number } {
  const edge = (block: number): number => Math.floor((block * times.length) / BLOCKS);
  const blocks = Float64Array.from({ length: BLOCKS }, (_, at) =>
    statistic(times.subarray(edge(at), edge(at + 1))),
  ).sort();
  const kept = blocks.subarray(TRIMMED, BLOCKS - TRIMMED);
  const clamped = blocks.map((value) => Math.min(Math.max(value, kept[0]), kept[kept.length - 1]));
  const centre = mean(clamped);
  const squares = sum(clamped.map((value) => (value - centre) ** 2));
  return { level: mean(kept), variance: squares / (kept.length * (kept.length - 1)) };
}
