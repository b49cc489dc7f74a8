import { badType, checkInteger } from '../../checks/arguments.js';
import { copyOf, sameBytes } from '../bytes.js';
import { CallbackQueue } from '../callback-queue.js';
import {
  type ClientMessage,
  type CloseReason,
  JOIN,
  type Message,
  NO_SEAT,
  SPECTATE,
} from '../protocol/messages.js';
import { TOKEN_SIZE } from '../protocol/room-config.js';
import { checkTransport, type Transport } from '../transport/transport.js';
import { Connection } from './connection.js';
import { Match, NO_FRAMES } from './match.js';
import type { Seat } from './seat.js';
import { checkServerOptions, type LockstepServerOptions, type ServerSettings } from './server-options.js';

/** How many connections may be waiting to send their hello, in addition to one for each seat and spectator. */
const SPARE_PENDING = 64;
/** Milliseconds between checks of the time limits. */
const CHECK_EVERY = 100;
/** The match ends here, so that even an input that is sent ahead has a tick number below 2^32. */
const LAST_TICK = 0xffff_0000;
const MAX_FORMER_TOKENS = 1024;

/**
 * One room of a lockstep game. The server decides when each tick happens, relays the inputs, and never waits
 * for a player. It runs no simulation and trusts no client. Its memory does not grow with the length of the match.
 *
 * @example
 * const server = new LockstepServer({ players: 4, inputSize: 1 });
 * sockets.on('connection', (socket) => server.accept(webSocketTransport(socket)));
 * loop.addSystem({ update: () => server.update() });
 */
export class LockstepServer implements Disposable {
  readonly #settings: ServerSettings;
  readonly #callbacks: CallbackQueue;
  readonly #match: Match;
  /** The connections that have not been welcomed yet. */
  readonly #pending = new Set<Connection>();
  /** The tokens of the last players who left. Any other unknown token is from another match. */
  readonly #formerTokens = new Set<string>();
  #started = false;
  #paused = false;
  #ended = false;
  #sinceCheck = 0;
  #sinceKeepAlive = 0;

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: LockstepServerOptions) {
    this.#settings = checkServerOptions(options);
    this.#callbacks = new CallbackQueue(options.onError);
    this.#match = new Match(this.#settings, this.#callbacks);
  }

  /** Ticks per second. */
  get hz(): number {
    return this.#settings.hz;
  }

  /** Whether the match has started, which happens when `minPlayers` are connected. */
  get started(): boolean {
    return this.#started;
  }

  /** How many ticks have been sent out. */
  get tick(): number {
    return this.#match.tick;
  }

  /**
   * Takes over a new connection from a player or a spectator. Throws a `TypeError` unless it is a
   * `Transport` that has a `bufferedAmount`.
   */
  accept(transport: Transport): void {
    const { bufferedAmount } = checkTransport('transport', transport);
    if (!Number.isFinite(bufferedAmount)) {
      const expected = 'the number of unsent bytes, so that the room can close a client that does not read';
      badType('transport.bufferedAmount', expected, bufferedAmount);
    }
    const connection = new Connection(transport, this.#settings, (reason) =>
      this.#onClosed(connection, reason),
    );
    this.#pending.add(connection);
    connection.listen((message) => this.#receive(connection, message));
    if (this.#ended) connection.close('ended');
    // Close the oldest connection and not the newest. Otherwise idle sockets could lock out a returning player.
    const [oldest] = this.#pending;
    const { players, maxSpectators } = this.#settings;
    if (this.#pending.size > players + maxSpectators + SPARE_PENDING) oldest.close('timeout');
  }

  /**
   * Sends the ticks that are due. Call it at least `hz` times a second. After a long gap, it catches up by at
   * most one second. Without `onError`, it throws the errors of the listeners.
   */
  update(): void {
    if (!this.#ended) this.#run();
    this.#callbacks.flush();
  }

  /**
   * Stops making ticks until `resume()`. Before the match has started, this delays its start. Keep calling
   * `update()`: clients stay connected and may join, and `timeout` and `leaveAfter` keep counting. A replay does
   * not contain the pause. Does nothing if the room is already paused or has ended.
   *
   * @example
   * const server = new LockstepServer({
   *   players: 2,
   *   inputSize: 1,
   *   onLeave: () => server.pause(),
   *   onJoin: () => server.resume(),
   * });
   */
  pause(): void {
    if (this.#paused) return;
    this.#paused = true;
    this.#match.running = false;
    this.#match.broadcast(NO_FRAMES);
  }

  /** Continues a paused match from the next `update()`. Does nothing if the room is not paused. */
  resume(): void {
    this.#paused = false;
  }

  /**
   * Removes a player, so that the seat is free from the next tick. Returns false if the seat was already free
   * or the match has ended. Throws a `TypeError` or `RangeError` unless `player` is the number of a seat.
   */
  remove(player: number): boolean {
    const { seats } = this.#match;
    const seat = seats[checkInteger('player', player, 0, seats.length - 1)];
    if (!seat.token || this.#ended) return false;
    this.#vacate(seat, 'removed');
    return true;
  }

  /**
   * Ends the match, finishes the replay and closes every connection. Connected clients stop on its last tick.
   * Without `onError`, it throws the errors of the listeners.
   */
  dispose(): void {
    if (!this.#ended) {
      this.#ended = true;
      this.#match.end();
      for (const connection of [...this.#pending, ...this.#match.members]) connection.close('ended');
    }
    this.#callbacks.flush();
  }

  /** The same as `dispose()`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  #run(): void {
    const match = this.#match;
    this.#sinceCheck += match.passTime();
    if (this.#sinceCheck >= CHECK_EVERY) this.#checkTimeouts();
    for (const connection of this.#pending) {
      const reason = connection.hello && this.#admit(connection, connection.hello);
      if (reason) connection.close(reason);
    }
    if (this.#paused) match.desyncDetector.update(match.tick);
    else this.#started ||= this.#connectedPlayers() >= this.#settings.minPlayers;
    match.running = this.#started && !this.#paused;
    match.makeTicks();
    if (match.tick >= LAST_TICK) this.dispose();
  }

  /** Handles a message. Returns a reason if the connection must close. */
  #receive(connection: Connection, message: ClientMessage): CloseReason | undefined {
    const { seat } = connection;
    const { tick, snapshots } = this.#match;
    if (this.#ended) return 'ended';
    if (this.#pending.has(connection)) {
      return message.type === 'hello' && !connection.hello ? this.#admit(connection, message) : 'malformed';
    }
    if (message.type === 'input' && seat) return seat.enqueue(message, tick);
    if (message.type === 'ping') return this.#onPing(connection, message);
    if (message.type === 'vouch' && seat) return snapshots.vouch(seat, message, tick);
    if (message.type === 'upload') return snapshots.receive(connection, message.part);
    if (message.type !== 'leave') return 'malformed';
    if (seat) this.#vacate(seat, 'left');
    return 'left';
  }

  #admit(connection: Connection, hello: Message<'hello'>): CloseReason | undefined {
    const { role, have, token } = hello;
    const match = this.#match;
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
      if (!seat) return have > 0 && !this.#formerTokens.has(token.join()) ? 'ended' : 'bad-token';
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
      seat.attach(connection);
    }
    this.#welcome(connection, start.ticks, start.state);
    return undefined;
  }

  #welcome(connection: Connection, from: number, state: Uint8Array | undefined): void {
    const match = this.#match;
    const frames = match.framesSince(from);
    this.#pending.delete(connection);
    match.members.add(connection);
    connection.received = match.tick;
    connection.welcomeSize = frames.length + (state?.length ?? 0);
    connection.send({
      ...this.#settings,
      type: 'welcome',
      match: match.id,
      player: connection.seat?.player ?? NO_SEAT,
      live: match.tick,
      from,
      hasState: state ? 1 : 0,
      state: state ?? new Uint8Array(0),
    });
    if (frames.length > 0) connection.send({ type: 'frames', frames });
    if (this.#started && !match.running) connection.send(NO_FRAMES);
  }

  #onPing(connection: Connection, ping: Message<'ping'>): CloseReason | undefined {
    const { tick, position, desyncDetector } = this.#match;
    if (ping.received > tick) return 'far-future';
    connection.received = Math.max(connection.received ?? 0, ping.received);
    connection.send({ type: 'pong', ticks: Math.floor(position), fraction: (position % 1) * 65536 });
    return connection.seat && desyncDetector.report(connection.seat, ping, tick);
  }

  #onClosed(connection: Connection, reason: CloseReason): void {
    const { seat } = connection;
    this.#pending.delete(connection);
    const admitted = this.#match.members.delete(connection);
    if (seat) seat.connection = undefined;
    // A room that has ended may never be updated again, so calls queued for late connections would pile up.
    if (this.#ended && !admitted) return;
    this.#callbacks.post(this.#settings.onDisconnect, seat?.player, reason);
  }

  /** Frees a seat, and closes its player's connection with `reason`. */
  #vacate(seat: Seat, reason: CloseReason): void {
    const [oldest] = this.#formerTokens.add(String(seat.token));
    if (this.#formerTokens.size > MAX_FORMER_TOKENS) this.#formerTokens.delete(oldest);
    seat.vacate();
    seat.connection?.close(reason);
    this.#callbacks.post(this.#settings.onLeave, seat.player);
  }

  #checkTimeouts(): void {
    const elapsed = this.#sinceCheck;
    const { seats, members, tick, running } = this.#match;
    this.#sinceCheck = 0;
    for (const connection of [...this.#pending, ...members]) connection.checkTimeouts(elapsed, tick);
    // A hidden window pings only when a message wakes it. While there are no ticks to wake it, send empty messages.
    if (!running) this.#sinceKeepAlive += elapsed;
    if (this.#sinceKeepAlive >= this.#settings.timeout / 4) {
      this.#sinceKeepAlive = 0;
      this.#match.broadcast(NO_FRAMES);
    }
    for (const seat of seats) {
      if (!seat.token || seat.connection) continue;
      if (seat.disconnectedFor >= this.#settings.leaveAfter) this.#vacate(seat, 'timeout');
      seat.disconnectedFor += elapsed;
    }
  }

  #connectedPlayers(): number {
    return this.#match.seats.filter((seat) => seat.connection).length;
  }
}
