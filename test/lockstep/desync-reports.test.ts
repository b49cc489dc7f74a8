import { expect, test } from 'vitest';
import { StateReporter } from '../../lib/lockstep/client/state-reporter.js';

function reportsAfter(ticks, size = 1) {
  const delivered = [];
  const onDesync = ({ tick, state }) => delivered.push([tick, state?.[0]]);
  const callbacks = { post: (listener, value) => listener?.(value) };
  const reports = new StateReporter({ hz: 1 }, { spectator: true, onDesync }, undefined, callbacks);
  for (const tick of ticks) reports.confirm(tick, new Uint8Array(size).fill(tick, 0, 1));
  const receive = (...about) => about.map((tick) => reports.receiveDesync({ tick, players: [0] }));
  return { reports, receive, delivered };
}

test.each([
  ['10 s', [...Array(12).keys()], 1],
  ['64 MiB', [0, 1, 2, 3], 2 ** 25],
  ['the ticks since a snapshot', [0, 2, 3], 1],
])('only the states of %s are kept', (_, ticks, size) => {
  const { receive, delivered } = reportsAfter(ticks, size);
  receive(1, 2);
  expect(delivered).toEqual([
    [1, undefined],
    [2, 2],
  ]);
});

test('a report waits until its tick is confirmed or skipped, or the client closes', () => {
  const { reports, receive, delivered } = reportsAfter([0]);
  receive(1, 3, 9);
  expect(delivered).toEqual([]);
  for (const tick of [1, 5]) reports.confirm(tick, Uint8Array.of(tick));
  reports.close();
  expect(delivered).toEqual([
    [1, 1],
    [3, undefined],
    [9, undefined],
  ]);
});
