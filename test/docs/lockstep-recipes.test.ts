// Runs the text of the recipes in lockstep.md and determinism.md, with the rest of a game going on around them.
import { EventEmitter } from 'node:events';
import { createWriteStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import * as main from '../../lib/index.js';
import * as lockstep from '../../lib/lockstep/index.js';
import { scratchFolder } from '../support/bundle.js';
import { root } from '../support/run-node.js';

const { GameLoop, ManualClock } = main;
const { LockstepClient, LockstepServer, MemoryNetwork, Replay } = lockstep;
const manual = ['lockstep', 'determinism'].map((page) =>
  readFileSync(join(root, `docs/guides/${page}.md`), 'utf8'),
);
const blocks = [...manual.join('').matchAll(/^```[jt]s\n(.*?)^```/gms)].map((match) => match[1]);
const folder = scratchFolder();

/** Runs the block that contains `marker`, with `scope` as its variables, and returns the expression `result`. */
function recipe(marker, scope, result = 'undefined') {
  const code = blocks.find((block) => block.includes(marker)).replace(/^(import|syncTest|console).*/gm, '');
  const all = { ...main, ...lockstep, ...scope };
  return new Function(...Object.keys(all), `{${code}\nreturn ${result};}`)(...Object.values(all));
}

/** Each load replaces its objects, as in most games that save JSON. */
class Game {
  ship = { x: 0 };
  constructor(hooks = {}) {
    this.hooks = hooks;
  }
  step(inputs, tick) {
    for (const { data, filled } of inputs) if (!filled) this.ship.x += data[0];
    if (inputs[0].data[0] === 7 && !inputs[0].filled) {
      this.hooks.onHit?.({ id: this.ship.x });
      this.hooks.onGoal?.();
    }
    if (tick === this.hooks.faultAt) this.ship.x++;
  }
  save() {
    return new TextEncoder().encode(JSON.stringify({ ship: this.ship }));
  }
  load(state) {
    this.ship = JSON.parse(new TextDecoder().decode(state)).ship;
  }
}

/** A loop and a slow network. `scope` puts the recipes' servers and clients on the manual clock. */
function world() {
  const source = new ManualClock();
  const loop = new GameLoop({ source });
  const network = new MemoryNetwork({ latency: 80, jitter: 20, source });
  const parts = [network];
  const onSource = (Class) =>
    class extends Class {
      constructor(options) {
        super({ ...options, source });
      }
    };
  const scope = { loop, LockstepServer: onSource(LockstepServer), LockstepClient: onSource(LockstepClient) };
  const add = (part) => parts[parts.push(part) - 1];
  return {
    loop,
    network,
    scope,
    add,
    room: (options) => add(new LockstepServer({ players: 2, inputSize: 1, source, ...options })),
    join: (server, options) =>
      add(
        new LockstepClient({
          simulation: new Game(),
          input: () => Uint8Array.of(0),
          connect: () => network.connect(server),
          source,
          ...options,
        }),
      ),
    play(frames) {
      for (let frame = 0; frame < frames; frame++) {
        source.advance(1000 / 60);
        for (const part of parts) part.update();
        loop.tick(source.now());
      }
    },
  };
}

test('the match goes on under a pause menu, and a tap between two ticks counts once', () => {
  const { loop, network, scope, join, play } = world();
  const server = recipe('new WebSocketServer', { ...scope, WebSocketServer: EventEmitter }, 'server');
  const [game, buttons, draw] = [new Game(), { held: 0, pressed: 0 }, vi.fn()];
  const link = { WebSocket: class {}, webSocketTransport: () => network.connect(server) };
  const client = recipe('buttons.held', { ...scope, ...link, game, buttons, draw }, 'client');
  for (let other = 0; other < 3; other++) join(server);
  play(120);
  loop.clock.pause();
  buttons.pressed = 4;
  play(900);
  expect([client.status, game.ship.x]).toEqual(['playing', 4]);
  expect(client.confirmedTicks).toBeGreaterThan(225);
  expect(draw).toHaveBeenCalledTimes(1020);
});

test('rollbacks play each effect once and never move the drawn ship, even under a pause menu', () => {
  const { loop, room, join, play } = world();
  const server = room();
  join(server, { input: (tick) => Uint8Array.of(tick < 60 && tick % 10 === 9 ? 7 : 0) });
  const [sounds, cheer] = [{ play: vi.fn(() => ({ stop: () => stopped++ })) }, { play: vi.fn() }];
  let stopped = 0;
  const later = {
    effect: (...args) => client.effect(...args),
    whenConfirmed: (effect) => client.whenConfirmed(effect),
  };
  const game = recipe('onGoal', { Game, client: later, sounds, cheer }, 'game');
  const { onRollback, drawnX } = recipe('function onRollback', { loop, game }, '{ onRollback, drawnX }');
  const jumps = [];
  const client = join(server, {
    simulation: game,
    onRollback() {
      const [before, after] = [drawnX(), onRollback()];
      return () => {
        after();
        jumps.push(Math.abs(drawnX() - before));
      };
    },
  });
  loop.clock.pause();
  play(600);
  expect(jumps.length).toBeGreaterThan(5);
  expect(Math.max(...jumps)).toBeLessThan(1e-9);
  expect([game.ship.x, drawnX()]).toEqual([42, 42]);
  expect([sounds.play.mock.calls.length - stopped, cheer.play.mock.calls.length]).toEqual([6, 6]);
});

test.each([
  ['fails', () => Promise.reject(new Error('The database is down'))],
  ['refuses', async () => false],
  ['outlasts the match', (server) => Promise.resolve(server.dispose()).then(() => true)],
])('a login check that %s closes only its own socket', async (_, mayPlay) => {
  const server = world().room();
  const sockets = new EventEmitter();
  recipe('mayPlay', { sockets, server, mayPlay, console: { error() {} } });
  const socket = Object.assign(new EventTarget(), {
    readyState: 1,
    bufferedAmount: 0,
    send() {},
    close: vi.fn(),
  });
  await sockets.listeners('connection')[0](socket, server);
  expect(socket.close).toHaveBeenCalled();
});

function recordMatch(path) {
  const { scope, add, join, play } = world();
  const error = vi.fn();
  const { server, endMatch } = recipe(
    'endMatch',
    { ...scope, createWriteStream, path, console: { error } },
    '{ server, endMatch }',
  );
  add(server);
  const reports = [];
  for (const faultAt of [-1, -1, -1, 20]) {
    const onDesync = (report) => reports.push(report);
    join(server, { simulation: new Game({ faultAt }), input: () => Uint8Array.of(1), onDesync });
  }
  play(300);
  return { server, endMatch, error, reports, play };
}

test('a replay is whole when the match has ended, explains a desync, and can be scrubbed in a pause', async () => {
  const path = join(folder, 'match.replay');
  const { server, endMatch, reports } = recordMatch(path);
  await endMatch();
  const replay = new Replay(readFileSync(path));
  expect([replay.ticks, replay.truncated]).toEqual([server.tick, false]);

  const game = new Game();
  const explain = recipe('function explain', { replay, game }, 'explain');
  const lines = [...reports, { tick: 20, state: undefined }].flatMap(explain);
  expect(lines).toEqual([`world.ship.x: ${game.ship.x + 1}, not ${game.ship.x}`]);

  const { loop, play } = world();
  const atDesync = game.ship.x;
  const slide = recipe('let position', { loop, replay, game }, '(tick) => (position = tick)');
  play(600);
  expect(game.ship.x).toBeGreaterThan(atDesync);
  loop.clock.pause();
  slide(21);
  play(60);
  expect(game.ship.x).toBe(atDesync);
});

test('a replay file that cannot be written does not end the match', async () => {
  const { server, endMatch, error, play } = recordMatch(join(folder, 'missing', 'match.replay'));
  await vi.waitUntil(() => error.mock.calls.length > 0, { timeout: 50_000 });
  const before = server.tick;
  play(60);
  expect(server.tick).toBeGreaterThan(before);
  await endMatch();
});

const burning = () => recipe("action('burn'", {}, '{ simulation, damage: () => damage }');

test.each([
  ['an empty seat', { present: false, filled: false }],
  ['a repeated input', { present: true, filled: true }],
])('%s starts no timer in a simulation', (_, flags) => {
  const { simulation, damage } = burning();
  simulation.step([{ ...flags, data: [0] }]);
  for (let tick = 0; tick < 20; tick++) simulation.step([{ present: true, filled: false, data: [255] }]);
  expect(damage()).toBe(0);
});

test('timers in a simulation agree after rollbacks and a late join', () => {
  const { room, join, play } = world();
  const server = room({ players: 3, minPlayers: 2, snapshotInterval: 1000 });
  const games = [burning(), burning(), burning()];
  const input = (tick) => Uint8Array.of(tick % 6 === 0 ? 0 : 255);
  const clients = games.map(({ simulation }) => {
    const client = join(server, { simulation, input });
    play(300);
    return client;
  });
  server.dispose();
  play(120);
  expect(clients[1].stats.rollbacks).toBeGreaterThan(0);
  expect(games[0].damage()).toBeGreaterThan(0);
  expect(new Set(games.map(({ simulation }) => simulation.save().join())).size).toBe(1);
});
