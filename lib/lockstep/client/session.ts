import { copyOf } from '../bytes.js';
import type { CallbackQueue } from '../callback-queue.js';
import { areFrames, frameSize } from '../determinism/input-frame.js';
import { checkInput } from '../determinism/simulation.js';
import type { CloseReason, Message } from '../protocol/messages.js';
import { historyTicks, maxInputLead } from '../protocol/room-config.js';
import type { ClientSettings } from './client-options.js';
import { Rollback } from './rollback.js';
import type { ServerLink } from './server-link.js';
import { StateReporter } from './state-reporter.js';
import { TimeSync } from './time-sync.js';

/** Milliseconds. */
const PING_EVERY = 200;
const JUST_UNDER_ONE = 1 - Number.EPSILON / 2;

/** A client's state for one match. It is created at the first welcome, and lasts across reconnects. */
export class ClientSession {
  readonly player = this.settings.spectator ? undefined : this.config.player;
  private readonly stateReporter = new StateReporter(this.config, this.settings, this.link, this.callbacks);
  readonly rollback = new Rollback(this.config, this.settings, this.callbacks, this.stateReporter);
  readonly timeSync = new TimeSync(this.config.hz, this.settings);
  alpha = 0;
  /** Whether the room is making no ticks, because its match has not started or is paused. */
  waiting = true;
  /** From 0 to 1. It never decreases during one catch-up, even though the room keeps making new ticks. */
  progress = 1;

  /** The tick at which the client began to catch up with a room that is far ahead. */
  private catchUpFrom = 0;
  /** How many ticks have arrived. This is more than `rollback.received` if some were discarded. */
  private arrivedTicks = 0;
  /** The room's tick at the last welcome. Earlier ticks arrive all at once, so they are not timed. */
  private welcomeTick = 0;
  private pingsSentAt: number[] = [];
  private pingAt = 0;

  constructor(
    readonly config: Omit<Message<'welcome'>, 'state'>,
    private readonly settings: ClientSettings,
    private readonly link: ServerLink,
    private readonly callbacks: CallbackQueue,
  ) {}

  get catchingUp(): boolean {
    return this.progress < 1;
  }

  /** Starts a new connection. Returns a reason if the connection must close. */
  onWelcome({ live, from, hasState, state }: Message<'welcome'>): CloseReason | undefined {
    const { rollback } = this;
    if (from > live || (!hasState && from !== rollback.received)) return 'malformed';
    if (hasState) rollback.reset(from, copyOf(state));
    this.arrivedTicks = from;
    this.waiting = live === 0;
    this.welcomeTick = live;
    rollback.pendingInputs = [];
    this.stateReporter.unsent = undefined;
    this.pingsSentAt = [];
    this.pingAt = -Infinity;
    if (rollback.tick < live) this.beginCatchUp();
    return undefined;
  }

  /** Handles a message after the welcome. Returns a reason if the connection must close. */
  receive(message: Message<'frames' | 'pong' | 'fetch' | 'desync'>, now: number): CloseReason | undefined {
    if (message.type === 'frames') {
      if (!areFrames(this.config, message.frames)) return 'malformed';
      this.onFrames(message.frames, now);
    } else if (message.type === 'pong') {
      const sentAt = this.pingsSentAt.shift();
      if (sentAt === undefined) return 'malformed';
      this.timeSync.pongArrived(message.ticks + message.fraction / 65536, sentAt, now);
    } else if (message.type === 'desync') {
      if (message.tick >= this.arrivedTicks) return 'malformed';
      this.stateReporter.receiveDesync({ tick: message.tick, players: [...message.players] });
    } else if (this.player !== undefined) {
      this.stateReporter.startUpload(message.ticks, now);
    }
    return undefined;
  }

  /**
   * Sends the ping and the parts of an upload that are due. This also runs when a message arrives, so that a
   * hidden window, which gets no updates, keeps its seat.
   */
  sendPingAndUpload(now: number): void {
    if (!this.link.welcomed) return;
    this.stateReporter.continueUpload(now);
    if (now < this.pingAt) return;
    this.pingAt = now + PING_EVERY;
    this.pingsSentAt.push(now);
    this.link.send({ type: 'ping', received: this.arrivedTicks, ...this.stateReporter.takeChecksums() });
  }

  update(now: number): void {
    const { rollback, timeSync, arrivedTicks, welcomeTick } = this;
    timeSync.update(now);
    if (this.link.welcomed && rollback.received < arrivedTicks) this.link.drop('slow-reader');
    const target = Math.max(this.waiting ? arrivedTicks : Math.floor(timeSync.playhead), welcomeTick);
    const goal = Math.max(Math.min(target, arrivedTicks), welcomeTick);
    if (!this.catchingUp && goal - rollback.tick > this.config.hz) this.beginCatchUp();
    if (!this.catchingUp) this.sendInputs();

    const before = rollback.tick;
    rollback.advance(this.catchingUp ? Math.min(goal, rollback.received) : target, now);
    // End the catch-up only after the effects of these ticks have run, so that they see the status 'catching-up'.
    if (this.catchingUp) this.callbacks.post(() => this.updateProgress(goal));
    else if (rollback.tick < target) rollback.stats.stalls++;
    const alpha = Math.min(timeSync.playhead - rollback.tick, JUST_UNDER_ONE);
    this.alpha = Math.max(alpha, rollback.tick === before ? this.alpha : 0);
    this.sendPingAndUpload(now);
  }

  /** Runs the remaining ticks of a match that has ended. Returns whether all of them have been run. */
  finish(now: number): boolean {
    const { rollback } = this;
    rollback.advance(rollback.received, now);
    if (rollback.confirmed < rollback.received) return false;
    rollback.dropPredictions();
    this.alpha = JUST_UNDER_ONE;
    return true;
  }

  close(): void {
    this.rollback.halted = true;
    this.stateReporter.close();
  }

  private onFrames(frames: Uint8Array, now: number): void {
    const { config, rollback } = this;
    // Ping at once when the room continues, because no input can be sent until its time is known.
    if (this.waiting && frames.length > 0) this.pingAt = now;
    this.waiting = frames.length === 0;
    const size = frameSize(config);
    for (let at = 0; at < frames.length; at += size, this.arrivedTicks++) {
      // If `update()` is not being called, as in a hidden window, stop storing input frames. The next update
      // reconnects and loads a snapshot.
      const backlogFull =
        rollback.received - rollback.confirmed > historyTicks(config) + maxInputLead(config);
      if (backlogFull || rollback.received < this.arrivedTicks) continue;
      rollback.receive(copyOf(frames.subarray(at, at + size)));
    }
    if (this.waiting) this.timeSync.reset();
    else if (this.arrivedTicks > this.welcomeTick) this.timeSync.tickArrived(this.arrivedTicks, now);
  }

  private beginCatchUp(): void {
    this.progress = 0;
    this.catchUpFrom = this.rollback.tick;
  }

  private updateProgress(goal: number): void {
    const { tick } = this.rollback;
    const share = (tick - this.catchUpFrom) / (goal - this.catchUpFrom);
    this.progress = tick < goal ? Math.max(this.progress, share) : 1;
  }

  private sendInputs(): void {
    const { timeSync, arrivedTicks, config } = this;
    const { input } = this.settings;
    const pending = this.rollback.pendingInputs;
    if (!input || arrivedTicks < this.welcomeTick) return;
    const limit = Math.min(timeSync.maxPendingInputs, maxInputLead(config));
    const end = Math.min(timeSync.inputsDue, arrivedTicks + limit);
    const nextFree = (pending.at(-1)?.tick ?? -1) + 1;
    const first = Math.max(nextFree, arrivedTicks, timeSync.inputsDue - timeSync.inputsPerUpdate);
    try {
      for (let tick = first; tick < end && pending.length < limit && this.link.welcomed; tick++) {
        const data = copyOf(checkInput(input(tick), config.inputSize));
        pending.push({ tick, data });
        this.link.send({ type: 'input', tick, data });
      }
    } catch (error) {
      this.callbacks.fail(error);
    }
  }
}
