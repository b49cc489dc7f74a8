import { isThenable } from '../../checks/arguments.js';
import { succeeds } from '../../checks/error-collector.js';
import type { CallbackQueue } from '../callback-queue.js';
import {
  CLOSE_REASONS,
  type ClientMessage,
  type CloseReason,
  JOIN,
  type Message,
  NO_SEAT,
  PROTOCOL_VERSION,
  RESUME,
  type ServerMessage,
  SPECTATE,
  toClient,
  toServer,
} from '../protocol/messages.js';
import { checkRoomConfig, DEFAULT_LIMITS, TOKEN_SIZE } from '../protocol/room-config.js';
import { checkTransport, type Transport } from '../transport/transport.js';
import type { ClientSettings } from './client-options.js';
import { ClientSession } from './session.js';

/** Milliseconds before the first retry. Each later retry waits twice as long, up to `LONGEST_RETRY`. */
const FIRST_RETRY = 100;
const LONGEST_RETRY = 2000;

/**
 * Keeps a client connected. It connects, detects timeouts, and reconnects until the seat must have been lost.
 */
export class ServerLink {
  /** Whether the room has welcomed the current connection. */
  welcomed = false;
  closeReason: CloseReason | undefined;
  /** The error that `connect` rejected with, if that is how the latest attempt failed. */
  rejection: unknown;
  /** Made at the first welcome. */
  session: ClientSession | undefined;
  readonly token = this.settings.spectator ? undefined : (this.settings.token ?? newToken());

  /** The defaults, until the room has sent its own values. */
  private limits = DEFAULT_LIMITS;
  /** The current attempt to connect. Events from earlier attempts are ignored. */
  private attempt: { transport?: Transport } | undefined;
  private lastMessageAt = 0;
  private connectAt = -Infinity;
  private retryDelay = FIRST_RETRY;
  private tryingSince: number | undefined;

  constructor(
    readonly settings: ClientSettings,
    private readonly callbacks: CallbackQueue,
  ) {}

  /** Throws what `connect` throws. */
  update(now: number): void {
    if (this.attempt && now - this.lastMessageAt > this.limits.timeout) this.drop('timeout');
    if (!this.attempt && !this.closeReason && now >= this.connectAt) this.openConnection(now);
  }

  /** Discards the message while there is no connection. Before the welcome, send only a hello or a leave. */
  send(message: ClientMessage): void {
    const transport = this.attempt?.transport;
    if (transport && !succeeds(() => transport.send(toServer.encode(message)))) this.drop('disconnected');
  }

  /** Closes the current connection and sets the time of the next attempt to connect. */
  drop(reason: CloseReason): void {
    const now = this.settings.source.now();
    this.closeConnection(reason);
    this.connectAt = now + this.retryDelay;
    this.retryDelay = Math.min(2 * this.retryDelay, LONGEST_RETRY);
    // After this long, the room has noticed the lost connection and freed the seat.
    const seatLost = now - (this.tryingSince ?? now) > this.limits.timeout + this.limits.leaveAfter;
    if (seatLost) this.close('disconnected');
  }

  close(reason: CloseReason): void {
    this.closeReason ??= reason;
    this.closeConnection(reason);
  }

  private openConnection(now: number): void {
    const attempt: { transport?: Transport } = {};
    const isCurrent = (): boolean => this.attempt === attempt;
    const lost = (rejection?: unknown): void => {
      if (!isCurrent()) return;
      this.rejection = rejection;
      this.drop('disconnected');
    };
    const fail = (error: unknown): void => {
      this.callbacks.fail(error);
      this.close('error');
    };
    const open = (transport: Transport): void => {
      attempt.transport = checkTransport('The result of connect()', transport);
      transport.listen(
        (bytes) => isCurrent() && this.receive(bytes),
        () => lost(),
      );
      if (isCurrent()) this.sendHello();
      else succeeds(() => transport.close('left'));
    };
    this.attempt = attempt;
    this.rejection = undefined;
    this.lastMessageAt = now;
    this.tryingSince ??= now;
    // Called through a variable, so that the user's function does not get this object as its `this`.
    const { connect } = this.settings;
    const result = connect();
    if (isThenable(result)) result.then(open, lost).catch(fail);
    else open(result);
  }

  private sendHello(): void {
    const seated = this.session !== undefined || this.settings.token !== undefined;
    this.send({
      type: 'hello',
      version: PROTOCOL_VERSION,
      role: this.settings.spectator ? SPECTATE : seated ? RESUME : JOIN,
      have: this.session?.rollback.received ?? 0,
      token: Uint8Array.from(this.token?.match(/../g) ?? [], (digits) => Number.parseInt(digits, 16)),
    });
  }

  private receive(bytes: Uint8Array): void {
    this.lastMessageAt = this.settings.source.now();
    const reason = this.handle(toClient.decode(bytes));
    // 'full' is worth a retry for a spectator who is reconnecting: its own old connection may hold the last
    // place until the room notices that it is lost.
    const worthRetrying =
      reason === 'timeout' || reason === 'slow-reader' || (reason === 'full' && this.session);
    if (worthRetrying) this.drop(reason);
    else if (reason) this.close(reason);
    else this.session?.sendPingAndUpload(this.lastMessageAt);
  }

  private handle(message: ServerMessage | undefined): CloseReason | undefined {
    if (message?.type === 'bye') return CLOSE_REASONS[message.reason] ?? 'version';
    // The first message must be a welcome, and no later message may be one.
    if (message === undefined || this.welcomed === (message.type === 'welcome')) return 'malformed';
    return message.type === 'welcome'
      ? this.onWelcome(message)
      : this.session?.receive(message, this.lastMessageAt);
  }

  private onWelcome(welcome: Message<'welcome'>): CloseReason | undefined {
    if (!succeeds(() => checkRoomConfig(welcome))) return 'malformed';
    if (this.settings.spectator ? welcome.player !== NO_SEAT : welcome.player >= welcome.players)
      return 'malformed';
    this.welcomed = true;
    this.retryDelay = FIRST_RETRY;
    this.tryingSince = undefined;
    const { state: _, ...config } = welcome;
    this.limits = config;
    this.session ??= new ClientSession(config, this.settings, this, this.callbacks);
    return this.session.config.match === welcome.match ? this.session.onWelcome(welcome) : 'ended';
  }

  private closeConnection(reason: CloseReason): void {
    const transport = this.attempt?.transport;
    this.attempt = undefined;
    this.welcomed = false;
    if (transport) succeeds(() => transport.close(reason));
  }
}

/** The client chooses its token, so that it finds its seat again even if the connection breaks before the welcome. */
function newToken(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(TOKEN_SIZE));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
