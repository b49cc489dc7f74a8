import { execFileSync, spawnSync } from 'node:child_process';
import { summarise } from '#dist/cli/recording.js';
import { inChild, median } from '../support/measure.js';
import { printTable } from '../support/print.js';

interface Run {
  stamps: number[];
  cpuTime: number;
  missed: number;
}

/** Medians over the rounds. Errors are in microseconds, `drift` and `cpu` in percent. */
export type Figures = Record<'fps' | 'drift' | 'missed' | 'p50' | 'p90' | 'p99' | 'cpu', number>;

type Contender = (fps: number, seconds: number) => Run;

function inNode(name: string, env?: NodeJS.ProcessEnv): Contender {
  return (fps, seconds) => inChild(new URL('contender.js', import.meta.url), [name, fps, seconds], env);
}

/** Builds the C peer against the system's SDL3, or the one under `SDL3_PREFIX`. */
function sdl3(): Record<string, Contender> {
  const prefix = process.env.SDL3_PREFIX;
  const paths = prefix ? [`-I${prefix}/include`, `-L${prefix}/lib`, `-Wl,-rpath,${prefix}/lib`] : [];
  if (spawnSync('cc', ['-O2', 'bench/pacing/sdl3.c', '-o', 'out/sdl3', ...paths, '-lSDL3']).status !== 0) {
    console.log('Skipped SDL3: it is not installed. Set SDL3_PREFIX if it is in a folder of its own.');
    return {};
  }
  return {
    SDL3: (fps, seconds) => JSON.parse(execFileSync('out/sdl3', [`${fps}`, `${seconds}`]).toString()),
  };
}

export const CONTENDERS: Record<string, Contender> = {
  'wait()': inNode('wait', { TICKWRIGHT_BACKEND: 'native' }),
  'waitSync()': inNode('waitSync', { TICKWRIGHT_BACKEND: 'native' }),
  'fallback wait()': inNode('wait', { TICKWRIGHT_BACKEND: 'js' }),
  setInterval: inNode('setInterval'),
  'node-gameloop': inNode('gameloop'),
  nanotimer: inNode('nanotimer'),
  'busy loop': inNode('busy'),
  ...sdl3(),
};

function figuresOf({ stamps, cpuTime, missed }: Run, target: number): Figures {
  const { fps, frames, error, cpu } = summarise(Float64Array.from(stamps), cpuTime, target);
  const drift = 100 * Math.abs((fps * (frames + missed)) / frames / target - 1);
  return { fps, drift, missed, p50: error.p50 * 1000, p90: error.p90 * 1000, p99: error.p99 * 1000, cpu };
}

/** Lets the contenders take turns, and prints and returns their figures. */
export function race(
  title: string,
  names: string[],
  fps: number,
  seconds: number,
  rounds: number,
): Record<string, Figures> {
  const runs = Array.from({ length: rounds }, () =>
    names.map((name) => figuresOf(CONTENDERS[name](fps, seconds), fps)),
  );
  const results: Record<string, Figures> = {};
  for (const [index, name] of names.entries()) {
    const keys = Object.keys(runs[0][index]) as (keyof Figures)[];
    results[name] = Object.fromEntries(
      keys.map((key) => [key, median(runs.map((round) => round[index][key]))]),
    ) as Figures;
  }
  printTable(
    title,
    ['', 'fps', 'p50 µs', 'p90 µs', 'p99 µs', 'CPU %'],
    Object.entries(results).map(([name, { fps, p50, p90, p99, cpu }]) => [
      name,
      fps.toFixed(3),
      p50,
      p90,
      p99,
      cpu,
    ]),
  );
  return results;
}
