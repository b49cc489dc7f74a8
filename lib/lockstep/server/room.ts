import type { TimeSource } from '../../clock/time-source.js';
import { sameBytes } from '../bytes.js';
import type { Callbacks } from '../callbacks.js';
import type { Transport } from '../transport/transport.js';
import {
  type ClientMessage,
  type CloseReason,
  JOIN,
  type Message,
  NO_SEAT,
  SPECTATE,
  toClient,
} from '../wire/messages.js';
import { type Rules, TOKEN_SIZE } from '../wire/rules.js';
import { Connection, type ConnectionHost } from './connection.js';
import { Match, type StartingPoint } from './match.js';
import type { Seat } from './seat.js';
import type { ServerSettings } from './server-options.js';
import { TickClock } from './tick-clock.js';

/** Connections that have yet to say hello, beyond one for each place in the room. */
const SPARE_STRANGERS = 64;
/** Milliseconds between checks of the time limits. */
const INSPECT_EVERY = 100;
/** Leaves room for the inputs' lead below 2^32. */
const LAST_TICK = 0xffff_0000;

/** Decides who may be in a match, and routes what they send. */
export class Room implements ConnectionHost {
  readonly rules: Rules;
  readonly source: TimeSource;
  readonly match: Match;
  readonly clock: TickClock;
  ended = false;

  readonly #settings: ServerSettings;
  readonly #callbacks: Callbacks;
  readonly #strangers = new Set<Connection>();
  #accepted = 0;
  #uninspected = 0;
  #unprompted = 0;

  constructor(settings: ServerSettings, callbacks: Callbacks) {
    this.rules = settings.rules;
    this.source = settings.source;
    this.match = new Match(settings, callbacks);
    this.clock = new TickClock(settings.source, settings.rules.hz);
    this.#settings = settings;
    this.#callbacks = callbacks;
  }

  accept(transport: Transport): void {
    const connection = new Connection(this, transport, this.#accepted++);
    this.#strangers.add(connection);
    connection.listen();
    if (this.ended) connection.close('ended');
    // The oldest goes and not the newest, or idle sockets could lock a returning player out.
    const [oldest] = this.#strangers;
    const places = this.rules.players + this.#settings.maxSpectators;
    if (this.#strangers.size > places + SPARE_STRANGERS) oldest.close('timeout');
  }

  update(): void {
    const { clock, match } = this;
    this.#uninspected += clock.update();
    if (this.#uninspected >= INSPECT_EVERY) this.#inspect();
    if (!clock.started && this.#connectedPlayers() >= this.#settings.minPlayers) clock.start();
    for (const due = Math.floor(clock.position); match.tick < due; ) match.step();
    if (match.tick >= LAST_TICK) this.end();
  }

  vacate(seat: Seat, reason: CloseReason): void {
    seat.vacate();
    seat.connection?.close(reason);
    this.#callbacks.post(this.#settings.onLeave, seat.player);
  }

  end(): void {
    if (this.ended) return;
    this.ended = true;
    this.match.end();
    for (const connection of [...this.#strangers, ...this.match.audience]) connection.close('ended');
  }

  receive(connection: Connection, message: ClientMessage): CloseReason | undefined {
    const { seat } = connection;
    const { match } = this;
    if (this.ended) return 'ended';
    if (this.#strangers.has(connection)) {
      return message.type === 'hello' ? this.#admit(connection, message) : 'malformed';
    }
    switch (message.type) {
      case 'input':
        return seat ? seat.enqueue(message, match.tick) : 'malformed';
      case 'ping':
        return this.#answer(connection, message);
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
    this.#strangers.delete(connection);
    const admitted = this.match.audience.delete(connection);
    if (seat) seat.connection = undefined;
    // An ended room may never be updated again, so calls for latecomers would only pile up.
    if (this.ended && !admitted) return;
    this.#callbacks.post(this.#settings.onDisconnect, seat?.player, reason);
  }

  #admit(connection: Connection, { role, have, token }: Message<'hello'>): CloseReason | undefined {
    const { match } = this;
    if (role > SPECTATE || token.length !== (role === SPECTATE ? 0 : TOKEN_SIZE)) return 'malformed';
    let seat: Seat | undefined;
    if (role === SPECTATE) {
      if (match.audience.size - this.#connectedPlayers() >= this.#settings.maxSpectators) return 'full';
    } else {
      seat = match.seats.find((held) => held.token && sameBytes(held.token, token));
      if (role === JOIN) seat ??= match.seats.find((free) => !free.token);
      if (!seat) return role === JOIN ? 'full' : 'bad-token';
      // A hello held up on a connection since given up must not throw out the one that took over.
      if (seat.connection && seat.connection.serial > connection.serial) return 'replaced';
    }
    // Those ticks are of an earlier match at this address.
    if (have > match.tick) return 'ended';
    const start = match.startingPoint(have);
    if (!start) return 'no-snapshot';

    if (seat) {
      if (!seat.token) {
        seat.take(token, match.tick);
        this.#callbacks.post(this.#settings.onJoin, seat.player, connection.transport);
      }
      if (start.state || have === 0) match.referee.pardon(seat);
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
    this.#strangers.delete(connection);
    match.audience.add(connection);
    connection.received = match.tick;
    connection.greetingSize = frames.length + (state?.length ?? 0);
    connection.send(
      toClient.encode({
        type: 'welcome',
        ...this.rules,
        match: match.id,
        player: connection.seat?.player ?? NO_SEAT,
        live: match.tick,
        from: ticks,
        hasState: state ? 1 : 0,
        state: state ?? new Uint8Array(0),
      }),
    );
    if (frames.length > 0) connection.send(toClient.encode({ type: 'frames', frames }));
  }

  #answer(connection: Connection, ping: Message<'ping'>): CloseReason | undefined {
    const { tick, referee } = this.match;
    if (ping.received > tick) return 'far-future';
    connection.received = Math.max(connection.received ?? 0, ping.received);
    const { position } = this.clock;
    const ticks = Math.floor(position);
    connection.send(toClient.encode({ type: 'pong', ticks, fraction: (position - ticks) * 65536 }));
    return connection.seat && referee.report(connection.seat, ping, tick);
  }

  #inspect(): void {
    const elapsed = this.#uninspected;
    const { seats, audience, tick } = this.match;
    this.#uninspected = 0;
    for (const connection of this.#strangers) connection.inspect(elapsed, tick);
    for (const connection of audience) connection.inspect(elapsed, tick);
    if (!this.clock.started) this.#prompt(elapsed);
    for (const seat of seats) {
      if (!seat.token || seat.connection) continue;
      if (seat.goneFor >= this.rules.leaveAfter) this.vacate(seat, 'timeout');
      seat.goneFor += elapsed;
    }
  }

  /** A hidden window pings only when a message wakes it, and before the start no ticks come to do that. */
  #prompt(elapsed: number): void {
    this.#unprompted += elapsed;
    if (this.#unprompted < this.rules.timeout / 4) return;
    this.#unprompted = 0;
    this.match.broadcast(toClient.encode({ type: 'frames', frames: new Uint8Array(0) }));
  }

  #connectedPlayers(): number {
    return this.match.seats.filter((seat) => seat.connection).length;
  }
}
