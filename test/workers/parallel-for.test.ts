import { MessagePort, threadId } from 'node:worker_threads';
import fc from 'fast-check';
import { JobPool } from 'tickwright/workers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ints, meet, module, occupy, poolOf, thrownBy } from './rig.js';

function spyOnPosts() {
  const spy = vi.spyOn(MessagePort.prototype, 'postMessage');
  onTestFinished(() => spy.mockRestore());
  return spy;
}

test.each([0, 1, 3])('with %i threads, every item is visited exactly once', async (threads) => {
  const pool = await poolOf(threads);
  const sizes = fc.option(fc.integer({ min: 1, max: 6000 }), { nil: undefined });
  fc.assert(
    fc.property(fc.nat(5000), sizes, fc.integer({ min: 1, max: 9 }), (count, batchSize, by) => {
      const visits = ints(count + 1);
      pool.parallelFor('visit', count, { visits, by }, { batchSize });
      expect(visits.findIndex((value) => value !== by)).toBe(count);
      expect(visits[count]).toBe(0);
    }),
  );
});

test('back-to-back forks never mix', async () => {
  const pool = await poolOf(2);
  const visits = ints(500);
  for (let by = 1; by <= 20_000; by++) pool.parallelFor('visit', 500, { visits, by });
  expect(new Set(visits)).toEqual(new Set([(20_000 * 20_001) / 2]));
});

test('the caller and every thread take a share', async () => {
  const threads = ints(3);
  meet(await poolOf(2), { threads });
  expect(new Set(threads).size).toBe(3);
  expect([...threads]).toContain(threadId);
});

test('a slow batch leaves all the others to the thread that is free', async () => {
  const gate = ints();
  (await poolOf(1)).parallelFor('lopsided', 50, { gate, count: 50 }, { batchSize: 1 });
  expect(gate[0]).toBe(49);
});

test('every thread sees the values of this call, whatever came before', async () => {
  const pool = await poolOf(1);
  const [gate, seen] = [ints(), new Uint8Array(new SharedArrayBuffer(2000))];
  const key = fc.constantFrom('a', 'b', '1', '__proto__');
  const leaf = fc.oneof(fc.double(), fc.constantFrom('x', 'y', true, null, undefined));
  const textAt = (at) => new TextDecoder().decode(seen.slice(at, seen.indexOf(0, at)));
  fc.assert(
    fc.property(fc.dictionary(key, fc.oneof(leaf, fc.dictionary(key, leaf))), (values) => {
      meet(pool, { gate: gate.fill(0), seen: seen.fill(0), values });
      expect([textAt(0), textAt(1000)]).toEqual([JSON.stringify(values), JSON.stringify(values)]);
    }),
    { numRuns: 300 },
  );
});

test('a fork posts nothing when only its numbers have changed', async () => {
  const pool = await poolOf(1);
  const gate = ints();
  const posts = spyOnPosts();
  for (let dt = 0; dt < 50; dt++) meet(pool, { gate: gate.fill(0), values: { dt } });
  expect(posts).toHaveBeenCalledTimes(1);
});

test('a long job holds up no fork, and its thread helps again afterwards', async () => {
  const pool = await poolOf(1);
  const { job, release } = occupy(pool);
  const posts = spyOnPosts();
  for (let round = 0; round < 100; round++) {
    const visits = ints(100);
    pool.parallelFor('visit', 100, { visits });
    expect(new Set(visits)).toEqual(new Set([1]));
  }
  expect(posts).toHaveBeenCalledTimes(16);
  expect(job.done).toBe(false);
  release();
  await job;
  await pool.submit('echo');
  meet(pool);
});

test("another thread's error comes with its type, fields and stack, and the pool goes on", async () => {
  const pool = await poolOf(2);
  const error = thrownBy(() => meet(pool, { how: 'throw' }));
  expect(error).toBeInstanceOf(RangeError);
  expect(error).toMatchObject({ name: 'PathError', message: 'no way through', code: 'NO_PATH' });
  expect(error.cause.message).toBe('a wall');
  expect(error.stack).toMatch(/at misbehave .*jobs\.js/);
  expect(thrownBy(() => meet(pool, { how: 'string' }))).toBe('just text');
  meet(pool);
});

test.each([0, 1])('with %i threads, a write to data and an async job are errors', async (threads) => {
  const pool = await poolOf(threads);
  expect(() => pool.parallelFor('assign', 100, { total: 0 })).toThrow(/read only property 'total'/);
  expect(() => pool.parallelFor('later', 100)).toThrow('"later" returned a promise');
});

test('a batch cannot fork on its own pool', async () => {
  const source = 'export const call = () => globalThis.inBatch()';
  const pool = await poolOf(0, { module: `data:text/javascript,${source}` });
  onTestFinished(() => vi.unstubAllGlobals());
  vi.stubGlobal('inBatch', () => pool.parallelFor('call', 1));
  expect(() => pool.parallelFor('call', 1)).toThrow('parallelFor cannot be called from a batch');
});

test('bad arguments are named, and nothing runs', async () => {
  const pool = await poolOf(1);
  const visits = ints(4);
  const cycle = { visits };
  cycle.self = cycle;
  for (const [args, message] of [
    [['vist', 4], /Unknown job "vist"; the module exports .*"visit"/],
    [['notAJob', 4], 'Unknown job "notAJob"'],
    [['toString', 4], 'Unknown job "toString"'],
    [[7, 4], 'name must be a string, got 7'],
    [['visit', -1], 'count must be a whole number from 0 to 1073741824, got -1'],
    [['visit', 2 ** 30 + 1], 'count must be'],
    [['visit', '4'], 'count must be'],
    [['visit', 4, visits], 'data must be a plain object'],
    [['visit', 4, { visits: new Int32Array(4) }], 'data.visits must be on a SharedArrayBuffer'],
    [['visit', 4, { visits, a: { 'b\n': new ArrayBuffer(1) } }], 'data.a["b\\n"] must be on a Shared'],
    [['visit', 4, { visits, list: [1] }], /data.list must be a typed array on .*, got an array/],
    [['visit', 4, { visits, map: new Map() }], 'data.map must be'],
    [['visit', 4, { visits, call() {} }], 'got a function'],
    [['visit', 4, cycle], 'data must hold at most 1024 values'],
    [['visit', 4, { visits }, { batchSize: 0 }], 'batchSize must be'],
    [['visit', 4, { visits }, { batch: 1 }], 'Unknown option "batch"'],
  ]) {
    expect(() => pool.parallelFor(...args)).toThrow(message);
  }
  expect([...visits]).toEqual([0, 0, 0, 0]);
  meet(pool);
});

test.each([
  [undefined, 'options must be an object'],
  [{}, 'module must be a URL'],
  [{ module: './jobs.js' }, /module must be a URL.*got "\.\/jobs\.js"/],
  [{ module: new URL('./absent.js', module) }, /absent\.js/],
  [{ module, threads: 1.5 }, 'threads must be a whole number from 0 to 256, got 1.5'],
  [{ module, thread: 1 }, 'Unknown option "thread"'],
  [{ module, profiler: {} }, 'profiler must be a Profiler'],
])('create rejects bad options %#', async (options, message) => {
  await expect(JobPool.create(options)).rejects.toThrow(message);
});
