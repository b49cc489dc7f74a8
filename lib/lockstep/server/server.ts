import { checkInteger } from '../../checks/arguments.js';
import { Callbacks } from '../callbacks.js';
import { checkTransport, type Transport } from '../transport/transport.js';
import { Room } from './room.js';
import { checkServerOptions, type LockstepServerOptions } from './server-options.js';

/**
 * One room of a lockstep game. It owns the tick, relays inputs and never waits for a player. It runs no
 * simulation and trusts no client.
 */
export class LockstepServer implements Disposable {
  readonly #callbacks: Callbacks;
  readonly #room: Room;

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: LockstepServerOptions) {
    const settings = checkServerOptions(options);
    this.#callbacks = new Callbacks(settings.onError);
    this.#room = new Room(settings, this.#callbacks);
  }

  /** Ticks per second. */
  get hz(): number {
    return this.#room.rules.hz;
  }

  /** Whether `minPlayers` have come and the match has begun. */
  get started(): boolean {
    return this.#room.clock.started;
  }

  /** How many ticks have been sent out. */
  get tick(): number {
    return this.#room.match.tick;
  }

  /** Takes over a new connection, of a player or a spectator. Throws a `TypeError` unless it is a `Transport`. */
  accept(transport: Transport): void {
    this.#room.accept(checkTransport('transport', transport));
  }

  /** Sends the ticks that are due. Call it at least `hz` times a second. Without `onError`, it throws what listeners threw. */
  update(): void {
    if (!this.#room.ended) this.#room.update();
    this.#callbacks.flush();
  }

  /** Frees a seat from the next tick, and returns whether it was taken. Throws unless `player` numbers a seat. */
  remove(player: number): boolean {
    const { seats } = this.#room.match;
    const seat = seats[checkInteger('player', player, 0, seats.length - 1)];
    if (!seat.token || this.#room.ended) return false;
    this.#room.vacate(seat, 'removed');
    return true;
  }

  /** Ends the match: finishes the replay and closes every connection. Throws as `update()` does. */
  dispose(): void {
    this.#room.end();
    this.#callbacks.flush();
  }

  /** The same as `dispose()`. */
  [Symbol.dispose](): void {
    this.dispose();
  }
}
