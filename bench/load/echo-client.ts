import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { quantile } from '../support/measure.js';

const socket = connect({ port: workerData.port, host: '127.0.0.1', noDelay: true });
await once(socket, 'connect');
const trips: number[] = [];
for (const end = performance.now() + workerData.duration; performance.now() < end; await setTimeout(1)) {
  const start = performance.now();
  socket.write('x');
  await once(socket, 'data');
  trips.push((performance.now() - start) * 1000);
}
socket.end();
parentPort?.postMessage([0.5, 0.9, 0.99].map((share) => quantile(trips, share)));
