import { sha256 } from '@noble/hashes/sha2.js';
import { copyOf, sameBytes } from '../bytes.js';
import type { Snapshot } from '../determinism/simulation.js';
import type { CloseReason, Message } from '../protocol/messages.js';
import { UPLOAD_PART_SIZE } from '../protocol/room-config.js';
import type { Connection } from './connection.js';
import type { Seat } from './seat.js';
import type { ServerSettings } from './server-options.js';

/**
 * A player whose game has not run for this many seconds, as in a hidden window, does not vote on snapshots.
 */
const IDLE_AFTER = 30;

/** A snapshot that is being uploaded. */
export interface Upload extends Snapshot {
  readonly digest: Uint8Array;
  /** How many bytes of `state` have arrived. */
  filled: number;
}

/**
 * Collects snapshots from the players without trusting any single player. Each player sends the SHA-256
 * digest of their state in a `vouch` message. When more than half of the digests agree, one of those players
 * is asked to upload the state, and the upload must have that digest.
 *
 * Anyone can forge a state that matches a 32-bit checksum, so that would not do. Nor would Web Crypto: it is
 * asynchronous, and pages served over plain HTTP do not have it.
 */
export class SnapshotCollector {
  latest: Snapshot | undefined = this.settings.initialState && {
    ticks: 0,
    state: this.settings.initialState,
  };

  private lastAsked = 0;

  constructor(
    private readonly seats: readonly Seat[],
    private readonly settings: ServerSettings,
  ) {}

  /** Counts a player's digest as a vote. Returns a reason if the player's connection must close. */
  vouch(seat: Seat, message: Message<'vouch'>, roomTick: number): CloseReason | undefined {
    const { ticks, size, digest } = message;
    if (digest.length !== sha256.outputLen || ticks % this.settings.snapshotTicks !== 0) return 'malformed';
    if (ticks > roomTick) return 'far-future';
    if (size > this.settings.maxSnapshotSize) return 'oversized';
    if (ticks <= this.lastAsked) return undefined;
    seat.vouch = { ...message, digest: copyOf(digest) };
    seat.activeAt = roomTick;
    this.fetchIfAgreed(seat.vouch, this.voters(roomTick));
    return undefined;
  }

  /**
   * Tries to get a snapshot now, for a client that cannot join without one. If that client has a seat, it has
   * given up its state, so its vote does not count. Returns whether a snapshot is on its way.
   */
  request(joining: Seat | undefined, roomTick: number): boolean {
    const voters = this.voters(roomTick).filter((seat) => seat !== joining);
    for (const { vouch } of voters) {
      if (vouch && vouch.ticks > this.lastAsked) this.fetchIfAgreed(vouch, voters);
    }
    return this.seats.some((seat) => seat.connection?.upload);
  }

  /** Stores the next part of an upload. Returns a reason if the connection must close. */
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

  /**
   * The seats whose digests count. An outvoted player does not count while a player who was not outvoted
   * holds a seat, even if that player is idle.
   */
  private voters(roomTick: number): Seat[] {
    const seated = this.seats.filter((seat) => seat.token);
    const trusted = seated.filter((seat) => !seat.desync?.outvoted);
    const activeSince = roomTick - IDLE_AFTER * this.settings.hz;
    return (trusted.length > 0 ? trusted : seated).filter((seat) => seat.activeAt >= activeSince);
  }

  private fetchIfAgreed({ ticks, size, digest }: Message<'vouch'>, voters: Seat[]): void {
    const agreeing = voters.filter(
      ({ vouch }) => vouch?.ticks === ticks && vouch.size === size && sameBytes(vouch.digest, digest),
    );
    if (2 * agreeing.length <= voters.length) return;
    // Asking the players in turn shares the cost of uploading, and gets past a player who never answers.
    const [seat] = agreeing
      .filter(({ connection }) => connection && !connection.upload)
      .sort((a, b) => a.askedAt - b.askedAt);
    if (!seat?.connection) return;
    this.lastAsked = ticks;
    seat.askedAt = ticks;
    seat.connection.upload = { ticks, digest, state: new Uint8Array(size), filled: 0 };
    seat.connection.send({ type: 'fetch', ticks });
  }
}
