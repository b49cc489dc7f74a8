import type { TimeSource } from '../../clock/time-source.js';
import { checkTransport, type Transport, tryClose, trySend } from '../transport/transport.js';
import {
  CLOSE_REASONS,
  type ClientMessage,
  type CloseReason,
  type ServerMessage,
  toClient,
  toServer,
} from '../wire/messages.js';
import { DEFAULT_LEAVE_AFTER, DEFAULT_TIMEOUT } from '../wire/rules.js';

/** Milliseconds before the first retry. Each further one waits twice as long, up to the last figure. */
const FIRST_RETRY = 100;
const LONGEST_RETRY = 2000;

export interface LinkHost {
  hello(): ClientMessage;
  /** Returns why the link must close, if it must. */
  receive(message: Exclude<ServerMessage, { type: 'bye' }>, now: number): CloseReason | undefined;
  /** Hears what was wrong with `connect`. */
  fail(error: unknown): void;
}

/** Keeps a client connected: it dials, notices silence, and dials again until that is hopeless. */
export class Link {
  /** Whether the room has welcomed the current connection. */
  welcomed = false;
  closeReason: CloseReason | undefined;
  /** Why the latest try failed, if `connect` was rejected. */
  rejection: unknown;
  /** The room's, once they are known. */
  limits = { timeout: DEFAULT_TIMEOUT, leaveAfter: DEFAULT_LEAVE_AFTER };

  readonly #connect: () => Transport | Promise<Transport>;
  readonly #source: TimeSource;
  readonly #host: LinkHost;
  /** The current try. Events of any other are stale. */
  #attempt: { transport?: Transport } | undefined;
  #heardAt = 0;
  #dialAt = -Infinity;
  #retryDelay = FIRST_RETRY;
  #tryingSince: number | undefined;
  #hadPlace = false;

  constructor(connect: () => Transport | Promise<Transport>, source: TimeSource, host: LinkHost) {
    this.#connect = connect;
    this.#source = source;
    this.#host = host;
  }

  update(now: number): void {
    if (this.#attempt && now - this.#heardAt > this.limits.timeout) this.drop('timeout');
    if (!this.#attempt && !this.closeReason && now >= this.#dialAt) this.#dial(now);
  }

  /** Does nothing between connections. */
  send(message: ClientMessage): void {
    if (this.welcomed) this.#transmit(message);
  }

  /** Gives up this connection for another. */
  drop(reason: CloseReason): void {
    const now = this.#source.now();
    this.#hangUp(reason);
    this.#dialAt = now + this.#retryDelay;
    this.#retryDelay = Math.min(2 * this.#retryDelay, LONGEST_RETRY);
    // By then the room has noticed the loss and given the seat away.
    const hopeless = now - (this.#tryingSince ?? now) > this.limits.timeout + this.limits.leaveAfter;
    if (hopeless) this.close('disconnected');
  }

  leave(): void {
    this.#transmit({ type: 'leave' });
    this.close('left');
  }

  close(reason: CloseReason): void {
    this.closeReason ??= reason;
    this.#hangUp(reason);
  }

  #dial(now: number): void {
    const attempt: { transport?: Transport } = {};
    const ifCurrent = (action: () => void): void => {
      if (this.#attempt === attempt) action();
    };
    const lost = (): void => ifCurrent(() => this.drop('disconnected'));
    const rejected = (error: unknown): void =>
      ifCurrent(() => {
        this.rejection = error;
        lost();
      });
    const fail = (error: unknown): void => {
      this.#host.fail(error);
      this.close('error');
    };
    const open = (transport: Transport): void => {
      attempt.transport = checkTransport('The result of connect()', transport);
      transport.listen((bytes) => ifCurrent(() => this.#receive(bytes)), lost);
      if (this.#attempt === attempt) this.#transmit(this.#host.hello());
      else tryClose(transport, 'left');
    };
    this.#attempt = attempt;
    this.rejection = undefined;
    this.#heardAt = now;
    this.#tryingSince ??= now;
    try {
      const result = this.#connect();
      if (isPromise(result)) result.then(open, rejected).catch(fail);
      else open(result);
    } catch (error) {
      fail(error);
    }
  }

  #receive(bytes: Uint8Array): void {
    this.#heardAt = this.#source.now();
    const reason = this.#handle(toClient.decode(bytes));
    // A returning spectator may find its place held by its own last connection, until the room notices the loss.
    const passing = reason === 'timeout' || reason === 'slow-reader' || (reason === 'full' && this.#hadPlace);
    if (passing) this.drop(reason);
    else if (reason) this.close(reason);
  }

  #handle(message: ServerMessage | undefined): CloseReason | undefined {
    if (message?.type === 'bye') return CLOSE_REASONS[message.reason] ?? 'version';
    // A welcome comes first, and only then.
    if (message === undefined || this.welcomed === (message.type === 'welcome')) return 'malformed';
    this.welcomed = true;
    this.#hadPlace = true;
    this.#retryDelay = FIRST_RETRY;
    this.#tryingSince = undefined;
    return this.#host.receive(message, this.#heardAt);
  }

  #transmit(message: ClientMessage): void {
    const transport = this.#attempt?.transport;
    if (transport && !trySend(transport, toServer.encode(message))) this.drop('disconnected');
  }

  #hangUp(reason: CloseReason): void {
    const transport = this.#attempt?.transport;
    this.#attempt = undefined;
    this.welcomed = false;
    if (transport) tryClose(transport, reason);
  }
}

/** Of any realm, as an Electron preload script's is not the page's. */
function isPromise(value: Transport | Promise<Transport>): value is Promise<Transport> {
  return typeof (value as Promise<Transport> | undefined)?.then === 'function';
}
