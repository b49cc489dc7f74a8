import { sha256 } from '@noble/hashes/sha2.js';
import { copyOf, writeUint } from '../bytes.js';
import type { CallbackQueue } from '../callback-queue.js';
import { checksum } from '../determinism/checksum.js';
import type { Snapshot } from '../determinism/simulation.js';
import type { ClientMessage, Desync } from '../protocol/messages.js';
import { type RoomConfig, UPLOAD_PART_SIZE, UPLOAD_RATE } from '../protocol/room-config.js';
import type { ClientSettings } from './client-options.js';

/** The most checksums that fit in one ping. */
const MAX_CHECKSUMS = UPLOAD_PART_SIZE / 4;
/** Milliseconds between the parts of an upload. */
const PART_EVERY = UPLOAD_PART_SIZE / UPLOAD_RATE;
const MAX_PARTS_AT_ONCE = 16;
/** The room compares a tick within 5 s. The rest is for a desync report that is delayed. */
const KEEP_SECONDS = 10;
const MAX_KEPT_BYTES = 64 * 2 ** 20;

/**
 * Reports a client's confirmed states. The server gets a player's checksum for every tick, and a snapshot on
 * request. The game gets each state in `onConfirmed`, and the one that differed in `onDesync`.
 */
export class StateReporter {
  /** The rest of the snapshot that is being uploaded. */
  unsent: Uint8Array | undefined;

  private warned = false;
  /** The checksums that have not been sent yet. */
  private checksums: number[] = [];
  /** How many ticks are confirmed, which is the tick after the last entry of `checksums`. */
  private end = 0;
  /** The last two snapshots. The server may ask for a snapshot just after the next has been made. */
  private snapshots: Snapshot[] = [];
  private nextPartAt = 0;
  /** The real states of recent ticks, for `onDesync`, because running a tick again may not repeat the fault. */
  private readonly kept = new Map<number, Uint8Array>();
  private keptBytes = 0;
  /** The room's reports about ticks that this client has not confirmed yet, in tick order. */
  private readonly desyncs: Desync[] = [];

  constructor(
    private readonly config: RoomConfig,
    private readonly settings: ClientSettings,
    private readonly link: { readonly welcomed: boolean; send(message: ClientMessage): void },
    private readonly callbacks: CallbackQueue,
  ) {}

  /** Records a confirmed tick. `received` is how many ticks the client holds. */
  confirm(tick: number, state: Uint8Array, received: number): void {
    const sum = checksum(state);
    if (tick !== this.end) this.checksums = [];
    this.end = tick + 1;
    this.callbacks.post(this.settings.onConfirmed, { tick, state, checksum: sum });
    if (this.settings.onDesync) this.keep(tick, state);
    if (this.settings.spectator) return;
    if (this.checksums.push(sum) > MAX_CHECKSUMS) this.checksums.shift();
    if (this.end % this.config.snapshotTicks === 0) this.vouch(this.end, state, received);
  }

  /** Returns the checksums that were recorded since the last call. */
  takeChecksums(): { firstTick: number; checksums: Uint8Array } {
    const taken = this.checksums.splice(0);
    const checksums = new Uint8Array(4 * taken.length);
    for (const [index, checksum] of taken.entries()) writeUint(checksums, 4 * index, 4, checksum);
    return { firstTick: this.end - taken.length, checksums };
  }

  /**
   * Starts to upload the state after `ticks` ticks. If that state is no longer kept, an empty part declines.
   */
  startUpload(ticks: number, now: number): void {
    this.unsent = this.snapshots.find((snapshot) => snapshot.ticks === ticks)?.state ?? new Uint8Array(0);
    this.nextPartAt = now;
  }

  /** Sends the parts of the upload that are due. */
  continueUpload(now: number): void {
    this.nextPartAt = Math.max(this.nextPartAt, now - MAX_PARTS_AT_ONCE * PART_EVERY);
    for (; this.unsent && this.nextPartAt <= now; this.nextPartAt += PART_EVERY) {
      const unsent: Uint8Array = this.unsent;
      this.unsent = unsent.length > UPLOAD_PART_SIZE ? unsent.subarray(UPLOAD_PART_SIZE) : undefined;
      this.link.send({ type: 'upload', part: unsent.subarray(0, UPLOAD_PART_SIZE) });
    }
  }

  receiveDesync(desync: Desync): void {
    if (this.settings.onDesync) this.desyncs.push(desync);
    this.deliverDesyncs(this.end);
  }

  /** Delivers the desync reports that are still waiting, without a state, and frees the states. */
  close(): void {
    this.kept.clear();
    this.deliverDesyncs(Infinity);
  }

  /** A state that is too large makes no snapshot, and the first such state is reported. */
  private vouch(ticks: number, state: Uint8Array, received: number): void {
    const { snapshotTicks, maxSnapshotSize } = this.config;
    if (state.length > maxSnapshotSize) {
      const size = `save() gave ${state.length} bytes, over the room's maxSnapshotSize of ${maxSnapshotSize}`;
      if (!this.warned) this.callbacks.warn(new RangeError(`${size}; late joining needs a larger limit`));
      this.warned = true;
      return;
    }
    // A client that is catching up passes many snapshots at once, and would keep only the last two.
    if (ticks + 2 * snapshotTicks <= received) return;
    this.snapshots = [...this.snapshots.slice(-1), { ticks, state }];
    if (this.link.welcomed)
      this.link.send({ type: 'vouch', ticks, size: state.length, digest: sha256(state) });
  }

  private keep(tick: number, state: Uint8Array): void {
    this.kept.set(tick, state);
    this.keptBytes += state.length;
    this.deliverDesyncs(this.end);
    for (const [oldest, { length }] of this.kept) {
      if (this.kept.size <= KEEP_SECONDS * this.config.hz && this.keptBytes <= MAX_KEPT_BYTES) break;
      this.kept.delete(oldest);
      this.keptBytes -= length;
    }
  }

  private deliverDesyncs(before: number): void {
    while (this.desyncs.length > 0 && this.desyncs[0].tick < before) {
      const desync = this.desyncs.shift() as Desync;
      const state = this.kept.get(desync.tick);
      this.callbacks.post(this.settings.onDesync, { ...desync, state: state && copyOf(state) });
    }
  }
}
