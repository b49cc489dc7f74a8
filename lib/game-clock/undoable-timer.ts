import { MIN_DELAY } from './precision.js';
import type { Rewind } from './task.js';
import { TimerTask } from './timer-task.js';

/** A fire that can still be undone. */
interface Fire {
  due: number;
  readonly duration: number;
  readonly doneAt: number;
}

/** A one-shot with an `undo`. It stays on its clock for `undoSpan` after it has fired. */
export class UndoableTimer extends TimerTask {
  /** Oldest first. There are several if the timer reschedules itself. */
  readonly #fires: Fire[] = [];
  /** True while it has fired, and stays only in case of a rewind. */
  #keptForUndo = false;

  override get pending(): boolean {
    return !this.#keptForUndo && super.pending;
  }

  override fire(): void {
    if (this.#keptForUndo) return;
    const { now, undoSpan, tree } = this.clock;
    this.#firesWithinSpan(now).push({ due: now, duration: this.duration, doneAt: tree.version });
    this.wakeAt(now + undoSpan + MIN_DELAY);
    this.#keptForUndo = true;
    try {
      super.fire();
    } finally {
      if (this.active && this.#keptForUndo) {
        // Whoever waits for the timer must not wait for its undo span too.
        this.completed = true;
        this.announceEnd();
      }
    }
  }

  override timeJumped(ms: number): void {
    for (const fire of this.#fires) fire.due += ms;
  }

  override rewound({ undos, before }: Rewind): void {
    const fires = this.#firesWithinSpan(before);
    while (fires.length > 0 && fires[fires.length - 1].due > this.clock.now) {
      const fire = fires.pop() as Fire;
      undos.push({ doneAt: fire.doneAt, run: () => this.#undoFire(fire) });
    }
  }

  protected override becomePending(): void {
    this.#keptForUndo = this.completed = false;
    super.becomePending();
  }

  protected override end(completed: boolean): void {
    super.end(completed || this.#keptForUndo);
  }

  /** Forgets the fires that are too old to undo at `time`, and returns the rest. */
  #firesWithinSpan(time: number): Fire[] {
    const fires = this.#fires;
    while (fires.length > 0 && fires[0].due + this.clock.undoSpan + MIN_DELAY <= time) fires.shift();
    return fires;
  }

  #undoFire({ due, duration }: Fire): void {
    this.keyHolder?.cancel();
    const { paused, undo } = this;
    // Another undo of the same rewind has cancelled this timer.
    if (undo === undefined) return;
    if (!this.pending) this.becomePending();
    this.duration = duration;
    this.resume();
    this.wakeAt(due);
    if (paused) this.pause();
    this.clock.guard(undo);
  }
}
