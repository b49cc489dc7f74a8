// How each kind of wait is begun and stopped.
import { Listener } from '../game-clock/listener.js';
import type { ClockNode } from '../game-clock/node.js';
import type { Activity } from '../motion/activity.js';
import { activityOf, Condition, Group, isScript, type Script, type Wait } from './waits.js';

/** Ends a wait early. It adds the tweens and coroutines that it was waiting for, for the caller to cancel. */
export type Stop = (abandoned: Activity[]) => void;

type Done = (value: unknown) => void;

/** The coroutine that waits. */
export interface Waiter {
  readonly node: ClockNode;
  /** Starts a coroutine on the same clock. */
  spawn(script: Script<unknown>): Activity;
  /** Makes the `yield` throw, unless the wait is over. */
  reject(error: unknown): boolean;
  /** Passes on how a tween or coroutine ended: to `done`, or as a failure. */
  hear(activity: Activity, done: Done): void;
  /** Rejects the wait, or if it is over gives the error to the clock. */
  fail(error: unknown): void;
  /** Goes on right now if the wait is over, where otherwise it would take its turn among the timers. */
  flush(): void;
  cancelAll(activities: Activity[]): void;
}

const nothingToStop: Stop = (): void => {};

/** Whether the latest advance reached this clock: it moved, or at least nothing is stopping it. */
export function ranInAdvance(node: ClockNode): boolean {
  for (let above: ClockNode | undefined = node; above !== undefined; above = above.parent) {
    if (above.map.stoppedAt(above.parentNow)) return node.clock.delta > 0;
  }
  return true;
}

/** Begins a checked wait. `done` is called at most once, maybe before this returns, and never after the stop. */
export function begin(wait: Wait, waiter: Waiter, done: Done): Stop {
  const { node } = waiter;
  if (typeof wait === 'number') {
    const timer = node.clock.after(wait, () => done(undefined));
    return (): void => void timer.cancel();
  }
  if (wait === undefined) {
    const { epoch } = node.tree;
    return poll(
      waiter,
      () => node.tree.epoch > epoch,
      () => done(node.clock.delta),
    );
  }
  if (wait instanceof Condition) {
    const value = wait.test();
    if (!value) return poll(waiter, () => wait.test(), done);
    done(value);
    return nothingToStop;
  }
  if (wait instanceof Group) return beginGroup(wait, waiter, done);
  const activity = isScript(wait) ? waiter.spawn(wait) : activityOf(wait);
  return activity ? watch(activity, waiter, done) : follow(wait as PromiseLike<unknown>, waiter, done);
}

function poll(waiter: Waiter, test: () => unknown, done: Done): Stop {
  const { node } = waiter;
  const listener = new Listener(node, node.tree.listeners, () => {
    if (!ranInAdvance(node)) return;
    try {
      const value = test();
      if (!value || listener.seat < 0) return;
      done(value);
    } catch (error) {
      waiter.fail(error);
    }
    listener.dispose();
    waiter.flush();
  });
  return (): void => listener.dispose();
}

function watch(activity: Activity, waiter: Waiter, done: Done): Stop {
  if (activity === (waiter as object)) throw new Error('A coroutine cannot wait for itself');
  let waiting = true;
  const watcher = (): void => {
    if (waiting) waiter.hear(activity, done);
    waiting = false;
  };
  if (activity.active) activity.watch(watcher);
  else watcher();
  return (abandoned: Activity[]): void => {
    if (waiting) abandoned.push(activity);
    waiting = false;
    activity.unwatch(watcher);
  };
}

function follow(promise: PromiseLike<unknown>, waiter: Waiter, done: Done): Stop {
  // Emptied by the stop, so that a promise which lives on keeps no coroutine alive.
  const link: Link = { waiter, done };
  forward(promise, link);
  return (): void => {
    link.waiter = link.done = undefined;
  };
}

interface Link {
  waiter: Waiter | undefined;
  done: Done | undefined;
}

function forward(promise: PromiseLike<unknown>, link: Link): void {
  Promise.resolve(promise).then(
    (value) => link.done?.(value),
    (error) => link.waiter?.reject(error),
  );
}

function beginGroup({ kind, waits }: Group, waiter: Waiter, done: Done): Stop {
  const results: unknown[] = waits.map(() => undefined);
  const stops: Stop[] = [];
  let winner: { index: number; value: unknown } | undefined;
  let pending = kind === 'all' ? waits.length : 1;
  let begun = false;

  const stop = (abandoned: Activity[]): void => {
    for (const each of stops.splice(0)) each(abandoned);
  };
  const finish = (): void => {
    const losers: Activity[] = [];
    stop(losers);
    done(winner ?? results);
    waiter.cancelAll(losers);
  };
  const arrive = (index: number, value: unknown): void => {
    results[index] = value;
    if (kind === 'race') winner ??= { index, value };
    if (--pending === 0 && begun) finish();
  };

  for (const [index, wait] of waits.entries()) {
    // A failure must not skip the rest, or nothing would cancel them.
    try {
      stops.push(begin(wait, waiter, (value) => arrive(index, value)));
    } catch (error) {
      waiter.fail(error);
    }
  }
  begun = true;
  if (pending <= 0) finish();
  return stop;
}
