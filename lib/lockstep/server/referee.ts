import { readUint } from '../bytes.js';
import type { CloseReason, Desync, Message } from '../wire/messages.js';
import type { Seat } from './seat.js';

/** Seconds that a tick waits for the last player's checksum. */
const PATIENCE = 5;
const NO_VOTE = -1;

export interface Verdicts {
  agreed(tick: number, checksum: number): void;
  differed(desync: Desync): void;
}

/** Compares the players' checksums, strictly in tick order, so that it names the first tick that differs. */
export class Referee {
  readonly #seats: readonly Seat[];
  readonly #verdicts: Verdicts;
  readonly #span: number;
  /** A ring with a row for each open tick and a column for each seat. */
  readonly #votes: Float64Array;
  #firstOpen = 0;

  constructor(seats: readonly Seat[], hz: number, verdicts: Verdicts) {
    this.#seats = seats;
    this.#verdicts = verdicts;
    this.#span = PATIENCE * hz + 1;
    this.#votes = new Float64Array(this.#span * seats.length).fill(NO_VOTE);
  }

  report(seat: Seat, { firstTick, checksums }: Message<'ping'>, roomTick: number): CloseReason | undefined {
    if (checksums.length % 4 !== 0) return 'malformed';
    const end = firstTick + checksums.length / 4;
    if (end === firstTick) return undefined;
    if (end > roomTick) return 'far-future';
    for (let tick = Math.max(firstTick, seat.reported, this.#firstOpen); tick < end; tick++) {
      this.#votes[this.#rowOf(tick) + seat.player] = readUint(checksums, 4 * (tick - firstTick), 4);
    }
    seat.reported = Math.max(seat.reported, end);
    seat.activeAt = roomTick;
    return undefined;
  }

  /** Compares a player again, who has started over from a sound state. The votes of the old one are void. */
  pardon(seat: Seat): void {
    if (!seat.desynced) return;
    seat.desynced = false;
    seat.outvoted = false;
    seat.reported = this.#firstOpen;
    for (let row = 0; row < this.#votes.length; row += this.#seats.length) {
      this.#votes[row + seat.player] = NO_VOTE;
    }
  }

  /** Judges the ticks that everyone has reported, or that have waited long enough. Call it after each tick. */
  update(roomTick: number): void {
    let reported = roomTick;
    for (const seat of this.#seats) {
      if (seat.token && !seat.desynced) reported = Math.min(reported, seat.reported);
    }
    this.judgeUpTo(Math.max(reported, roomTick - this.#span + 1));
  }

  judgeUpTo(end: number): void {
    for (; this.#firstOpen < end; this.#firstOpen++) {
      const row = this.#rowOf(this.#firstOpen);
      this.#judge(this.#firstOpen, row);
      this.#votes.fill(NO_VOTE, row, row + this.#seats.length);
    }
  }

  #judge(tick: number, row: number): void {
    const voteOf = (seat: Seat): number => this.#votes[row + seat.player];
    const voters = this.#seats.filter((seat) => !seat.desynced && voteOf(seat) !== NO_VOTE);
    const majority = majorityOf(voters.map(voteOf));
    if (majority !== undefined) this.#verdicts.agreed(tick, majority);
    const dissenters = voters.filter((seat) => voteOf(seat) !== majority);
    for (const seat of dissenters) {
      seat.desynced = true;
      seat.outvoted = majority !== undefined;
    }
    if (dissenters.length > 0)
      this.#verdicts.differed({ tick, players: dissenters.map((seat) => seat.player) });
  }

  #rowOf(tick: number): number {
    return (tick % this.#span) * this.#seats.length;
  }
}

function majorityOf(votes: number[]): number | undefined {
  return votes.find((vote) => 2 * votes.filter((other) => other === vote).length > votes.length);
}
