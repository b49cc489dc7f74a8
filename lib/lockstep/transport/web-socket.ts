import { badType } from '../../checks/arguments.js';
import type { Transport } from './transport.js';

const CONNECTING = 0;
const OPEN = 1;
const NORMAL_CLOSURE = 1000;
/** Messages kept until `listen`. A client sends no more than a hello and a leave unanswered. */
const MAX_UNHEARD = 8;

/** What the standard `WebSocket` and that of the `ws` package have in common. */
export interface WebSocketLike {
  binaryType: string;
  readonly readyState: number;
  readonly bufferedAmount: number;
  send(data: Uint8Array): void;
  close(code?: number, reason?: string): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(type: 'open' | 'close' | 'error', listener: () => void): void;
}

/**
 * A `Transport` over a standard WebSocket or one from `ws`, open or still connecting. It takes the socket
 * over: send nothing else on it. A hello that comes before `accept` is kept. Throws a `TypeError` for anything but a WebSocket.
 */
export function webSocketTransport(socket: WebSocketLike): Transport {
  if (typeof socket?.addEventListener !== 'function' || typeof socket.send !== 'function') {
    badType('socket', 'a WebSocket', socket);
  }
  // A Buffer is a Uint8Array already, and saves `ws` a copy.
  if (socket.binaryType !== 'nodebuffer') socket.binaryType = 'arraybuffer';
  const early: Uint8Array[] = [];
  socket.addEventListener('open', () => {
    for (const message of early.splice(0)) socket.send(message);
  });
  // A close follows each error. But `ws` throws an error that nobody listens for, which would end the process.
  socket.addEventListener('error', () => {});

  const unheard: Uint8Array[] = [];
  let deliver = (message: Uint8Array): void => {
    if (unheard.length < MAX_UNHEARD) unheard.push(message);
    else socket.close(NORMAL_CLOSURE, 'flood');
  };
  socket.addEventListener('message', ({ data }) => deliver(toBytes(data)));

  return {
    get bufferedAmount(): number {
      return socket.bufferedAmount;
    },
    send(message: Uint8Array): void {
      if (socket.readyState === OPEN) socket.send(message);
      else if (socket.readyState === CONNECTING) early.push(message);
    },
    close(reason: string): void {
      socket.close(NORMAL_CLOSURE, reason);
    },
    listen(onMessage: (message: Uint8Array) => void, onClose: () => void): void {
      deliver = onMessage;
      socket.addEventListener('close', onClose);
      // Its hello would take a seat for a player who has gone.
      if (socket.readyState > OPEN) onClose();
      else for (const message of unheard.splice(0)) onMessage(message);
    },
  };
}

/** Text becomes an empty message, which the protocol refuses as malformed. */
function toBytes(data: unknown): Uint8Array {
  if (data instanceof Uint8Array) return data;
  return typeof data === 'string' ? new Uint8Array(0) : new Uint8Array(data as ArrayBuffer);
}
