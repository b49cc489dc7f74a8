import type { GameClock } from '../game-clock/game-clock.js';
import type { Account, ClockZones } from './clock-zones.js';
import type { ProfiledLoop, ProfileRecorder } from './profile-recorder.js';
import type { FrameMaker } from './slowest-frames.js';
import type { Zone } from './zone.js';
import { SLEEP } from './zone-totals.js';

/** The names of the loop's own zones. The zone of a system with such a name gets a prefix. */
const OWN_ZONES = /^((sleep|timers|listeners|present)$|timers: |system: |zone: )/;

/** A callback that is timed in a zone. */
export interface Timed {
  run(): void;
  /** Says that the callback has ended. Call this only once. */
  release(): void;
}

/**
 * The part of a profiler that a `GameLoop` calls. The loop imports only this type, so a game that makes no
 * profiler has no profiler code in its bundle.
 */
export class LoopProbe {
  /** What makes the coming frame. */
  maker: FrameMaker = 'display';

  /** The loop's own zones, each made on its first use. */
  readonly #own: Partial<Record<'timers' | 'listeners' | 'present' | 'sleep', Zone>> = {};

  constructor(
    private readonly recorder: ProfileRecorder,
    /** As a tree's `fireObserver`, it gives each named clock a zone for its timers. */
    readonly clockZones: ClockZones,
    private readonly loop: ProfiledLoop,
  ) {}

  /** Call it before a run or a tick. Throws if another loop is running, or if two loops tick in turn. */
  claim(): void {
    const { turns } = this.recorder;
    const other = turns.current === this.loop ? undefined : turns.current;
    if (other !== undefined && (other.running || turns.displaced === this.loop))
      throw new Error('Another GameLoop is running with this profiler; give each loop its own Profiler');
    turns.displaced = other;
    turns.current = this.loop;
    this.maker = 'display';
  }

  /**
   * Ends the previous frame and begins the next. `discarded` is the length of a gap that the loop has discarded, or 0.
   * Rethrows errors from `onOverBudget` listeners.
   */
  beginFrame(missed: number, discarded: number = 0): void {
    this.recorder.nextFrame(missed, false, discarded, this.maker);
    this.clockZones.sweep();
    this.recorder.notifyOverBudget();
  }

  /**
   * Marks the end of the frame's work. The time until the next frame goes to the zone "sleep". The next
   * frame is due `period` milliseconds after this one began.
   */
  endWork(period: number): void {
    this.#own.sleep ??= this.clockZones.acquire(SLEEP);
    if (this.recorder.stack.enabled) this.recorder.beginSleep(this.#own.sleep.totals, period);
  }

  /** Ends the frame when the loop stops. Rethrows errors from `onOverBudget` listeners. */
  interrupt(): void {
    const { turns } = this.recorder;
    if (turns.displaced === this.loop) turns.displaced = undefined;
    if (turns.current !== this.loop) return;
    if (!this.loop.running) turns.current = undefined;
    if (!this.recorder.stack.enabled) return;
    this.recorder.interrupt(false);
    this.recorder.notifyOverBudget();
  }

  /** Runs `advance` in the zone "timers". */
  timers(advance: () => void): void {
    this.#own.timers ??= this.clockZones.acquire('timers');
    this.clockZones.timers = this.#own.timers.totals;
    this.#own.timers.measure(advance);
    this.clockZones.checkClosed();
  }

  /** Like `timers`, for steps that run between two frames. Their time counts as the frame's work. */
  timersInSleep(advance: () => void): void {
    const { stack } = this.recorder;
    const start = stack.now();
    try {
      this.timers(advance);
    } finally {
      this.recorder.workInSleep += stack.now() - start;
    }
  }

  /** Runs `run` in the zone `name`. "present" comes after `endWork`, so it is not part of the frame's work. */
  listeners(name: 'listeners' | 'present', run: () => void): void {
    this.#own[name] ??= this.clockZones.acquire(name);
    this.#own[name].measure(run);
  }

  /** Wraps a system's `update`, so that each call runs in the zone `name` and counts toward `clock`. */
  system(name: string, update: () => void, clock?: GameClock): Timed {
    const zone = this.clockZones.acquire(OWN_ZONES.test(name) ? `system: ${name}` : name);
    const account = clock ? this.clockZones.accountOf(clock) : null;
    return {
      run: (): void => this.#runSystem(zone, update, account),
      release: (): void => this.clockZones.release(zone),
    };
  }

  // A fixed-rate system runs while the clocks advance, which is inside the zone "timers". That zone is ended
  // around the system, because otherwise every slow step would show as a spike in both zones.
  #runSystem(zone: Zone, update: () => void, account: Account | null): void {
    const { stack } = this.recorder;
    const timers = this.#own.timers?.totals;
    const before = zone.totals.total;
    this.clockZones.skipFire();
    const isInTimers = timers !== undefined && stack.top.totals === timers;
    if (isInTimers) stack.end(timers);
    const { depth } = stack;
    try {
      zone.measure(update);
    } finally {
      if (isInTimers && stack.enabled && stack.depth === depth) {
        // Both halves belong to one call, which must be counted once.
        timers.count--;
        stack.begin(timers);
      }
      if (account !== null) this.clockZones.addTime(account, zone.totals.total - before);
    }
  }
}
