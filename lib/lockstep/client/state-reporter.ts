import { writeUint } from '../bytes.js';
import type { CallbackQueue } from '../callback-queue.js';
import type { Snapshot } from '../determinism/simulation.js';
import type { ClientMessage } from '../protocol/messages.js';
import { type RoomConfig, UPLOAD_PART_SIZE, UPLOAD_RATE } from '../protocol/room-config.js';
import { sha256 } from '../protocol/sha256.js';

/** The most checksums that fit in one ping. */
const MAX_CHECKSUMS = UPLOAD_PART_SIZE / 4;
/** Milliseconds between the parts of an upload. */
const PART_EVERY = UPLOAD_PART_SIZE / UPLOAD_RATE;
const MAX_PARTS_AT_ONCE = 16;

/**
 * Reports this player's confirmed states to the server: a checksum for every tick, and a snapshot on request.
 */
export class StateReporter {
  private warned = false;
  /** The checksums that have not been sent yet. */
  private checksums: number[] = [];
  /** The tick after the last entry of `checksums`. */
  private end = 0;
  /** The last two snapshots. The server may ask for a snapshot just after the next has been made. */
  private snapshots: Snapshot[] = [];
  private unsent: Uint8Array | undefined;
  private nextPartAt = 0;

  constructor(
    private readonly config: RoomConfig,
    private readonly link: { send(message: ClientMessage): void },
    private readonly callbacks: CallbackQueue,
  ) {}

  /**
   * Records a confirmed tick. `received` is how many ticks the client holds. A state that is too large makes no
   * snapshot, and the first such state is reported.
   */
  confirm(tick: number, state: Uint8Array, checksum: number, received: number): void {
    const { snapshotTicks, maxSnapshotSize } = this.config;
    const ticks = tick + 1;
    if (tick !== this.end) this.checksums = [];
    if (this.checksums.push(checksum) > MAX_CHECKSUMS) this.checksums.shift();
    this.end = ticks;
    if (ticks % snapshotTicks !== 0) return;
    if (state.length > maxSnapshotSize) {
      const size = `save() gave ${state.length} bytes, over the room's maxSnapshotSize of ${maxSnapshotSize}`;
      if (!this.warned) this.callbacks.warn(new RangeError(`${size}; late joining needs a larger limit`));
      this.warned = true;
      return;
    }
    // A client that is catching up passes many snapshots at once, and would keep only the last two.
    if (ticks + 2 * snapshotTicks <= received) return;
    this.snapshots = [...this.snapshots.slice(-1), { ticks, state }];
    this.link.send({ type: 'vouch', ticks, size: state.length, digest: sha256(state) });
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

  cancelUpload(): void {
    this.unsent = undefined;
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
}
