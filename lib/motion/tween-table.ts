import type { ClockNode } from '../game-clock/node.js';
import type { Rostered } from '../game-clock/roster.js';
import type { Tree } from '../game-clock/tree.js';
import { bend, type Cell, type Curve } from './curves.js';
import type { Pace } from './pace.js';
import type { Numbers, Track } from './track.js';

/** A tween, as the table sees it. */
export interface Tabled {
  /** The table's business. -1 while it has no row. */
  row: number;
  /** When its first leg began, on its clock. */
  readonly origin: number;
  readonly node: ClockNode;
  readonly pace: Pace;
  readonly target: Numbers | undefined;
  readonly tracks: Track | undefined;
  readonly onUpdate: ((progress: number) => void) | undefined;
  /** Brings the target to this instant by itself, in the cases that the table leaves out. */
  catchUp(): void;
  /** Ends it with no further write. */
  abort(): void;
}

// A row has the same offset in both arrays: a header, and then two slots for each track.
const enum Float {
  Origin,
  Duration,
  Times,
  Shown,
  Size,
}

const enum Ref {
  Node,
  Tween,
  Target,
  Curve,
  Flags,
}

const enum Flag {
  Yoyo = 1,
  Reports = 2,
  CustomEase = 4,
}

const HEADER = 5;
const SITES = 12;

/** The first property names to be tweened, each with its own `case` in `TweenTable.write`. */
const sites = new Map<string, number>();
const tables = new WeakMap<Tree, TweenTable>();

function siteOf(key: string): number {
  const site = sites.get(key) ?? sites.size;
  if (site === sites.size && site < SITES) sites.set(key, site);
  return site;
}

export function tableOf(tree: Tree): TweenTable {
  let table = tables.get(tree);
  if (table === undefined) {
    table = new TweenTable(tree);
    tables.set(tree, table);
  }
  return table;
}

/**
 * The running tweens of one tree of clocks, with what a frame needs of them copied into two flat arrays. Going
 * through each tween's own objects, where every fraction is one more pointer, took nearly twice as long.
 */
export class TweenTable implements Rostered, Cell {
  seat = -1;
  progress = 0;

  private readonly tree: Tree;
  private floats = new Float64Array(64);
  private readonly refs: unknown[] = [];
  /** Slots in rows that have been removed. */
  private dead = 0;
  private running = false;

  constructor(tree: Tree) {
    this.tree = tree;
  }

  /** `shown` is the elapsed time that the target shows. A tween added during a pass runs from the next. */
  add(tween: Tabled, shown: number): void {
    if (!this.running && this.dead * 2 > this.refs.length) this.compact();
    const { refs } = this;
    const { pace } = tween;
    const row = refs.length;
    const flags =
      (pace.yoyo ? Flag.Yoyo : 0) | (tween.onUpdate ? Flag.Reports : 0) | (pace.custom ? Flag.CustomEase : 0);
    refs.push(tween.node, tween, tween.target, pace.curve, flags);
    for (let track = tween.tracks; track; track = track.next) refs.push(siteOf(track.key), track.key);
    if (refs.length > this.floats.length) this.grow();

    const { floats } = this;
    floats[row + Float.Origin] = tween.origin;
    floats[row + Float.Duration] = pace.duration;
    floats[row + Float.Times] = pace.times;
    floats[row + Float.Shown] = shown;
    floats[row + Float.Size] = refs.length - row;
    for (let track = tween.tracks, slot = row + HEADER; track; track = track.next, slot += 2) {
      floats[slot] = track.from;
      floats[slot + 1] = track.to - track.from;
    }
    tween.row = row;
    if (this.seat < 0) this.tree.followers.add(this);
  }

  remove(tween: Tabled): void {
    const { row } = tween;
    this.refs[row + Ref.Node] = this.refs[row + Ref.Tween] = this.refs[row + Ref.Target] = undefined;
    this.dead += this.floats[row + Float.Size];
    tween.row = -1;
    if (this.dead === this.refs.length) this.tree.followers.remove(this);
  }

  shown(row: number): number {
    return this.floats[row + Float.Shown];
  }

  setShown(row: number, elapsed: number): void {
    this.floats[row + Float.Shown] = elapsed;
  }

  /**
   * Gives the same values as `Pace` and `Track`, strictly inside a leg. It is one loop because a call for each
   * row, which V8 would not inline, cost a quarter more.
   */
  run(): void {
    if (this.dead * 4 > this.refs.length) this.compact();
    const { refs } = this;
    this.running = true;
    for (let row = 0, next = 0, end = refs.length; row < end; row = next) {
      // A callback that starts a tween may replace the array.
      const { floats } = this;
      next = row + (floats[row + Float.Size] | 0);
      const node = refs[row + Ref.Node] as ClockNode | undefined;
      if (node === undefined) continue;
      const elapsed = node.now - floats[row + Float.Origin];
      if (elapsed === floats[row + Float.Shown]) continue;

      const tween = refs[row + Ref.Tween] as Tabled;
      const flags = refs[row + Ref.Flags] as number;
      const legs = elapsed / floats[row + Float.Duration];
      const leg = Math.floor(legs);
      if (!(legs > leg && leg >= 0 && leg < floats[row + Float.Times]) || flags & Flag.CustomEase) {
        tween.catchUp();
        continue;
      }
      floats[row + Float.Shown] = elapsed;
      this.progress = flags & leg & Flag.Yoyo ? 1 - (legs - leg) : legs - leg;
      const curve = refs[row + Ref.Curve] as Curve | undefined;
      if (curve !== undefined) bend(curve, this);

      let written = false;
      try {
        this.write(row, next);
        written = true;
        if (flags & Flag.Reports) tween.onUpdate?.call(undefined, this.progress);
      } catch (error) {
        this.tree.errors.report(error, node.clock);
        if (!written) tween.abort();
      }
    }
    this.running = false;
  }

  /**
   * V8 learns each assignment in the source on its own. One that only ever sees one name compiles to a plain
   * store; one that sees two looks the name up and allocates the number, every time. Hence the cases.
   */
  private write(row: number, end: number): void {
    const { floats, refs, progress } = this;
    for (let slot = row + HEADER; slot < end; slot += 2) {
      // A setter may have ended the tween, whose last values must then stay.
      const target = refs[row + Ref.Target] as Numbers | undefined;
      if (target === undefined) return;
      const key = refs[slot + 1] as string;
      const value = floats[slot] + floats[slot + 1] * progress;
      // biome-ignore format: a line a case
      switch (refs[slot]) {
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
        default: target[key] = value;
      }
    }
  }

  private grow(): void {
    const floats = new Float64Array(2 * this.refs.length);
    floats.set(this.floats);
    this.floats = floats;
  }

  private compact(): void {
    const { floats, refs } = this;
    let free = 0;
    for (let row = 0, end = 0; row < refs.length; row = end) {
      const tween = refs[row + Ref.Tween] as Tabled | undefined;
      end = row + (floats[row + Float.Size] | 0);
      if (tween === undefined) continue;
      tween.row = free;
      for (let slot = row; slot < end; slot++, free++) {
        floats[free] = floats[slot];
        refs[free] = refs[slot];
      }
    }
    refs.length = free;
    this.dead = 0;
  }
}
