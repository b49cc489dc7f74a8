import { describe, expect, test } from 'vitest';
import { LockstepServer } from '../../lib/lockstep/index.js';
import { CLOSE_REASONS, RESUME, SPECTATE, toServer } from '../../lib/lockstep/wire/messages.js';
import { GameLoop } from '../../lib/loop/game-loop.js';
import { Mixer } from './support/mixer.js';
import { Table } from './support/table.js';

const bytes = (length) => new Uint8Array(length);
const SPECTATOR = { role: SPECTATE, token: bytes(0) };
const framesOf = (peer) =>
  peer.inbox.filter(({ type }) => type === 'frames').map(({ frames }) => [...frames]);

describe('the tick', () => {
  test('starts with enough players, runs at 15 Hz and waits for nobody', () => {
    const table = new Table();
    const silent = table.raw();
    table.run(1000);
    expect([table.server.started, table.server.tick]).toEqual([false, 0]);
    table.raw().send({ type: 'input', tick: 1, data: Uint8Array.of(9) });
    table.run(2020);
    expect(table.server.tick).toBe(30);
    expect(framesOf(silent).slice(0, 3)).toEqual([
      [2, 0, 2, 0],
      [2, 0, 1, 9],
      [2, 0, 2, 9],
    ]);
  });

  test('two equal presses that come late, in one burst, take a tick each', () => {
    const table = new Table({ players: 1 });
    const peer = table.raw();
    table.run(350);
    for (const tick of [1, 2]) peer.send({ type: 'input', tick, data: Uint8Array.of(1) });
    table.run(200);
    expect(framesOf(peer).slice(4).join(' ')).toBe('2,0 1,1 1,1 2,1');
  });

  test('a seat is empty for a tick between two players', () => {
    const table = new Table({ players: 1 });
    const spectator = table.raw(SPECTATOR);
    const first = table.raw();
    table.run(100);
    expect([table.server.remove(0), table.server.remove(0), first.closed]).toEqual([true, false, 'removed']);
    table.raw();
    table.run(134);
    expect(framesOf(spectator).join(' ')).toBe('2,0 0,0 2,0');
  });

  test('a suspended server makes up one second, and drops nobody', () => {
    const table = new Table();
    const members = [table.join(), table.join()];
    table.run(2000);
    const before = table.server.tick;
    table.source.advance(600_000);
    table.server.update();
    expect([table.server.tick - before, table.disconnects]).toEqual([15, []]);
    table.run(8000);
    expect(members.map(({ client }) => Math.abs(client.tick - table.server.tick) < 3)).toEqual([true, true]);
  });

  test('many rooms share one loop, each at its own rate', () => {
    const loop = new GameLoop();
    const tables = [10, 15, 60].map((hz) => new Table({ players: 1, hz }));
    for (const table of tables) {
      table.raw();
      loop.addSystem({ update: (dt) => [table.source.advance(dt), table.server.update()] });
    }
    for (let frame = 0; frame <= 180; frame++) loop.tick((frame * 1000) / 60);
    expect(tables.map(({ server }) => server.tick)).toEqual([30, 45, 180]);
  });

  test('memory does not grow with the length of a match', () => {
    const table = new Table({ players: 1, inputSize: 1000, hz: 60, record: undefined });
    const peer = table.raw();
    const heapAfter = (seconds) => {
      for (let second = 0; second < seconds; second++) {
        table.source.advance(1000);
        table.server.update();
        peer.ping();
        peer.inbox.length = 0;
      }
      globalThis.gc();
      globalThis.gc();
      return process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers;
    };
    const early = heapAfter(120);
    expect(heapAfter(3600) - early).toBeLessThan(1e6);
    expect([table.server.tick > 220_000, peer.closed]).toEqual([true, undefined]);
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
    const table = new Table();
    const peer = table.raw();
    const honest = table.join();
    table.run(1000);
    misbehave(peer, table.server.tick);
    table.run(1000);
    expect(peer.closed).toBe(reason);
    expect(table.disconnects).toEqual(reason ? [[0, reason]] : []);
    if (reason) expect(peer.inbox.at(-1)).toEqual({ type: 'bye', reason: CLOSE_REASONS.indexOf(reason) });
    expect(honest.client.tick).toBeGreaterThan(25);
  });

  test('is not let in with a wrong token, another version, or no place', () => {
    const table = new Table({ players: 1, maxSpectators: 1 });
    const hellos = [{}, {}, { role: RESUME }, { version: 2 }, { token: bytes(3) }, SPECTATOR, SPECTATOR];
    const reasons = hellos.map((hello) => table.raw(hello).closed);
    expect(reasons).toEqual([undefined, 'full', 'bad-token', 'version', 'malformed', undefined, 'full']);
  });

  test('cannot play without a seat', () => {
    const table = new Table();
    for (const peer of [table.raw(SPECTATOR), table.raw(null)]) {
      peer.send(input(0));
      expect(peer.closed).toBe('malformed');
    }
  });

  test('cannot lock others out with idle connections, which time out', () => {
    const table = new Table();
    const idle = repeat(500, () => table.raw(null));
    expect(idle.filter((peer) => !peer.closed).length).toBe(2 + 16 + 64);
    expect(table.raw().inbox[0].type).toBe('welcome');
    table.run(10_300);
    expect(new Set(idle.map((peer) => peer.closed))).toEqual(new Set(['timeout']));
  });

  test('a spectator that stops reading is dropped, and the players go on', () => {
    const table = new Table();
    const [a, , spectator] = [table.join(), table.join(), table.join({ spectator: true })];
    const stillPinging = table.raw(SPECTATOR);
    table.run(1000);
    Object.assign(spectator, { hidden: true }).hold('down');
    repeat(13, () => [stillPinging.ping({ received: 5 }), table.run(1000)]);
    expect(table.disconnects.map(([, reason]) => reason).sort()).toEqual(['slow-reader', 'timeout']);
    expect([a.client.status, a.client.stats.stalls]).toEqual(['playing', 0]);
  });

  test('a transport that throws costs only its own connection', () => {
    const table = new Table();
    const [broken, other] = [table.raw(), table.raw()];
    Object.freeze(broken.inbox);
    table.run(1020);
    expect([table.disconnects, framesOf(other).length]).toEqual([[[0, 'disconnected']], 15]);
  });
});

describe('checksums', () => {
  function withFault(players) {
    const table = new Table({ players }, { latency: 80, jitter: 80 });
    const members = Array.from({ length: players }, () => table.join());
    members[0].game.onStep = (_, tick) => {
      if (tick === 47) members[0].game.hash++;
    };
    table.run(28_000);
    return { table, members };
  }

  test('name the first tick that differs and who is outvoted, once, to everyone', () => {
    const { table, members } = withFault(3);
    const expected = [{ tick: 47, players: [members[0].client.player] }];
    expect([table.desyncs, ...members.map(({ desyncs }) => desyncs)]).toEqual(Array(4).fill(expected));
  });

  test('name both of two players, as neither has a majority', () => {
    expect(withFault(2).table.desyncs).toEqual([{ tick: 47, players: [0, 1] }]);
  });

  test("a player who has come apart is mended by rejoining, from the majority's snapshot", () => {
    const { table, members } = withFault(3);
    const again = table.join({ token: members[0].client.token });
    table.run(3000);
    expect(Math.min(...again.sums.keys())).toBe(300);
    expect(new Set(table.finish([again, members[1], members[2]])).size).toBe(1);
    expect(table.desyncs.length).toBe(1);
  });

  test('without a majority there is no snapshot, and a joiner is refused once the history has run out', () => {
    const { table } = withFault(2);
    expect(table.raw(SPECTATOR).inbox[0]).toMatchObject({ from: 0, hasState: 0 });
    table.run(70_000);
    expect(table.raw(SPECTATOR).closed).toBe('no-snapshot');
  });
});

describe('snapshots', () => {
  const onUpload = (change) => (message) =>
    toServer.decode(message).type === 'upload' ? change(message) : message;

  test.each([
    ['is forged', onUpload((message) => message.with(1, message[1] ^ 1)), [[0, 'bad-snapshot']]],
    ['is too long', onUpload((message) => Uint8Array.of(...message, 0)), [[0, 'bad-snapshot']]],
    ['is declined', onUpload((message) => message.subarray(0, 1)), []],
    [
      'never comes',
      onUpload(() => toServer.encode({ type: 'vouch', ticks: 0, size: 0, digest: bytes(32) })),
      [],
    ],
  ])('an upload that %s is not used, and another player gives the next', (_, tamper, disconnects) => {
    const table = new Table({ players: 3 });
    table.join({ tamper });
    const honest = [table.join(), table.join()];
    table.run(12_000);
    const early = table.join({ spectator: true });
    table.run(10_000);
    const late = table.join({ spectator: true });
    table.run(1000);
    expect(table.disconnects).toEqual(disconnects);
    expect([early, late].map(({ sums }) => Math.min(...sums.keys()))).toEqual([0, 300]);
    expect(new Set(table.finish([...honest, early, late])).size).toBe(1);
  });

  test('one player of two is not asked on their own word', () => {
    const table = new Table();
    const [liar, other] = [table.raw(), table.raw()];
    for (let second = 0; second < 11; second++) {
      table.run(1000);
      for (const peer of [liar, other]) peer.ping();
    }
    for (let again = 0; again < 3; again++)
      liar.send({ type: 'vouch', ticks: 150, size: 8, digest: bytes(32) });
    expect([liar.closed, liar.inbox.some(({ type }) => type === 'fetch')]).toEqual([undefined, false]);
  });

  test('a player who was outvoted is not believed while the others are idle', () => {
    const table = new Table({ players: 3 });
    const [faulty, ...honest] = [table.join(), table.join(), table.join()];
    faulty.game.onStep = (_, tick) => tick === 47 && faulty.game.hash++;
    table.run(12_000);
    for (const member of honest) member.hidden = true;
    table.run(50_000);
    const spectator = table.join({ spectator: true });
    for (const member of honest) member.hidden = false;
    table.run(2000);
    expect(new Set(table.finish([...honest, spectator])).size).toBe(1);
  });

  test('the history outlasts the upload of the largest state allowed', () => {
    const table = new Table({ players: 1, hz: 1, snapshotInterval: 1000, maxSnapshotSize: 2 ** 24 });
    table.raw();
    const peer = table.raw(SPECTATOR);
    // Two uploads in a row, at 250 kB a second.
    for (let second = 0; second < 135; second++) {
      table.run(1000);
      peer.ping();
    }
    expect(table.raw(SPECTATOR).inbox[0]).toMatchObject({ type: 'welcome', from: 0 });
  });

  test('a state of the largest size is uploaded and handed on', () => {
    const table = new Table({ players: 1, hz: 2 });
    const big = () => new Mixer(2 ** 20 - 8);
    table.join({ game: big() });
    table.run(16_000);
    const spectator = table.join({ game: big(), spectator: true });
    table.run(1000);
    expect([Math.min(...spectator.sums.keys()), table.disconnects]).toEqual([20, []]);
    expect(new Set(table.finish()).size).toBe(1);
  });
});

test('a room that has ended seats nobody, not even one whose hello was waiting', () => {
  const joins = [];
  const { server } = new Table({ onJoin: (player) => joins.push(player) });
  const hello = toServer.encode({ type: 'hello', version: 1, role: 0, have: 0, token: bytes(16) });
  const sent = [];
  server.dispose();
  server.accept({ send: (message) => sent.push([...message]), close() {}, listen: (hear) => hear(hello) });
  server.update();
  expect([joins, sent]).toEqual([[], [[0, CLOSE_REASONS.indexOf('ended')]]]);
});

test('times may be fractional, and are rounded up for the clients', () => {
  const [welcome] = new Table({ timeout: 1000.5, leaveAfter: 1000 / 3 }).raw().inbox;
  expect(welcome).toMatchObject({ timeout: 1001, leaveAfter: 334 });
});

test('a listener may throw or end the room', () => {
  const table = new Table({
    onJoin() {
      table.server.dispose();
      throw new Error('listener');
    },
  });
  const peer = table.raw();
  expect(() => table.server.update()).toThrow('listener');
  expect([peer.closed, table.raw().closed]).toEqual(['ended', 'ended']);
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
