import { expect, test } from 'vitest';
import { Arena, INPUT_SIZE, PLAYERS } from '../../examples/lockstep/arena.js';
import { syncTest } from '../../lib/lockstep/index.js';
import { runNode } from '../support/run-node.js';

test('four bots, one of them killed and restarted, end on one checksum', () => {
  const { status, stdout, stderr } = runNode(['out/examples/lockstep/main.js']);
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/Killed player (\d)\nPlayer \1 rejoined/);
  const endings = stdout.match(/tick \d+, checksum \w{8}/g);
  expect(endings).toEqual(Array(4).fill(endings[0]));
});

test('the example game passes the sync test', () => {
  const simulation = new Arena();
  syncTest({ simulation, players: PLAYERS, inputSize: INPUT_SIZE });
  expect(Math.min(...simulation.scores)).toBeGreaterThan(0);
});
