import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findRoutes } from '../../examples/crowd/jobs.js';
import { cellAt, HEIGHT, isWall, WIDTH } from '../../examples/crowd/town.js';
import { runNode } from '../support/run-node.js';

const run = (...flags) => runNode(['out/examples/crowd/main.js', ...flags]);

test('it draws the town, and traces three threads', () => {
  const folder = mkdtempSync(join(tmpdir(), 'tickwright-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const trace = join(folder, 'crowd.json');
  const { stdout, status } = run('--people', '500', '--seconds', '1', '--threads', '1', '--trace', trace);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^(#.{70}#\n){20}500 people, 2 animating threads: [\d.]+ ms a frame\n/);
  expect(stdout).toMatch(/4 routes found, [1-9]\d* steps of the ball\n$/);
  const tracks = JSON.parse(readFileSync(trace, 'utf8')).traceEvents.filter(
    ({ name }) => name === 'thread_name',
  );
  expect(tracks.map(({ args }) => args.name)).toEqual(['main', 'worker 1', 'roll']);
});

test('it refuses a bad flag', () => {
  expect(run('--people', 'many')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--people must be'),
  });
});

test('the routes lead from every open cell to the goal', () => {
  const goal = cellAt(3, 3);
  const routes = findRoutes(goal);
  for (let start = 0; start < WIDTH * HEIGHT; start++) {
    let cell = start;
    for (let step = 0; step < 200; step++) cell = routes[cell];
    expect(cell).toBe(isWall(start % WIDTH, Math.floor(start / WIDTH)) ? 0 : goal);
  }
});
