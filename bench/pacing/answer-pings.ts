import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

/** Echoes the pings of another process. The returned function ends them, and gives their round trips. */
export async function answerPings(warmUp: number): Promise<() => Promise<number[]>> {
  const server = createServer({ noDelay: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const args = [fileURLToPath(new URL('ping.js', import.meta.url)), `${port}`, `${warmUp * 1000}`];
  // In a session of its own, as another program would be. Linux shares the CPU between sessions first.
  const pinger = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'], detached: true });
  const [socket] = await once(server, 'connection');
  socket.on('data', (bytes: Buffer) => socket.writable && socket.write(bytes)).on('error', () => {});
  return (): Promise<number[]> => {
    socket.end();
    return json(pinger.stdout) as Promise<number[]>;
  };
}
