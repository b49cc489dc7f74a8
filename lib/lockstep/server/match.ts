import type { Callbacks } from '../callbacks.js';
import { frameSize } from '../determinism/frame.js';
import { Recorder } from '../replay/recorder.js';
import { type Desync, toClient } from '../wire/messages.js';
import type { Connection } from './connection.js';
import { History } from './history.js';
import { Referee } from './referee.js';
import { Seat } from './seat.js';
import type { ServerSettings } from './server-options.js';
import { Snapshots } from './snapshots.js';

/** Where a client starts from: its own state if there is no `state`. */
export interface StartingPoint {
  readonly ticks: number;
  readonly state?: Uint8Array;
}

/** The timeline of a room: it makes the ticks, sends them out, and keeps what it takes to join them later. */
export class Match {
  /** Lets a client that reconnects tell this match from another at the same address. */
  readonly id = crypto.getRandomValues(new Uint32Array(1))[0];
  readonly seats: readonly Seat[];
  /** The players and spectators who are connected. */
  readonly audience = new Set<Connection>();
  readonly history: History;
  readonly referee: Referee;
  readonly snapshots: Snapshots;

  readonly #snapshotTicks: number;
  readonly #frame: Uint8Array;
  readonly #recorder: Recorder | undefined;

  constructor({ rules, initialState, record, onDesync }: ServerSettings, callbacks: Callbacks) {
    this.seats = Array.from({ length: rules.players }, (_, player) => new Seat(player, rules));
    this.history = new History(rules);
    this.snapshots = new Snapshots(this.seats, rules, initialState);
    this.referee = new Referee(this.seats, rules.hz, {
      agreed: (tick: number, checksum: number) => this.#recorder?.checksum(tick, checksum),
      differed: (desync: Desync) => {
        const { tick, players } = desync;
        this.broadcast(toClient.encode({ type: 'desync', tick, players: Uint8Array.from(players) }));
        callbacks.post(onDesync, desync);
      },
    });
    this.#snapshotTicks = rules.snapshotTicks;
    this.#frame = new Uint8Array(frameSize(rules));
    this.#recorder = record && new Recorder(rules, initialState, (chunk) => callbacks.post(record, chunk));
  }

  get tick(): number {
    return this.history.end;
  }

  step(): void {
    const frame = this.#frame;
    for (const seat of this.seats) seat.write(frame, this.tick);
    this.history.push(frame);
    this.#recorder?.frame(frame);
    this.broadcast(toClient.encode({ type: 'frames', frames: frame }));
    this.referee.update(this.tick);
  }

  /**
   * For a client that has `have` ticks. After a short absence it goes on from those, and so misses no
   * confirmed tick's effects. Undefined if neither they nor a snapshot join up with the history.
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
    this.referee.judgeUpTo(this.tick);
    this.#recorder?.end();
  }

  broadcast(message: Uint8Array): void {
    for (const connection of this.audience) connection.send(message);
  }
}
