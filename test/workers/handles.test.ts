import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { occupy, poolOf, thrownBy } from './rig.js';

const membersOf = (object) => Object.getOwnPropertyNames(Object.getPrototypeOf(object)).sort();

describe.each([0, 1])('with %i threads', (threads) => {
  test('a job and its pool show only their API', async () => {
    const pool = await poolOf(threads);
    const job = pool.submit('later', 1);
    expect(JSON.stringify({ pool, job })).toBe('{"pool":{},"job":{}}');
    expect([Reflect.ownKeys(pool), Reflect.ownKeys(job)]).toEqual([[], []]);
    expect(membersOf(pool).join(' ')).toBe('close constructor dispose parallelFor queued submit threads');
    expect(membersOf(job).join(' ')).toBe('cancel catch constructor dispose done finally result then');
  });

  test('assigning to a read-only member throws', async () => {
    const pool = await poolOf(threads);
    const job = pool.submit('echo', 1);
    expect(() => Object.assign(pool, { threads: 8 })).toThrow(TypeError);
    expect(() => Object.assign(pool, { queued: 8 })).toThrow(TypeError);
    expect(() => Object.assign(job, { done: true })).toThrow(TypeError);
    expect(() => Object.assign(job, { result: 2 })).toThrow(TypeError);
    expect([pool.threads, await job]).toEqual([threads, 1]);
  });

  test.each(['dispose', Symbol.dispose])('%s closes a pool, and may be called twice', async (dispose) => {
    const pool = await poolOf(threads);
    const job = pool.submit('later', 1);
    // With a thread, the job may have finished by now.
    const outcome = job.catch((error) => error.name);
    pool[dispose]();
    pool[dispose]();
    expect(() => pool.submit('echo')).toThrow('This JobPool is closed');
    expect(threads > 0 ? ['AbortError', 1] : ['AbortError']).toContain(await outcome);
  });
});

test.each(['dispose', Symbol.dispose])('%s cancels a queued job, and not a running job', async (dispose) => {
  const pool = await poolOf(1);
  const { job: running, release } = occupy(pool);
  const queued = pool.submit('echo', 1);
  running[dispose]();
  queued[dispose]();
  release();
  expect(thrownBy(() => queued.result).name).toBe('AbortError');
  expect(await running).toBeUndefined();
});

test('a batch cannot dispose its own pool', async () => {
  const pool = await poolOf(0, {
    module: 'data:text/javascript,export const run = () => globalThis.inBatch()',
  });
  vi.stubGlobal('inBatch', () => pool.dispose());
  onTestFinished(() => vi.unstubAllGlobals());
  expect(() => pool.parallelFor('run', 1)).toThrow('dispose cannot be called from a batch');
  expect(() => pool.parallelFor('run', 0)).not.toThrow();
});
