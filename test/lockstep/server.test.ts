import { describe, expect, test } from 'vitest';
import { LockstepServer } from '../../lib/lockstep/index.js';
import { CLOSE_REASONS, RESUME, SPECTATE, toServer } from '../../lib/lockstep/protocol/messages.js';
import { GameLoop } from '../../lib/loop/game-loop.js';
import { TestRoom } from './support/test-room.js';

const bytes = (length) => new Uint8Array(length);
const SPECTATOR = { role: SPECTATE, token: bytes(0) };
const framesOf = (peer) =>
  peer.inbox.filter(({ type }) => type === 'frames').map(({ frames }) => [...frames]);

describe('the tick', () => {
  test('starts with enough players, runs at 15 Hz and waits for nobody', () => {
    const room = new TestRoom();
    const silent = room.raw();
    room.run(1000);
    expect([room.server.started, room.server.tick]).toEqual([false, 0]);
    room.raw().send({ type: 'input', tick: 1, data: Uint8Array.of(9) });
    room.run(2020);
    expect(room.server.tick).toBe(30);
    expect(framesOf(silent).slice(0, 3)).toEqual([
      [2, 0, 2, 0],
      [2, 0, 1, 9],
      [2, 0, 2, 9],
    ]);
  });

  test('two equal presses that come late, in one burst, take a tick each', () => {
    const room = new TestRoom({ players: 1 });
    const peer = room.raw();
    room.run(350);
    for (const tick of [1, 2]) peer.send({ type: 'input', tick, data: Uint8Array.of(1) });
    room.run(200);
    expect(framesOf(peer).slice(4).join(' ')).toBe('2,0 1,1 1,1 2,1');
  });

  test('a seat is empty for a tick between two players', () => {
    const room = new TestRoom({ players: 1 });
    const spectator = room.raw(SPECTATOR);
    const first = room.raw();
    room.run(100);
    expect([room.server.remove(0), room.server.remove(0), first.closed]).toEqual([true, false, 'removed']);
    room.raw();
    room.run(134);
    expect(framesOf(spectator).join(' ')).toBe('2,0 0,0 2,0');
  });

  test('a suspended server makes up one second, and drops nobody', () => {
    const room = new TestRoom();
    const members = [room.join(), room.join()];
    room.run(2000);
    const before = room.server.tick;
    room.source.advance(600_000);
    room.server.update();
    expect([room.server.tick - before, room.disconnects]).toEqual([15, []]);
    room.run(8000);
    expect(members.map(({ client }) => Math.abs(client.tick - room.server.tick) < 3)).toEqual([true, true]);
  });

  test('many rooms share one loop, each at its own rate', () => {
    const loop = new GameLoop();
    const rooms = [10, 15, 60].map((hz) => new TestRoom({ players: 1, hz }));
    for (const room of rooms) {
      room.raw();
      loop.addSystem({ update: (dt) => [room.source.advance(dt), room.server.update()] });
    }
    for (let frame = 0; frame <= 180; frame++) loop.tick((frame * 1000) / 60);
    expect(rooms.map(({ server }) => server.tick)).toEqual([30, 45, 180]);
  });

  test('memory does not grow with the length of a match', () => {
    const room = new TestRoom({ players: 1, inputSize: 1000, hz: 60, record: undefined });
    const peer = room.raw();
    const heapAfter = (seconds) => {
      for (let second = 0; second < seconds; second++) {
        room.source.advance(1000);
        room.server.update();
        peer.ping();
        peer.inbox.length = 0;
      }
      globalThis.gc();
      globalThis.gc();
      return process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers;
    };
    const early = heapAfter(120);
    expect(heapAfter(3600) - early).toBeLessThan(1e6);
    expect([room.server.tick > 220_000, peer.closed]).toEqual([true, undefined]);
  });
});

describe('a client that breaks a rule', () => {
  const input = (tick, size = 1) => ({ type: 'input', tick, data: bytes(size) });
  const vouch = (fields) => ({ type: 'vouch', ticks: 0, size: 8, digest: bytes(32), ...fields });
  const repeat = (count, action) => Array.from({ length: count }, (_, index) => action(index));

  test.each([
    ['an empty message', 'malformed', (peer) => peer.sendBytes(bytes(0))],
    ['an unknown type', 'malformed', (peer) => peer.sendBytes(Uint8Array.of(99))],
    [
      'a second hello',
      'malformed',
      (peer) => peer.send({ type: 'hello', version: 1, ...SPECTATOR, have: 0 }),
    ],
    ['an input of the wrong size', 'malformed', (peer) => peer.send(input(20, 2))],
    ['two inputs for one tick', 'malformed', (peer) => repeat(2, () => peer.send(input(20)))],
    ['an upload nobody asked for', 'malformed', (peer) => peer.send({ type: 'upload', part: bytes(8) })],
    ['a vouch between snapshots', 'malformed', (peer) => peer.send(vouch({ ticks: 1 }))],
    ['4097 bytes', 'oversized', (peer) => peer.sendBytes(bytes(4097))],
    ['a vouch for too large a state', 'oversized', (peer) => peer.send(vouch({ size: 2 ** 20 + 1 }))],
    ['an input 60 ticks ahead', 'far-future', (peer, tick) => peer.send(input(tick + 60))],
    ['an input 59 ticks ahead', undefined, (peer, tick) => peer.send(input(tick + 59))],
    [
      'a checksum of a tick to come',
      'far-future',
      (peer, tick) => peer.ping({ firstTick: tick, checksums: bytes(4) }),
    ],
    ['a receipt for a tick to come', 'far-future', (peer, tick) => peer.ping({ received: tick + 1 })],
    ['61 waiting inputs', 'flood', (peer) => repeat(61, (tick) => peer.send(input(tick)))],
    ['561 messages at once', 'flood', (peer) => repeat(561, () => peer.ping())],
    ['559 messages at once', undefined, (peer) => repeat(559, () => peer.ping())],
    ['nothing, with 2 MB unread', 'slow-reader', (peer) => Object.assign(peer, { bufferedAmount: 2e6 })],
  ])('sends %s: closed as %s, and the room goes on', (_, reason, misbehave) => {
    const room = new TestRoom();
    const peer = room.raw();
    const honest = room.join();
    room.run(1000);
    misbehave(peer, room.server.tick);
    room.run(1000);
    expect(peer.closed).toBe(reason);
    expect(room.disconnects).toEqual(reason ? [[0, reason]] : []);
    if (reason) expect(peer.inbox.at(-1)).toEqual({ type: 'bye', reason: CLOSE_REASONS.indexOf(reason) });
    expect(honest.client.tick).toBeGreaterThan(25);
  });

  test('has its digests counted toward the rate limit', () => {
    const room = new TestRoom({ players: 1, hz: 1, timeout: 2000, snapshotInterval: 1000 });
    const peer = room.raw();
    repeat(190, () => [room.source.advance(1000), room.server.update(), peer.ping()]);
    repeat(189, (index) => peer.send(vouch({ ticks: index + 1 })));
    expect(peer.closed).toBe('flood');
  });

  test('is not let in with a wrong token, another version, or no place', () => {
    const room = new TestRoom({ players: 1, maxSpectators: 1 });
    const hellos = [{}, {}, { role: RESUME }, { version: 2 }, { token: bytes(3) }, SPECTATOR, SPECTATOR];
    const reasons = hellos.map((hello) => room.raw(hello).closed);
    expect(reasons).toEqual([undefined, 'full', 'bad-token', 'version', 'malformed', undefined, 'full']);
  });

  test('cannot play without a seat', () => {
    const room = new TestRoom();
    for (const peer of [room.raw(SPECTATOR), room.raw(null)]) {
      peer.send(input(0));
      expect(peer.closed).toBe('malformed');
    }
  });

  test('cannot lock others out with idle connections, which time out', () => {
    const room = new TestRoom();
    const idle = repeat(500, () => room.raw(null));
    expect(idle.filter((peer) => !peer.closed).length).toBe(2 + 16 + 64);
    expect(room.raw().inbox[0].type).toBe('welcome');
    room.run(10_300);
    expect(new Set(idle.map((peer) => peer.closed))).toEqual(new Set(['timeout']));
  });

  test('a spectator that stops reading is dropped, and the players go on', () => {
    const room = new TestRoom();
    const [a, , spectator] = [room.join(), room.join(), room.join({ spectator: true })];
    const stillPinging = room.raw(SPECTATOR);
    room.run(1000);
    Object.assign(spectator, { hidden: true }).hold('down');
    repeat(13, () => [stillPinging.ping({ received: 5 }), room.run(1000)]);
    expect(room.disconnects.map(([, reason]) => reason).sort()).toEqual(['slow-reader', 'timeout']);
    expect([a.client.status, a.client.stats.stalls]).toEqual(['playing', 0]);
  });

  test('a transport that throws costs only its own connection', () => {
    const room = new TestRoom();
    const [broken, other] = [room.raw(), room.raw()];
    Object.freeze(broken.inbox);
    room.run(1020);
    expect([room.disconnects, framesOf(other).length]).toEqual([[[0, 'disconnected']], 15]);
  });
});

test('a room that has ended seats nobody, not even one whose hello was waiting', () => {
  const joins = [];
  const { server } = new TestRoom({ onJoin: (player) => joins.push(player) });
  const hello = toServer.encode({ type: 'hello', version: 1, role: 0, have: 0, token: bytes(16) });
  const sent = [];
  server.dispose();
  server.accept({
    bufferedAmount: 0,
    send: (message) => sent.push([...message]),
    close() {},
    listen: (hear) => hear(hello),
  });
  server.update();
  expect([joins, sent]).toEqual([[], [[0, CLOSE_REASONS.indexOf('ended')]]]);
});

test('times may be fractional, and are rounded up for the clients', () => {
  const [welcome] = new TestRoom({ timeout: 1000.5, leaveAfter: 1000 / 3 }).raw().inbox;
  expect(welcome).toMatchObject({ timeout: 1001, leaveAfter: 334 });
});

test('a listener may throw or end the room', () => {
  const room = new TestRoom({
    onJoin() {
      room.server.dispose();
      throw new Error('listener');
    },
  });
  const peer = room.raw();
  expect(() => room.server.update()).toThrow('listener');
  expect([peer.closed, room.raw().closed]).toEqual(['ended', 'ended']);
});

test.each([
  [{ players: 0 }, /players/],
  [{ inputSize: 513 }, /inputSize must be a whole number from 1 to 512/],
  [{ hz: 29.97 }, /hz/],
  [{ minPlayers: 3 }, /minPlayers/],
  [{ snapshotInterval: 10 }, /snapshotInterval/],
  [{ initialState: [1] }, /initialState must be a Uint8Array/],
  [{ initialState: bytes(9), maxSnapshotSize: 8 }, /initialState.length/],
  [{ timeout: Infinity }, /timeout/],
  [{ hz: 1, timeout: 1000 }, /timeout must be a number from 2000/],
  [{ onError: 1 }, /onError must be a function/],
  [{ record: true }, /record must be a function/],
  [{ tickRate: 15 }, /Unknown option/],
])('the option %o is refused', (bad, message) => {
  expect(() => new LockstepServer({ players: 2, inputSize: 1, ...bad })).toThrow(message);
});

test.each([undefined, NaN, '0', () => 0])(
  'a transport whose bufferedAmount is %s is refused',
  (bufferedAmount) => {
    const calls = [];
    const note = () => calls.push('called');
    const transport = { send: note, close: note, listen: note, bufferedAmount };
    expect(() => new TestRoom().server.accept(transport)).toThrow(
      /bufferedAmount must be the number of unsent/,
    );
    expect(calls).toEqual([]);
  },
);
