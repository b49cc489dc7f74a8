import { checkFunction } from '../../checks/arguments.js';
import { Callbacks } from '../callbacks.js';
import {
  type CloseReason,
  JOIN,
  type Message,
  NO_SEAT,
  PROTOCOL_VERSION,
  RESUME,
  type ServerMessage,
  SPECTATE,
} from '../wire/messages.js';
import { checkRules, type Rules } from '../wire/rules.js';
import { type ClientSettings, checkClientOptions, type LockstepClientOptions } from './client-options.js';
import { Link } from './link.js';
import { Playback } from './playback.js';
import { newToken, tokenBytes } from './token.js';

/** What a client is doing. It is `'waiting'` in a room whose match has not begun. */
export type LockstepClientStatus =
  'connecting' | 'waiting' | 'catching-up' | 'playing' | 'reconnecting' | 'closed';

/** A client's counters, which only rise. */
export interface LockstepClientStats {
  /** Times that a prediction proved wrong. */
  readonly rollbacks: number;
  /** Ticks that rollbacks ran again. */
  readonly rolledBackTicks: number;
  /** Updates in which a tick was due and could not be run. */
  readonly stalls: number;
}

/**
 * A player or spectator of a lockstep game. It runs a `Simulation` in step with the room: it buffers,
 * predicts, rolls back, reconnects and catches up.
 */
export class LockstepClient implements Disposable {
  readonly #settings: ClientSettings;
  readonly #callbacks: Callbacks;
  readonly #token: string | undefined;
  readonly #link: Link;
  #playback: Playback | undefined;
  #closeReason: CloseReason | undefined;
  #updating = false;

  /** Connects in the first `update()`. Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: LockstepClientOptions) {
    const settings = checkClientOptions(options);
    this.#settings = settings;
    this.#callbacks = new Callbacks(settings.onError);
    this.#token = settings.spectator ? undefined : (settings.token ?? newToken());
    this.#link = new Link(settings.connect, settings.source, {
      hello: () => this.#hello(),
      receive: (message, now) => {
        const reason = this.#receive(message, now);
        if (!reason) this.#playback?.keepInTouch(now);
        return reason;
      },
      fail: (error) => this.#callbacks.fail(error),
    });
  }

  /** What it is doing now. */
  get status(): LockstepClientStatus {
    const playback = this.#playback;
    if (this.#closeReason) return 'closed';
    if (!playback) return 'connecting';
    if (!this.#link.welcomed && !this.#link.closeReason) return 'reconnecting';
    if (playback.catchUp.active) return 'catching-up';
    return playback.heard > 0 ? 'playing' : 'waiting';
  }

  /** Why it closed, once it has. */
  get closeReason(): CloseReason | undefined {
    return this.#closeReason;
  }

  /** The secret that resumes this seat. Store it to survive a crash or a reload. Undefined for a spectator. */
  get token(): string | undefined {
    return this.#token;
  }

  /** The seat, as an index into a step's `inputs`. Undefined for a spectator, and while connecting. */
  get player(): number | undefined {
    return this.#playback?.player;
  }

  /** The room's ticks per second. Undefined while connecting. */
  get hz(): number | undefined {
    return this.#playback?.rules.hz;
  }

  /** How many ticks the simulation has run, predicted ones included. */
  get tick(): number {
    return this.#playback?.rollback.tick ?? 0;
  }

  /** How many of those are confirmed. */
  get confirmedTicks(): number {
    return this.#playback?.rollback.confirmed ?? 0;
  }

  /** From 0 to just under 1: how far to draw from the state before the last step toward the current one. */
  get alpha(): number {
    return this.#playback?.alpha ?? 0;
  }

  /** How far catching up has come, from 0 to 1. It is 0 while connecting, and 1 when there is nothing to catch up. */
  get progress(): number {
    return this.#playback?.catchUp.progress ?? 0;
  }

  /** Milliseconds to the server and back, smoothed. 0 until it has been measured. */
  get roundTrip(): number {
    return this.#playback?.pacer.roundTrip ?? 0;
  }

  /** Milliseconds allowed for ticks that arrive later than most. 0 before the first tick. */
  get jitterBuffer(): number {
    return this.#playback?.pacer.jitterBuffer ?? 0;
  }

  /** The counters as they are now. */
  get stats(): LockstepClientStats {
    const { rollback, stalls = 0 } = this.#playback ?? {};
    return {
      rollbacks: rollback?.rollbacks ?? 0,
      rolledBackTicks: rollback?.rolledBackTicks ?? 0,
      stalls,
    };
  }

  /**
   * Sends input and runs the ticks that are due. Call it once a frame, before drawing. Without `onError`, it
   * throws what callbacks threw. If that was the simulation or `connect`, the client has closed.
   */
  update(): void {
    if (this.#updating) throw new Error('update() cannot be called from inside update()');
    this.#updating = true;
    try {
      if (!this.#closeReason) this.#run(this.#settings.source.now());
    } catch (error) {
      this.#callbacks.fail(error);
      this.#close('error');
    }
    this.#updating = false;
    this.#callbacks.flush();
  }

  /**
   * From inside `step`: runs `effect` once that tick is confirmed, and never if it is rolled back. For sounds,
   * scores and whatever else cannot be taken back. Throws an `Error` outside a step that this client runs.
   */
  whenConfirmed(effect: () => void): void {
    checkFunction('effect', effect);
    if (!this.#playback?.rollback.defer(effect))
      throw new Error('whenConfirmed() must be called from inside step()');
  }

  /** Leaves for good, and gives up the seat. Throws as `update()` does. */
  dispose(): void {
    this.#link.leave();
    this.#close('left');
    if (!this.#updating) this.#callbacks.flush();
  }

  /** The same as `dispose()`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  #run(now: number): void {
    this.#link.update(now);
    const reason = this.#link.closeReason;
    if (!reason) this.#playback?.update(now);
    // So that everyone who was there at the end stops on the same state.
    else if (reason !== 'ended' || (this.#playback?.finish(now) ?? true)) this.#close(reason);
  }

  #close(reason: CloseReason): void {
    if (this.#closeReason) return;
    this.#closeReason = reason;
    this.#link.close(reason);
    this.#playback?.rollback.halt();
    this.#callbacks.post(this.#settings.onClose, reason, this.#link.rejection);
  }

  #hello(): Message<'hello'> {
    const seated = this.#playback !== undefined || this.#settings.token !== undefined;
    return {
      type: 'hello',
      version: PROTOCOL_VERSION,
      role: this.#settings.spectator ? SPECTATE : seated ? RESUME : JOIN,
      have: this.#playback?.rollback.received ?? 0,
      token: tokenBytes(this.#token ?? ''),
    };
  }

  #receive(message: Exclude<ServerMessage, { type: 'bye' }>, now: number): CloseReason | undefined {
    switch (message.type) {
      case 'welcome':
        return this.#enter(message);
      case 'frames':
        return this.#playback?.onFrames(message, now);
      case 'pong':
        return this.#playback?.onPong(message, now);
      case 'fetch':
        this.#playback?.onFetch(message, now);
        return undefined;
      case 'desync':
        this.#callbacks.post(this.#settings.onDesync, { tick: message.tick, players: [...message.players] });
        return undefined;
    }
  }

  #enter(welcome: Message<'welcome'>): CloseReason | undefined {
    let rules: Rules;
    try {
      rules = checkRules(welcome);
    } catch {
      return 'malformed';
    }
    const { spectator } = this.#settings;
    if (spectator ? welcome.player !== NO_SEAT : welcome.player >= rules.players) return 'malformed';
    const place = { match: welcome.match, rules, player: spectator ? undefined : welcome.player };
    this.#playback ??= new Playback(place, this.#settings, this.#link, this.#callbacks);
    if (this.#playback.match !== welcome.match) return 'ended';
    this.#link.limits = rules;
    return this.#playback.onWelcome(welcome);
  }
}
