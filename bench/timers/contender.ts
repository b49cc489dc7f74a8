// Measures one contender in a process of its own: contender.js NAME MEASURE COUNT [equal]
import { GameClock, TimerWheel } from 'tickwright';
import { allocatedBytes, liveBytes, median, nanosEach, quantile } from '../support/measure.js';
import { HeapTimers, ListTimers } from './peers.js';

interface Timers<Handle = unknown> {
  schedule(delay: number, callback: () => void): Handle;
  cancel(handle: Handle): unknown;
  advanceTo(time: number): void;
}

const [name, measure, countText, spread] = process.argv.slice(2);
const count = Number(countText);
const nothing = (): void => {};

let seed = 1;
const delays = Float64Array.from({ length: count }, () => {
  seed = (seed * 48_271) % 2_147_483_647;
  return spread === 'equal' ? 30_000 : 1000 + (seed / 2_147_483_647) * 59_000;
});

function onClock(root: GameClock, clock: GameClock): Timers<{ cancel(): boolean }> {
  return {
    schedule: (delay, callback) => clock.after(delay, callback),
    cancel: (timer) => timer.cancel(),
    advanceTo: (time) => root.advance(time - root.now),
  };
}

const contenders: Record<string, (root: GameClock) => Timers> = {
  TimerWheel: () => new TimerWheel(),
  GameClock: (root) => onClock(root, root),
  'child clock': (root) => onClock(root, root.child()),
  'a clock each': (root) => ({
    ...onClock(root, root),
    schedule: (delay, callback) => root.child().after(delay, callback),
  }),
  setTimeout: () => ({
    schedule: (delay, callback) => setTimeout(callback, delay),
    cancel: clearTimeout,
    advanceTo: nothing,
  }),
  'binary heap': () => new HeapTimers(count),
  'list scan': () => new ListTimers(count),
};

const baseline = liveBytes();
const timers = contenders[name](new GameClock());

function fill(): void {
  for (let index = 0; index < count; index++) timers.schedule(delays[index], nothing);
}

/** Sets every timer, and then cancels them in the same order. */
function churn(handles: unknown[]): void {
  for (let index = 0; index < count; index++) handles[index] = timers.schedule(delays[index], nothing);
  for (let index = 0; index < count; index++) timers.cancel(handles[index]);
}

function newHandles(): unknown[] {
  const handle = timers.schedule(1, nothing);
  timers.cancel(handle);
  return (
    typeof handle === 'number' ? new Float64Array(count) : Array.from(delays, () => handle)
  ) as unknown[];
}

function idle(from: number, advances: number): void {
  for (let advance = 1; advance <= advances; advance++) timers.advanceTo(from + (advance * 40) / advances);
}

const measures: Record<string, () => unknown> = {
  churn(): number {
    const handles = newHandles();
    const rounds = Math.max(3, Math.min(5e6 / count, 50));
    return median(Array.from({ length: rounds + 1 }, () => nanosEach(count, () => churn(handles))).slice(1));
  },
  allocation(): number {
    const handles = newHandles();
    for (let round = 0; round < 300; round++) churn(handles);
    return allocatedBytes(() => churn(handles)) / count;
  },
  memory(): number {
    fill();
    return (liveBytes() - baseline) / count;
  },
  idle(): number {
    const advances = name === 'list scan' ? 20 : 200_000;
    fill();
    return median(
      Array.from({ length: 21 }, (_, round) => nanosEach(advances, () => idle(round * 41, advances))),
    );
  },
  drain(): number[] {
    fill();
    globalThis.gc?.();
    const costs = Array.from({ length: 3600 }, (_, frame) =>
      nanosEach(1000, () => timers.advanceTo(((frame + 1) * 1000) / 60)),
    );
    return [0.5, 0.999, 1].map((share) => quantile(costs, share));
  },
};

process.stdout.write(JSON.stringify(measures[measure]()), () => process.exit());
