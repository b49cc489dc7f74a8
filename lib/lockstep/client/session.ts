import { copyOf } from '../bytes.js';
import type { CallbackQueue } from '../callback-queue.js';
import { checksum } from '../determinism/checksum.js';
import {
  areFrames,
  FILLED,
  type FrameShape,
  frameSize,
  SENT,
  seatOffset,
} from '../determinism/input-frame.js';
import { checkInput } from '../determinism/simulation.js';
import type { CloseReason, Message } from '../protocol/messages.js';
import { historyTicks, maxInputLead, type RoomConfig } from '../protocol/room-config.js';
import type { ClientSettings } from './client-options.js';
import { DesyncReports } from './desync-reports.js';
import { PredictedEffects } from './predicted-effects.js';
import { Rollback, type SavedTick } from './rollback.js';
import type { ServerLink } from './server-link.js';
import { StateReporter } from './state-reporter.js';
import { TimeSync } from './time-sync.js';

/** Milliseconds. */
const PING_EVERY = 200;
const JUST_UNDER_ONE = 1 - Number.EPSILON / 2;

/** A client's state for one match. It is created at the first welcome, and lasts across reconnects. */
export class ClientSession {
  readonly match: number;
  readonly config: RoomConfig;
  readonly player: number | undefined;
  readonly rollback: Rollback;
  readonly effects: PredictedEffects;
  readonly timeSync: TimeSync;
  readonly catchUp = new CatchUp();
  alpha = 0;
  stalls = 0;
  /** How many ticks have arrived. This is more than `rollback.received` if some were discarded. */
  arrivedTicks = 0;
  /** Whether the room is making no ticks, because its match has not started or is paused. */
  waiting = true;

  readonly #settings: ClientSettings;
  readonly #link: ServerLink;
  readonly #callbacks: CallbackQueue;
  readonly #stateReporter: StateReporter | undefined;
  readonly #desyncReports: DesyncReports | undefined;
  #localInputs: LocalInputQueue | undefined;
  /** The room's tick at the last welcome. Earlier ticks arrive all at once, so they are not timed. */
  #welcomeTick = 0;
  #pingsSentAt: number[] = [];
  #pingAt = 0;

  constructor(
    { match, config, player }: Pick<ClientSession, 'match' | 'config' | 'player'>,
    settings: ClientSettings,
    link: ServerLink,
    callbacks: CallbackQueue,
  ) {
    const window = player === undefined ? 0 : settings.rollbackWindow;
    this.match = match;
    this.config = config;
    this.player = player;
    this.timeSync = new TimeSync(config.hz, settings.inputDelay, window);
    this.effects = new PredictedEffects(callbacks, window);
    this.rollback = new Rollback(settings.simulation, config, window, {
      effects: this.effects,
      beforeRollback: () => this.#beforeRollback(),
      predict: (tick, frame) => this.#localInputs?.predict(tick, frame),
      confirm: (tick, step) => this.#confirm(tick, step),
    });
    this.#settings = settings;
    this.#link = link;
    this.#callbacks = callbacks;
    this.#stateReporter =
      player === undefined
        ? undefined
        : new StateReporter(
            config,
            (message) => link.send(message),
            (error) => callbacks.warn(error),
          );
    this.#desyncReports =
      settings.onDesync &&
      new DesyncReports(config.hz, (desync) => callbacks.post(settings.onDesync, desync));
  }

  /** Starts a new connection. Like the other handlers, it returns a reason if the connection must close. */
  onWelcome({ live, from, hasState, state }: Message<'welcome'>): CloseReason | undefined {
    if (from > live || (!hasState && from !== this.rollback.received)) return 'malformed';
    if (hasState) this.rollback.reset(from, copyOf(state));
    this.arrivedTicks = from;
    this.waiting = live === 0;
    this.#welcomeTick = live;
    this.#localInputs = this.player === undefined ? undefined : new LocalInputQueue(this.config, this.player);
    this.#stateReporter?.cancelUpload();
    this.#pingsSentAt = [];
    this.#pingAt = -Infinity;
    if (this.rollback.tick < live) this.catchUp.begin(this.rollback.tick);
    return undefined;
  }

  onFrames({ frames }: Message<'frames'>, now: number): CloseReason | undefined {
    const { config, rollback } = this;
    if (!areFrames(config, frames)) return 'malformed';
    // Ping at once when the room continues, because no input can be sent until its time is known.
    if (this.waiting && frames.length > 0) this.#pingAt = now;
    this.waiting = frames.length === 0;
    const size = frameSize(config);
    for (let at = 0; at < frames.length; at += size, this.arrivedTicks++) {
      // If `update()` is not being called, as in a hidden window, stop storing input frames. The next update
      // reconnects and loads a snapshot.
      const backlogFull =
        rollback.received - rollback.confirmed > historyTicks(config) + maxInputLead(config);
      if (backlogFull || rollback.received < this.arrivedTicks) continue;
      const frame = copyOf(frames.subarray(at, at + size));
      this.#localInputs?.acknowledge(this.arrivedTicks, frame);
      rollback.receive(frame);
    }
    if (this.waiting) this.timeSync.reset();
    else if (this.arrivedTicks > this.#welcomeTick) this.timeSync.tickArrived(this.arrivedTicks, now);
    return undefined;
  }

  onPong({ ticks, fraction }: Message<'pong'>, now: number): CloseReason | undefined {
    const sentAt = this.#pingsSentAt.shift();
    if (sentAt === undefined) return 'malformed';
    this.timeSync.pongArrived(ticks + fraction / 65536, sentAt, now);
    return undefined;
  }

  onFetch({ ticks }: Message<'fetch'>, now: number): void {
    this.#stateReporter?.startUpload(ticks, now);
  }

  onDesync({ tick, players }: Message<'desync'>): CloseReason | undefined {
    if (tick >= this.arrivedTicks) return 'malformed';
    this.#desyncReports?.receive({ tick, players: [...players] });
    return undefined;
  }

  /**
   * Sends the ping and the parts of an upload that are due. This also runs when a message arrives, so that a
   * hidden window, which gets no updates, keeps its seat.
   */
  sendPingAndUpload(now: number): void {
    if (!this.#link.welcomed) return;
    this.#stateReporter?.continueUpload(now);
    if (now < this.#pingAt) return;
    this.#pingAt = now + PING_EVERY;
    this.#pingsSentAt.push(now);
    const report = this.#stateReporter?.takeChecksums() ?? { firstTick: 0, checksums: new Uint8Array(0) };
    this.#link.send({ type: 'ping', received: this.arrivedTicks, ...report });
  }

  update(now: number): void {
    const { rollback, timeSync, catchUp } = this;
    timeSync.update(now);
    if (this.#link.welcomed && rollback.received < this.arrivedTicks) this.#link.drop('slow-reader');
    const target = Math.max(
      this.waiting ? this.arrivedTicks : Math.floor(timeSync.playhead),
      this.#welcomeTick,
    );
    const goal = Math.max(Math.min(target, this.arrivedTicks), this.#welcomeTick);
    if (!catchUp.active && goal - rollback.tick > this.config.hz) catchUp.begin(rollback.tick);
    if (!catchUp.active) this.#sendInputs();

    const before = rollback.tick;
    this.#advance(catchUp.active ? Math.min(goal, rollback.received) : target, now);
    // End the catch-up only after the effects of these ticks have run, so that they see the status
    // 'catching-up'.
    if (catchUp.active) this.#callbacks.post(() => catchUp.update(rollback.tick, goal));
    else if (rollback.tick < target) this.stalls++;
    const alpha = Math.min(timeSync.playhead - rollback.tick, JUST_UNDER_ONE);
    this.alpha = Math.max(alpha, rollback.tick === before ? this.alpha : 0);
    this.sendPingAndUpload(now);
  }

  /** Runs the remaining ticks of a match that has ended. Returns whether all of them have been run. */
  finish(now: number): boolean {
    const { rollback } = this;
    this.#advance(rollback.received, now);
    if (rollback.confirmed < rollback.received) return false;
    rollback.dropPredictions();
    this.alpha = JUST_UNDER_ONE;
    return true;
  }

  close(): void {
    this.rollback.halt();
    this.#desyncReports?.close();
  }

  #advance(target: number, now: number): void {
    const { source, catchUpBudget } = this.#settings;
    this.rollback.advance(target, () => source.now() - now < catchUpBudget);
  }

  #sendInputs(): void {
    const { timeSync, arrivedTicks, config } = this;
    const { input } = this.#settings;
    const localInputs = this.#localInputs;
    if (!input || !localInputs || arrivedTicks < this.#welcomeTick) return;
    const limit = Math.min(timeSync.maxPendingInputs, maxInputLead(config));
    const end = Math.min(timeSync.inputsDue, arrivedTicks + limit);
    const first = Math.max(localInputs.nextFree, arrivedTicks, timeSync.inputsDue - timeSync.inputsPerUpdate);
    try {
      for (let tick = first; tick < end && localInputs.length < limit && this.#link.welcomed; tick++) {
        const data = copyOf(checkInput(input(tick), config.inputSize));
        localInputs.add(tick, data);
        this.#link.send({ type: 'input', tick, data });
      }
    } catch (error) {
      this.#callbacks.fail(error);
    }
  }

  #beforeRollback(): (() => void) | undefined {
    const afterRollback = this.#callbacks.callNow(this.#settings.onRollback);
    if (typeof afterRollback !== 'function') return undefined;
    return () => this.#callbacks.callNow(afterRollback as () => void);
  }

  #confirm(tick: number, { state, effects }: SavedTick): void {
    const sum = checksum(state);
    if (effects) for (const effect of effects) this.#callbacks.post(effect);
    this.#callbacks.post(this.#settings.onConfirmed, { tick, state, checksum: sum });
    this.#desyncReports?.confirm(tick, state);
    this.#stateReporter?.confirm(tick, state, sum, this.rollback.received);
  }
}

/** Tracks whether a client is catching up after falling far behind the room, and its progress. */
class CatchUp {
  active = false;
  /** From 0 to 1. It never decreases during one catch-up, even though the room keeps making new ticks. */
  progress = 1;

  #from = 0;

  begin(tick: number): void {
    this.active = true;
    this.progress = 0;
    this.#from = tick;
  }

  update(tick: number, goal: number): void {
    if (!this.active) return;
    this.active = tick < goal;
    this.progress = this.active ? Math.max(this.progress, (tick - this.#from) / (goal - this.#from)) : 1;
  }
}

/**
 * The local player's inputs that were sent but have not come back in an input frame, each with the tick it is
 * expected to get. This mirrors the queue that the server keeps in the player's `Seat`.
 */
class LocalInputQueue {
  readonly #at: number;
  readonly #pending: { tick: number; readonly data: Uint8Array }[] = [];

  constructor(shape: FrameShape, player: number) {
    this.#at = seatOffset(shape, player);
  }

  get length(): number {
    return this.#pending.length;
  }

  /** The first tick after those of the pending inputs. */
  get nextFree(): number {
    return (this.#pending.at(-1)?.tick ?? -1) + 1;
  }

  add(tick: number, data: Uint8Array): void {
    this.#pending.push({ tick, data });
  }

  /**
   * Removes the input that the server's `frame` used. If an input was too late for that frame, moves it and
   * the inputs behind it to later ticks, as the server does.
   */
  acknowledge(tick: number, frame: Uint8Array): void {
    if (frame[this.#at] === SENT) this.#pending.shift();
    let free = tick + 1;
    for (const input of this.#pending) {
      input.tick = Math.max(input.tick, free);
      free = input.tick + 1;
    }
  }

  /**
   * Writes the local player's expected input for `tick` into `frame`, which is a copy of the previous input
   * frame.
   */
  predict(tick: number, frame: Uint8Array): void {
    const input = this.#pending.find((pending) => pending.tick === tick);
    frame[this.#at] = input ? SENT : FILLED;
    if (input) frame.set(input.data, this.#at + 1);
  }
}
