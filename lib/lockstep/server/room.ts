import type { TimeSource } from '../../clock/time-source.js';
import { copyOf, sameBytes } from '../bytes.js';
import type { CallbackQueue } from '../callback-queue.js';
import {
  type ClientMessage,
  type CloseReason,
  JOIN,
  type Message,
  NO_SEAT,
  SPECTATE,
  toClient,
} from '../protocol/messages.js';
import { type RoomConfig, TOKEN_SIZE } from '../protocol/room-config.js';
import type { Transport } from '../transport/transport.js';
import { Connection, type ConnectionHost } from './connection.js';
import { Match, type StartingPoint } from './match.js';
import type { Seat } from './seat.js';
import type { ServerSettings } from './server-options.js';

/**
 * How many connections may be waiting to send their hello, in addition to one for each seat and spectator.
 */
const SPARE_PENDING = 64;
/** Milliseconds between checks of the time limits. */
const CHECK_EVERY = 100;
/** The match ends here, so that even an input that is sent ahead has a tick number below 2^32. */
const LAST_TICK = 0xffff_0000;
const MAX_FORMER_TOKENS = 1024;

/** Decides who may join a match, and routes their messages. */
export class Room implements ConnectionHost {
  readonly config: RoomConfig;
  readonly source: TimeSource;
  readonly match: Match;
  readonly clock: TickClock;
  started = false;
  ended = false;

  readonly #settings: ServerSettings;
  readonly #callbacks: CallbackQueue;
  /** The connections that have not been welcomed yet. */
  readonly #pending = new Set<Connection>();
  /** The tokens of the last players who left. Any other unknown token is from another match. */
  readonly #formerTokens = new Set<string>();
  #paused = false;
  #accepted = 0;
  #sinceCheck = 0;
  #sinceKeepAlive = 0;

  constructor(settings: ServerSettings, callbacks: CallbackQueue) {
    this.config = settings.config;
    this.source = settings.source;
    this.match = new Match(settings, callbacks);
    this.clock = new TickClock(settings.source, settings.config.hz);
    this.#settings = settings;
    this.#callbacks = callbacks;
  }

  accept(transport: Transport): void {
    const connection = new Connection(this, transport, this.#accepted++);
    this.#pending.add(connection);
    connection.listen();
    if (this.ended) connection.close('ended');
    // Close the oldest connection and not the newest. Otherwise idle sockets could lock out a returning
    // player.
    const [oldest] = this.#pending;
    const places = this.config.players + this.#settings.maxSpectators;
    if (this.#pending.size > places + SPARE_PENDING) oldest.close('timeout');
  }

  update(): void {
    const { clock, match } = this;
    this.#sinceCheck += clock.update();
    if (this.#sinceCheck >= CHECK_EVERY) this.#checkTimeouts();
    this.#admitWaiting();
    if (this.#paused) match.desyncDetector.update(match.tick);
    else if (!clock.running && (this.started || this.#connectedPlayers() >= this.#settings.minPlayers)) {
      this.started = true;
      clock.start();
    }
    for (const due = Math.floor(clock.position); match.tick < due; ) match.step();
    if (match.tick >= LAST_TICK) this.end();
  }

  pause(): void {
    if (this.#paused) return;
    this.#paused = true;
    this.clock.stop();
    this.match.broadcast(noFrames());
  }

  resume(): void {
    this.#paused = false;
  }

  /** Frees a seat, and closes its player's connection with `reason`. */
  vacate(seat: Seat, reason: CloseReason): void {
    const [oldest] = this.#formerTokens.add(String(seat.token));
    if (this.#formerTokens.size > MAX_FORMER_TOKENS) this.#formerTokens.delete(oldest);
    seat.vacate();
    seat.connection?.close(reason);
    this.#callbacks.post(this.#settings.onLeave, seat.player);
  }

  end(): void {
    if (this.ended) return;
    this.ended = true;
    this.match.end();
    for (const connection of [...this.#pending, ...this.match.members]) connection.close('ended');
  }

  receive(connection: Connection, message: ClientMessage): CloseReason | undefined {
    const { seat } = connection;
    const { match } = this;
    if (this.ended) return 'ended';
    if (this.#pending.has(connection)) {
      return message.type === 'hello' && !connection.hello ? this.#admit(connection, message) : 'malformed';
    }
    switch (message.type) {
      case 'input':
        return seat ? seat.enqueue(message, match.tick) : 'malformed';
      case 'ping':
        return this.#onPing(connection, message);
      case 'vouch':
        return seat ? match.snapshots.vouch(seat, message, match.tick) : 'malformed';
      case 'upload':
        return match.snapshots.receive(connection, message.part);
      case 'leave':
        if (seat) this.vacate(seat, 'left');
        return 'left';
      case 'hello':
        return 'malformed';
    }
  }

  closed(connection: Connection, reason: CloseReason): void {
    const { seat } = connection;
    this.#pending.delete(connection);
    const admitted = this.match.members.delete(connection);
    if (seat) seat.connection = undefined;
    // A room that has ended may never be updated again, so calls queued for late connections would pile up.
    if (this.ended && !admitted) return;
    this.#callbacks.post(this.#settings.onDisconnect, seat?.player, reason);
  }

  #admitWaiting(): void {
    for (const connection of this.#pending) {
      const reason = connection.hello && this.#admit(connection, connection.hello);
      if (reason) connection.close(reason);
    }
  }

  #admit(connection: Connection, hello: Message<'hello'>): CloseReason | undefined {
    const { role, have, token } = hello;
    const { match } = this;
    if (role > SPECTATE || token.length !== (role === SPECTATE ? 0 : TOKEN_SIZE)) return 'malformed';
    // The client has more ticks than this match, so they are from an earlier match at the same address.
    if (have > match.tick) return 'ended';
    let seat: Seat | undefined;
    if (role === SPECTATE) {
      if (match.members.size - this.#connectedPlayers() >= this.#settings.maxSpectators) return 'full';
    } else {
      seat = match.seats.find((held) => held.token && sameBytes(held.token, token));
      if (role === JOIN) seat ??= match.seats.find((free) => !free.token);
      if (!seat && role === JOIN) return 'full';
      if (!seat) return have > 0 && !this.#formerTokens.has(String(copyOf(token))) ? 'ended' : 'bad-token';
      // A delayed hello on an old connection must not replace the player's newer connection.
      if (seat.connection && seat.connection.serial > connection.serial) return 'replaced';
    }
    const start = match.startingPoint(have);
    if (!start) {
      connection.hello = { ...hello, token: copyOf(token) };
      return match.snapshots.request(seat, match.tick) ? undefined : 'no-snapshot';
    }

    if (seat) {
      if (!seat.token) {
        seat.take(token, match.tick);
        this.#callbacks.post(this.#settings.onJoin, seat.player, connection.transport);
      }
      if (start.state || have === 0) match.desyncDetector.resetPlayer(seat);
      seat.connection?.close('replaced');
      seat.attach(connection);
      connection.seat = seat;
    }
    this.#welcome(connection, start);
    return undefined;
  }

  #welcome(connection: Connection, { ticks, state }: StartingPoint): void {
    const { match } = this;
    const frames = match.history.since(ticks);
    this.#pending.delete(connection);
    match.members.add(connection);
    connection.received = match.tick;
    connection.welcomeSize = frames.length + (state?.length ?? 0);
    connection.send(
      toClient.encode({
        type: 'welcome',
        ...this.config,
        match: match.id,
        player: connection.seat?.player ?? NO_SEAT,
        live: match.tick,
        from: ticks,
        hasState: state ? 1 : 0,
        state: state ?? new Uint8Array(0),
      }),
    );
    if (frames.length > 0) connection.send(toClient.encode({ type: 'frames', frames }));
    if (this.started && !this.clock.running) connection.send(noFrames());
  }

  #onPing(connection: Connection, ping: Message<'ping'>): CloseReason | undefined {
    const { tick, desyncDetector } = this.match;
    if (ping.received > tick) return 'far-future';
    connection.received = Math.max(connection.received ?? 0, ping.received);
    const { position } = this.clock;
    const ticks = Math.floor(position);
    connection.send(toClient.encode({ type: 'pong', ticks, fraction: (position - ticks) * 65536 }));
    return connection.seat && desyncDetector.report(connection.seat, ping, tick);
  }

  #checkTimeouts(): void {
    const elapsed = this.#sinceCheck;
    const { seats, members, tick } = this.match;
    this.#sinceCheck = 0;
    for (const connection of this.#pending) connection.checkTimeouts(elapsed, tick);
    for (const connection of members) connection.checkTimeouts(elapsed, tick);
    if (!this.clock.running) this.#sendKeepAlive(elapsed);
    for (const seat of seats) {
      if (!seat.token || seat.connection) continue;
      if (seat.disconnectedFor >= this.config.leaveAfter) this.vacate(seat, 'timeout');
      seat.disconnectedFor += elapsed;
    }
  }

  /**
   * A hidden window sends a ping only when a message wakes it. While there are no ticks to wake it, the room
   * sends empty messages.
   */
  #sendKeepAlive(elapsed: number): void {
    this.#sinceKeepAlive += elapsed;
    if (this.#sinceKeepAlive < this.config.timeout / 4) return;
    this.#sinceKeepAlive = 0;
    this.match.broadcast(noFrames());
  }

  #connectedPlayers(): number {
    return this.match.seats.filter((seat) => seat.connection).length;
  }
}

/** The message that tells a client that the room is making no ticks. */
function noFrames(): Uint8Array {
  return toClient.encode({ type: 'frames', frames: new Uint8Array(0) });
}

/**
 * The most milliseconds that count between two updates, so that a suspended process does not send a flood of
 * ticks.
 */
const MAX_GAP = 1000;
/**
 * In ticks. If the host's loop runs at the room's rate, each tick would be due exactly at a frame, and jitter
 * would decide which frame sends it. This offset moves the due times away from the frames.
 */
const HEAD_START = 1 / 8;

/** A room's time, in ticks since the start. */
class TickClock {
  readonly #source: TimeSource;
  readonly #period: number;
  #updatedAt: number;
  /** The local time of position 0. Undefined while the clock is stopped. */
  #origin: number | undefined;
  #startPosition = HEAD_START;

  constructor(source: TimeSource, hz: number) {
    this.#source = source;
    this.#period = 1000 / hz;
    this.#updatedAt = source.now();
  }

  get running(): boolean {
    return this.#origin !== undefined;
  }

  /** The time in ticks, with a fraction. It is 0 while stopped. Tick n is made when this reaches n + 1. */
  get position(): number {
    if (this.#origin === undefined) return 0;
    return (Math.min(this.#source.now(), this.#updatedAt + MAX_GAP) - this.#origin) / this.#period;
  }

  start(): void {
    this.#origin = this.#updatedAt - this.#startPosition * this.#period;
  }

  /** Stops at the position of the last update. `start` continues from there. */
  stop(): void {
    if (this.#origin !== undefined) this.#startPosition = (this.#updatedAt - this.#origin) / this.#period;
    this.#origin = undefined;
  }

  /** Returns the milliseconds since the last update, up to `MAX_GAP`. */
  update(): number {
    const now = this.#source.now();
    const gap = now - this.#updatedAt;
    this.#updatedAt = now;
    if (gap > MAX_GAP && this.#origin !== undefined) this.#origin += gap - MAX_GAP;
    return Math.min(gap, MAX_GAP);
  }
}
