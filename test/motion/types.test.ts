import { expect, test } from 'vitest';
import { runNode } from '../support/run-node.js';

test("the published types accept only a target's numeric properties, and only what can be waited for", () => {
  const flags = '--noEmit --strict --skipLibCheck --target es2022 --module nodenext --types node'.split(' ');
  const { stdout, status } = runNode([
    'node_modules/typescript/bin/tsc',
    ...flags,
    'test/fixtures/motion-types.ts',
  ]);
  expect([stdout, status]).toEqual(['', 0]);
});
