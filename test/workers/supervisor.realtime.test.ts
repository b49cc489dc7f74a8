import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runNode } from '../support/run-node.js';
import { blockUntil, ints, meet, occupy, PRELUDE, poolOf, thrownBy } from './rig.js';

function fussyModule() {
  const folder = mkdtempSync(join(tmpdir(), 'tickwright-'));
  const file = join(folder, 'refuse');
  const module = new URL('./fixtures/fussy.js', import.meta.url);
  module.search = String(new URLSearchParams({ file, caller: String(threadId) }));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return { module, refuse: () => writeFileSync(file, ''), relent: () => rmSync(file) };
}

test('a thread that exits in a batch fails the fork and is replaced, all with the event loop blocked', async () => {
  const pool = await poolOf(1);
  for (let round = 0; round < 3; round++) {
    expect(() => meet(pool, { how: 'exit' })).toThrow(
      'A thread died in a batch of "meet": it exited with code 3',
    );
    const visits = ints(100);
    pool.parallelFor('visit', 100, { visits });
    expect(new Set(visits)).toEqual(new Set([1]));
    const job = pool.submit('echo', round);
    blockUntil(() => job.done);
    expect(job.result).toBe(round);
  }
});

test('all the threads may die in one fork', async () => {
  const pool = await poolOf(3);
  expect(() => meet(pool, { how: 'exit' })).toThrow('A thread died');
  expect(await pool.submit('echo', 1)).toBe(1);
});

test.each([
  ['exit', 'it exited with code 3'],
  ['stray', 'left behind'],
  ['never', 'it exited with code 13'],
])('a job that ends its thread by %s fails alone', async (how, reason) => {
  const pool = await poolOf(1);
  const { job, release } = occupy(pool, how);
  const next = pool.submit('echo', 1);
  release();
  blockUntil(() => next.done);
  expect(thrownBy(() => job.result).message).toBe(`A thread died with the job "hold": ${reason}`);
  expect(next.result).toBe(1);
});

test('a job that waits for a thread which dies in a fork runs on the next', async () => {
  const source = `export const echo = (args) => args;
    export function die(start, end, { gate }) {
      if (globalThis.inBatch) return globalThis.inBatch();
      Atomics.store(gate, 0, 1);
      Atomics.wait(gate, 1, 0);
      Atomics.wait(gate, 1, 1, 50);
      process.exit(1);
    }`;
  const pool = await poolOf(1, { module: `data:text/javascript,${encodeURIComponent(source)}` });
  const gate = ints();
  const jobs = [];
  onTestFinished(() => vi.unstubAllGlobals());
  vi.stubGlobal('inBatch', () => {
    blockUntil(() => Atomics.load(gate, 0) === 1);
    jobs.push(pool.submit('echo', 1));
    Atomics.store(gate, 1, 1);
    Atomics.notify(gate, 1);
  });
  expect(() => pool.parallelFor('die', 2, { gate })).toThrow('A thread died');
  expect(await jobs[0]).toBe(1);
});

test('running out of memory is an error, in a fork, a job and a system', () => {
  const program = `${PRELUDE}
    const pool = await JobPool.create({ module, threads: 1 });
    const attempt = (action) => { try { action(); } catch (error) { console.log(error.cause.code); } };
    attempt(() => pool.parallelFor('meet', 2, { gate: ints(), parties: 2, caller: 0, how: 'memory' }));
    const [job, next] = [pool.submit('misbehave', 'memory'), pool.submit('echo', 'usable')];
    while (!next.done) sleepSync(1);
    attempt(() => job.result);
    console.log(next.result);

    const loop = new GameLoop();
    const state = { position: ints(), cells: ints() };
    const data = { failAt: 1, how: 'memory' };
    await ThreadSystem.create({ module, name: 'fall', hz: 100, clock: loop.clock, state, data });
    attempt(() => loop.runSync());`;
  const { stdout, status } = runNode(['--max-old-space-size=48', '--input-type=module', '-e', program]);
  const code = 'ERR_WORKER_OUT_OF_MEMORY';
  expect([stdout, status]).toEqual([`${code}\n${code}\nusable\n${code}\n`, 0]);
});

test('create rejects if the module fails on a thread', async () => {
  const { module, refuse } = fussyModule();
  refuse();
  await expect(poolOf(2, { module })).rejects.toThrow('A thread died as it started: not today');
});

test('while no replacement can start jobs fail, and afterwards they run', async () => {
  const { module, refuse, relent } = fussyModule();
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const pool = await poolOf(1, { module });
  refuse();
  await expect(pool.submit('exit')).rejects.toThrow('exited with code 1');
  await expect(pool.submit('echo')).rejects.toThrow('not today');
  expect(warn.mock.calls[0][0].message).toBe('A thread died as it started: not today');
  relent();
  expect(await pool.submit('echo', 1)).toBe(1);
});

test("a thread that only helps with forks turns its event loop, so a batch's stray rejection is heard", async () => {
  const pool = await poolOf(1);
  const error = thrownBy(() => blockUntil(() => meet(pool, { how: 'stray' })));
  expect(error.message).toBe('A thread died in a batch of "meet": left behind');
});
