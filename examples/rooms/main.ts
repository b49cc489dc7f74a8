// Runs the server with 200 rooms and made-up players, and a folder as its database: npm run example:rooms [-- FOLDER]
// Stop it with Ctrl+C and start it again, and every match goes on from where it was.
import { randomUUID } from 'node:crypto';
import { appendFile, mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Database, Server } from './server.js';

const ROOMS = 200;
const [folder = 'out/rooms'] = process.argv.slice(2);
const pathOf = (name: string): string => join(folder, `${name}.json`);

const database: Database = {
  async list() {
    const files = await readdir(folder);
    return files.filter((file) => file.endsWith('.json')).map((file) => file.slice(0, -'.json'.length));
  },
  // A `TextDecoder` drops the byte order mark that some editors add.
  get: async (name, signal) => new TextDecoder().decode(await readFile(pathOf(name), { signal })),
  async put(name, text, signal) {
    await writeFile(`${pathOf(name)}.tmp`, text, { signal, flush: true });
    await rename(`${pathOf(name)}.tmp`, pathOf(name));
  },
  delete: (name) => rm(pathOf(name), { force: true }),
  // A log, whose reader must count each id once.
  pay: (id, player, cents) => appendFile(join(folder, 'payments.log'), `${id} ${player} ${cents}\n`),
};

await mkdir(folder, { recursive: true });
const server = new Server(database);
const { realClock } = server.loop;

realClock.every(100, () => {
  for (let number = 1; number <= ROOMS; number++) {
    if (!server.rooms.has(`room ${number}`)) server.open(`room ${number}`);
  }
  const room = server.rooms.get(`room ${Math.ceil(Math.random() * ROOMS)}`);
  if (room?.clock.disposed === false) room.bet({ id: randomUUID(), player: 'bot', cents: 100 });
});

realClock.after(500, () => {
  server.rooms.get('room 13')?.clock.after(0, () => {
    throw new Error('This bug is here on purpose');
  });
});

realClock.every(1000, () => {
  const { rooms, lateP99, lateMax } = server.metrics();
  const age = (server.rooms.get('room 1')?.clock.now ?? 0) / 1000;
  const late = `${lateP99.toFixed(2)} ms at p99, ${lateMax.toFixed(2)} ms at most`;
  console.log(`${rooms} rooms. Steps are late by ${late}. Room 1 has run for ${age.toFixed(1)} s.`);
});

await server.run();
console.log(`Stopped. The rooms are saved in ${folder}.`);
