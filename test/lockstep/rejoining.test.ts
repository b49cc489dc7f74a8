import { expect, test } from 'vitest';
import { RESUME } from '../../lib/lockstep/wire/messages.js';
import { Mixer } from './support/mixer.js';
import { expectOneEnding, FAR, pair, watch } from './support/pair.js';
import { Table } from './support/table.js';

test('a player who leaves does so on one tick for every client and spectator', () => {
  const table = new Table({ players: 3 }, { latency: 60, jitter: 60 });
  const [a, b, leaver, spectator] = [
    table.join(),
    table.join(),
    table.join(),
    table.join({ spectator: true }),
  ];
  table.run(2000);
  const absences = [a, b, spectator].map((member) =>
    watch(member, (seats) => !seats[leaver.client.player].present),
  );
  leaver.client.dispose();
  table.run(2000);
  expect(absences[0][0]).toBeLessThan(35);
  expect(absences.map(([first]) => first)).toEqual(Array(3).fill(absences[0][0]));
  expect([leaver.client.closeReason, table.left]).toEqual(['left', [leaver.client.player]]);
});

test('a player gone too long leaves, and cannot come back', () => {
  const { table, a, b } = pair({}, FAR, { leaveAfter: 3000 });
  table.run(2000);
  const absent = watch(a, (inputs) => !inputs[1].present);
  const cutAt = table.server.tick;
  b.offline = true;
  b.cut();
  table.run(5000);
  expect(b.client.status).toBe('reconnecting');
  expect(absent[0] - cutAt).toBeGreaterThanOrEqual(45);
  expect(absent[0] - cutAt).toBeLessThan(52);
  b.offline = false;
  table.run(3000);
  expect(b.client.closeReason).toBe('bad-token');
});

test('after a short break a client goes on from its own state, and misses no tick', () => {
  const { table, a, b } = pair();
  table.run(9000);
  b.offline = true;
  b.cut();
  table.run(3000);
  b.offline = false;
  table.run(5000);
  expect(b.client.status).toBe('playing');
  expectOneEnding(table);
  expect(b.sums).toEqual(a.sums);
});

test('a new process resumes a seat with its token, and replaces the old one', () => {
  const { table, a, b } = pair();
  table.run(25_000);
  const again = table.join({ token: b.client.token });
  table.run(3000);
  expect([b.client.closeReason, again.client.player, table.left]).toEqual(['replaced', 1, []]);
  expect(Math.min(...again.sums.keys())).toBe(300);
  expect(new Set(table.finish([a, again])).size).toBe(1);
});

test('a connection that breaks before the welcome costs no seat', () => {
  const { table, b } = pair();
  table.run(150);
  b.cut();
  table.run(2000);
  expect([b.client.status, b.client.player]).toEqual(['playing', 1]);
});

test('a late joiner catches up within its budget, and reports progress', () => {
  const table = new Table({ minPlayers: 1 });
  table.join({ game: new Mixer(50_000) });
  table.run(19_000);
  const late = table.join({ game: new Mixer(50_000), catchUpBudget: 5 });
  late.game.onStep = () => table.source.advance(1);
  const seen = [];
  table.run(
    2000,
    () => late.client.status === 'catching-up' && seen.push([late.client.tick, late.client.progress]),
  );
  expect(seen.length).toBeGreaterThan(20);
  expect(seen[0][0]).toBeGreaterThanOrEqual(150);
  for (const [index, [tick, progress]] of seen.slice(1).entries()) {
    expect(tick - seen[index][0]).toBeLessThanOrEqual(6);
    expect(progress).toBeGreaterThan(seen[index][1]);
  }
  expect(seen[0][1]).toBeLessThan(0.1);
  expect([late.client.status, late.client.progress]).toEqual(['playing', 1]);
  expectOneEnding(table);
});

test('a hidden window keeps its seat and, once behind the kept history, resumes from a snapshot', () => {
  const { table, b } = pair();
  table.run(2000);
  b.hidden = true;
  table.run(300_000);
  expect([table.disconnects, table.left]).toEqual([[], []]);
  b.hidden = false;
  table.run(2000);
  expect(b.client.status).toBe('playing');
  expect(b.sums.size).toBeLessThan(table.server.tick / 2);
  expectOneEnding(table);
});

test('a connection that goes silent is replaced', () => {
  const { table, b } = pair({}, FAR, { timeout: 2000 });
  table.run(1000);
  b.hold('down');
  table.run(2500);
  b.release('down');
  table.run(2000);
  expect([b.client.status, b.dials]).toEqual(['playing', 2]);
  expectOneEnding(table);
});

test('a room that cannot be reached is retried ever less often, and then given up', () => {
  const { table, a } = pair();
  a.offline = true;
  table.run(45_000);
  expect(a.client.closeReason).toBe('disconnected');
  expect(a.dials).toBeLessThan(25);
});

test.each([0, 5000])('a spectator does not mistake another match, %i ms old, for its own', (age) => {
  const { table } = pair();
  const spectator = table.join({ spectator: true });
  const other = pair().table;
  table.run(2000);
  other.run(age);
  table.server = other.server;
  spectator.cut();
  table.run(1000);
  expect(spectator.client.closeReason).toBe('ended');
});

test("everyone starts from the room's initial state", () => {
  const { table, a } = pair({}, FAR, { initialState: Object.assign(new Mixer(), { hash: 99 }).save() });
  table.run(250);
  expect([a.client.tick, a.game.hash]).toEqual([0, 99]);
  table.run(2000);
  expectOneEnding(table);
});

test('connect may be async, and is retried when it rejects', async () => {
  const table = new Table({ players: 1 });
  let tries = 0;
  const connect = async () =>
    ++tries < 3 ? Promise.reject(new Error('down')) : table.network.connect(table.server);
  const { client } = table.join({ connect });
  for (let round = 0; round < 20; round++) await Promise.resolve(table.run(100));
  expect([tries, client.status]).toEqual([3, 'playing']);
});

test.each([1000, 10_000])(
  'a hidden window keeps its seat before the match, with a timeout of %i',
  (timeout) => {
    const table = new Table({ timeout });
    const early = table.join();
    table.run(1000);
    early.hidden = true;
    table.run(60_000);
    early.hidden = false;
    table.join();
    table.run(2000);
    expect([early.client.status, table.disconnects]).toEqual(['playing', []]);
    expectOneEnding(table);
  },
);

test('a hello that was held up on an older connection does not take the seat from a newer one', () => {
  const table = new Table();
  const token = new Uint8Array(16);
  const older = table.raw(null);
  const newer = table.raw({ token });
  older.send({ type: 'hello', version: 1, role: RESUME, have: 0, token });
  expect([older.closed, newer.closed]).toEqual(['replaced', undefined]);
});

test('a spectator whose old connection still holds the last place waits for it', () => {
  const { table } = pair({}, FAR, { maxSpectators: 1 });
  let breakQuietly: () => void;
  const connect = () => {
    const end = table.network.connect(table.server);
    const listen = (onMessage, onClose) => {
      breakQuietly = onClose;
      end.listen(onMessage, onClose);
    };
    return { send: end.send, close() {}, listen };
  };
  const { client } = table.join({ spectator: true, connect });
  table.run(2000);
  breakQuietly();
  table.run(15_000);
  expect(client.status).toBe('playing');
  expectOneEnding(table);
});
