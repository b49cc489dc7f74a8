import { copyOf } from '../bytes.js';
import { ABSENT, FILLED, SENT, seatOffset } from '../determinism/input-frame.js';
import type { CloseReason, Message } from '../protocol/messages.js';
import { maxInputLead, type RoomConfig } from '../protocol/room-config.js';
import type { Connection } from './connection.js';

/** One player's place in a room. The player keeps the seat while reconnecting. */
export class Seat {
  /** Undefined while the seat is free. */
  token: Uint8Array | undefined;
  connection: Connection | undefined;
  /** How many milliseconds the player has been without a connection. */
  disconnectedFor = 0;
  /** The first tick for which a checksum is still expected from this player. */
  reported = 0;
  /** The player's checksums of the ticks that have not been compared yet, by tick. */
  readonly checksums = new Map<number, number>();
  /** The room's tick when the player last showed that their game is running. */
  activeAt = 0;
  /** Set once the player's checksum has differed from another player's. With `outvoted`, it differed from a majority's. */
  desync: { readonly checksum: number; readonly outvoted: boolean } | undefined;
  /** The player's latest vote on a snapshot. */
  vouch: Message<'vouch'> | undefined;
  /** The tick of the snapshot that the player was last asked to upload. */
  askedAt = 0;

  private queue: { tick: number; data: Uint8Array }[] = [];
  private lastTick = -1;
  /** Keeps the seat empty for one tick, so that the game can see that one player left and another joined. */
  private justVacated = false;

  constructor(
    readonly player: number,
    private readonly config: RoomConfig,
  ) {}

  take(token: Uint8Array, tick: number): void {
    this.token = copyOf(token);
    this.activeAt = tick;
    this.reported = tick;
  }

  vacate(): void {
    this.token = undefined;
    this.justVacated = true;
    this.queue = [];
  }

  /**
   * Replaces the previous connection. Its queued inputs are dropped, because the client cannot know how many of
   * them arrived.
   */
  attach(connection: Connection): void {
    this.connection?.close('replaced');
    this.connection = connection;
    connection.seat = this;
    this.disconnectedFor = 0;
    this.queue = [];
    this.lastTick = -1;
  }

  /** Queues an input. Returns a reason if the player's connection must close. */
  enqueue({ tick, data }: Message<'input'>, roomTick: number): CloseReason | undefined {
    const lead = maxInputLead(this.config);
    if (data.length !== this.config.inputSize || tick <= this.lastTick) return 'malformed';
    if (tick >= roomTick + lead) return 'far-future';
    if (this.queue.length >= lead) return 'flood';
    this.lastTick = tick;
    this.queue.push({ tick, data: copyOf(data) });
    return undefined;
  }

  /**
   * Writes this seat's input for `tick` into `frame`, which still holds the previous input frame.
   *
   * A late input is not dropped: it gets the next free tick. The client sees this and skips as many ticks, so
   * that the queue becomes empty again.
   */
  write(frame: Uint8Array, tick: number): void {
    const at = seatOffset(this.config, this.player);
    if (this.token === undefined || (this.justVacated && frame[at] !== ABSENT)) {
      frame.fill(ABSENT, at, at + 1 + this.config.inputSize);
    } else if (this.queue.length > 0 && this.queue[0].tick <= tick) {
      frame[at] = SENT;
      frame.set(this.queue[0].data, at + 1);
      this.queue.shift();
    } else {
      frame[at] = FILLED;
    }
    this.justVacated = false;
  }
}
