import { Entry } from '../wheel/pool.js';
import { TimerQueue } from '../wheel/queue.js';
import { ClockNode } from './node.js';
import { Tree } from './tree.js';

/** Disposed clocks move here, so that a handle to one keeps no living clock from being collected. */
let graveyard: Tree | undefined;

/** Cancels what the clock itself owns. What is scheduled meanwhile, by a `fireOnCancel` callback, stays. */
export function clear(node: ClockNode): void {
  const { errors } = node.tree;
  errors.open();
  dropAll(node, false);
  errors.close();
}

/** Ends the clock and those below it, deepest first. */
export function dispose(node: ClockNode): void {
  if (node.disposed) return;
  const { tree, parent } = node;
  tree.errors.open();
  node.disposed = true;
  // Leaving the parent first stops the clock, and keeps it out of the way if a callback disposes the parent.
  node.rebase();
  node.map.running = false;
  if (parent !== undefined) {
    parent.children?.delete(node);
    parent.release(node.proxy);
    node.parent = undefined;
  }
  for (const child of node.children ?? []) dispose(child);
  dropAll(node, true);

  graveyard ??= new Tree();
  tree.steppedSince?.delete(node);
  tree.steppedBefore?.delete(node);
  node.tree = graveyard;
  node.queue = new TimerQueue(graveyard.pool);
  node.children = node.rewindables = undefined;
  tree.errors.close();
}

function dropAll(node: ClockNode, disposing: boolean): void {
  const { pool, errors } = node.tree;
  const tasks: number[] = [];
  for (const entry of node.queue.toArray()) {
    const payload = pool.payload(entry);
    if (typeof payload === 'function') node.release(entry);
    else if (!(payload instanceof ClockNode)) tasks.push(entry);
  }
  // By id, because one task's callback may end another.
  for (const id of tasks.sort((a, b) => (pool.precedes(a, b) ? -1 : 1)).map((entry) => pool.idOf(entry))) {
    const entry = pool.entryOf(id);
    const task = entry === Entry.None ? undefined : pool.payload(entry);
    try {
      if (typeof task === 'object' && !(task instanceof ClockNode)) task.drop(disposing);
    } catch (error) {
      errors.report(error, node.clock);
    }
  }
}
