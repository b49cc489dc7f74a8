import { copyOf } from '../bytes.js';
import type { Callbacks } from '../callbacks.js';
import { checksum } from '../determinism/checksum.js';
import { areFrames, frameSize } from '../determinism/frame.js';
import { checkInput } from '../determinism/simulation.js';
import type { CloseReason, Message } from '../wire/messages.js';
import { historyTicks, maxLead, type Rules } from '../wire/rules.js';
import { CatchUp } from './catch-up.js';
import type { ClientSettings } from './client-options.js';
import type { Link } from './link.js';
import { OwnInputs } from './own-inputs.js';
import { Pacer } from './pacer.js';
import { Rollback, type Step } from './rollback.js';
import { Witness } from './witness.js';

const PING_EVERY = 200;
const JUST_UNDER_ONE = 1 - Number.EPSILON / 2;

/** A client's part in one match, from the first welcome on and across reconnects. */
export class Playback {
  readonly match: number;
  readonly rules: Rules;
  readonly player: number | undefined;
  readonly rollback: Rollback;
  readonly pacer: Pacer;
  readonly catchUp = new CatchUp();
  alpha = 0;
  stalls = 0;
  /** How many ticks the room has sent. More than `rollback.received` once some had to be thrown away. */
  heard = 0;

  readonly #settings: ClientSettings;
  readonly #link: Link;
  readonly #callbacks: Callbacks;
  readonly #witness: Witness | undefined;
  #ownInputs: OwnInputs | undefined;
  /** The room's tick at the last welcome. Frames before it are history, and tell nothing about timing. */
  #live = 0;
  #pingsSentAt: number[] = [];
  #pingAt = 0;

  constructor(
    { match, rules, player }: Pick<Playback, 'match' | 'rules' | 'player'>,
    settings: ClientSettings,
    link: Link,
    callbacks: Callbacks,
  ) {
    const window = player === undefined ? 0 : settings.rollbackWindow;
    this.match = match;
    this.rules = rules;
    this.player = player;
    this.pacer = new Pacer(rules.hz, settings.inputDelay, window);
    this.rollback = new Rollback(settings.simulation, rules, window, {
      predict: (tick, frame) => this.#ownInputs?.predict(tick, frame),
      confirm: (tick, step) => this.#confirm(tick, step),
    });
    this.#settings = settings;
    this.#link = link;
    this.#callbacks = callbacks;
    this.#witness = player === undefined ? undefined : new Witness(rules, (message) => link.send(message));
  }

  /** Begins a connection. */
  onWelcome({ live, from, hasState, state }: Message<'welcome'>): CloseReason | undefined {
    if (from > live || (!hasState && from !== this.rollback.received)) return 'malformed';
    if (hasState) this.rollback.reset(from, copyOf(state));
    this.heard = from;
    this.#live = live;
    this.#ownInputs = this.player === undefined ? undefined : new OwnInputs(this.rules, this.player);
    this.#witness?.cancelUpload();
    this.#pingsSentAt = [];
    this.#pingAt = -Infinity;
    if (this.rollback.tick < live) this.catchUp.begin(this.rollback.tick);
    return undefined;
  }

  onFrames({ frames }: Message<'frames'>, now: number): CloseReason | undefined {
    const { rules, rollback } = this;
    if (!areFrames(rules, frames)) return 'malformed';
    const size = frameSize(rules);
    for (let at = 0; at < frames.length; at += size, this.heard++) {
      // Nobody is running them, as in a hidden window. The next update rejoins from a snapshot.
      const hoarding = rollback.received - rollback.confirmed > historyTicks(rules) + maxLead(rules);
      if (hoarding || rollback.received < this.heard) continue;
      const frame = copyOf(frames.subarray(at, at + size));
      this.#ownInputs?.settle(this.heard, frame);
      rollback.receive(frame);
    }
    if (this.heard > this.#live) this.pacer.tickArrived(this.heard, now);
    return undefined;
  }

  onPong({ ticks, fraction }: Message<'pong'>, now: number): CloseReason | undefined {
    const sentAt = this.#pingsSentAt.shift();
    if (sentAt === undefined) return 'malformed';
    this.pacer.pongArrived(ticks + fraction / 65536, sentAt, now);
    return undefined;
  }

  onFetch({ ticks }: Message<'fetch'>, now: number): void {
    this.#witness?.startUpload(ticks, now);
  }

  /** Pings and uploads. It also runs when a message comes, so that a window without frames keeps its seat. */
  keepInTouch(now: number): void {
    if (!this.#link.welcomed) return;
    this.#witness?.continueUpload(now);
    if (now < this.#pingAt) return;
    this.#pingAt = now + PING_EVERY;
    this.#pingsSentAt.push(now);
    const report = this.#witness?.takeChecksums() ?? { firstTick: 0, checksums: new Uint8Array(0) };
    this.#link.send({ type: 'ping', received: this.heard, ...report });
  }

  update(now: number): void {
    const { rollback, pacer, catchUp } = this;
    pacer.update(now);
    if (this.#link.welcomed && rollback.received < this.heard) this.#link.drop('slow-reader');
    const target = Math.max(Math.floor(pacer.playhead), this.#live);
    const goal = Math.max(Math.min(target, this.heard), this.#live);
    if (!catchUp.active && goal - rollback.tick > this.rules.hz) catchUp.begin(rollback.tick);
    if (!catchUp.active) this.#sendInputs();

    const before = rollback.tick;
    this.#advance(catchUp.active ? Math.min(goal, rollback.received) : target, now);
    // It ends only after the effects of these ticks have run, so that they can tell they are stale.
    if (catchUp.active) this.#callbacks.post(() => catchUp.update(rollback.tick, goal));
    else if (rollback.tick < target) this.stalls++;
    const alpha = Math.min(pacer.playhead - rollback.tick, JUST_UNDER_ONE);
    this.alpha = Math.max(alpha, rollback.tick === before ? this.alpha : 0);
    this.keepInTouch(now);
  }

  /** Runs what is left of a match that has ended, and returns whether that is done. */
  finish(now: number): boolean {
    const { rollback } = this;
    this.#advance(rollback.received, now);
    if (rollback.confirmed < rollback.received) return false;
    rollback.dropGuesses();
    this.alpha = JUST_UNDER_ONE;
    return true;
  }

  #advance(target: number, now: number): void {
    const { source, catchUpBudget } = this.#settings;
    this.rollback.advance(target, () => source.now() - now < catchUpBudget);
  }

  #sendInputs(): void {
    const { pacer, heard, rules } = this;
    const { input } = this.#settings;
    const ownInputs = this.#ownInputs;
    if (!input || !ownInputs || heard < this.#live) return;
    const end = Math.min(pacer.inputsDue, heard + maxLead(rules));
    const first = Math.max(ownInputs.nextFree, heard, pacer.inputsDue - pacer.inputsPerUpdate);
    try {
      for (let tick = first; tick < end && this.#link.welcomed; tick++) {
        const data = copyOf(checkInput(input(tick), rules.inputSize));
        ownInputs.add(tick, data);
        this.#link.send({ type: 'input', tick, data });
      }
    } catch (error) {
      this.#callbacks.fail(error);
    }
  }

  #confirm(tick: number, { state, effects }: Step): void {
    const sum = checksum(state);
    if (effects) for (const effect of effects) this.#callbacks.post(effect);
    this.#callbacks.post(this.#settings.onConfirmed, { tick, state, checksum: sum });
    try {
      this.#witness?.confirm(tick, state, sum);
    } catch (error) {
      this.#callbacks.fail(error);
    }
  }
}
