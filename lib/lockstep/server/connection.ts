import type { TimeSource } from '../../clock/time-source.js';
import {
  CLOSE_REASONS,
  type ClientMessage,
  type CloseReason,
  type Message,
  PROTOCOL_VERSION,
  toClient,
  toServer,
} from '../protocol/messages.js';
import { MAX_MESSAGE_SIZE, maxInputLead, type RoomConfig } from '../protocol/room-config.js';
import { type Transport, tryClose, trySend } from '../transport/transport.js';
import type { Seat } from './seat.js';
import type { Upload } from './snapshot-collector.js';

/** The most unsent bytes that a connection may hold, in addition to its `welcomeSize`. */
const MAX_BUFFERED = 1_048_576;

/** What a connection needs from its room. */
export interface ConnectionHost {
  readonly config: RoomConfig;
  readonly source: TimeSource;
  /** Handles a message. Returns a reason if the connection must close. */
  receive(connection: Connection, message: ClientMessage): CloseReason | undefined;
  closed(connection: Connection, reason: CloseReason): void;
}

/**
 * The server's end of one connection. It limits the size and rate of messages, and closes a silent or slow
 * client.
 */
export class Connection {
  readonly transport: Transport;
  /** How many connections the room accepted before this one. */
  readonly serial: number;
  /** Undefined for a spectator, and before the hello. */
  seat: Seat | undefined;
  /** The hello, while its answer waits for a snapshot. */
  hello: Message<'hello'> | undefined;
  /** The snapshot that this client was asked for and has not finished uploading. */
  upload: Upload | undefined;
  /** How many ticks the client says it has read. Undefined before the hello. */
  received: number | undefined;
  /** The bytes of snapshot and input history that were sent with the welcome. */
  welcomeSize = 0;

  readonly #host: ConnectionHost;
  /** Messages allowed per millisecond: twice the rate of inputs, plus 20 a second for pings. */
  readonly #rate: number;
  /**
   * Messages allowed at once. This covers all that can pile up during the longest stall that is not a
   * timeout.
   */
  readonly #burst: number;
  /** How many messages the client may send now. It refills at `#rate`, up to `#burst`. */
  #credit: number;
  #creditedAt: number;
  #silentFor = 0;
  #open = true;

  constructor(host: ConnectionHost, transport: Transport, serial: number) {
    this.#host = host;
    this.transport = transport;
    this.serial = serial;
    this.#rate = (2 * host.config.hz + 20) / 1000;
    this.#burst = this.#rate * host.config.timeout + maxInputLead(host.config);
    this.#credit = this.#burst;
    this.#creditedAt = host.source.now();
  }

  listen(): void {
    this.transport.listen(
      (bytes) => {
        const reason = this.#open ? this.#receive(bytes) : undefined;
        if (reason) this.close(reason);
      },
      () => this.close('disconnected'),
    );
  }

  send(bytes: Uint8Array): void {
    if (this.#open && !trySend(this.transport, bytes)) this.close('disconnected');
  }

  /** Closes the connection if the client is silent or is not reading. `tick` is the room's current tick. */
  checkTimeouts(elapsed: number, tick: number): void {
    const { timeout, hz } = this.#host.config;
    const unread = ((tick - (this.received ?? tick)) * 1000) / hz;
    const buffered = (this.transport.bufferedAmount ?? 0) - this.welcomeSize;
    this.#silentFor += elapsed;
    if (this.#silentFor > timeout) this.close('timeout');
    // The extra second makes sure that a client that is completely gone is reported as 'timeout'.
    else if (unread > timeout + 1000 || buffered > MAX_BUFFERED) this.close('slow-reader');
  }

  close(reason: CloseReason): void {
    if (!this.#open) return;
    this.#open = false;
    if (reason !== 'disconnected') {
      trySend(this.transport, toClient.encode({ type: 'bye', reason: CLOSE_REASONS.indexOf(reason) }));
    }
    tryClose(this.transport, reason);
    this.#host.closed(this, reason);
  }

  #receive(bytes: Uint8Array): CloseReason | undefined {
    if (bytes.length > MAX_MESSAGE_SIZE) return 'oversized';
    // Check the version before decoding, because the hello of another version may have other fields.
    if (this.received === undefined && bytes[0] === 0 && bytes[1] !== PROTOCOL_VERSION) return 'version';
    const message = toServer.decode(bytes);
    if (message === undefined) return 'malformed';
    if (!this.#withinRate(message)) return 'flood';
    this.#silentFor = 0;
    return this.#host.receive(this, message);
  }

  #withinRate(message: ClientMessage): boolean {
    // An upload needs no rate limit, because it cannot exceed the size that the server asked for.
    if (message.type === 'upload') return true;
    const now = this.#host.source.now();
    this.#credit = Math.min(this.#credit + (now - this.#creditedAt) * this.#rate, this.#burst) - 1;
    this.#creditedAt = now;
    return this.#credit >= 0;
  }
}
