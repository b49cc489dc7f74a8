import type { CallbackQueue } from '../callback-queue.js';
import { frameSize } from '../determinism/input-frame.js';
import { toClient } from '../protocol/messages.js';
import { historyTicks, type RoomConfig } from '../protocol/room-config.js';
import { ReplayWriter } from '../replay/format.js';
import type { Connection } from './connection.js';
import { DesyncDetector } from './desync-detector.js';
import { Seat } from './seat.js';
import type { ServerSettings } from './server-options.js';
import { SnapshotCollector } from './snapshot-collector.js';

/**
 * The tick from which a client starts, and the snapshot to load. With no `state`, the client keeps its own.
 */
export interface StartingPoint {
  readonly ticks: number;
  readonly state?: Uint8Array;
}

/**
 * The match in a room. It makes the ticks and sends them out, and keeps what a client needs to join later.
 */
export class Match {
  /** Lets a client that reconnects tell this match from another at the same address. */
  readonly id = crypto.getRandomValues(new Uint32Array(1))[0];
  readonly seats: readonly Seat[];
  /** The players and spectators who are connected. */
  readonly members = new Set<Connection>();
  readonly history: InputHistory;
  readonly desyncDetector: DesyncDetector;
  readonly snapshots: SnapshotCollector;

  readonly #snapshotTicks: number;
  readonly #frame: Uint8Array;
  readonly #replayWriter: ReplayWriter | undefined;

  constructor({ config, initialState, record, onDesync }: ServerSettings, callbacks: CallbackQueue) {
    this.seats = Array.from({ length: config.players }, (_, player) => new Seat(player, config));
    this.history = new InputHistory(config);
    this.snapshots = new SnapshotCollector(this.seats, config, initialState);
    this.desyncDetector = new DesyncDetector(this.seats, config.hz, (tick, checksum, players) => {
      this.#replayWriter?.comparison(tick, checksum, players);
      if (players.length === 0) return;
      this.broadcast(toClient.encode({ type: 'desync', tick, players: Uint8Array.from(players) }));
      callbacks.post(onDesync, { tick, players });
    });
    this.#snapshotTicks = config.snapshotTicks;
    this.#frame = new Uint8Array(frameSize(config));
    this.#replayWriter =
      record && new ReplayWriter(config, initialState, (chunk) => callbacks.post(record, chunk));
  }

  get tick(): number {
    return this.history.end;
  }

  /** Makes the next tick's input frame, and sends it to everyone. */
  step(): void {
    const frame = this.#frame;
    for (const seat of this.seats) seat.write(frame, this.tick);
    this.history.push(frame);
    this.#replayWriter?.frame(frame);
    this.broadcast(toClient.encode({ type: 'frames', frames: frame }));
    this.desyncDetector.update(this.tick);
  }

  /**
   * Chooses where a client that already has `have` ticks should start. After a short absence, the client
   * continues from its own state, so that it misses no effects. Returns undefined if the input history
   * reaches neither the client's state nor a snapshot.
   */
  startingPoint(have: number): StartingPoint | undefined {
    const { latest } = this.snapshots;
    const snapshot = latest && this.history.reaches(latest.ticks) ? latest : undefined;
    if (!this.history.reaches(have)) return snapshot;
    return snapshot && (have === 0 || snapshot.ticks - have > this.#snapshotTicks)
      ? snapshot
      : { ticks: have };
  }

  end(): void {
    this.desyncDetector.compareUpTo(this.tick);
    this.#replayWriter?.end();
  }

  broadcast(message: Uint8Array): void {
    for (const connection of this.members) connection.send(message);
  }
}

/** The latest input frames, in a ring buffer of fixed size. A joining client catches up from them. */
class InputHistory {
  /** How many input frames have been pushed, which is also the number of the next tick. */
  end = 0;

  readonly #frameSize: number;
  readonly #capacity: number;
  readonly #ring: Uint8Array;

  constructor(config: RoomConfig) {
    this.#frameSize = frameSize(config);
    this.#capacity = historyTicks(config);
    this.#ring = new Uint8Array(this.#capacity * this.#frameSize);
  }

  push(frame: Uint8Array): void {
    this.#ring.set(frame, this.#offsetOf(this.end++));
  }

  /** Whether all input frames from `tick` on are still kept. */
  reaches(tick: number): boolean {
    return this.end - tick <= this.#capacity;
  }

  /** Returns the input frames from `tick` on. `reaches(tick)` must be true. */
  since(tick: number): Uint8Array {
    const frames = new Uint8Array((this.end - tick) * this.#frameSize);
    const start = this.#offsetOf(tick);
    const beforeWrap = this.#ring.subarray(start, start + frames.length);
    frames.set(beforeWrap);
    frames.set(this.#ring.subarray(0, frames.length - beforeWrap.length), beforeWrap.length);
    return frames;
  }

  #offsetOf(tick: number): number {
    return (tick % this.#capacity) * this.#frameSize;
  }
}
