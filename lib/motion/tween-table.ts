import { resized } from '../base/numbers.js';
import type { Fields } from '../checks/arguments.js';
import { CallbackList } from '../game-clock/callback-list.js';
import type { ClockState } from '../game-clock/clock-state.js';
import type { ClockTree } from '../game-clock/tree.js';
import { applyEasing, type Curve, type ProgressHolder } from './easings.js';
import type { MotionTask } from './motion-task.js';
import type { SpringCurve, SpringTrack } from './spring-track.js';
import { blendColors, Claim, Formula, type Part, type Track } from './track.js';

// A row has the same offset in both arrays: a header, and then some slots for each track. A flat row, whose
// tracks are all plain numbers of the target itself, has two slots for a track. A mixed row has four.
const enum Float {
  Origin,
  Duration,
  Times,
  LastWritten,
  Size,
}

const enum Ref {
  Clock,
  Tween,
  /** The target of a flat row. A spring's row has its `SpringCurve` here. */
  Target,
  Curve,
  Flags,
}

const enum Flag {
  Yoyo = 1,
  HasOnUpdate = 2,
  /** The table cannot compute the row's values, and calls the motion's `update`. */
  Slow = 4,
  Mixed = 8,
}

/** A track's slots in `refs`. Its slots in `floats` hold its start value, its distance or end, and a spring's slope. */
const enum Slot {
  Site,
  Key,
  Object,
  Formula,
}

const HEADER = 5;
/** The number of cases in `writeFlat` and in `writeMixed`. */
const SITES = 12;
/** In place of a site, for a track that has lost its property. */
const SKIP = -1;
/** No built-in easing can take a track past the largest number if its start and its distance are below this. */
const SAFE_SIZE = 1e307;

/** The first property names to be tweened, each with its own `case` where the table writes. */
const sites = new Map<string, number>();

function siteOf(key: string): number {
  const site = sites.get(key) ?? sites.size;
  if (site === sites.size && site < SITES) sites.set(key, site);
  return site;
}

function isFlat(target: Part | undefined): boolean {
  for (let track = target?.tracks; track !== undefined; track = track.next) {
    if (track.part !== target || track.formula !== Formula.Linear) return false;
  }
  return true;
}

/**
 * Writes the targets of all that moves in one tree of clocks, after each move. What a frame needs of each tween is copied
 * into two flat arrays. Reading the tweens' own objects would be slower, because V8 keeps each fractional field behind a pointer.
 */
export class TweenTable implements ProgressHolder {
  progress = 0;
  listIndex = -1;

  private floats = new Float64Array(64);
  private readonly refs: unknown[] = [];
  /** The end of the last row. The arrays never shrink, so a new wave of tweens does not have to grow them again. */
  private size = 0;
  /** Slots in rows that have been removed. */
  private unused = 0;
  private count = 0;
  /** Kept here so that a disposed clock, which leaves its tree, does not keep the tree's motion in memory. */
  private readonly byClock = new WeakMap<ClockState, CallbackList>();

  constructor(private readonly afterMove: ClockTree['afterMove']) {}

  /** The list that each motion of `clock` joins while it has a row. */
  listOf(clock: ClockState): CallbackList {
    const list = this.byClock.get(clock) ?? new CallbackList();
    if (list.size === 0) this.byClock.set(clock, list);
    return list;
  }

  /** A motion that is added during a pass runs from the next pass. */
  add(tween: MotionTask): void {
    if (this.count++ === 0) this.afterMove.add(this);
    if (!this.afterMove.running && this.unused * 2 > this.size) this.compact();
    const { refs } = this;
    const { timing, target } = tween;
    const flat = isFlat(target);
    const row = this.size;
    const flags =
      (timing.yoyo ? Flag.Yoyo : 0) |
      (timing.onUpdate ? Flag.HasOnUpdate : 0) |
      (timing.custom || timing.repeatDelay > 0 || tween.kind === 'timeline' ? Flag.Slow : 0) |
      (flat ? 0 : Flag.Mixed);
    refs[row + Ref.Clock] = tween.clock;
    refs[row + Ref.Tween] = tween;
    refs[row + Ref.Target] = target?.object;
    refs[row + Ref.Curve] = timing.curve;
    refs[row + Ref.Flags] = flags;
    let slot = row + HEADER;
    for (let track = target?.tracks; track !== undefined; track = track.next) {
      track.slot = slot - row;
      refs[slot + Slot.Site] = track.claim === Claim.Lost ? SKIP : siteOf(track.key);
      refs[slot + Slot.Key] = track.key;
      if (!flat) {
        const { formula } = track;
        refs[slot + Slot.Object] = formula === Formula.Other ? track : track.part.object;
        refs[slot + Slot.Formula] = formula;
        if (formula === Formula.Spring) refs[row + Ref.Target] = (track as SpringTrack).curve;
      }
      slot += flat ? 2 : 4;
    }
    this.size = slot;
    if (slot > this.floats.length) this.floats = resized(this.floats, 2 * slot);

    const { floats } = this;
    floats[row + Float.Origin] = tween.origin;
    floats[row + Float.Duration] = timing.duration;
    floats[row + Float.Times] = timing.times;
    floats[row + Float.LastWritten] = tween.lastWritten;
    floats[row + Float.Size] = slot - row;
    for (let track = target?.tracks; track !== undefined; track = track.next)
      this.copyNumbers(track, row, timing.yoyo);
    tween.row = row;
  }

  remove(tween: MotionTask): void {
    const { row } = tween;
    if (--this.count === 0) this.afterMove.remove(this);
    tween.lastWritten = this.floats[row + Float.LastWritten];
    this.refs[row + Ref.Clock] = this.refs[row + Ref.Tween] = this.refs[row + Ref.Target] = undefined;
    // A mixed row holds the nested objects too.
    if ((this.refs[row + Ref.Flags] as number) & Flag.Mixed)
      this.refs.fill(undefined, row, row + this.floats[row + Float.Size]);
    this.unused += this.floats[row + Float.Size];
  }

  /** Stops writing one track of a tween. */
  skip(tween: MotionTask, track: Track): void {
    this.refs[tween.row + track.slot + Slot.Site] = SKIP;
  }

  /** Notes the elapsed time of a write that the tween makes itself. Returns the time of the write before. */
  noteWrite({ row, timing }: MotionTask): number {
    const last = this.floats[row + Float.LastWritten];
    this.floats[row + Float.LastWritten] = timing.elapsed;
    return last;
  }

  /** `top` is the clock that was stepped or rewound, and undefined after an advance. */
  run(top: object | undefined): void {
    const lists = (top as ClockState | undefined)
      ?.subtree()
      .flatMap((clock) => this.byClock.get(clock) ?? []);
    // If a large part of the rows is on `top` and below it, one pass over all rows is quicker.
    if (lists !== undefined && lists.reduce((sum, { size }) => sum + size, 0) * 4 < this.count) {
      for (const list of lists) list.run();
    } else {
      if (this.unused * 4 > this.size) this.compact();
      this.runRows(0, this.size);
    }
  }

  /**
   * Writes the rows that start from `first` to before `end`. It computes the same values as `TweenTiming` and `Track`, for
   * times strictly inside a leg. It is one loop because a call for each row would be too large for V8 to inline.
   */
  runRows(first: number, end: number): void {
    const { refs } = this;
    // No clock can move during this pass, so neighbors on one clock share one reading.
    let lastClock: ClockState | undefined;
    let now = 0;
    for (let row = first, next = 0; row < end; row = next) {
      // A callback that starts a tween may replace the array.
      const { floats } = this;
      next = row + (floats[row + Float.Size] | 0);
      const clock = refs[row + Ref.Clock] as ClockState | undefined;
      if (clock === undefined) continue;
      if (clock !== lastClock) now = clock.now;
      lastClock = clock;
      const elapsed = now - floats[row + Float.Origin];
      if (elapsed === floats[row + Float.LastWritten]) continue;

      const tween = refs[row + Ref.Tween] as MotionTask;
      const flags = refs[row + Ref.Flags] as number;
      const legs = elapsed / floats[row + Float.Duration];
      const leg = Math.floor(legs);
      if (!(legs > leg && leg >= 0 && leg < floats[row + Float.Times]) || flags & Flag.Slow) {
        tween.update();
        clock.flushErrors();
        continue;
      }
      floats[row + Float.LastWritten] = elapsed;
      this.progress = flags & leg & Flag.Yoyo ? 1 - (legs - leg) : legs - leg;
      const curve = refs[row + Ref.Curve] as Curve | undefined;
      if (curve !== undefined) applyEasing(curve, this);

      let written = false;
      try {
        if (flags & Flag.Mixed) this.writeMixed(row, next);
        else this.writeFlat(row, next);
        written = true;
        if (flags & Flag.HasOnUpdate) tween.timing.onUpdate?.call(undefined, this.progress);
      } catch (error) {
        clock.report(error);
        if (!written) tween.abort();
        clock.flushErrors();
      }
    }
  }

  /**
   * The cases are identical on purpose. V8 optimizes each assignment in the source separately. An assignment that
   * only ever sees one property name compiles to a plain store. One that sees two names looks the name up and
   * allocates the number, every time.
   */
  private writeFlat(row: number, end: number): void {
    const { floats, refs, progress } = this;
    for (let slot = row + HEADER; slot < end; slot += 2) {
      // A setter may have ended the tween, whose last values must then stay.
      const target = refs[row + Ref.Target] as Fields | undefined;
      if (target === undefined) return;
      const site = refs[slot];
      const key = refs[slot + Slot.Key] as string;
      const value = floats[slot] + floats[slot + 1] * progress;
      // biome-ignore format: a line a case
      switch (site) {
        case 0: target[key] = value; break;
        case 1: target[key] = value; break;
        case 2: target[key] = value; break;
        case 3: target[key] = value; break;
        case 4: target[key] = value; break;
        case 5: target[key] = value; break;
        case 6: target[key] = value; break;
        case 7: target[key] = value; break;
        case 8: target[key] = value; break;
        case 9: target[key] = value; break;
        case 10: target[key] = value; break;
        case 11: target[key] = value; break;
        default: if (site !== SKIP) target[key] = value;
      }
    }
  }

  /**
   * This has its own copy of the cases, which makes it too large for V8 to inline. If it were inlined, `runRows`
   * would have no room to inline `clock.now`, and would allocate a number for each row.
   */
  private writeMixed(row: number, end: number): void {
    const { floats, refs, progress } = this;
    const curve = refs[row + Ref.Target] as SpringCurve;
    if (refs[row + HEADER + Slot.Formula] === Formula.Spring) curve.solve(this);
    for (let slot = row + HEADER; slot < end && refs[row + Ref.Clock] !== undefined; slot += 4) {
      const site = refs[slot];
      const formula = refs[slot + Slot.Formula] as Formula;
      let value = floats[slot];
      if (formula === Formula.Linear) {
        value += floats[slot + 1] * progress;
      } else if (formula === Formula.Color) {
        value = blendColors(value, floats[slot + 1], progress);
      } else if (formula === Formula.Spring) {
        value = value + floats[slot + 1] * (1 - curve.cosine) + floats[slot + 2] * curve.sine;
      } else {
        if (site !== SKIP) (refs[slot + Slot.Object] as Track).writeAt(this.progress);
        continue;
      }
      const target = refs[slot + Slot.Object] as Fields;
      const key = refs[slot + Slot.Key] as string;
      // biome-ignore format: a line a case
      switch (site) {
        case 0: target[key] = value; break;
        case 1: target[key] = value; break;
        case 2: target[key] = value; break;
        case 3: target[key] = value; break;
        case 4: target[key] = value; break;
        case 5: target[key] = value; break;
        case 6: target[key] = value; break;
        case 7: target[key] = value; break;
        case 8: target[key] = value; break;
        case 9: target[key] = value; break;
        case 10: target[key] = value; break;
        case 11: target[key] = value; break;
        default: if (site !== SKIP) target[key] = value;
      }
    }
  }

  private copyNumbers(track: Track, row: number, yoyo: boolean): void {
    const { formula } = track;
    if (formula === Formula.Other) return;
    const slot = row + track.slot;
    this.floats[slot] = track.from;
    this.floats[slot + 1] = formula === Formula.Color ? track.to : track.distance;
    if (formula === Formula.Spring) this.floats[slot + 2] = (track as SpringTrack).slope;
    const isSafe = Math.abs(this.floats[slot]) < SAFE_SIZE && Math.abs(this.floats[slot + 1]) < SAFE_SIZE;
    // A row holds one start value, and a yoyo with a `base` has two.
    if (!isSafe || (yoyo && track.base !== undefined)) (this.refs[row + Ref.Flags] as number) |= Flag.Slow;
  }

  private compact(): void {
    const { floats, refs } = this;
    let free = 0;
    for (let row = 0, end = 0; row < this.size; row = end) {
      const tween = refs[row + Ref.Tween] as MotionTask | undefined;
      end = row + (floats[row + Float.Size] | 0);
      if (tween === undefined) continue;
      tween.row = free;
      for (let slot = row; slot < end; slot++, free++) {
        floats[free] = floats[slot];
        refs[free] = refs[slot];
      }
    }
    refs.fill(undefined, free, this.size);
    this.size = free;
    this.unused = 0;
  }
}
