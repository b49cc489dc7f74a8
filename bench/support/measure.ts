import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { percentile } from '#dist/base/numbers.js';

/** The user id of someone with no special rights, as a player is. */
export const NOBODY = 65_534;

export function quantile(values: ArrayLike<number>, share: number): number {
  return percentile(Float64Array.from(values).sort(), share);
}

export function median(values: ArrayLike<number>): number {
  return quantile(values, 0.5);
}

/** Nanoseconds for each of the `operations` that one call of `run` makes. */
export function nanosEach(operations: number, run: () => unknown): number {
  const start = performance.now();
  run();
  return ((performance.now() - start) * 1e6) / operations;
}

/** Lets contenders take turns, and returns each one's median. A first round warms up and is left out. */
export function takeTurns<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => number>,
): Record<Name, number> {
  const entries = Object.entries<() => number>(contenders);
  const results = Array.from({ length: rounds + 1 }, () => entries.map(([, run]) => run())).slice(1);
  const medians = entries.map(([name], index) => [name, median(results.map((round) => round[index]))]);
  return Object.fromEntries(medians);
}

/** Live bytes after a full collection, typed arrays included. Needs `--expose-gc`. */
export function liveBytes(): number {
  globalThis.gc?.();
  globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** Heap bytes that one call of `run` allocates: the median of nine, as a collection in mid-call lowers a sample. */
export function allocatedBytes(run: () => unknown): number {
  const growth = (action: () => unknown): number => {
    globalThis.gc?.({ type: 'minor' });
    const before = process.memoryUsage().heapUsed;
    action();
    return process.memoryUsage().heapUsed - before;
  };
  const sample = (action: () => unknown): number => median(Array.from({ length: 9 }, () => growth(action)));
  return Math.max(sample(run) - sample(() => {}), 0);
}

/** Runs a script in a fresh process, so that contenders share no heap or compiled code, and parses the JSON it prints. */
export function inChild<Result>(
  script: URL,
  args: (string | number)[],
  env: NodeJS.ProcessEnv = {},
  launcher: readonly string[] = [],
): Result {
  const node = [process.execPath, '--expose-gc', '--max-old-space-size=8192', fileURLToPath(script)];
  const [program, ...command] = [...launcher, ...node, ...args.map(String)];
  const output = execFileSync(program, command, {
    env: { ...process.env, ...env },
    maxBuffer: Infinity,
  });
  return JSON.parse(output.toString());
}
