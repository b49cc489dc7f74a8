import { expect } from 'vitest';
import { Table } from './table.js';

export const FAR = { latency: 100 };

export function pair(options = {}, conditions = FAR, room = {}) {
  const table = new Table(room, conditions);
  return { table, a: table.join(options), b: table.join(options) };
}

export function expectOneEnding(table) {
  expect(new Set(table.finish()).size).toBe(1);
  expect(table.desyncs).toEqual([]);
}

/** Notes the ticks on which `condition` holds, once they are confirmed. */
export function watch({ game, client }, condition) {
  const ticks = [];
  game.onStep = (inputs, tick) => {
    if (condition(inputs, tick)) client.whenConfirmed(() => ticks.push(tick));
  };
  return ticks;
}
