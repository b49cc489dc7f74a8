// The two ways in which game time passes.

import { MAX_TIME } from '../base/max-time.js';
import { checkBetween } from '../checks/arguments.js';
import type { ClockState } from './clock-state.js';
import { TOLERANCE } from './precision.js';
import { anchorSubtree } from './retime.js';
import type { Driver, Schedule } from './schedule.js';

/** Moves a root clock by moving the tree's time. */
const TREE_TIME: Driver = {
  nextWake: (root: Schedule): number => root.time.toParentTime(root.nextWake),
  moveTo(root: Schedule, time: number, wake: number): void {
    root.tree.time.moveTo(wake);
    root.time.pin(time, wake);
  },
};

/** Moves a clock on its own time, whatever its parent and its scale are. */
export const OWN_TIME: Driver = {
  nextWake: (top: Schedule): number => top.nextWake,
  moveTo: (top: Schedule, time: number): void => top.time.stepTo(time),
};

/** Moves the whole tree forward. Throws for an `ms` that is negative or takes the tree past `MAX_TIME`. */
export function advance(root: ClockState, ms: number): void {
  const { schedule } = root;
  const { tree } = schedule;
  checkBetween('ms', ms, 0, MAX_TIME - tree.time.now);
  if (schedule.closed) return;
  tree.checkCanBegin('advance');
  tree.time.extendTarget(ms);
  if (TREE_TIME.nextWake(schedule) <= tree.time.target + TOLERANCE)
    tree.runMove('advance', fireAndMove, schedule);
  else if (tree.hasWorkAfterTimers) tree.runMove('advance', moveToTarget, schedule);
  else moveToTarget(schedule);
}

function fireAndMove(root: Schedule): void {
  root.fireUntil(root.tree.time.target + TOLERANCE, TREE_TIME);
  moveToTarget(root);
}

function moveToTarget(root: Schedule): void {
  root.tree.time.moveToTarget();
}

/** Moves `top` forward by `ms` of its own time, and the clocks below it by their scales. If it `skips`, each repeat fires only once. */
export function step(top: ClockState, ms: number, skips: boolean = false): void {
  if (top.disposed) return;
  const { tree } = top.schedule;
  tree.checkCanBegin('step');
  const moveClocks = (before: ReadonlyMap<ClockState, number>): void => {
    const end = top.now + ms;
    tree.time.step = { time: top.time, end };
    tree.skipping = skips;
    top.schedule.fireUntil(end + TOLERANCE, OWN_TIME);
    tree.time.step = undefined;
    tree.skipping = false;
    if (top.disposed) return;
    top.time.stepTo(Math.max(end, top.now));
    top.schedule.updateParentEntry();
    top.visitSubtree((node) => node.time.countStep(node.now - (before.get(node) ?? node.time.start)));
  };
  tree.runMove('step', moveClocks, anchorSubtree(top));
}
