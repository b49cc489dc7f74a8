// The second process, which main.ts starts. It runs the rooms that are moved to it, and has its own save file.
import { existsSync } from 'node:fs';
import { acceptRooms } from './move.js';
import { Server } from './server.js';

const file = process.argv[2];
const server = new Server(file);
if (existsSync(file)) server.resume(file);
const network = await server.listen(0);
acceptRooms(server, network.url, process);

// Ctrl+C reaches both processes. This one stops only after the first, which may be in the middle of a move.
for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => {});
process.on('disconnect', () => server.loop.stop());

if (process.connected) {
  process.send?.('ready', () => {});
  await server.run();
}
network.close();
await server.drain();
server.close();
