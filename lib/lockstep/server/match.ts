import type { CallbackQueue } from '../callback-queue.js';
import { frameSize } from '../determinism/input-frame.js';
import { type ServerMessage, toClient } from '../protocol/messages.js';
import { historyTicks } from '../protocol/room-config.js';
import { ReplayWriter } from '../replay/format.js';
import type { Connection } from './connection.js';
import { DesyncDetector } from './desync-detector.js';
import { Seat } from './seat.js';
import type { ServerSettings } from './server-options.js';
import { SnapshotCollector } from './snapshot-collector.js';

/** The most milliseconds that count between two updates, so that a suspended process sends no flood of ticks. */
const MAX_GAP = 1000;
/**
 * In ticks. If the host's loop runs at the room's rate, each tick would be due exactly at a frame, and jitter
 * would decide which frame sends it. This offset moves the due times away from the frames.
 */
const HEAD_START = 1 / 8;
/** The message that tells a client that the room is making no ticks. */
export const NO_FRAMES: ServerMessage = { type: 'frames', frames: /* @__PURE__ */ new Uint8Array(0) };

/** The match in a room. It makes the ticks on time and sends them out, and keeps what a client needs to join later. */
export class Match {
  /** How many ticks have been made. */
  tick = 0;
  /** Whether the match's time is passing. */
  running = false;
  /** Lets a client that reconnects tell this match from another at the same address. */
  readonly id = crypto.getRandomValues(new Uint32Array(1))[0];
  readonly seats = Array.from(
    { length: this.settings.players },
    (_, player) => new Seat(player, this.settings),
  );
  /** The players and spectators who are connected. */
  readonly members = new Set<Connection>();
  readonly snapshots = new SnapshotCollector(this.seats, this.settings);
  readonly desyncDetector: DesyncDetector;

  /** The latest input frame. */
  private readonly frame = new Uint8Array(frameSize(this.settings));
  private readonly historyTicks = historyTicks(this.settings);
  /** A ring buffer of the latest input frames. A joining client catches up from them. */
  private readonly history = new Uint8Array(this.historyTicks * this.frame.length);
  private readonly replayWriter: ReplayWriter | undefined;
  /** The milliseconds for which the match had run at `updatedAt`. */
  private played = 0;
  private updatedAt = this.settings.source.now();

  constructor(
    private readonly settings: ServerSettings,
    callbacks: CallbackQueue,
  ) {
    const { hz, initialState, record, onDesync } = settings;
    this.replayWriter =
      record && new ReplayWriter(settings, initialState, (chunk) => callbacks.post(record, chunk));
    this.desyncDetector = new DesyncDetector(this.seats, hz, (tick, checksum, players) => {
      this.replayWriter?.comparison(tick, checksum, players);
      if (players.length === 0) return;
      this.broadcast({ type: 'desync', tick, players: Uint8Array.from(players) });
      callbacks.post(onDesync, { tick, players });
    });
  }

  /** The time in ticks, with a fraction. It is 0 while stopped. Tick n is made when this reaches n + 1. */
  get position(): number {
    const { source, hz } = this.settings;
    if (!this.running) return 0;
    return HEAD_START + ((this.played + Math.min(source.now() - this.updatedAt, MAX_GAP)) * hz) / 1000;
  }

  /** Reads the time, and returns the milliseconds since the last call, up to `MAX_GAP`. */
  passTime(): number {
    const now = this.settings.source.now();
    const elapsed = Math.min(now - this.updatedAt, MAX_GAP);
    this.updatedAt = now;
    if (this.running) this.played += elapsed;
    return elapsed;
  }

  /** Makes the input frame of each tick that is due, and sends it to everyone. */
  makeTicks(): void {
    const { frame } = this;
    for (const due = Math.floor(this.position); this.tick < due; ) {
      for (const seat of this.seats) seat.write(frame, this.tick);
      this.history.set(frame, this.offsetOf(this.tick++));
      this.replayWriter?.frame(frame);
      this.broadcast({ type: 'frames', frames: frame });
      this.desyncDetector.update(this.tick);
    }
  }

  /**
   * Chooses the tick from which a client that already has `have` ticks should start, and the snapshot to load.
   * After a short absence, the client keeps its own state, so that it misses no effects. Returns undefined if
   * the input history reaches neither the client's state nor a snapshot.
   */
  startingPoint(have: number): { ticks: number; state?: Uint8Array } | undefined {
    const { latest } = this.snapshots;
    const oldest = this.tick - this.historyTicks;
    const snapshot = latest && latest.ticks >= oldest ? latest : undefined;
    if (have < oldest) return snapshot;
    const farBehind = snapshot && (have === 0 || snapshot.ticks - have > this.settings.snapshotTicks);
    return farBehind ? snapshot : { ticks: have };
  }

  /** Returns the input frames from a starting point on. */
  framesSince(tick: number): Uint8Array {
    const frames = new Uint8Array((this.tick - tick) * this.frame.length);
    const start = this.offsetOf(tick);
    const beforeWrap = this.history.subarray(start, start + frames.length);
    frames.set(beforeWrap);
    frames.set(this.history.subarray(0, frames.length - beforeWrap.length), beforeWrap.length);
    return frames;
  }

  end(): void {
    this.desyncDetector.compareUpTo(this.tick);
    this.replayWriter?.end();
  }

  broadcast(message: ServerMessage): void {
    const bytes = toClient.encode(message);
    for (const connection of this.members) connection.sendBytes(bytes);
  }

  private offsetOf(tick: number): number {
    return (tick % this.historyTicks) * this.frame.length;
  }
}
