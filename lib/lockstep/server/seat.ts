import { copyOf } from '../bytes.js';
import { ABSENT, FILLED, SENT, seatOffset } from '../determinism/frame.js';
import type { CloseReason, Message } from '../wire/messages.js';
import { maxLead, type Rules } from '../wire/rules.js';
import type { Connection } from './connection.js';

/** One player's place in a room, which outlasts their connections. */
export class Seat {
  readonly player: number;
  /** Undefined while the seat is free. */
  token: Uint8Array | undefined;
  connection: Connection | undefined;
  /** Milliseconds without a connection. */
  goneFor = 0;
  /** The player has given checksums for the ticks before this one, or never will. */
  reported = 0;
  /** The room's tick when the player last showed that their game is running. */
  activeAt = 0;
  /** Whether the player's checksum has differed, and whether that was from a majority's. */
  desynced = false;
  outvoted = false;

  readonly #rules: Rules;
  #queue: { tick: number; data: Uint8Array }[] = [];
  #lastTick = -1;
  /** Keeps the seat empty for a tick, so that a game can tell one player from the next. */
  #justVacated = false;

  constructor(player: number, rules: Rules) {
    this.player = player;
    this.#rules = rules;
  }

  take(token: Uint8Array, tick: number): void {
    this.token = copyOf(token);
    this.activeAt = tick;
    this.reported = tick;
  }

  vacate(): void {
    this.token = undefined;
    this.#justVacated = true;
    this.#queue = [];
  }

  /** Drops the inputs of the last connection, of which the client no longer knows how many arrived. */
  attach(connection: Connection): void {
    this.connection = connection;
    this.goneFor = 0;
    this.#queue = [];
    this.#lastTick = -1;
  }

  enqueue({ tick, data }: Message<'input'>, roomTick: number): CloseReason | undefined {
    const lead = maxLead(this.#rules);
    if (data.length !== this.#rules.inputSize || tick <= this.#lastTick) return 'malformed';
    if (tick >= roomTick + lead) return 'far-future';
    if (this.#queue.length >= lead) return 'flood';
    this.#lastTick = tick;
    this.#queue.push({ tick, data: copyOf(data) });
    return undefined;
  }

  /**
   * Turns its part of the last frame into that of `tick`. A late input is not dropped but takes the next free
   * tick. The client sees that happen, and leaves a gap in which the queue drains.
   */
  write(frame: Uint8Array, tick: number): void {
    const at = seatOffset(this.#rules, this.player);
    if (this.token === undefined || (this.#justVacated && frame[at] !== ABSENT)) {
      frame.fill(ABSENT, at, at + 1 + this.#rules.inputSize);
    } else if (this.#queue.length > 0 && this.#queue[0].tick <= tick) {
      frame[at] = SENT;
      frame.set(this.#queue[0].data, at + 1);
      this.#queue.shift();
    } else {
      frame[at] = FILLED;
    }
    this.#justVacated = false;
  }
}
