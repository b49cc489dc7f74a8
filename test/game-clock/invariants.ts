// The rules that a tree of clocks must keep. They read private fields, so that no checking ships in the package.
import assert from 'node:assert/strict';
import { ClockState } from '../../lib/game-clock/clock-state.js';
import { stateOf } from '../../lib/game-clock/game-clock.js';
import { Task } from '../../lib/game-clock/task.js';
import { TimerTask } from '../../lib/game-clock/timer-task.js';

/** Throws if the tree under `root` breaks a rule. Inside a callback, pass `{ idle: false }`. */
export function checkClock(root, { idle = true } = {}) {
  const top = stateOf(root);
  if (top.disposed) return;
  const { tree } = top;
  let entries = 0;
  for (const node of top.subtree()) {
    entries += checkQueue(node);
    checkOwnership(node, node.parent, idle);
  }
  if (!idle) return;
  assert.equal(tree.phase, 0, 'the phase is idle');
  assert.equal(tree.errors.collecting, false, 'no operation is open');
  assert.deepEqual([tree.errors.afterOperation, tree.afterTimers], [[], []], 'no work is left over');
  assert.equal(tree.pool.size, entries, 'every entry in use is in the queue of a living clock');
}

/** Returns the number of entries. */
function checkQueue({ queue, pool }) {
  const entries = queue.toArray();
  assert.equal(new Set(entries).size, queue.size, 'the queue holds each entry once');
  for (const [index, entry] of queue.heap.toArray().entries()) {
    assert.equal(pool.place(entry), index, 'an entry knows its place in the heap');
    assert.ok(
      index === 0 || pool.precedes(queue.heap.entries[(index - 1) >> 1], entry),
      'the heap is ordered',
    );
  }
  for (const entry of entries)
    assert.ok(pool.deadline(entry) >= queue.nextWake, 'nothing is due before nextWake');
  for (const entry of entries)
    if (pool.payload(entry).paused && pool.payload(entry) instanceof TimerTask)
      assert.equal(pool.deadline(entry), Infinity, 'a paused timer has no deadline');
  return entries.length;
}

function checkOwnership(node, parent, idle) {
  const { pool, queue } = node;
  assert.ok(
    Number.isFinite(node.now) && node.now >= node.time.start,
    'the time is finite, and not before start',
  );
  assert.equal(node.time.parent, parent?.time, 'a clock and its time have the same parent');
  if (parent !== undefined) {
    assert.equal(pool.payload(node.parentEntry), node, 'a child has an entry in its parent');
    for (const entry of queue.toArray())
      assert.ok(pool.deadline(entry) >= node.armedFor, 'the parent wakes in time for every entry');
  }
  const payloads = queue.toArray().map((entry) => [entry, pool.payload(entry)]);
  for (const [entry, payload] of payloads) {
    if (payload instanceof Task)
      assert.ok(payload.entry === entry && payload.clock === node, 'a task knows its entry');
  }
  const children = payloads.filter(([, payload]) => payload instanceof ClockState);
  assert.equal(children.length, node.children?.size ?? 0, 'only living children have entries');
  for (const task of node.rewindListeners ?? []) assert.ok(task.active, 'only active tasks hear of rewinds');
  for (const [key, timer] of node.keyedTimers)
    assert.ok(timer.key === key && timer.active, 'only pending timers are listed by key');
  if (idle) assert.equal(node.disposed, false, 'a disposed clock has left the tree');
}
