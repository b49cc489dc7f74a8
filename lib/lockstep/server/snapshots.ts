import { copyOf, sameBytes } from '../bytes.js';
import { type CloseReason, type Message, toClient } from '../wire/messages.js';
import { type Rules, UPLOAD_PART_SIZE } from '../wire/rules.js';
import { DIGEST_SIZE, sha256 } from '../wire/sha256.js';
import type { Connection } from './connection.js';
import type { Seat } from './seat.js';

/** Seconds after which a player whose game is not running, as in a hidden window, has no say in snapshots. */
const IDLE_AFTER = 30;

/** The state after so many ticks. */
export interface Snapshot {
  readonly ticks: number;
  readonly state: Uint8Array;
}

/** A snapshot on its way in. */
export interface Upload extends Snapshot {
  readonly digest: Uint8Array;
  filled: number;
}

/**
 * Gets snapshots from players without trusting any one of them. Each vouches for its state with a digest.
 * Once most agree, one of those is asked for the bytes, which must have that digest.
 */
export class Snapshots {
  latest: Snapshot | undefined;

  readonly #seats: readonly Seat[];
  readonly #rules: Rules;
  readonly #vouches = new Map<Seat, Message<'vouch'>>();
  /** The snapshot each seat was last asked for. Taking turns shares the cost, and gets past one that never answers. */
  readonly #turns: number[];
  #lastAsked = 0;

  constructor(seats: readonly Seat[], rules: Rules, initialState: Uint8Array | undefined) {
    this.#seats = seats;
    this.#rules = rules;
    this.#turns = seats.map(() => 0);
    this.latest = initialState && { ticks: 0, state: initialState };
  }

  vouch(seat: Seat, message: Message<'vouch'>, roomTick: number): CloseReason | undefined {
    const { ticks, size, digest } = message;
    if (digest.length !== DIGEST_SIZE || ticks % this.#rules.snapshotTicks !== 0) return 'malformed';
    if (ticks > roomTick) return 'far-future';
    if (size > this.#rules.maxSnapshotSize) return 'oversized';
    if (ticks <= this.#lastAsked) return undefined;
    this.#vouches.set(seat, { ...message, digest: copyOf(digest) });
    seat.activeAt = roomTick;

    const voters = this.#voters(roomTick);
    const agreeing = voters.filter((voter) => {
      const theirs = this.#vouches.get(voter);
      return theirs?.ticks === ticks && theirs.size === size && sameBytes(theirs.digest, digest);
    });
    if (2 * agreeing.length > voters.length) this.#fetch(agreeing, message);
    return undefined;
  }

  receive(connection: Connection, part: Uint8Array): CloseReason | undefined {
    const { upload } = connection;
    if (upload === undefined) return 'malformed';
    const { ticks, state, digest } = upload;
    if (part.length === 0 && state.length > 0) {
      connection.upload = undefined;
      return undefined;
    }
    if (part.length !== Math.min(UPLOAD_PART_SIZE, state.length - upload.filled)) return 'bad-snapshot';
    state.set(part, upload.filled);
    upload.filled += part.length;
    if (upload.filled < state.length) return undefined;

    connection.upload = undefined;
    if (!sameBytes(sha256(state), digest)) return 'bad-snapshot';
    if (ticks > (this.latest?.ticks ?? 0)) this.latest = { ticks, state };
    return undefined;
  }

  /** A player known to be wrong has no say while any other holds a seat, idle or not. */
  #voters(roomTick: number): Seat[] {
    const seated = this.#seats.filter((seat) => seat.token);
    const sound = seated.filter((seat) => !seat.outvoted);
    const activeSince = roomTick - IDLE_AFTER * this.#rules.hz;
    return (sound.length > 0 ? sound : seated).filter((seat) => seat.activeAt >= activeSince);
  }

  #fetch(holders: Seat[], { ticks, size, digest }: Message<'vouch'>): void {
    const [seat] = holders
      .filter(({ connection }) => connection && !connection.upload)
      .sort((a, b) => this.#turns[a.player] - this.#turns[b.player]);
    if (!seat?.connection) return;
    this.#lastAsked = ticks;
    this.#turns[seat.player] = ticks;
    seat.connection.upload = { ticks, digest: copyOf(digest), state: new Uint8Array(size), filled: 0 };
    seat.connection.send(toClient.encode({ type: 'fetch', ticks }));
  }
}
