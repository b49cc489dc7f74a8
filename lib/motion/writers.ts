// Writes the targets of tweens, springs and timelines after each move of their clock.
import { CallbackList, type ListMember } from '../game-clock/callback-list.js';
import type { ClockState } from '../game-clock/clock-state.js';
import type { ClockTree } from '../game-clock/tree.js';
import { TweenTable } from './tween-table.js';

const byTree = new WeakMap<ClockTree, TreeWriters>();

/** All that moves in one tree of clocks. */
class TreeWriters implements ListMember<object | undefined> {
  listIndex = -1;
  count = 0;
  readonly table = new TweenTable();
  readonly timelines = new CallbackList();
  /** Kept here so that a disposed clock, which leaves its tree, does not keep the tree's motion in memory. */
  readonly byClock = new WeakMap<ClockState, ClockWriters>();

  /** `top` is the clock that was stepped or rewound, and undefined after an advance. */
  run(top: object | undefined): void {
    if (top !== undefined && this.runFew(top as ClockState)) return;
    this.table.run();
    this.timelines.run();
  }

  /** Writes what is on `top` and below it, unless that is a large part. A pass over the table is then quicker. */
  private runFew(top: ClockState): boolean {
    const lists = top.subtree().flatMap((clock) => this.byClock.get(clock)?.list ?? []);
    if (lists.reduce((sum, { size }) => sum + size, 0) * 4 >= this.count) return false;
    for (const list of lists) list.run();
    return true;
  }
}

/** What moves on one clock. A member must also be in the tree's `table` or its `timelines`. */
export class ClockWriters {
  readonly list = new CallbackList();
  readonly ofTree: TreeWriters;
  private readonly afterMove: ClockTree['afterMove'];

  constructor(ofTree: TreeWriters, { afterMove }: ClockTree) {
    this.ofTree = ofTree;
    this.afterMove = afterMove;
  }

  add(member: ListMember): void {
    this.list.add(member);
    if (this.ofTree.count++ === 0) this.afterMove.add(this.ofTree);
  }

  remove(member: ListMember): void {
    this.list.remove(member);
    if (--this.ofTree.count === 0) this.afterMove.remove(this.ofTree);
  }
}

export function writersOf(clock: ClockState): ClockWriters {
  const { tree } = clock;
  let ofTree = byTree.get(tree);
  if (ofTree === undefined) {
    ofTree = new TreeWriters();
    byTree.set(tree, ofTree);
  }
  let writers = ofTree.byClock.get(clock);
  if (writers === undefined) {
    writers = new ClockWriters(ofTree, tree);
    ofTree.byClock.set(clock, writers);
  }
  return writers;
}
