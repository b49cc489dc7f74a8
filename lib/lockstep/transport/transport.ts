import { badType } from '../../checks/arguments.js';

/** One end of a connection that carries messages of bytes, whole, reliably and in order. */
export interface Transport {
  /** Sends a message, queueing it if need be. It must not change the bytes, which others may be sent too. */
  send(message: Uint8Array): void;
  /** Closes the connection, after what has been sent if it can. `reason` is a short word for logs. */
  close(reason: string): void;
  /** Called once, first. Neither listener may be called from inside a `send` or `close`. */
  listen(onMessage: (message: Uint8Array) => void, onClose: () => void): void;
  /** Bytes sent but still held in this process. Without it, a client that only pretends to read can fill memory. */
  readonly bufferedAmount?: number;
}

export function checkTransport(name: string, transport: Transport): Transport {
  const methods = [transport?.send, transport?.close, transport?.listen];
  return methods.every((method) => typeof method === 'function')
    ? transport
    : badType(name, 'a Transport, such as webSocketTransport(socket)', transport);
}

/** Whether the transport took the message. One that throws counts as a broken connection. */
export function trySend(transport: Transport, message: Uint8Array): boolean {
  try {
    transport.send(message);
    return true;
  } catch {
    return false;
  }
}

export function tryClose(transport: Transport, reason: string): void {
  try {
    transport.close(reason);
  } catch {
    // It is broken already, and being given up either way.
  }
}
