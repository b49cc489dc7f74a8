import { summarise } from '#dist/cli/recording.js';
import { inChild, median, quantile } from '../support/measure.js';
import { printTable } from '../support/print.js';
import type { Conditions, Run } from './record.js';

/**
 * Errors and `delay`, the median time from a deadline to the frame's code, are in microseconds.
 * `drift`, `cpu` and `late`, the share of errors over 1 ms, are in percent.
 */
export type Figures = Record<'fps' | 'drift' | 'p50' | 'p90' | 'p99' | 'delay' | 'cpu' | 'late', number>;

/** `late` is of all rounds together, and the other figures are medians of the rounds. */
export type Result = Figures & { runs: Run[] };

/** Runs one round of one contender. */
export type Host = (name: string, conditions: Conditions) => Run;

const FALLBACK = 'fallback ';

/** A fresh Node process, started through the command `launcher` if there is one. A name may begin with "fallback ". */
export function inNode(name: string, conditions: Conditions, launcher: readonly string[] = []): Run {
  const env = { TICKWRIGHT_BACKEND: name.startsWith(FALLBACK) ? 'js' : 'native' };
  const args = [name.replace(FALLBACK, ''), JSON.stringify(conditions)];
  return inChild(new URL('contender.js', import.meta.url), args, env, launcher);
}

function figuresOf({ stamps, cpuTime, missed, delays = [] }: Run, target: number): Figures {
  const { fps, frames, error, cpu, late } = summarise(Float64Array.from(stamps), cpuTime, target);
  const drift = 100 * Math.abs((fps * (frames + missed)) / frames / target - 1);
  return {
    fps,
    drift,
    p50: error.p50 * 1000,
    p90: error.p90 * 1000,
    p99: error.p99 * 1000,
    delay: median(delays) * 1000,
    cpu,
    late,
  };
}

function resultOf(runs: Run[], fps: number): Result {
  const rounds = runs.map((run) => figuresOf(run, fps));
  const medians = Object.keys(rounds[0]).map((key) => [
    key,
    median(rounds.map((round) => round[key as keyof Figures])),
  ]);
  const late = rounds.reduce((sum, round) => sum + round.late, 0) / rounds.length;
  return { ...(Object.fromEntries(medians) as Figures), late, runs };
}

/** A percentile of a contender's pings, in microseconds: the median of the rounds. */
export function pingTime({ runs }: Result, share: number): number {
  return median(runs.map(({ trips = [] }) => quantile(trips, share)));
}

/** Lets the contenders take turns, and prints and returns their figures. */
export function race(
  title: string,
  names: string[],
  { rounds: count, ...conditions }: Conditions & { rounds: number },
  host: Host = inNode,
): Record<string, Result> {
  const rounds = Array.from({ length: count }, () => names.map((name) => host(name, conditions)));
  const results = names.map((name, index): [string, Result] => [
    name,
    resultOf(
      rounds.map((round) => round[index]),
      conditions.fps,
    ),
  ]);
  printTable(
    title,
    ['', 'fps', 'p50 µs', 'p90 µs', 'p99 µs', 'over 1 ms, %', 'after the deadline, µs', 'CPU %'],
    results.map(([name, { fps, p50, p90, p99, late, delay, cpu }]) => [
      name,
      fps.toFixed(3),
      p50,
      p90,
      p99,
      late,
      delay || '',
      cpu,
    ]),
  );
  if (conditions.pings) {
    printTable(
      "A ping's round trip in the same runs",
      ['', 'p50 µs', 'p90 µs', 'p99 µs'],
      results.map(([name, result]) => [name, ...[0.5, 0.9, 0.99].map((share) => pingTime(result, share))]),
    );
  }
  return Object.fromEntries(results);
}
