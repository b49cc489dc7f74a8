import { threadId } from 'node:worker_threads';
import { describe, expect, test } from 'vitest';
import { runModule } from '../support/run-node.js';
import { ints, poolOf } from './rig.js';

const fixture = (name) => new URL(`./fixtures/${name}`, import.meta.url);
const level = fixture('level.js');
const SOURCE = 'let level; export const init = (data) => { level = data }, getLevel = () => level;';

describe.each([0, 2])('with %i threads', (threads) => {
  test('every thread awaits init(data) once, before any work', async () => {
    const data = { size: 64, calls: ints(1) };
    const pool = await poolOf(threads, { module: level, data });
    data.size = 1;
    const parties = threads + 1;
    const sizes = ints(parties);
    pool.parallelFor('writeSize', parties, { gate: ints(), parties, sizes }, { batchSize: 1 });
    expect([...sizes]).toEqual(Array(parties).fill(64));
    expect(await pool.submit('getLevel')).toMatchObject({ size: 64 });
    expect(data.calls[0]).toBe(parties);
  });

  test('init is called only if data is given, and null counts as given', async () => {
    const without = await poolOf(threads, { module: level });
    const given = await poolOf(threads, { module: level, data: null });
    expect([await without.submit('getLevel'), await given.submit('getLevel')]).toEqual([undefined, null]);
  });

  test('create rejects if init is missing or throws, or data cannot be cloned', async () => {
    const listeners = process.listenerCount('beforeExit');
    const module = level;
    await expect(poolOf(threads, { data: 1 })).rejects.toThrow('the module exports no function init(data)');
    await expect(poolOf(threads, { module, data: { broken: true } })).rejects.toThrow('no such level');
    await expect(poolOf(threads, { module, data: { call() {} } })).rejects.toThrow('could not be cloned');
    expect(process.listenerCount('beforeExit')).toBe(listeners);
  });
});

test('a replacement thread gets the data as it was at first', async () => {
  const data = { size: 64 };
  const pool = await poolOf(1, { module: level, data });
  data.size = 1;
  await expect(pool.submit('misbehave', 'exit')).rejects.toThrow('A thread died');
  expect(await pool.submit('getLevel')).toEqual({ size: 64 });
});

test.each([
  ['a file', level],
  ['a file with a query and a fragment', `${level}?a=1#b`],
  ['a CommonJS file', fixture('level.cjs')],
  ['a data: URL', `data:text/javascript,${SOURCE}`],
  ['a data: URL in base64', `data:text/javascript;base64,${btoa(SOURCE)}`],
])('each pool has its own instance of %s, which the game does not share', (_, module) => {
  const program = `import { JobPool } from 'tickwright/workers';
    const module = ${JSON.stringify(module)};
    const own = await import(module);
    await own.init('game');
    const create = (data) => JobPool.create({ module, threads: 0, data });
    const pools = [...(await Promise.all(['a', 'b'].map(create))), await create('c')];
    const levels = pools.map((pool) => pool.submit('getLevel').result);
    await Promise.all(pools.map((pool) => pool.close()));
    const later = await create();
    console.log(JSON.stringify([...levels, later.submit('getLevel').result, own.getLevel()]));`;
  expect(JSON.parse(runModule(program))).toEqual(['a', 'b', 'c', null, 'game']);
});

test("every batch of a fork sees its own pool's data", async () => {
  const pools = await Promise.all([1, 2].map((size) => poolOf(1, { module: level, data: { size } })));
  const seen = pools.map((pool) => {
    const sizes = ints(2);
    pool.parallelFor('writeSize', 2, { gate: ints(), parties: 2, sizes }, { batchSize: 1 });
    return sizes.join();
  });
  expect(seen).toEqual(['1,1', '2,2']);
});

test('a fork of one batch runs on the calling thread', async () => {
  const pool = await poolOf(1);
  const threads = ints(1);
  for (let fork = 0; fork < 100; fork++) {
    pool.parallelFor('meet', 1, { gate: ints(), parties: 1, threads });
    expect(threads[0]).toBe(threadId);
  }
});
