import type { ClockState } from '../game-clock/clock-state.js';
import type { GameClock } from '../game-clock/game-clock.js';
import { ClockZones } from './clock-zones.js';
import type { ProfileRecorder } from './profile-recorder.js';
import { type ProfilerZone, releaseZone } from './zone.js';
import { SLEEP } from './zone-totals.js';

/** The names of the loop's own zones. The zone of a system with such a name gets a prefix. */
const OWN_ZONES = /^((sleep|timers|listeners|present)$|timers: |system: )/;

/** A callback that is timed in a zone. */
export interface Timed {
  run(): void;
  /** Removes the zone, unless another callback uses the same zone. Call this only once. */
  release(): void;
}

/**
 * The part of a profiler that a `GameLoop` calls. The loop imports only this type, so a game that makes no
 * profiler has no profiler code in its bundle.
 */
export class LoopProbe {
  readonly #recorder: ProfileRecorder;
  readonly #zoneOf: (name: string) => ProfilerZone;
  readonly #notifyOverBudget: () => void;
  readonly #clockZones: ClockZones;
  #timers: ProfilerZone | undefined;
  #listeners: ProfilerZone | undefined;
  #present: ProfilerZone | undefined;
  #sleep: ProfilerZone | undefined;

  constructor(
    recorder: ProfileRecorder,
    clockDepth: number,
    zoneOf: (name: string) => ProfilerZone,
    notifyOverBudget: () => void,
  ) {
    this.#recorder = recorder;
    this.#zoneOf = zoneOf;
    this.#notifyOverBudget = notifyOverBudget;
    this.#clockZones = new ClockZones(recorder, clockDepth, (name) => this.#acquireZone(name));
  }

  /** Gives each named clock below `root` a zone for its timers. */
  observe(root: ClockState): void {
    root.tree.fireObserver = this.#clockZones;
  }

  /**
   * Ends the previous frame and begins the next. `discarded` is the length of a gap that the loop has discarded, or 0.
   * Rethrows errors from `onOverBudget` listeners.
   */
  beginFrame(missed: number, discarded: number = 0): void {
    this.#recorder.nextFrame(missed, false, discarded);
    this.#recorder.hasLoop = true;
    this.#clockZones.sweep();
    this.#notifyOverBudget();
  }

  /**
   * Marks the end of the frame's work. The time until the next frame goes to the zone "sleep". The next
   * frame is due `period` milliseconds after this one began.
   */
  endWork(period: number): void {
    this.#sleep ??= this.#acquireZone(SLEEP);
    if (this.#recorder.stack.enabled) this.#recorder.beginSleep(this.#sleep.totals, period);
  }

  /** Ends the frame when the loop stops. Rethrows errors from `onOverBudget` listeners. */
  interrupt(): void {
    if (!this.#recorder.stack.enabled) return;
    this.#recorder.interrupt(false);
    this.#notifyOverBudget();
  }

  /** Runs `advance` in the zone "timers". */
  timers(advance: () => void): void {
    this.#timers ??= this.#acquireZone('timers');
    this.#clockZones.timers = this.#timers.totals;
    this.#timers.measure(advance);
    this.#clockZones.checkClosed();
  }

  /** Like `timers`, for steps that run between two frames. Their time counts as the frame's work. */
  timersInSleep(advance: () => void): void {
    const { stack } = this.#recorder;
    const start = stack.now();
    try {
      this.timers(advance);
    } finally {
      this.#recorder.workInSleep += stack.now() - start;
    }
  }

  /** Runs `run` in the zone "listeners". */
  listeners(run: () => void): void {
    this.#listeners ??= this.#acquireZone('listeners');
    this.#listeners.measure(run);
  }

  /** Runs `run` in the zone "present". It comes after `endWork`, so it is not part of the frame's work. */
  present(run: () => void): void {
    this.#present ??= this.#acquireZone('present');
    this.#present.measure(run);
  }

  /** Wraps a system's `update`, so that each call runs in the zone `name` and counts toward `clock`. */
  system(name: string, update: () => void, clock?: GameClock): Timed {
    const zone = this.#acquireZone(OWN_ZONES.test(name) ? `system: ${name}` : name);
    const account = clock ? this.#clockZones.accountOf(clock) : null;
    return {
      run: (): void => {
        const before = zone.totals.total;
        try {
          this.#measureOutsideTimers(zone, update);
        } finally {
          if (account !== null) this.#clockZones.addTime(account, zone.totals.total - before);
        }
      },
      release: (): void => releaseZone(zone),
    };
  }

  #acquireZone(name: string): ProfilerZone {
    const zone = this.#zoneOf(name);
    zone.totals.loopUsers++;
    return zone;
  }

  // A fixed-rate system runs while the clocks advance, which is inside the zone "timers". That zone is ended
  // around the system, because otherwise every slow step would show as a spike in both zones.
  #measureOutsideTimers(zone: ProfilerZone, update: () => void): void {
    const { stack } = this.#recorder;
    const timers = this.#timers?.totals;
    this.#clockZones.skipFire();
    if (timers === undefined || stack.top !== timers) {
      zone.measure(update);
      return;
    }
    stack.end(timers);
    const { depth } = stack;
    try {
      zone.measure(update);
    } finally {
      if (stack.enabled && stack.depth === depth) {
        // Both halves belong to one call, which must be counted once.
        timers.count--;
        stack.begin(timers);
      }
    }
  }
}
