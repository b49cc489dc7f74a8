import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { findProgram } from '../support/programs.js';
import { root, runModule, runNode } from '../support/run-node.js';
import { module, PRELUDE } from './rig.js';

const POOL = `${PRELUDE} const pool = await JobPool.create({ module, threads: 2 });`;
const MEET = `pool.parallelFor('meet', 3, { gate: ints(), parties: 3 });`;
const SYSTEM = `const clock = new GameClock();
  const state = { position: ints(), cells: ints() };
  const system = await ThreadSystem.create({ module, name: 'fall', hz: 240, clock, state });`;

test('an idle pool and a running system keep no process alive, and an unfinished job does', () => {
  expect(runModule(`${POOL} ${MEET} ${SYSTEM} clock.advance(16);`)).toBe('');
  expect(runModule(`${POOL} pool.submit('later', 'late').then(console.log);`)).toBe('late');
});

test('an idle pool and a paused system sleep', () => {
  const program = `${POOL} ${MEET} ${SYSTEM}
    clock.pause();
    clock.advance(16);
    const costs = [];
    for (let round = 0; round < 4; round++) {
      const before = process.cpuUsage();
      await sleep(200, { maxSpin: 0 });
      const { user, system } = process.cpuUsage(before);
      costs.push((user + system) / 1000);
    }
    console.log(String(Math.min(...costs)));`;
  expect(Number(runModule(program))).toBeLessThan(10);
});

test('a job can print while the main thread is blocked', () => {
  const program = `${POOL}
    const job = pool.submit('shout', 'line');
    while (!job.done) sleepSync(1);
    process.exit();`;
  const { stdout, stderr } = runNode(['--input-type=module', '-e', program], { FORCE_COLOR: undefined });
  expect([stdout, stderr]).toEqual(['line 1\nline 2\n', 'line 3\n']);
});

test.each([
  [['-e'], {}],
  [['--input-type', 'commonjs', '--expose-gc', '--title=game', '--eval'], {}],
  [['-e'], { NODE_OPTIONS: '--input-type=module' }],
])('threads start under %j %j', (flags, env) => {
  const program = `import('tickwright/workers').then(async ({ JobPool }) => {
    const pool = await JobPool.create({ module: ${JSON.stringify(module)} });
    console.log(await pool.submit('echo', 'started'));
    await pool.close();
    console.log('closed');
  })`;
  expect(runNode([...flags, program], env)).toMatchObject({
    stdout: 'started\nclosed\n',
    stderr: '',
    status: 0,
  });
});

test.each(['pool', 'pool with no threads', 'named pool, not awaited', 'system'])(
  'a module that starts a %s on itself is told so',
  (KIND) => {
    const { status, stderr } = runNode(['test/workers/fixtures/itself.js'], { KIND });
    expect([status, stderr]).toEqual([1, expect.stringContaining('put the jobs in a file of their own')]);
  },
);

const bun = findProgram('bun');
test.skipIf(!bun)('forks, jobs and systems work under Bun', () => {
  const program = `${POOL} ${MEET} ${SYSTEM}
    clock.advance(100);
    while (system.read().steps < 24) sleepSync(1);
    console.log(await pool.submit('echo', 'done'));
    await pool.close();
    await system.close();`;
  const result = spawnSync(bun, ['-e', program], { cwd: root, encoding: 'utf8', timeout: 20_000 });
  expect(result).toMatchObject({ stdout: 'done\n', status: 0 });
});
