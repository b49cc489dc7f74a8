import { readUint } from '../bytes.js';
import type { CloseReason, Message } from '../protocol/messages.js';
import type { Seat } from './seat.js';

/** How many seconds to wait for the last player's checksum before a tick is compared without it. */
const MAX_WAIT = 5;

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
      seat.checksums.set(tick, readUint(checksums, 4 * (tick - firstTick), 4));
    }
    seat.reported = Math.max(seat.reported, end);
    seat.activeAt = roomTick;
    return undefined;
  }

  /** Discards the checksums of a player who starts again from the room's state, and resumes comparing them. */
  resetPlayer(seat: Seat): void {
    if (seat.desync) seat.reported = this.nextToCompare;
    seat.desync = undefined;
    seat.checksums.clear();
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
    this.compareUpTo(Math.max(reported, roomTick - MAX_WAIT * this.hz));
  }

  compareUpTo(end: number): void {
    while (this.nextToCompare < end) this.compare(this.nextToCompare++);
  }

  private compare(tick: number): void {
    const voteOf = (seat: Seat): number => seat.checksums.get(tick) as number;
    const voters = this.seats.filter((seat) => !seat.desync && seat.checksums.has(tick));
    const votes = voters.map(voteOf);
    const majority = votes.find((vote) => 2 * votes.filter((other) => other === vote).length > votes.length);
    const differing = voters.filter((seat) => voteOf(seat) !== majority);
    for (const seat of differing) seat.desync = { checksum: voteOf(seat), outvoted: majority !== undefined };
    for (const seat of this.seats) seat.checksums.delete(tick);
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
}
