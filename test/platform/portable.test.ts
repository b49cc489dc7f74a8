import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../support/run-node.js';

test.skipIf(process.platform === 'win32')('the portable headers pass their C++ tests', () => {
  const binary = join(root, 'build/portable_test');
  const flags = ['-std=c++17', '-Wall', '-Wextra', '-Werror', '-o', binary];
  execFileSync(process.env.CXX ?? 'c++', [...flags, join(root, 'native/test/portable_test.cc')]);
  expect(execFileSync(binary, { encoding: 'utf8' })).toBe('ok\n');
});
