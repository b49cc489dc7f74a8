// The three ways in which game time moves. Their arguments are already checked.
import { type Drive, finishFiring, fireUntil, TOLERANCE } from './firing.js';
import type { ClockNode, Undo } from './node.js';
import type { Tree } from './tree.js';

const BY_THE_TREE: Drive = {
  nextWake: (root: ClockNode): number => root.nextWake,
  moveTo(root: ClockNode, time: number, wake: number): void {
    root.tree.moved += wake - root.tree.time;
    root.tree.time = wake;
    root.pin(time, wake);
  },
};

/** Moves a clock on its own time, whatever its parent and its scale. */
export const BY_HAND: Drive = {
  nextWake: (top: ClockNode): number => top.queue.bound,
  moveTo(top: ClockNode, time: number): void {
    top.map.rebase(top.parentNow, time);
    top.pin(time, top.parentNow);
  },
};

export function advance(root: ClockNode, ms: number): void {
  const tree = root.tree;
  if (tree.advancing) throw new Error('advance cannot be called during an advance');
  begin(tree, 'advance');
  tree.advancing = true;
  tree.epoch++;
  tree.steppedBefore = tree.steppedSince;
  tree.steppedSince = undefined;
  tree.moved = 0;
  tree.total.add(ms);
  const limit = tree.total.value + TOLERANCE;
  if (root.nextWake <= limit) fireUntil(root, limit, BY_THE_TREE);
  tree.time = Math.max(tree.time, tree.total.value);
  tree.moved = ms;
  tree.version++;
  settle(tree);
  if (tree.listeners.size > 0) tree.listeners.run();
  tree.advancing = false;
  tree.errors.close();
}

export function step(top: ClockNode, ms: number): void {
  const tree = top.tree;
  begin(tree, 'step');
  const before = rebaseSubtree(top);
  const end = top.now + ms;
  fireUntil(top, end + TOLERANCE, BY_HAND);
  if (!top.disposed) {
    const time = Math.max(end, top.now);
    tree.version++;
    BY_HAND.moveTo(top, time, time);
    top.rearm();
    tree.steppedSince ??= new Map();
    for (const node of subtree(top)) {
      const stepped = node.now - (before.get(node) ?? node.start);
      tree.steppedSince.set(node, (tree.steppedSince.get(node) ?? 0) + stepped);
    }
  }
  settle(tree);
  tree.errors.close();
}

export function rewind(top: ClockNode, ms: number): void {
  const tree = top.tree;
  begin(tree, 'rewind');
  const before = rebaseSubtree(top);
  tree.version++;
  for (const [node, time] of before) {
    const { map, parentNow } = node;
    const parentWentBack = (before.get(node.parent as ClockNode) ?? parentNow) - parentNow;
    const distance = node === top ? ms : map.running ? parentWentBack * map.scaleOfAnchor : 0;
    const earlier = Math.max(time - distance, node.start);
    map.shiftAnchor(parentNow, earlier);
    node.pin(earlier, parentNow);
  }
  const undos: Undo[] = [];
  for (const [node, time] of before) {
    for (const task of [...(node.rewindables ?? [])]) task.rewound(undos, time);
    node.rearm();
  }
  for (const undo of undos.sort((a, b) => b.doneAt - a.doneAt)) undo.run();
  settle(tree);
  tree.errors.close();
}

function begin(tree: Tree, name: string): void {
  if (tree.locked) throw new Error(`${name} cannot be called from a timer's callback, while time is moving`);
  tree.locked = true;
  tree.errors.open();
}

function settle(tree: Tree): void {
  finishFiring(tree);
  if (tree.followers.size > 0) tree.followers.run();
  tree.locked = false;
}

/** `top` and every clock below it, parents first. */
function subtree(top: ClockNode): ClockNode[] {
  const nodes = [top];
  for (const node of nodes) for (const child of node.children ?? []) nodes.push(child);
  return nodes;
}

/** Anchors each clock at this instant, and returns their times, parents first. */
function rebaseSubtree(top: ClockNode): Map<ClockNode, number> {
  const times = new Map<ClockNode, number>();
  for (const node of subtree(top)) {
    node.rebase();
    node.rearm();
    times.set(node, node.now);
  }
  return times;
}
