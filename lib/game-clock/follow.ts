import { MAX_TIME } from '../base/max-time.js';
import type { CallbackList } from './callback-list.js';
import { type ClockState, MAX_SCALE } from './clock-state.js';
import { step } from './moves.js';
import { TOLERANCE } from './precision.js';
import { jump, rewind } from './retime.js';
import { Listener } from './task.js';

/**
 * Makes `node`, a new and stopped child, follow the time that `read` returns. `read` returns undefined while its
 * source is not ready, and `target` is its first result. `beforeAdvance` runs with the length of each coming advance.
 *
 * The clock gets the scale that takes it to the source's time in that advance. So its timers fire in time order with
 * those of the whole tree.
 */
export function follow(
  node: ClockState,
  read: () => number | undefined,
  target: number | undefined,
  beforeAdvance: CallbackList<number>,
  maxGap: number,
): void {
  const { time } = node;
  const parent = node.parent as ClockState;
  time.start = -MAX_TIME;
  node.follows = node.underLock = true;

  const jumpTo = (now: number): void =>
    jump(node, (each): boolean => {
      if (each === node) time.setTo(now);
      return each === node;
    });

  new Listener(node, beforeAdvance, (delta: number): void => {
    const wasReady = target !== undefined;
    node.rampTo(0, 0); // It stands still if the source throws.
    time.map.stopAt(Infinity);
    target = read();
    if (target === undefined) return;
    if (!wasReady) jumpTo(target);
    const distance = target - node.now;
    const span = delta * parent.speed;
    const skips = distance > Math.max(maxGap, delta);
    if (distance < -TOLERANCE) rewind(node, -distance);
    else if (skips || distance > span * MAX_SCALE) step(node, distance, skips);
    else if (distance > 0) {
      // Do not pass the source's time, even if the parent is stepped or sped up later in this frame.
      time.map.stopAt(target);
      node.rampTo(distance / span, 0);
    }
  });
  // Scaling rounds the time. This makes it exact.
  new Listener(node, node.tree.afterAdvance, (): void => {
    if (target === undefined || Math.abs(target - node.now) > TOLERANCE) return;
    time.stepTo(target);
    node.schedule.updateParentEntry();
  });
}
