import { expect, test } from 'vitest';
import { runNode } from '../support/run-node.js';

const cli = (args, env) => runNode(['dist/cli/main.js', ...args], env);

test('it names the backend and compares the two', () => {
  const { stdout, status } = cli(['--seconds', '0.1']);
  expect(status).toBe(0);
  expect(stdout).toMatch(new RegExp(`^backend +${process.env.TICKWRIGHT_BACKEND}.*\ncounter `));
  expect(stdout).toMatch(/\ntickwright +[\d.]+ .*%\nsetInterval +[\d.]+ .*%\n.*█/s);
});

test('--json takes a rate as a fraction', () => {
  const { fps, results } = JSON.parse(cli(['--json', '--fps=60000/1001', '--seconds', '0.1']).stdout);
  expect(fps).toBe(60000 / 1001);
  for (const { error, histogram, frames } of [results.tickwright, results.setInterval]) {
    expect(error.p50).toBeLessThanOrEqual(error.p99);
    expect(histogram.reduce((sum, count) => sum + count)).toBe(frames);
  }
});

test('--help lists the flags', () => {
  expect(cli(['--help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('--fps RATE') });
});

test.each([
  [['--fps', 'fast'], /--fps .* got "fast"/],
  [['--fps', '1/0'], /--fps .* got "1\/0"/],
  [['--fps', '--json'], /--fps needs a value/],
  [['--seconds', '-1'], /--seconds .* got "-1"/],
  [['--json=yes'], /--json takes no value/],
  [['--\x1b[2J\n'], /unknown option "--\\u001b\[2J\\n"/],
  [['60'], /unexpected argument "60"/],
])('%j gets one line and status 2', (args, message) => {
  const { status, stdout, stderr } = cli(args);
  expect([status, stdout, stderr.split('\n').length]).toEqual([2, '', 2]);
  expect(stderr).toMatch(message);
});

test('a bad setting in the environment gets one line', () => {
  expect(cli([], { TICKWRIGHT_COUNTER: 'x' }).stderr).toMatch(/^tickwright: TICKWRIGHT_COUNTER must .*\n$/);
});
