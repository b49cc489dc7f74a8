import { CompensatedSum } from '../clock/compensated-sum.js';

/** The time that advances have added to a tree of clocks. The root clock derives its own time from it. */
export class TreeTime {
  /** The sum of all advances, which is where the latest one ends. */
  readonly total = new CompensatedSum(0);
  /** During a `step`: the `LocalTime` that is being stepped, and the time at which the step ends. */
  step: { readonly time: object; readonly end: number } | undefined = undefined;

  private time = 0;
  private advanceLength = 0;
  private travelled = 0;
  private changes = 0;
  private advances = 0;

  /** The sum of all advances. During a timer's callback it is the moment at which that timer was due. */
  get now(): number {
    return this.time;
  }

  /** Where the latest advance ends. */
  get target(): number {
    return this.total.value;
  }

  /** How far `now` has moved in the latest advance. */
  get moved(): number {
    return this.travelled;
  }

  /** Rises whenever any clock of the tree moves, so that clocks know when a cached time is stale. */
  get version(): number {
    return this.changes;
  }

  /** How many advances have begun. */
  get advanceCount(): number {
    return this.advances;
  }

  /** Begins an advance by putting `target` another `ms` ahead. */
  extendTarget(ms: number): void {
    this.advances++;
    this.advanceLength = ms;
    this.travelled = 0;
    this.total.add(ms);
  }

  /** Moves part of the way to `target`. */
  moveTo(time: number): void {
    this.travelled += time - this.time;
    this.time = time;
    this.changes++;
  }

  /** Moves the rest of the way. A timer within the tolerance may already have taken `now` past `target`. */
  moveToTarget(): void {
    this.time = Math.max(this.time, this.total.value);
    this.travelled = this.advanceLength;
    this.changes++;
  }

  /** Goes to a saved time. */
  restore(now: number, sum: number, remainder: number): void {
    this.time = now;
    this.total.set(sum, remainder);
    this.changes++;
  }

  /** Makes every cached time stale. For a clock that moves while the tree's time stands still. */
  invalidate(): void {
    this.changes++;
  }
}
