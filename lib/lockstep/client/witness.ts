import { writeUint } from '../bytes.js';
import type { ClientMessage } from '../wire/messages.js';
import { type Rules, UPLOAD_PART_SIZE, UPLOAD_RATE } from '../wire/rules.js';
import { sha256 } from '../wire/sha256.js';

/** As many as fit in a ping. */
const MAX_CHECKSUMS = UPLOAD_PART_SIZE / 4;
/** Milliseconds for each part of an upload. */
const PART_EVERY = UPLOAD_PART_SIZE / UPLOAD_RATE;
const MAX_PARTS_AT_ONCE = 16;

/** Tells the server what this player's confirmed states are: checksums for all, and snapshots when asked. */
export class Witness {
  readonly #rules: Rules;
  readonly #send: (message: ClientMessage) => void;
  #checksums: number[] = [];
  /** The tick after the last of those. */
  #end = 0;
  /** The last two, as the server may ask for one just after the next was made. */
  #snapshots: { ticks: number; state: Uint8Array }[] = [];
  #unsent: Uint8Array | undefined;
  #nextPartAt = 0;

  constructor(rules: Rules, send: (message: ClientMessage) => void) {
    this.#rules = rules;
    this.#send = send;
  }

  /** Throws a `RangeError` if a snapshot is due and the state is too large for one. */
  confirm(tick: number, state: Uint8Array, checksum: number): void {
    const { snapshotTicks, maxSnapshotSize } = this.#rules;
    const ticks = tick + 1;
    if (tick !== this.#end) this.#checksums = [];
    if (this.#checksums.push(checksum) > MAX_CHECKSUMS) this.#checksums.shift();
    this.#end = ticks;
    if (ticks % snapshotTicks !== 0) return;
    if (state.length > maxSnapshotSize) {
      throw new RangeError(
        `save() gave ${state.length} bytes, over the room's maxSnapshotSize of ${maxSnapshotSize}`,
      );
    }
    this.#snapshots = [...this.#snapshots.slice(-1), { ticks, state }];
    this.#send({ type: 'vouch', ticks, size: state.length, digest: sha256(state) });
  }

  /** Those since the last call. */
  takeChecksums(): { firstTick: number; checksums: Uint8Array } {
    const taken = this.#checksums.splice(0);
    const checksums = new Uint8Array(4 * taken.length);
    for (const [index, checksum] of taken.entries()) writeUint(checksums, 4 * index, 4, checksum);
    return { firstTick: this.#end - taken.length, checksums };
  }

  startUpload(ticks: number, now: number): void {
    this.#unsent = this.#snapshots.find((snapshot) => snapshot.ticks === ticks)?.state ?? new Uint8Array(0);
    this.#nextPartAt = now;
  }

  cancelUpload(): void {
    this.#unsent = undefined;
  }

  continueUpload(now: number): void {
    this.#nextPartAt = Math.max(this.#nextPartAt, now - MAX_PARTS_AT_ONCE * PART_EVERY);
    for (; this.#unsent && this.#nextPartAt <= now; this.#nextPartAt += PART_EVERY) {
      const unsent: Uint8Array = this.#unsent;
      this.#unsent = unsent.length > UPLOAD_PART_SIZE ? unsent.subarray(UPLOAD_PART_SIZE) : undefined;
      this.#send({ type: 'upload', part: unsent.subarray(0, UPLOAD_PART_SIZE) });
    }
  }
}
