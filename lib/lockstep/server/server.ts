import { badType, checkInteger } from '../../checks/arguments.js';
import { CallbackQueue } from '../callback-queue.js';
import { checkTransport, type Transport } from '../transport/transport.js';
import { Room } from './room.js';
import { checkServerOptions, type LockstepServerOptions } from './server-options.js';

/**
 * One room of a lockstep game. The server decides when each tick happens, relays the inputs, and never waits
 * for a player. It runs no simulation and trusts no client.
 *
 * @example
 * const server = new LockstepServer({ players: 4, inputSize: 1 });
 * sockets.on('connection', (socket) => server.accept(webSocketTransport(socket)));
 * loop.addSystem({ update: () => server.update() });
 */
export class LockstepServer implements Disposable {
  readonly #callbacks: CallbackQueue;
  readonly #room: Room;

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: LockstepServerOptions) {
    const settings = checkServerOptions(options);
    this.#callbacks = new CallbackQueue(settings.onError);
    this.#room = new Room(settings, this.#callbacks);
  }

  /** Ticks per second. */
  get hz(): number {
    return this.#room.config.hz;
  }

  /** Whether the match has started, which happens when `minPlayers` are connected. */
  get started(): boolean {
    return this.#room.started;
  }

  /** How many ticks have been sent out. */
  get tick(): number {
    return this.#room.match.tick;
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
    this.#room.accept(transport);
  }

  /**
   * Sends the ticks that are due. Call it at least `hz` times a second. Without `onError`, it throws the
   * errors of the listeners.
   */
  update(): void {
    if (!this.#room.ended) this.#room.update();
    this.#callbacks.flush();
  }

  /**
   * Stops making ticks until `resume()`. Before the match has started, this delays its start. Keep calling
   * `update()`: clients stay connected and may join, and `timeout` and `leaveAfter` keep counting. Does nothing
   * if the room is already paused or has ended.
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
    this.#room.pause();
  }

  /** Continues a paused match from the next `update()`. Does nothing if the room is not paused. */
  resume(): void {
    this.#room.resume();
  }

  /**
   * Removes a player, so that the seat is free from the next tick. Returns false if the seat was already free
   * or the match has ended. Throws a `TypeError` or `RangeError` unless `player` is the number of a seat.
   */
  remove(player: number): boolean {
    const { seats } = this.#room.match;
    const seat = seats[checkInteger('player', player, 0, seats.length - 1)];
    if (!seat.token || this.#room.ended) return false;
    this.#room.vacate(seat, 'removed');
    return true;
  }

  /**
   * Ends the match, finishes the replay and closes every connection. Without `onError`, it throws the errors
   * of the listeners.
   */
  dispose(): void {
    this.#room.end();
    this.#callbacks.flush();
  }

  /** The same as `dispose()`. */
  [Symbol.dispose](): void {
    this.dispose();
  }
}
