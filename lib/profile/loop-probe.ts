import type { Recorder } from './recorder.js';
import type { ProfilerZone } from './zone.js';

/** A callback that is timed in a zone. */
export interface Timed {
  run(): void;
  /** Removes the zone, unless another callback shares it. Call it once. */
  release(): void;
}

/** A profiler as a loop sees it. The loop imports only this type, so one without a profiler bundles none of it. */
export class LoopProbe {
  readonly #recorder: Recorder;
  readonly #zoneOf: (name: string) => ProfilerZone;
  readonly #announce: () => void;
  #timers: ProfilerZone | undefined;
  #listeners: ProfilerZone | undefined;
  #sleep: ProfilerZone | undefined;

  constructor(recorder: Recorder, zoneOf: (name: string) => ProfilerZone, announce: () => void) {
    this.#recorder = recorder;
    this.#zoneOf = zoneOf;
    this.#announce = announce;
  }

  /** Throws what budget listeners threw. */
  beginFrame(missed: number): void {
    this.#recorder.boundary(missed, false);
    this.#announce();
  }

  /** The frame's work is done, and the rest of it is sleep. */
  endWork(): void {
    this.#sleep ??= this.#hold('sleep');
    if (this.#recorder.stack.enabled) this.#recorder.sleep(this.#sleep.tally);
  }

  /** No frame follows for now. Throws what budget listeners threw. */
  interrupt(): void {
    if (!this.#recorder.stack.enabled) return;
    this.#recorder.interrupt(false);
    this.#announce();
  }

  timers(advance: () => void): void {
    this.#timers ??= this.#hold('timers');
    this.#timers.measure(advance);
  }

  listeners(run: () => void): void {
    this.#listeners ??= this.#hold('listeners');
    this.#listeners.measure(run);
  }

  system(name: string, update: () => void): Timed {
    const zone = this.#hold(name);
    return {
      run: (): void => this.#besideTimers(zone, update),
      release(): void {
        if (--zone.holders === 0) zone.dispose();
      },
    };
  }

  #hold(name: string): ProfilerZone {
    const zone = this.#zoneOf(name);
    zone.holders++;
    return zone;
  }

  // A fixed-rate system runs inside the advance. Nested in "timers", its every spike would be blamed on both.
  #besideTimers(zone: ProfilerZone, update: () => void): void {
    const { stack } = this.#recorder;
    const timers = this.#timers?.tally;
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
        timers.count--;
        stack.begin(timers);
      }
    }
  }
}
