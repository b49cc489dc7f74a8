// The release tests compile with the command. These cases compile nothing.
import { expect, test } from 'vitest';
import { runNode } from '../support/run-node.js';

const build = (...args) => runNode(['dist/cli/main.js', 'build', ...args], { TICKWRIGHT_BACKEND: 'js' });

test('an addon that loads is left alone, whatever the backend setting is', () => {
  expect(build()).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^The addon is ready.*\n$/),
    stderr: '',
  });
});

test('it has help, and takes no other argument', () => {
  expect(build('--help').stdout).toContain('"tickwright build" compiles');
  expect(build('--fps')).toMatchObject({
    status: 2,
    stderr: 'tickwright: unknown option "--fps" (see --help)\n',
  });
});
