import { readUint } from '../bytes.js';
import type { CloseReason, Message } from '../protocol/messages.js';
import type { Seat } from './seat.js';

/** How many seconds to wait for the last player's checksum before a tick is compared without it. */
const MAX_WAIT = 5;
const NO_VOTE = -1;

/**
 * Receives the result of comparing a tick. `checksum` is the one that more than half of the reporting players
 * had, if there is one. `desynced` lists the players who had another.
 */
export type ComparisonListener = (tick: number, checksum: number | undefined, desynced: number[]) => void;

/**
 * Compares the players' checksums. It goes strictly in tick order, so that it reports the first tick that
 * differs.
 */
export class DesyncDetector {
  private readonly span = MAX_WAIT * this.hz + 1;
  /**
   * A ring buffer of checksums, with a row for each tick that is not yet compared and a column for each seat.
   */
  private readonly votes = new Float64Array(this.span * this.seats.length).fill(NO_VOTE);
  private nextToCompare = 0;

  constructor(
    private readonly seats: readonly Seat[],
    private readonly hz: number,
    private readonly listener: ComparisonListener,
  ) {}

  /** Stores the checksums in a player's ping. Returns a reason if the player's connection must close. */
  report(seat: Seat, { firstTick, checksums }: Message<'ping'>, roomTick: number): CloseReason | undefined {
    if (checksums.length % 4 !== 0) return 'malformed';
    const end = firstTick + checksums.length / 4;
    if (end === firstTick) return undefined;
    if (end > roomTick) return 'far-future';
    for (let tick = Math.max(firstTick, seat.reported, this.nextToCompare); tick < end; tick++) {
      this.votes[this.rowOf(tick) + seat.player] = readUint(checksums, 4 * (tick - firstTick), 4);
    }
    seat.reported = Math.max(seat.reported, end);
    seat.activeAt = roomTick;
    return undefined;
  }

  /** Discards the checksums of a player who starts again from the room's state, and resumes comparing them. */
  resetPlayer(seat: Seat): void {
    if (seat.desync) seat.reported = this.nextToCompare;
    seat.desync = undefined;
    for (let row = 0; row < this.votes.length; row += this.seats.length) {
      this.votes[row + seat.player] = NO_VOTE;
    }
  }

  /**
   * Compares the ticks that every player has reported, or that have waited long enough. Call it after each
   * tick.
   */
  update(roomTick: number): void {
    this.endDispute();
    let reported = roomTick;
    for (const seat of this.seats) {
      if (seat.token && !seat.desync) reported = Math.min(reported, seat.reported);
    }
    this.compareUpTo(Math.max(reported, roomTick - this.span + 1));
  }

  compareUpTo(end: number): void {
    for (; this.nextToCompare < end; this.nextToCompare++) {
      const row = this.rowOf(this.nextToCompare);
      this.compare(this.nextToCompare, row);
      this.votes.fill(NO_VOTE, row, row + this.seats.length);
    }
  }

  private compare(tick: number, row: number): void {
    const voteOf = (seat: Seat): number => this.votes[row + seat.player];
    const voters = this.seats.filter((seat) => !seat.desync && voteOf(seat) !== NO_VOTE);
    const majority = majorityOf(voters.map(voteOf));
    const differing = voters.filter((seat) => voteOf(seat) !== majority);
    for (const seat of differing) seat.desync = { checksum: voteOf(seat), outvoted: majority !== undefined };
    const desynced = differing.map((seat) => seat.player);
    this.listener(tick, majority, desynced);
  }

  /**
   * A desync with no majority stops the comparing of all its players, although some may be right. When those
   * who disagreed with them have left or started again, the rest are compared again.
   */
  private endDispute(): void {
    const disputed = this.seats.filter(({ token, desync }) => token && desync && !desync.outvoted);
    if (disputed.some((seat) => seat.desync?.checksum !== disputed[0].desync?.checksum)) return;
    for (const seat of disputed) seat.desync = undefined;
  }

  private rowOf(tick: number): number {
    return (tick % this.span) * this.seats.length;
  }
}

function majorityOf(votes: number[]): number | undefined {
  return votes.find((vote) => 2 * votes.filter((other) => other === vote).length > votes.length);
}
