import type { ErrorSink } from '../game-clock/error-sink.js';
import type { ClockNode } from '../game-clock/node.js';
import { Activity } from './activity.js';
import { type Claimant, claim, unclaim } from './claims.js';
import type { Pace } from './pace.js';
import { type Numbers, readProperty, type Track } from './track.js';
import type { Tween } from './tween.js';
import { type Tabled, type TweenTable, tableOf } from './tween-table.js';

/**
 * A tween. Its entry is due when its delay ends and then when it completes, which makes both exact. In
 * between it follows its clock, and nothing is summed per frame, so a rewind needs no code.
 */
export class RunningTween extends Activity implements Tween, Tabled, Claimant {
  row = -1;
  origin = 0;
  target: Numbers | undefined;
  tracks: Track | undefined;
  onUpdate: ((progress: number) => void) | undefined;
  readonly pace: Pace;

  private onComplete: (() => void) | undefined;
  /** Set while it has a row there, which is while it moves. */
  private table: TweenTable | undefined = undefined;
  /** The elapsed time that the target shows, unless its row knows better. NaN before the first write. */
  private shown = Number.NaN;
  /** Whether the start values have been read. */
  private begun = false;
  /** The elapsed time while it is paused, which is negative during the delay. */
  private frozen: number | undefined = undefined;

  constructor(
    node: ClockNode,
    target: Numbers | undefined,
    tracks: Track | undefined,
    pace: Pace,
    onUpdate: ((progress: number) => void) | undefined,
    onComplete: (() => void) | undefined,
  ) {
    super(node);
    this.target = target;
    this.tracks = tracks;
    this.pace = pace;
    this.onUpdate = onUpdate;
    this.onComplete = onComplete;
  }

  get progress(): number {
    if (this.active && this.begun) {
      this.pace.elapsed = this.elapsed;
      this.pace.update();
    }
    return this.pace.progress;
  }

  get paused(): boolean {
    return this.frozen !== undefined && this.active;
  }

  start(delay: number, signal: AbortSignal | undefined): this {
    this.open();
    this.origin = this.node.now + delay;
    this.cancelOn(signal);
    if (!this.active) return this;
    if (delay > 0) this.node.armIn(this.entry, delay);
    else this.begin();
    return this;
  }

  fire(): void {
    if (this.begun) this.end(true);
    else this.begin();
  }

  cancel(): boolean {
    if (!this.active) return false;
    this.end(false);
    return true;
  }

  finish(): boolean {
    if (!this.active) return false;
    if (!this.begun) this.begin();
    if (this.active) this.end(true);
    return true;
  }

  pause(): void {
    if (!this.active || this.frozen !== undefined) return;
    this.frozen = this.elapsed;
    this.leaveTable();
    this.park();
    this.catchUp();
  }

  resume(): void {
    const elapsed = this.frozen;
    if (elapsed === undefined || !this.active) return;
    this.frozen = undefined;
    this.origin = this.node.now - elapsed;
    this.node.armIn(this.entry, (this.begun ? this.pace.total : 0) - elapsed);
    if (this.begun) this.joinTable();
  }

  keys(): string[] {
    const keys: string[] = [];
    for (let track = this.tracks; track !== undefined; track = track.next) keys.push(track.key);
    return keys;
  }

  surrender(key: string): void {
    this.catchUp();
    let before: Track | undefined;
    for (let track = this.tracks; track !== undefined; before = track, track = track.next) {
      if (track.key !== key) continue;
      if (before === undefined) this.tracks = track.next;
      else before.next = track.next;
    }
    if (this.tracks === undefined) {
      this.abort();
    } else if (this.table !== undefined) {
      this.leaveTable();
      this.joinTable();
    }
  }

  catchUp(): void {
    if (!this.active || !this.begun) return;
    const { errors } = this.node.tree;
    errors.open();
    this.pace.elapsed = Math.max(this.elapsed, 0);
    if (!this.show(errors)) this.abort();
    errors.close();
  }

  abort(): void {
    this.begun = false;
    this.cancel();
  }

  private get elapsed(): number {
    return this.frozen ?? this.node.now - this.origin;
  }

  private begin(): void {
    const { node, target } = this;
    const { errors } = node.tree;
    this.origin = node.now;
    this.frozen = undefined;
    node.armIn(this.entry, this.pace.total);
    errors.open();
    try {
      if (target !== undefined) claim(target, this);
      for (let track = this.tracks; track !== undefined; track = track.next) {
        track.startFrom(readProperty(target as Numbers, track.key));
      }
      this.begun = true;
      if (this.active && !this.paused) this.joinTable();
    } catch (error) {
      errors.report(error, node.clock);
      this.abort();
    }
    errors.close();
  }

  /** Writes the values for `pace.elapsed`, unless they are there. Returns false if the easing or the target threw. */
  private show(errors: ErrorSink): boolean {
    const { pace, target, onUpdate } = this;
    const stale = pace.elapsed !== (this.table?.shown(this.row) ?? this.shown);
    this.shown = pace.elapsed;
    this.table?.setShown(this.row, pace.elapsed);
    let written = false;
    try {
      pace.update();
      if (!stale) return true;
      for (let track = this.tracks; track !== undefined; track = track.next) {
        (target as Numbers)[track.key] = track.valueAt(pace.progress);
      }
      written = true;
      onUpdate?.(pace.progress);
    } catch (error) {
      errors.report(error, this.node.clock);
    }
    return written;
  }

  private joinTable(): void {
    this.table = tableOf(this.node.tree);
    this.table.add(this, this.shown);
  }

  private leaveTable(): void {
    if (this.table === undefined) return;
    this.shown = this.table.shown(this.row);
    this.table.remove(this);
    this.table = undefined;
  }

  private end(completed: boolean): void {
    const { pace, target, onComplete } = this;
    const { errors } = this.node.tree;
    errors.open();
    this.leaveTable();
    this.close(completed);
    if (target !== undefined) unclaim(target, this);
    pace.elapsed = completed ? pace.total : Math.max(this.elapsed, 0);
    if (this.begun && !this.show(errors)) this.completed = false;
    this.target = this.tracks = this.onUpdate = this.onComplete = undefined;
    pace.release();
    this.announce(errors);
    try {
      if (this.completed) onComplete?.();
    } catch (error) {
      errors.report(error, this.node.clock);
    }
    errors.close();
  }
}
