// Pings an echo server until the connection ends, and prints the round trips in microseconds: ping.js PORT WARM_UP_MS
import { connect } from 'node:net';

const [port, warmUp] = process.argv.slice(2).map(Number);
const socket = connect({ port, host: '127.0.0.1', noDelay: true, allowHalfOpen: true });
const countFrom = performance.now() + warmUp;
const trips: number[] = [];
let sentAt = 0;

function ping(): void {
  sentAt = performance.now();
  socket.write('x');
}

socket.on('connect', ping);
socket.on('data', () => {
  if (sentAt >= countFrom) trips.push((performance.now() - sentAt) * 1000);
  // The pause is random, so that the pings meet every part of a frame.
  setTimeout(ping, 1 + 4 * Math.random());
});
socket.on('end', () => process.stdout.write(JSON.stringify(trips), () => process.exit()));
