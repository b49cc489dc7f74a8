import { Entry } from '../wheel/pool.js';
import { ClockNode } from './node.js';
import type { Tree } from './tree.js';

/** A timer due this many milliseconds after an advance's end fires in it, so that rounding never costs a frame. */
export const TOLERANCE = 1e-4;

/** How the clock at the top of a firing is moved. */
export interface Drive {
  /** When the clock's queue next needs attention, on the time that the limit is in. */
  nextWake(top: ClockNode): number;
  /** Brings the clock to `time`, which is `wake` on the time that the limit is in. */
  moveTo(top: ClockNode, time: number, wake: number): void;
}

/** Fires all that is due by `limit` on `top` and the clocks below it, in order, each at its own due time. */
export function fireUntil(top: ClockNode, limit: number, drive: Drive): void {
  const tree = top.tree;
  const pool = tree.pool;
  tree.firing = true;
  for (let wake = drive.nextWake(top); wake <= limit; wake = drive.nextWake(top)) {
    const time = top.queue.bound;
    let node = top;
    let entry = top.queue.peek(time);
    for (let payload: unknown; entry !== Entry.None; entry = node.queue.peek(node.armedFor)) {
      payload = pool.payload(entry);
      if (!(payload instanceof ClockNode)) break;
      node = payload;
    }
    // A wake for a cancelled timer or a cascade. How many there are depends on the cuts, so it moves no clock.
    if (entry === Entry.None) {
      node.rearm();
      continue;
    }
    tree.version++;
    drive.moveTo(top, time, wake);
    for (let below = node; below !== top; below = below.parent as ClockNode) {
      below.pin(below.armedFor, pool.deadline(below.proxy));
    }
    fire(tree, node, entry);
  }
  tree.firing = false;
}

function fire(tree: Tree, node: ClockNode, entry: number): void {
  const pool = tree.pool;
  const payload = pool.payload(entry);
  const generation = pool.generation(entry);
  tree.zeroDelays.enter(entry);
  node.queue.remove(entry);
  try {
    if (typeof payload === 'function') payload(false);
    else if (!(payload instanceof ClockNode)) payload.fire();
  } catch (error) {
    tree.errors.report(error, node.clock);
  }
  // The entry lives through the callback so that the timer can reschedule itself.
  if (pool.generation(entry) !== generation || pool.place(entry) !== Entry.Detached) return;
  if (node.tree === tree) node.release(entry);
  else pool.release(entry);
}

/** Arms what sat out the rest of a firing. Clocks must have reached their final time. */
export function finishFiring(tree: Tree): void {
  if (tree.zeroDelays.active) tree.zeroDelays.release();
  if (tree.afterFiring.length > 0) for (const action of tree.afterFiring.splice(0)) action();
}
