// A server that ticks 200 rooms on one loop, and sends players their state: npm run example:rooms [-- SAVE_FILE [PORT]]
// Its first run opens a save of an older version. Each run moves one room to a second process.
// Stop it with Ctrl+C or SIGTERM and start it again, and every match goes on from where it was. A season ends by the
// calendar, even if the server is down at that time.
import { fork } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Bots } from './bots.js';
import { moveRoom } from './move.js';
import type { Room } from './room.js';
import { FPS, Server } from './server.js';

const ROOMS = 200;
const BOTS = 4;
const REDIRECT_LIFE = 60_000;
/** Stands for the file that the server wrote before a deploy. */
const OLD_SAVE = fileURLToPath(new URL('../../../examples/rooms/old-save.json', import.meta.url));
const [file = 'rooms.save.json', port = '0'] = process.argv.slice(2);

const stopping = new AbortController();
for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stopping.abort());

const server = new Server(file);
const { loop, rooms, matches } = server;

function startMatches(): void {
  while (rooms.size < ROOMS) {
    const number = ++matches.started;
    server.open(`room ${number}`).start(5000 + Math.random() * 25_000, number % ROOMS === 13);
  }
}

server.resume(existsSync(file) ? file : OLD_SAVE);
server.openSeasons();
startMatches();
loop.onFrameEnd(startMatches);

const network = await server.listen(Number(port)).catch((error) => {
  console.error(`Cannot listen on port ${port}. ${error}`);
  process.exit(1);
});
console.log(`players can join at ${network.url}/?room=NAME`);

const bots = new Bots(
  network.url,
  1000 / FPS,
  () => [...rooms.keys()][Math.floor(Math.random() * rooms.size)],
);
for (let count = 0; count < BOTS; count++) bots.add();

const second = fork(new URL('./second.js', import.meta.url), [
  join(dirname(file), `second.${basename(file)}`),
]);
let moving: Promise<void> | undefined;
second.once('message', () => {
  if (loop.running) moving = betAndMove([...rooms.values()][rooms.size - 1]);
});

async function betAndMove(room: Room): Promise<void> {
  const { name } = room;
  bots.add(name);
  room.bet({ player: 'player 2', cents: 300 });
  try {
    network.redirects.set(name, await moveRoom(server, room, second));
    loop.realClock.after(REDIRECT_LIFE, () => network.redirects.delete(name));
    console.log(`${name}: moved with an open bet, from process ${process.pid} to ${second.pid}`);
  } catch (error) {
    console.log(`${name}: could not move. ${error}`);
  }
}

let before = loop.stats;
loop.realClock.every(1000, () => {
  const { stats } = loop;
  const work = (stats.workTime - before.workTime) / (stats.frames - before.frames);
  console.log(
    `${rooms.size} rooms, ${matches.finished} finished, ${work.toFixed(2)} ms a frame, ${stats.missed} frames missed, ${bots.report()}`,
  );
  before = stats;
});

await server.run(stopping.signal);
network.close();
await moving;
await server.drain();
startMatches();
server.close();
if (second.connected) second.disconnect();
