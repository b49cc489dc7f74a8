import { succeeds } from '../../checks/error-collector.js';
import {
  CLOSE_REASONS,
  type ClientMessage,
  type CloseReason,
  type Message,
  PROTOCOL_VERSION,
  type ServerMessage,
  toClient,
  toServer,
} from '../protocol/messages.js';
import { MAX_MESSAGE_SIZE, maxInputLead } from '../protocol/room-config.js';
import type { Transport } from '../transport/transport.js';
import type { Seat } from './seat.js';
import type { ServerSettings } from './server-options.js';
import type { Upload } from './snapshot-collector.js';

/** The most unsent bytes that a connection may hold, in addition to its `welcomeSize`. */
const MAX_BUFFERED = 1_048_576;

let accepted = 0;

/**
 * The server's end of one connection. It limits the size and rate of messages, and closes a silent or slow
 * client.
 */
export class Connection {
  /** A later connection has a higher number. */
  readonly serial = accepted++;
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

  /** Messages allowed per millisecond: twice the rate of inputs, plus 20 a second for pings. */
  private readonly rate = (2 * this.settings.hz + 20) / 1000;
  /**
   * Messages allowed at once. This covers all that can pile up during the longest stall that is not a
   * timeout.
   */
  private readonly burst = this.rate * this.settings.timeout + maxInputLead(this.settings);
  /** How many messages the client may send now. It refills at `rate`, up to `burst`. */
  private credit = this.burst;
  private creditedAt = this.settings.source.now();
  private silentFor = 0;
  private open = true;

  constructor(
    readonly transport: Transport,
    private readonly settings: ServerSettings,
    private readonly onClosed: (reason: CloseReason) => void,
  ) {}

  /** `handle` returns a reason if the connection must close. */
  listen(handle: (message: ClientMessage) => CloseReason | undefined): void {
    const receive = (bytes: Uint8Array): void => {
      if (!this.open) return;
      const message = this.decode(bytes);
      const reason = typeof message === 'string' ? message : handle(message);
      if (reason) this.close(reason);
    };
    this.transport.listen(receive, () => this.close('disconnected'));
  }

  send(message: ServerMessage): void {
    this.sendBytes(toClient.encode(message));
  }

  sendBytes(bytes: Uint8Array): void {
    if (this.open && !succeeds(() => this.transport.send(bytes))) this.close('disconnected');
  }

  /** Closes the connection if the client is silent or is not reading. `tick` is the room's current tick. */
  checkTimeouts(elapsed: number, tick: number): void {
    const { timeout, hz } = this.settings;
    const unread = ((tick - (this.received ?? tick)) * 1000) / hz;
    const buffered = (this.transport.bufferedAmount ?? 0) - this.welcomeSize;
    this.silentFor += elapsed;
    if (this.silentFor > timeout) this.close('timeout');
    // The extra second makes sure that a client that is completely gone is reported as 'timeout'.
    else if (unread > timeout + 1000 || buffered > MAX_BUFFERED) this.close('slow-reader');
  }

  close(reason: CloseReason): void {
    if (!this.open) return;
    this.open = false;
    const bye = toClient.encode({ type: 'bye', reason: CLOSE_REASONS.indexOf(reason) });
    if (reason !== 'disconnected') succeeds(() => this.transport.send(bye));
    succeeds(() => this.transport.close(reason));
    this.onClosed(reason);
  }

  /** Returns the message, or the reason to refuse it. */
  private decode(bytes: Uint8Array): ClientMessage | CloseReason {
    if (bytes.length > MAX_MESSAGE_SIZE) return 'oversized';
    // Check the version before decoding, because the hello of another version may have other fields.
    if (this.received === undefined && bytes[0] === 0 && bytes[1] !== PROTOCOL_VERSION) return 'version';
    const message = toServer.decode(bytes);
    if (message === undefined) return 'malformed';
    this.silentFor = 0;
    // An upload needs no rate limit, because it cannot exceed the size that the server asked for.
    if (message.type === 'upload') return message;
    const now = this.settings.source.now();
    this.credit = Math.min(this.credit + (now - this.creditedAt) * this.rate, this.burst) - 1;
    this.creditedAt = now;
    return this.credit >= 0 ? message : 'flood';
  }
}
