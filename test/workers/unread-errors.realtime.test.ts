import { describe, expect, test } from 'vitest';
import { runNode } from '../support/run-node.js';
import { PRELUDE } from './rig.js';

/** Runs `code` with a pool. The output has a line for each warning, with the message of its cause. */
function run(threads, code) {
  const program = `${PRELUDE}
    const pool = await JobPool.create({ module, threads: ${threads} });
    let warnings = 0;
    process.on('warning', ({ cause }) => console.log(++warnings + ' ' + (cause.message ?? cause)));
    ${code}`;
  return runNode(['--input-type=module', '-e', program]);
}

describe.each([0, 1])('with %i threads', (threads) => {
  test.each([
    ['the program ends', ''],
    ['the process exits at once', 'await pool.close(); process.exit();'],
    ['the program goes on', 'while (warnings === 0) await sleep(20);'],
    ['the event loop is blocked', `for (; warnings === 0; sleepSync(20)) pool.submit('echo');`],
  ])('an unread error is one warning, if %s', (_, rest) => {
    const { status, stdout, stderr } = run(threads, `pool.submit('misbehave', 'throw'); ${rest}`);
    expect([status, stdout]).toEqual([0, '1 no way through\n']);
    expect(stderr).toMatch(/UnreadJobErrorWarning: The job "misbehave" failed.*no way through.*jobs\.js/s);
  });

  test('a timeout and a thrown string are warnings too, and can still be read', () => {
    const code = `const job = pool.submit('misbehave', 'string');
      pool.submit('misbehave', 'wait', { timeout: 5 });
      while (warnings < 2) await sleep(20);
      await job.catch(console.log);
      process.exit();`;
    expect(run(threads, code).stdout).toMatch(/^1 just text\n2 .* timeout of 5 ms\njust text\n$/);
  });

  test('an error that is awaited or read, and a job that is cancelled or aborted, give no warning', () => {
    const code = `const listeners = process.listenerCount('exit');
      await pool.submit('misbehave', 'throw').catch(() => {});
      const polled = pool.submit('misbehave', 'throw');
      while (!polled.done) sleepSync(1);
      try { polled.result } catch {}
      pool.submit('misbehave', 'wait');
      pool.submit('echo').cancel();
      pool.submit('echo', 1, { signal: AbortSignal.abort() });
      const controller = new AbortController();
      pool.submit('echo', 1, { signal: controller.signal });
      controller.abort();
      pool.dispose();
      process.exit(process.listenerCount('exit') - listeners);`;
    expect(run(threads, code)).toMatchObject({ status: 0, stdout: '', stderr: '' });
  });
});
