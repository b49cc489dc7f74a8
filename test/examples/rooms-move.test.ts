// Two servers in one process, whose time and messages the test moves by hand.
import { EventEmitter } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { acceptRooms, moveRoom } from '../../out/examples/rooms/move.js';
import { Server } from '../../out/examples/rooms/server.js';
import { scratchFolder } from '../support/bundle.js';
import { root, runModule } from '../support/run-node.js';

const folder = scratchFolder();
let printed = [];
beforeEach(() => {
  printed = [];
  const log = vi.spyOn(console, 'log').mockImplementation((line) => printed.push(line));
  onTestFinished(() => log.mockRestore());
});
const settled = () => printed.filter((line) => line.includes(' cents ')).map((line) => line.split(' ')[1]);

function makeServer(name) {
  const file = join(folder, name);
  const server = new Server(file);
  const sent = [];
  const end = Object.assign(new EventEmitter(), {
    connected: true,
    send: (message) => sent.push(JSON.parse(JSON.stringify(message))),
  });
  return Object.assign(server, {
    file,
    end,
    sent,
    play: (ms) => server.loop.clock.step(ms),
    deliverTo(other) {
      for (const message of sent.splice(0)) other.end.emit('message', message);
    },
    savedRooms() {
      server.save();
      return JSON.parse(readFileSync(file, 'utf8')).rooms.map((room) => room.name);
    },
  });
}

function setUp(length = 10_000) {
  const [here, there] = [makeServer('here.json'), makeServer('there.json')];
  acceptRooms(there, 'the new URL', there.end);
  const room = here.open('a');
  room.start(length, false);
  room.bet({ player: 'p', cents: 1 });
  here.play(500);
  return { here, there, room };
}

test.each([
  ['paid', 10_000],
  ['refunded', 1000],
])('no copy runs during a move, and the bet is %s once, by the target', async (outcome, length) => {
  const { here, there, room } = setUp(length);
  const state = { ...room.state };
  const moving = moveRoom(here, room, here.end);
  here.deliverTo(there);
  for (const server of [here, there]) server.play(60_000);
  expect([room.state, there.rooms.get('a').state]).toEqual([state, state]);
  expect([here.savedRooms(), there.savedRooms()]).toEqual([['a'], []]);

  there.deliverTo(here);
  expect(await moving).toBe('the new URL');
  expect(readFileSync(here.file, 'utf8')).toContain('"rooms":[]');
  here.deliverTo(there);
  expect(readFileSync(there.file, 'utf8')).toContain('settleBet');
  here.play(60_000);
  expect(settled()).toEqual([]);
  there.play(60_000);
  await Promise.all([here.drain(), there.drain()]);
  expect([settled(), here.matches.finished, there.matches.finished]).toEqual([[outcome], 0, 1]);
});

test.each([
  ['refuses the save', /refused.*format version 99/, (here) => (here.sent[0].room.clock.version = 99)],
  ['has a room of that name', /refused/, (_, there) => there.open('a')],
  ['stops', /has stopped/, (here) => here.end.emit('disconnect')],
  ['answers too late', /did not answer in 20 ms/, (_, __, moving) => moving.catch(() => {})],
])('the room goes on where it was if the target %s', async (_, error, fail) => {
  const { here, there, room } = setUp();
  const moving = moveRoom(here, room, here.end, 20);
  const rejected = expect(moving).rejects.toThrow(error);
  const result = fail(here, there, moving);
  if (result instanceof Promise) await result;
  const others = [...there.rooms.keys()];
  here.deliverTo(there);
  there.deliverTo(here);
  await rejected;
  here.deliverTo(there);
  there.play(60_000);
  expect([settled(), [...there.rooms.keys()]]).toEqual([[], others]);
  here.play(60_000);
  await Promise.all([here.drain(), there.drain()]);
  expect([settled(), here.matches.finished]).toEqual([['paid'], 1]);
});

test('a server that shuts down during a move keeps the room, and the target drops its copy', async () => {
  const { here, there, room } = setUp();
  const moving = moveRoom(here, room, here.end);
  here.deliverTo(there);
  here.close();
  there.deliverTo(here);
  await expect(moving).rejects.toThrow('closed during the move');
  here.deliverTo(there);
  expect([...there.rooms.keys()]).toEqual([]);
  there.resume(here.file);
  there.play(60_000);
  expect(settled()).toEqual(['paid']);
});

test('a late answer to an earlier try does not complete the next one', async () => {
  const { here, there, room } = setUp();
  await expect(moveRoom(here, room, here.end, 1)).rejects.toThrow();
  here.deliverTo(there);
  const again = moveRoom(here, room, here.end, 20);
  there.deliverTo(here);
  await expect(again).rejects.toThrow();
  expect(here.savedRooms()).toEqual(['a']);
});

test('a bet that is open at a shutdown is settled once, after the restart', () => {
  const { here, there } = setUp();
  here.close();
  expect(settled()).toEqual([]);
  there.resume(here.file);
  there.play(60_000);
  expect(settled()).toEqual(['paid']);
});

test("the manual's recipe leaves the room running if the target's answer is lost", () => {
  const recipe = /## Moving a room.*?```js\n(.*?)const moving/s.exec(
    readFileSync(join(root, 'docs/guides/servers.md'), 'utf8'),
  )[1];
  const lost = `
    async function offer(name, saved) {
      await target.offer(name, saved);
      for (const clock of [here, there]) clock.advance(5000);
      throw new Error('timed out');
    }
    await move(room, { ...target, offer }).catch((error) => console.log(error.message));
    for (const clock of [here, there]) clock.advance(5000);
    console.log(there.children.size);`;
  expect(runModule(recipe + lost)).toBe('timed out\npaid here at 1000\n0');
});

test('a shutdown waits for the result of a match that has just finished', async () => {
  const { here } = setUp(1000);
  here.play(500);
  expect([here.rooms.size, here.matches.finished]).toEqual([0, 0]);
  await here.drain();
  here.close();
  expect(JSON.parse(readFileSync(here.file, 'utf8')).matches.finished).toBe(1);
});
