// The server that docs/guides/servers.md says to copy, on a ManualClock and with a slow database.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { action, GameClock, loadClock, ManualClock, saveClock } from 'tickwright';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Server } from '../../examples/rooms/server.js';
import { recipe } from '../support/manual-recipe.js';

let logged = [];
beforeEach(() => {
  logged = [];
  vi.spyOn(console, 'error').mockImplementation((first) => logged.push(String(first)));
});
afterEach(() => vi.restoreAllMocks());

/** Each database call takes `delay` ms. `payments` lists every payment, even one whose id has been paid before. */
function setUp(delay = 100) {
  const source = new ManualClock();
  const [records, owners, payments] = [new Map(), new Map(), []];
  const slowly = (work, signal?) => source.sleepUntil(source.now() + delay, { signal }).then(work);
  const databaseOf = (owner) => ({
    list: (signal) =>
      slowly(() => [...records.keys()].filter((name) => (owners.get(name) ?? 'server 1') === owner), signal),
    get: (name, signal) => slowly(() => records.get(name), signal),
    put: (name, text, signal) => slowly(() => records.set(name, text), signal),
    delete: (name) => slowly(() => records.delete(name)),
    pay: (id, _, cents) => slowly(() => payments.push(`${id}: ${cents}`)),
    setOwner: (name, to) => slowly(() => owners.set(name, to)),
  });
  const pass = (ms) => source.advanceAsync(ms);

  function start(owner = 'server 1') {
    const server = new Server(databaseOf(owner), source);
    const ended = server.run().then(
      () => 'stopped',
      (error) => error,
    );
    async function stop() {
      server.stop();
      await pass(6 * delay + 20);
      return ended;
    }
    return { server, ended, stop };
  }

  /** A running server whose rooms each have an open bet. */
  async function startWith(...names) {
    const started = start();
    await pass(2 * delay + 1);
    for (const name of names) started.server.open(name).bet({ id: name, player: 'p', cents: 100 });
    return started;
  }

  /** Restarts until every bet is settled, and returns all the payments. */
  async function finish() {
    const { stop } = start();
    await pass(2100 + 3 * delay);
    expect(await stop()).toBe('stopped');
    return payments.sort();
  }
  return { source, records, payments, pass, start, startWith, finish };
}

const crash = (room) =>
  room.clock.after(0, () => {
    throw new Error('a bug');
  });
const AsyncFunction = (async () => {}).constructor;
const move = new AsyncFunction('room', 'name', 'database', 'otherServer', recipe('servers', 'Moving a room'));

test('a shutdown at any moment loses no room, no step and no bet, and pays none twice', async () => {
  const event = fc.record({
    after: fc.integer({ min: 0, max: 900 }),
    kind: fc.constantFrom('bet', 'bet', 'bet', 'crash', 'release', 'failPayment'),
    name: fc.constantFrom('a', 'b', 'c'),
  });
  const life = fc.record({
    events: fc.array(event, { maxLength: 6 }),
    last: fc.integer({ min: 0, max: 700 }),
  });
  const lives = fc.array(life, { minLength: 1, maxLength: 3 });

  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 400 }), lives, async (delay, lives) => {
      const { records, pass, start, startWith, finish } = setUp(delay);
      await (await startWith('a', 'b', 'c')).stop();
      const bets = [...'abc'].map((name) => ({ id: name, name }));
      const crashed = new Set();

      for (const { events, last } of lives) {
        const { server, stop } = start();
        const rooms = new Map();
        const play = async (ms) => {
          await pass(ms);
          for (const [name, room] of server.rooms) rooms.set(name, room);
        };
        function bet(name) {
          const id = `${name}${bets.length}`;
          try {
            server.rooms.get(name).bet({ id, player: 'p', cents: 100 });
            bets.push({ id, name });
          } catch {} // A refused bet must not be paid.
        }
        for (const { after, kind, name } of events) {
          await play(after);
          const room = server.rooms.get(name);
          if (kind === 'bet') bet(name);
          if (room === undefined || room.clock.disposed) continue;
          if (kind === 'release') room.release();
          if (kind === 'crash') crash(room);
          // A payment that fails is tried again only while its room is open.
          if (
            kind === 'failPayment' &&
            !lives.some(({ events }) => events.some(({ kind }) => kind === 'crash'))
          )
            vi.spyOn(server.database, 'pay').mockRejectedValueOnce(new Error('busy'));
        }
        await play(last);
        server.stop();
        await pass(delay / 2);
        bet('a');
        expect(await stop()).toBe('stopped');

        for (const line of logged.splice(0)) if (line.endsWith('failed:')) crashed.add(line[0]);
        expect([...records.keys()].sort()).toEqual([...'abc'].filter((name) => !crashed.has(name)));
        for (const [name, { state }] of rooms)
          if (!crashed.has(name)) expect(JSON.parse(records.get(name)).state).toEqual(state);
      }

      const payments = await finish();
      expect(payments.map((line) => line.split(':')[0]).sort()).toEqual(bets.map(({ id }) => id).sort());
      for (const [name, text] of records) {
        const won = bets.filter((bet) => bet.name === name);
        expect(JSON.parse(text).state.winnings).toBe(100 * won.length);
        for (const { id } of won) expect(payments).toContain(`${id}: 200`);
      }
    }),
    { numRuns: Number(process.env.RUNS ?? 40) },
  );
});

test('a stop while the rooms are loading ends the server at once, and writes nothing', async () => {
  const { records, pass, start, startWith, finish } = setUp();
  await (await startWith('a')).stop();
  const before = new Map(records);
  for (const moment of [0, 50, 150]) {
    const { server, ended } = start();
    await pass(moment);
    expect(() => server.open('b')).toThrow('loading or stopping');
    server.stop();
    expect([await ended, server.loop.stats.frames, records]).toEqual(['stopped', 0, before]);
  }
  expect(await finish()).toEqual(['a: 200']);
});

test("a shutdown saves 300 rooms through a database that has each room's signal, and waits for their payments", async () => {
  const { records, payments, pass, startWith } = setUp();
  const { stop } = await startWith(...Array.from({ length: 300 }, (_, index) => `room ${index}`));
  await pass(2050);
  expect(payments).toEqual([]);
  expect(await stop()).toBe('stopped');
  expect([...records.values()].map((text) => JSON.parse(text).state.winnings)).toEqual(Array(300).fill(100));
  expect([payments.length, logged]).toEqual([300, []]);
});

test('a payment that never answers delays a shutdown by ten seconds, and the room is still saved', async () => {
  const { source, records, pass, startWith } = setUp();
  vi.spyOn(AbortSignal, 'timeout').mockImplementation((ms) => {
    const controller = new AbortController();
    source.sleepUntil(source.now() + ms).then(() => controller.abort(new Error('timed out')));
    return controller.signal;
  });
  const { server, ended } = await startWith('a');
  server.database.pay = () => new Promise(() => {});
  await pass(2050);
  records.clear();
  server.stop();
  await pass(10_000);
  expect(records.size).toBe(0);
  await pass(150);
  expect([await ended, records.size, logged[0]]).toEqual(['stopped', 1, 'Error: timed out']);
});

test('a room that crashes or ends refunds its bets and leaves the database, while the others go on', async () => {
  const { records, payments, pass, startWith } = setUp();
  const { server, stop } = await startWith('a', 'b');
  crash(server.rooms.get('a'));
  await pass(29_000);
  expect([[...server.rooms.keys()], [...records.keys()], logged]).toEqual([['b'], ['b'], ['a failed:']]);
  server.rooms.get('b').bet({ id: 'late', player: 'p', cents: 100 });
  await pass(1300);
  expect([server.rooms.size, records.size, payments]).toEqual([0, 0, ['a: 100', 'b: 200', 'late: 100']]);
  await stop();
});

test('a room that cannot be saved costs no other, and the run rejects', async () => {
  const { records, startWith } = setUp();
  const { server, stop } = await startWith('a', 'b');
  vi.spyOn(server.database, 'put').mockRejectedValueOnce(new Error('disk'));
  expect([(await stop()).errors, [...records.keys()]]).toEqual([[new Error('disk')], ['b']]);
});

test('the rooms are saved when an error ends the run', async () => {
  const { pass, startWith, finish } = setUp();
  const { server, ended } = await startWith('a');
  crash({ clock: server.loop.realClock });
  await pass(500);
  expect([await ended, await finish()]).toEqual([new Error('a bug'), ['a: 200']]);
});

test("a new version migrates an older version's room", async () => {
  const { records, finish } = setUp();
  const clock = new GameClock();
  clock.after(30_000, action('endMatch', () => {})(), { fireOnCancel: true });
  clock.after(500, action('wager', () => {})({ id: 'old', player: 'p', dollars: 2.5 }), {
    fireOnCancel: true,
  });
  records.set('a', JSON.stringify({ state: { distance: 1e6 }, clock: saveClock(clock) }));
  expect(await finish()).toEqual(['old: 500']);
  const { state } = JSON.parse(records.get('a'));
  expect([state.winnings, state.distance > 1e6]).toEqual([250, true]);
});

test('a room that cannot be loaded stops the start, and nothing is changed or paid', async () => {
  const { records, payments, pass, start, startWith } = setUp();
  await (await startWith('a', 'b')).stop();
  records.set('b', records.get('b').replace('settleBet', 'fromTheFuture'));
  const before = new Map(records);
  const { ended } = start();
  await pass(3000);
  expect([(await ended).message, records, payments]).toEqual(['Cannot load b', before, []]);
});

test.each([
  ['nobody stops', () => {}],
  ['the source stops', (here) => here.server.stop()],
  ['the target stops', (_, there) => there.server.stop()],
])('a room that moves runs in one place, if %s at any moment', async (_, interrupt) => {
  for (let moment = 0; moment <= 400; moment += 80) {
    const { payments, pass, start, startWith } = setUp();
    const [there, here] = [start('server 2'), await startWith('a')];
    await pass(500);
    const moved = move(here.server.rooms.get('a'), 'a', here.server.database, there.server).catch(() => {});
    await pass(moment);
    interrupt(here, there);
    await pass(400);
    await moved;
    expect([await here.stop(), await there.stop()]).toEqual(['stopped', 'stopped']);
    const both = [start(), start('server 2')];
    await pass(2500);
    expect([both.map(({ server }) => server.rooms.size), payments]).toEqual([[0, 1], ['a: 200']]);
    for (const { stop } of both) await stop();
  }
});

test('a room whose release fails goes on where it was', async () => {
  const { payments, pass, startWith } = setUp();
  const { server, stop } = await startWith('a');
  vi.spyOn(server.database, 'put').mockRejectedValueOnce(new Error('disk'));
  await expect(server.rooms.get('a').release()).rejects.toThrow('disk');
  await pass(2200);
  expect([payments, await stop()]).toEqual([['a: 200'], 'stopped']);
});

test.each([30, 240, 3000])(
  'the metrics show how late a handler that blocks for %i ms makes the steps',
  async (stall) => {
    const { source, pass, startWith } = setUp();
    const { server, stop } = await startWith(...'abcdefghij');
    await pass(1000);
    expect(server.metrics().lateMax).toBeLessThan(1.1);
    source.advance(stall);
    await pass(200);
    const { lateMax, lateP99, droppedTime } = server.metrics();
    expect(Math.abs(lateMax - stall)).toBeLessThan(stall > 1000 ? 50 : 7);
    expect([lateP99 > stall / 2, droppedTime > 0]).toEqual([true, stall > 250]);
    await pass(200);
    expect(server.metrics().lateMax).toBeLessThan(1.1);
    await stop();
  },
);

test('at 110% load, the metrics show it, game time slows and frames stay short', async () => {
  const { source, pass, startWith } = setUp();
  const { server, stop } = await startWith(...Array.from({ length: 100 }, (_, index) => `room ${index}`));
  const { loop } = server;
  for (const { clock } of server.rooms.values())
    loop.addSystem({
      clock,
      hz: 20,
      phase: 'spread',
      update: () => source.now() < 8000 && source.advance(0.55),
    });
  let longest = 0;
  loop.onFrameEnd(({ work }) => (longest = Math.max(longest, work)));
  await pass(8000);
  const { droppedTime, lateP99 } = server.metrics();
  expect([longest < 120, droppedTime > 0, lateP99 > 4]).toEqual([true, true, true]);
  await stop();
});

test('the clocks that the rooms example of release 0.2.0 saved still load', () => {
  const { rooms } = JSON.parse(
    readFileSync(join(import.meta.dirname, '../fixtures/rooms-0.2.0.json'), 'utf8'),
  );
  const finished = [];
  const actions = ['spawn', 'expire', 'fail'].map((name) => action(name, () => {}));
  for (const { name, clock: saved } of rooms) {
    const clock = new GameClock();
    loadClock(clock, saved, { actions: [...actions, action('finish', () => finished.push(name))] });
    clock.advance(60_000);
  }
  expect(finished).toEqual(['room 1', 'room 2']);
});
