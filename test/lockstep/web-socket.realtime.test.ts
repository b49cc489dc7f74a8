import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { LockstepClient, LockstepServer, webSocketTransport } from '../../lib/lockstep/index.js';
import { GameLoop } from '../../lib/loop/game-loop.js';
import { chromiumPath, launchChromium } from '../support/chromium.js';
import { bundle } from './support/bundle.js';
import { Mixer } from './support/mixer.js';

const PATIENT = { timeout: 40_000 };
let room = {};

beforeEach(async () => {
  const desyncs = [];
  const onDesync = (desync) => desyncs.push(desync);
  const server = new LockstepServer({ players: 2, minPlayers: 1, inputSize: 1, hz: 30, onDesync });
  const http = createServer((_, response) => response.end('<!doctype html>')).listen(0, '127.0.0.1');
  const sockets = new WebSocketServer({ server: http });
  sockets.on('connection', (socket) => server.accept(webSocketTransport(socket)));
  await once(http, 'listening');
  const address = `127.0.0.1:${http.address().port}`;
  const game = new Mixer();
  const client = new LockstepClient({
    simulation: game,
    connect: () => webSocketTransport(new WebSocket(`ws://${address}`)),
    input: (tick) => Uint8Array.of(tick),
  });
  const loop = new GameLoop();
  for (const part of [server, client]) loop.addSystem({ update: () => part.update() });
  room = { server, http, sockets, address, game, client, loop, desyncs, running: loop.run() };
  await playOn();
});

afterEach(async () => {
  room.loop.stop();
  await room.running;
  room.client.dispose();
  room.server.dispose();
  room.http.close();
});

async function playOn() {
  const goal = room.server.tick + 5;
  await expect.poll(() => room.client.confirmedTicks, PATIENT).toBeGreaterThan(goal);
}

test('a player whose socket is cut comes back to the same seat', async () => {
  for (const socket of room.sockets.clients) socket.terminate();
  await playOn();
  expect([room.client.status, room.client.player]).toEqual(['playing', 0]);
});

test.each([
  ['text', 'hello', [1000, 'malformed']],
  ['more than 4096 bytes', Buffer.alloc(5000), [1009, '']],
])('a socket that sends %s is closed, and the room goes on', async (_, data, expected) => {
  const socket = new WebSocket(`ws://${room.address}`);
  await once(socket, 'open');
  socket.send(data);
  const [code, reason] = await once(socket, 'close');
  expect([code, String(reason)]).toEqual(expected);
  await playOn();
});

test.each([
  ['the default options', {}, 4096],
  ['no limit', { maxPayload: 0 }, 4096],
  ['compression', { perMessageDeflate: true }, 4096],
  ['a lower limit', { maxPayload: 4050 }, 4050],
])('a ws server with %s collects no long message, even before accept', async (_, options, limit) => {
  const sockets = new WebSocketServer({ host: '127.0.0.1', port: 0, ...options });
  await once(sockets, 'listening');
  const lengths = [];
  sockets.on('connection', (accepted) => {
    webSocketTransport(accepted);
    accepted.on('message', (data) => lengths.push(data.length));
  });
  const socket = new WebSocket(`ws://127.0.0.1:${sockets.address().port}`);
  await once(socket, 'open');
  for (const length of [limit, limit + 1]) socket.send(Buffer.alloc(length));
  const [code] = await once(socket, 'close');
  sockets.close();
  expect([code, lengths]).toEqual([1009, [limit]]);
});

test('a client on a ws socket receives long messages', async () => {
  const { socket, accepted } = await dialUnaccepted();
  const received = new Promise((resolve) => webSocketTransport(socket).listen(resolve, resolve));
  accepted.send(Buffer.alloc(100_000));
  expect(await received).toHaveLength(100_000);
  socket.close();
});

async function dialUnaccepted() {
  room.sockets.removeAllListeners('connection');
  const socket = new WebSocket(`ws://${room.address}`);
  const [[accepted]] = await Promise.all([once(room.sockets, 'connection'), once(socket, 'open')]);
  return { socket, accepted, transport: webSocketTransport(accepted) };
}

test('a hello that comes while the host is still checking the player is not lost', async () => {
  const { socket, accepted, transport } = await dialUnaccepted();
  const connect = () => webSocketTransport(socket);
  const client = new LockstepClient({ simulation: new Mixer(), spectator: true, connect });
  client.update();
  await once(accepted, 'message');
  room.server.accept(transport);
  await expect.poll(() => client.hz, { timeout: 10_000 }).toBe(30);
});

test('a socket that floods before it is accepted is closed', async () => {
  const { socket } = await dialUnaccepted();
  for (let count = 0; count < 9; count++) socket.send(Uint8Array.of(0));
  expect(String((await once(socket, 'close'))[1])).toBe('flood');
});

test('anything but a WebSocket is refused, and a WebSocket is no Transport', () => {
  expect(() => webSocketTransport('ws://')).toThrow(/socket must be a WebSocket/);
  expect(() => room.server.accept([...room.sockets.clients][0])).toThrow(/webSocketTransport\(socket\)/);
});

test.skipIf(!chromiumPath)(
  'a page joins over the standard WebSocket, and ends on the same state',
  async () => {
    const script = await bundle(`
    import { LockstepClient, webSocketTransport } from '../../../lib/lockstep/index.js';
    import { Mixer } from './mixer.js';
    globalThis.game = new Mixer();
    globalThis.client = new LockstepClient({
      simulation: game,
      connect: () => webSocketTransport(new WebSocket('ws://' + location.host)),
      input: (tick) => Uint8Array.of(3 * tick),
      inputDelay: 0,
    });
    setInterval(() => client.update(), 16);`);
    const browser = await launchChromium();
    try {
      const page = await browser.newPage();
      await page.goto(`http://${room.address}`);
      await page.evaluate(script);
      await page.waitForFunction('client.status === "playing"');
      await page.waitForFunction(`client.confirmedTicks > ${room.server.tick + 30}`);
      await playOn();
      room.server.dispose();
      await page.waitForFunction('client.status === "closed"');
      await expect.poll(() => room.client.status, PATIENT).toBe('closed');
      expect(await page.evaluate('[client.player, game.hash]')).toEqual([1, room.game.hash]);
      expect(room.desyncs).toEqual([]);
    } finally {
      await browser.close();
    }
  },
);
