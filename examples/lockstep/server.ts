// The room. It knows nothing of the game but the size of its inputs.
import type { AddressInfo } from 'node:net';
import { GameLoop } from 'tickwright';
import { LockstepServer, webSocketTransport } from 'tickwright/lockstep';
import { WebSocketServer } from 'ws';
import { INPUT_SIZE, PLAYERS } from './arena.js';

const server = new LockstepServer({ players: PLAYERS, inputSize: INPUT_SIZE, snapshotInterval: 2000 });
const sockets = new WebSocketServer({ host: '127.0.0.1', port: 0 });
sockets.on('connection', (socket) => server.accept(webSocketTransport(socket)));

const loop = new GameLoop({ fps: server.hz });
loop.addSystem({ update: () => server.update() });

sockets.on('listening', () => process.send?.(`ws://127.0.0.1:${(sockets.address() as AddressInfo).port}`));
process.on('disconnect', () => loop.stop());
await loop.run();
server.dispose();
sockets.close();
