import { expect, test } from 'vitest';
import { runNode } from '../support/run-node.js';

test('two matches inside Colyseus each survive a reconnect and end on one checksum', () => {
  const { status, stdout } = runNode(['out/examples/colyseus/main.js']);
  expect(status).toBe(0);
  expect(stdout.match(/one player rejoined; tick \d+, checksums (\w{8}) \1 \1 \1/g)).toHaveLength(2);
});
