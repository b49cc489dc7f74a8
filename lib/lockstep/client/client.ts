import { badType, checkFunction } from '../../checks/arguments.js';
import { CallbackQueue } from '../callback-queue.js';
import type { CloseReason } from '../protocol/messages.js';
import { checkClientOptions, checkInputDelay, type LockstepClientOptions } from './client-options.js';
import type { Rollback } from './rollback.js';
import { ServerLink } from './server-link.js';

/** What a client is doing. It is `'waiting'` in a room whose match has not started, or is paused. */
export type LockstepClientStatus =
  'connecting' | 'waiting' | 'catching-up' | 'playing' | 'reconnecting' | 'closed';

/** A client's counters. They never decrease. */
export interface LockstepClientStats {
  /** How many times a prediction was wrong. */
  readonly rollbacks: number;
  /** How many ticks were run again because of rollbacks. */
  readonly rolledBackTicks: number;
  /** How many updates had a tick that was due but could not be run. */
  readonly stalls: number;
}

/**
 * A player or spectator of a lockstep game. The client runs a `Simulation` in step with the room. It handles
 * buffering, prediction, rollback, reconnecting and catching up. To stay in step, it runs up to 10% fast or slow.
 * If the connection's delay changes by more than 150 ms and stays there, the client follows in one jump.
 *
 * @example
 * const client = new LockstepClient({
 *   simulation: game,
 *   connect: () => webSocketTransport(new WebSocket('ws://127.0.0.1:8080')),
 *   input: () => Uint8Array.of(buttons),
 * });
 * loop.addSystem({ update: () => client.update() });
 */
export class LockstepClient implements Disposable {
  readonly #callbacks: CallbackQueue;
  readonly #link: ServerLink;
  #closeReason: CloseReason | undefined;
  #updating = false;

  /** The client connects in its first `update()`. Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: LockstepClientOptions) {
    const settings = checkClientOptions(options);
    this.#callbacks = new CallbackQueue(options.onError);
    this.#link = new ServerLink(settings, this.#callbacks);
  }

  /** What the client is doing now. */
  get status(): LockstepClientStatus {
    const { session } = this.#link;
    if (this.#closeReason) return 'closed';
    if (!session) return 'connecting';
    if (!this.#link.welcomed && !this.#link.closeReason) return 'reconnecting';
    if (session.catchingUp) return 'catching-up';
    return session.waiting ? 'waiting' : 'playing';
  }

  /** Why the client closed. Undefined until it has closed. */
  get closeReason(): CloseReason | undefined {
    return this.#closeReason;
  }

  /**
   * The secret that lets a new client continue in this seat. Store it to survive a crash or a reload.
   * Undefined for a spectator.
   */
  get token(): string | undefined {
    return this.#link.token;
  }

  /**
   * The number of this player's seat, which is their index in `inputs`. Undefined for a spectator, and while
   * connecting.
   */
  get player(): number | undefined {
    return this.#link.session?.player;
  }

  /** The room's ticks per second. Undefined while connecting. */
  get hz(): number | undefined {
    return this.#link.session?.config.hz;
  }

  /** How many ticks the simulation has run, including predicted ticks. */
  get tick(): number {
    return this.#link.session?.rollback.tick ?? 0;
  }

  /** How many ticks are confirmed, and so will never be rolled back. */
  get confirmedTicks(): number {
    return this.#link.session?.rollback.confirmed ?? 0;
  }

  /**
   * The interpolation factor for drawing, from 0 to just under 1. At 0, draw the state before the last step.
   * Near 1, draw the current state.
   */
  get alpha(): number {
    return this.#link.session?.alpha ?? 0;
  }

  /**
   * The progress of catching up, from 0 to 1. It is 0 while connecting, and 1 when the client is not behind.
   */
  get progress(): number {
    return this.#link.session?.progress ?? 0;
  }

  /** The smoothed time to the server and back, in milliseconds. It is 0 until it has been measured. */
  get roundTrip(): number {
    return this.#link.session?.timeSync.roundTrip ?? 0;
  }

  /**
   * How many milliseconds a typical tick is held back, so that late ticks can be shown on time. 0 before the
   * first tick.
   */
  get jitterBuffer(): number {
    return this.#link.session?.timeSync.jitterBuffer ?? 0;
  }

  /**
   * The fewest ticks between reading an input and showing it. It can be set at any time: the game then runs
   * 25% slower or faster until it has the new delay. Setting it throws a `TypeError` or `RangeError` unless the
   * value is a whole number from 0 to 30.
   */
  get inputDelay(): number {
    return this.#link.settings.inputDelay;
  }

  set inputDelay(ticks: number) {
    this.#link.settings.inputDelay = checkInputDelay(ticks);
  }

  /** A copy of the counters. */
  get stats(): LockstepClientStats {
    return { rollbacks: 0, rolledBackTicks: 0, stalls: 0, ...this.#link.session?.rollback.stats };
  }

  /**
   * Sends input and runs the ticks that are due. Call it once a frame, before drawing. A client that gets no
   * updates keeps its seat, but cannot reconnect. If the match ends while that client is behind by more than the
   * room's input history, it stops before the last tick.
   *
   * Listeners and effects run at the end, and may dispose the client. Without `onError`, `update()` then throws
   * their error, or an `AggregateError` for several. An error from the simulation or from `connect` also closes
   * the client, whose token can resume the seat. Throws an `Error` if the simulation or `input` calls it.
   */
  update(): void {
    if (this.#updating) throw new Error('update() cannot be called from inside update()');
    this.#updating = true;
    try {
      if (!this.#closeReason) this.#run(this.#link.settings.source.now());
    } catch (error) {
      this.#callbacks.fail(error);
      this.#close('error');
    }
    this.#updating = false;
    this.#callbacks.flush();
  }

  /**
   * Runs `effect` once, when the current tick is confirmed. If the tick is rolled back, `effect` never runs.
   * Call this from inside `step`, for scores and anything else that cannot be undone.
   *
   * Throws a `TypeError` unless `effect` is a function, and an `Error` outside a step that this client runs.
   *
   * @example
   * // Inside step():
   * if (scored) client.whenConfirmed(() => console.log('Goal!'));
   */
  whenConfirmed(effect: () => void): void {
    checkFunction('effect', effect);
    this.#steppingRollback('whenConfirmed').deferred?.push(effect);
  }

  /**
   * Plays an effect without waiting for its tick to be confirmed. Call this from inside `step`, for sounds and
   * particles. `play` runs at the end of this `update()`.
   *
   * `key` names the event. If a rollback reaches the same key again, even on another tick, `play` does not run
   * again. Otherwise `cancel` runs with the result of `play`, and the event plays again if it happens later. An
   * effect with no `cancel` is remembered for `rollbackWindow` more ticks, so that it is not heard twice. Calls
   * with one key on the same tick or on consecutive ticks are one effect.
   *
   * Throws a `TypeError` for a bad argument, and an `Error` outside a step that this client runs.
   *
   * @example
   * // Inside step():
   * if (hit) client.effect(`hit ${bullet.id}`, () => sounds.play('hit'), (sound) => sound.stop());
   */
  effect<Played>(key: string | number, play: () => Played, cancel?: (played: Played) => void): void {
    if (typeof key !== 'string' && !Number.isFinite(key)) badType('key', 'a string or a finite number', key);
    checkFunction('play', play);
    if (cancel !== undefined) checkFunction('cancel', cancel);
    const { effects, tick } = this.#steppingRollback('effect');
    effects.add(tick, key, play, cancel);
  }

  /** Leaves the room and gives up the seat. Without `onError`, it throws the errors of the callbacks. */
  dispose(): void {
    this.#link.send({ type: 'leave' });
    this.#close('left');
    if (!this.#updating) this.#callbacks.flush();
  }

  /** The same as `dispose()`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  #steppingRollback(method: string): Rollback {
    const rollback = this.#link.session?.rollback;
    if (rollback?.deferred) return rollback;
    throw new Error(`${method}() must be called from inside step()`);
  }

  #run(now: number): void {
    this.#link.update(now);
    const reason = this.#link.closeReason;
    if (!reason) this.#link.session?.update(now);
    // When the match has ended, run its remaining ticks first, so that all clients stop on the same state.
    else if (reason !== 'ended' || (this.#link.session?.finish(now) ?? true)) this.#close(reason);
  }

  #close(reason: CloseReason): void {
    if (this.#closeReason) return;
    this.#closeReason = reason;
    this.#link.close(reason);
    this.#link.session?.close();
    this.#callbacks.post(this.#link.settings.onClose, reason, this.#link.rejection);
  }
}
