import { checkMethods } from '../../checks/arguments.js';
import { MAX_MESSAGE_SIZE } from '../protocol/room-config.js';
import type { Transport } from './transport.js';

const CONNECTING = 0;
const OPEN = 1;
const NORMAL_CLOSURE = 1000;
/**
 * The most messages to keep before `listen`. A real client sends only a hello and a leave before it gets an
 * answer.
 */
const MAX_BEFORE_LISTEN = 8;

/** The members that the standard `WebSocket` and the one in the `ws` package have in common. */
export interface WebSocketLike {
  /** The type in which binary messages arrive. The transport sets it. */
  binaryType: string;
  /** 0 while connecting, 1 while open, and more once closing has begun. */
  readonly readyState: number;
  /** How many bytes are waiting to be sent. */
  readonly bufferedAmount: number;
  /** Sends a binary message. */
  send(data: Uint8Array): void;
  /** Closes the socket. */
  close(code?: number, reason?: string): void;
  /** Adds a listener for messages. */
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  /** Adds a listener for a change of the connection. */
  addEventListener(type: 'open' | 'close' | 'error', listener: () => void): void;
}

/**
 * Makes a `Transport` from a standard WebSocket or one from `ws`, which may be open or still connecting. Send
 * nothing else on the socket afterwards. If the client's hello arrives before `server.accept`, the transport
 * keeps it. On a socket from a `ws` server, it lowers `maxPayload` to the 4096 bytes that a room accepts.
 * Throws a `TypeError` for anything but a WebSocket.
 *
 * @example
 * const transport = webSocketTransport(new WebSocket('ws://127.0.0.1:8080'));
 */
export function webSocketTransport(socket: WebSocketLike): Transport {
  checkMethods('socket', socket, ['addEventListener', 'send'], 'a WebSocket');
  limitPayload(socket);
  // A Buffer is already a Uint8Array, and keeping that type saves `ws` a copy.
  if (socket.binaryType !== 'nodebuffer') socket.binaryType = 'arraybuffer';
  const sentEarly: Uint8Array[] = [];
  socket.addEventListener('open', () => {
    for (const message of sentEarly.splice(0)) socket.send(message);
  });
  let closing = false;
  let closed = false;
  let reportClose: (() => void) | undefined;
  const onClosed = (): void => {
    if (closed) return;
    closed = true;
    reportClose?.();
  };
  socket.addEventListener('close', onClosed);
  // When the WebSocket of Node 20 and 22 cannot connect, it fires an error and no close event. It also fires
  // an error from inside `close`, where a transport must not call its listener.
  socket.addEventListener('error', () => {
    if (!closing) onClosed();
  });

  const receivedEarly: Uint8Array[] = [];
  let deliver = (message: Uint8Array): void => {
    if (receivedEarly.length < MAX_BEFORE_LISTEN) receivedEarly.push(message);
    else socket.close(NORMAL_CLOSURE, 'flood');
  };
  socket.addEventListener('message', ({ data }) => deliver(toBytes(data)));

  return {
    get bufferedAmount(): number {
      return socket.bufferedAmount;
    },
    send(message: Uint8Array): void {
      if (socket.readyState === OPEN) socket.send(message);
      else if (socket.readyState === CONNECTING) sentEarly.push(message);
    },
    close(reason: string): void {
      closing = true;
      socket.close(NORMAL_CLOSURE, reason);
    },
    listen(onMessage: (message: Uint8Array) => void, onClose: () => void): void {
      deliver = onMessage;
      closed ||= socket.readyState > OPEN;
      reportClose = onClose;
      // If the socket has already closed, drop its messages. Its hello would take a seat for a player who has
      // gone.
      if (closed) onClose();
      else for (const message of receivedEarly.splice(0)) onMessage(message);
    },
  };
}

/** The private fields of a `ws` socket that limit the size of a message. A limit of 0 means none. */
interface WsInternals {
  _isServer?: boolean;
  _receiver?: { _maxPayload: number };
  _extensions?: Record<string, { _maxPayload: number }>;
}

/**
 * By default, `ws` collects up to 100 MiB of a message before the room can refuse it. `ws` has no public way to
 * read or change that limit on a socket. The extension for compression has its own copy of the limit.
 */
function limitPayload(socket: object): void {
  const { _isServer, _receiver, _extensions = {} } = socket as WsInternals;
  if (!_isServer || !_receiver) return;
  for (const reader of [_receiver, ...Object.values(_extensions)]) {
    reader._maxPayload = Math.min(reader._maxPayload || Infinity, MAX_MESSAGE_SIZE);
  }
}

/** Text becomes an empty message, which the protocol refuses as malformed. */
function toBytes(data: unknown): Uint8Array {
  if (data instanceof Uint8Array) return data;
  return typeof data === 'string' ? new Uint8Array(0) : new Uint8Array(data as ArrayBuffer);
}
