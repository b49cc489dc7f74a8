import type { TimeSource } from '../../clock/time-source.js';
import { type Transport, tryClose, trySend } from '../transport/transport.js';
import {
  CLOSE_REASONS,
  type ClientMessage,
  type CloseReason,
  PROTOCOL_VERSION,
  toClient,
  toServer,
} from '../wire/messages.js';
import { MAX_MESSAGE_SIZE, maxLead, type Rules } from '../wire/rules.js';
import type { Seat } from './seat.js';
import type { Upload } from './snapshots.js';

/** Unsent bytes that a connection may hold, beyond those it was greeted with. */
const MAX_BUFFERED = 1_048_576;

/** What a connection needs of its room. */
export interface ConnectionHost {
  readonly rules: Rules;
  readonly source: TimeSource;
  /** Returns why the connection must close, if it must. */
  receive(connection: Connection, message: ClientMessage): CloseReason | undefined;
  closed(connection: Connection, reason: CloseReason): void;
}

/** The server's end of one connection. It holds the client to the limits of size, rate and reading. */
export class Connection {
  readonly transport: Transport;
  /** How many connections the room accepted before this one. */
  readonly serial: number;
  /** Undefined for a spectator, and before the hello. */
  seat: Seat | undefined;
  /** The snapshot it was asked for and has yet to finish. */
  upload: Upload | undefined;
  /** How many ticks the client says it has read. Undefined before the hello. */
  received: number | undefined;
  /** The size of the snapshot and history that it was greeted with. */
  greetingSize = 0;

  readonly #host: ConnectionHost;
  /** Messages allowed per millisecond: twice the inputs, and room for pings. */
  readonly #rate: number;
  /** Enough for all that piles up behind the longest stall a connection survives. */
  readonly #burst: number;
  #credit: number;
  #creditedAt: number;
  #silentFor = 0;
  #open = true;

  constructor(host: ConnectionHost, transport: Transport, serial: number) {
    this.#host = host;
    this.transport = transport;
    this.serial = serial;
    this.#rate = (2 * host.rules.hz + 20) / 1000;
    this.#burst = this.#rate * host.rules.timeout + maxLead(host.rules);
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

  /** Closes the connection if it has gone quiet or is not reading. `tick` is the room's. */
  inspect(elapsed: number, tick: number): void {
    const { timeout, hz } = this.#host.rules;
    const unread = ((tick - (this.received ?? tick)) * 1000) / hz;
    const buffered = (this.transport.bufferedAmount ?? 0) - this.greetingSize;
    this.#silentFor += elapsed;
    if (this.#silentFor > timeout) this.close('timeout');
    // The extra second lets a client that is altogether gone be reported as that.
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
    // Before decoding, as another version's hello may be laid out otherwise.
    if (this.received === undefined && bytes[0] === 0 && bytes[1] !== PROTOCOL_VERSION) return 'version';
    const message = toServer.decode(bytes);
    if (message === undefined) return 'malformed';
    // An upload is limited by the size that was asked for.
    if (message.type !== 'upload' && !this.#spendCredit()) return 'flood';
    this.#silentFor = 0;
    return this.#host.receive(this, message);
  }

  #spendCredit(): boolean {
    const now = this.#host.source.now();
    this.#credit = Math.min(this.#credit + (now - this.#creditedAt) * this.#rate, this.#burst) - 1;
    this.#creditedAt = now;
    return this.#credit >= 0;
  }
}
