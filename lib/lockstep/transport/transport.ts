import { checkMethods } from '../../checks/arguments.js';

/** One end of a connection that delivers binary messages whole, reliably and in order. */
export interface Transport {
  /**
   * Sends or queues a message. It must not change the bytes, because the same array may be sent to other
   * clients. If it throws, the connection counts as broken.
   */
  send(message: Uint8Array): void;
  /** Closes the connection, if possible after delivering what was sent. `reason` is a short word for logs. */
  close(reason: string): void;
  /**
   * Sets the listeners. It is called once, before any `send`. The transport must not call a listener from
   * inside `send` or `close`.
   */
  listen(onMessage: (message: Uint8Array) => void, onClose: () => void): void;
  /**
   * How many bytes were passed to `send` and are still held in this process. `server.accept` requires this,
   * to close a client that only pretends to read. A client's transport does not need it.
   */
  readonly bufferedAmount?: number;
}

export function checkTransport(name: string, transport: Transport): Transport {
  const expected = 'a Transport, such as webSocketTransport(socket)';
  return checkMethods(name, transport, ['send', 'close', 'listen'], expected);
}
