// Threads load compiled files, so these tests use the built package.
import { threadId } from 'node:worker_threads';
import { sleepSync } from 'tickwright';
import { JobPool } from 'tickwright/workers';
import { onTestFinished } from 'vitest';

export const module = new URL('./fixtures/jobs.js', import.meta.url);
export const ints = (length = 2) => new Int32Array(new SharedArrayBuffer(4 * length));

/** The head of a program for `runModule`. */
export const PRELUDE = `
  import { GameClock, GameLoop, sleep, sleepSync } from 'tickwright';
  import { JobPool, ThreadSystem } from 'tickwright/workers';
  const module = ${JSON.stringify(module)};
  const ints = (length = 2) => new Int32Array(new SharedArrayBuffer(4 * length));
`;

export async function poolOf(threads, options = {}) {
  const pool = await JobPool.create({ module, threads, ...options });
  onTestFinished(() => pool.close({ drain: false }));
  return pool;
}

/** Waits without giving the event loop a turn. */
export function blockUntil(condition) {
  for (const end = Date.now() + 30_000; !condition(); sleepSync(1, { maxSpin: 0 })) {
    if (Date.now() > end) throw new Error(`Gave up on ${condition}`);
  }
}

/** Occupies a thread until `release()`. */
export function occupy(pool, how?) {
  const gate = ints();
  const job = pool.submit('hold', { gate, how });
  blockUntil(() => Atomics.load(gate, 0) === 1);
  return { job, release: () => open(gate) };
}

export function open(gate) {
  Atomics.store(gate, 1, 1);
  Atomics.notify(gate, 1);
}

/** A fork in which every thread of the pool, and the caller, runs exactly one batch. */
export function meet(pool, data = {}) {
  const parties = pool.threads + 1;
  pool.parallelFor('meet', parties, { gate: ints(), parties, caller: threadId, ...data }, { batchSize: 1 });
}

export function thrownBy(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error('Nothing was thrown');
}
