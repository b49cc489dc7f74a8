import { TimeMap } from './time-map.js';
import type { ClockTree } from './tree.js';

/** How far `step` moved a clock: `before` the advance with the number `advance`, and `since` that advance began. */
interface Steps {
  readonly advance: number;
  readonly before: number;
  readonly since: number;
}

/** The time of one clock. It is derived from the parent's on demand, so an idle clock costs nothing per frame. */
export class LocalTime {
  /** Only a load replaces it, together with `start`. */
  map: TimeMap;

  private cachedNow: number;
  private cachedParentNow: number;
  private cachedVersion: number;
  /**
   * The number of the advance in which the map last changed, and how far this clock and its parent had moved in that
   * advance.
   */
  private changedInAdvance: number;
  private movedAtChange = 0;
  private parentMovedAtChange: number;
  private steps: Steps | undefined = undefined;

  constructor(
    /** Replaced only once the time is frozen. */
    public tree: ClockTree,
    private parent: LocalTime | undefined,
    /** The clock's first time, and the earliest that a rewind reaches. */
    public start: number,
    scale: number,
  ) {
    this.cachedNow = start;
    this.cachedParentNow = this.parentNow;
    this.cachedVersion = tree.version;
    this.changedInAdvance = tree.advanceCount;
    this.parentMovedAtChange = this.parentMoved;
    this.map = new TimeMap(this.cachedParentNow, start, scale);
  }

  get now(): number {
    if (this.cachedVersion !== this.tree.version) this.refresh();
    return this.cachedNow;
  }

  /** How far the clock has moved in the latest advance, and in the steps just before it. */
  get delta(): number {
    return this.steps === undefined ? this.moved : this.moved + this.steppedBeforeAdvance;
  }

  /** The speed relative to the parent, whether or not the clock is running. */
  get scale(): number {
    return this.map.scaleAt(this.parentNow);
  }

  /** Whether a pause or a speed of 0, here or further up, keeps the clock from moving. */
  get stopped(): boolean {
    return this.map.stoppedAt(this.parentNow) || (this.parent?.stopped ?? false);
  }

  /** The parent's time at which this clock reaches `time`, or `Infinity` if it never does. */
  toParentTime(time: number): number {
    const { map, parentNow } = this;
    // A time that the clock has already reached can map to the parent's past. That happens through rounding,
    // and the error is large near the end of a ramp to 0.
    return Math.max(map.parentAnchor + map.spanUntil(time, parentNow), parentNow);
  }

  /** How far the clock goes, at its present scale and with its effects, while its parent goes on by `parentSpan`. */
  travelIn(parentSpan: number): number {
    const { map, parentNow } = this;
    if (map.curve !== undefined) return Math.max(map.timeAt(parentNow + parentSpan) - this.now, 0);
    return map.running ? this.scale * Math.max(parentSpan - map.standstillLeft(parentNow), 0) : 0;
  }

  /** Sets this instant's time exactly. Mapping a due time to the parent and back rounds it: `3 / 0.7 * 0.7 < 3`. */
  pin(time: number, parentTime: number): void {
    this.cachedNow = time;
    this.cachedParentNow = parentTime;
    this.cachedVersion = this.tree.version;
  }

  /** Anchors the map at this instant, so that a change to the map does not alter the past. */
  rebase(): void {
    this.movedAtChange = this.moved;
    this.parentMovedAtChange = this.parentMoved;
    this.changedInAdvance = this.tree.advanceCount;
    this.map.rebase(this.parentNow, this.now);
  }

  /** Moves forward to `time` while the parent stands still. */
  stepTo(time: number): void {
    this.tree.version++;
    this.map.rebase(this.parentNow, time);
    this.pin(time, this.parentNow);
  }

  /** Adds the distance of a step to the next advance's `delta`. */
  countStep(distance: number): void {
    const advance = this.tree.advanceCount;
    const earlier = this.steps?.advance === advance ? this.steps.since : 0;
    this.steps = { advance, before: this.steppedBeforeAdvance, since: earlier + distance };
  }

  /** Goes to `time`, or to `start` if that is later. The parent must already have its new time. */
  setTo(time: number): void {
    const now = Math.max(time, this.start);
    this.map.shiftAnchor(this.parentNow, now);
    this.pin(now, this.parentNow);
  }

  /** Stops the time and any ramp or effect for good, and lets go of the parent. */
  freeze(): void {
    this.rebase();
    this.map.rampTo(this.scale, 0);
    this.map.running = false;
    this.map.endEffects();
    this.parent = undefined;
  }

  /** The parent's time, or for a root the tree's. */
  get parentNow(): number {
    return this.parent === undefined ? this.tree.now : this.parent.now;
  }

  private get parentMoved(): number {
    return this.parent === undefined ? this.tree.moved : this.parent.moved;
  }

  /** How far the clock has moved in the latest advance, without steps and rewinds. */
  private get moved(): number {
    const { map, parentMoved, parentNow } = this;
    if (this.changedInAdvance !== this.tree.advanceCount) return map.travelDuring(parentMoved, parentNow);
    return this.movedAtChange + map.travelDuring(parentMoved - this.parentMovedAtChange, parentNow);
  }

  private get steppedBeforeAdvance(): number {
    const { steps } = this;
    if (steps?.advance === this.tree.advanceCount) return steps.before;
    return steps?.advance === this.tree.advanceCount - 1 ? steps.since : 0;
  }

  private refresh(): void {
    const parentNow = this.parentNow;
    this.cachedVersion = this.tree.version;
    if (parentNow === this.cachedParentNow) return;
    this.cachedParentNow = parentNow;
    // A pinned time may be a rounding error ahead of the map, and the clock must not go back from it.
    this.cachedNow = Math.max(this.cachedNow, this.map.timeAt(parentNow));
  }
}
