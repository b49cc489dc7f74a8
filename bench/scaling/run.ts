// What one operation costs as the number of timers, clocks, systems or tweens beside it grows.
import { action, GameClock, GameLoop, loadClock, saveClock, type Tween, tween } from 'tickwright';
import { nanosEach, takeTurns } from '../support/measure.js';
import { printTable, printTargets } from '../support/print.js';

/** Builds a scene of `count` things, and returns a function that gives nanoseconds for one operation in it. */
type Scene = (count: number) => () => number;

/** Operations in a sample: enough for the tables of the largest scene to be rebuilt in it. */
const OPERATIONS = 100_000;
const nothing = (): void => {};
const delayOf = (index: number): number => 1000 + ((index * 7919) % 59_000);

function times(count: number, run: (index: number) => unknown): void {
  for (let index = 0; index < count; index++) run(index);
}

/** Calls `add` for each thing of the scene, and times what `prepare` returns. */
function beside(
  add: (clock: GameClock, index: number) => unknown,
  prepare: (clock: GameClock) => () => unknown,
): Scene {
  return (count) => {
    const clock = new GameClock();
    times(count, (index) => add(clock, index));
    const operation = prepare(clock);
    return () => nanosEach(OPERATIONS, () => times(OPERATIONS, operation));
  };
}

/** Times `run`, which handles `count` things, until it has handled `total`. So both sizes pay for as many collections. */
function inBulk(count: number, total: number, run: () => unknown): () => number {
  return () => nanosEach(total, () => Array.from({ length: total / count }, run));
}

function loopWith(count: number, phase: number | 'spread'): GameLoop {
  const loop = new GameLoop();
  times(count, () => loop.addSystem({ name: 'tick', hz: 30, phase, update: nothing }));
  return loop;
}

const afterAndCancel = beside(
  (clock, index) => clock.after(delayOf(index), nothing),
  (clock) => () => clock.after(30_000, nothing).cancel(),
);
const renewKey = beside(
  (clock, index) => clock.after(delayOf(index), nothing, { key: `key ${index}` }),
  (clock) => () => clock.after(30_000, nothing, { key: 'renewed' }),
);
const remakeChild = beside(
  (clock, index) => clock.child({ name: `child ${index}` }),
  (clock) => () => clock.child({ name: 'remade' }).dispose(),
);
const pauseAndResume = beside(
  (clock, index) => clock.after(delayOf(index), nothing).pause(),
  (clock) => {
    const timer = clock.after(30_000, nothing);
    return () => {
      timer.pause();
      timer.resume();
    };
  },
);
const pauseAndCancel = beside(
  (clock, index) => clock.after(delayOf(index), nothing).pause(),
  (clock) => () => {
    const timer = clock.after(30_000, nothing);
    timer.pause();
    timer.cancel();
  },
);
const startAndCancelTween = beside(
  (clock, index) => tween(clock, { x: 0 }, { x: 1 }, { duration: delayOf(index) }),
  (clock) => {
    const target = { x: 0 };
    return () => tween(clock, target, { x: 1 }, { duration: 500 }).cancel();
  },
);

/** Each room has 20 tweens, and one room moves. */
function moveOneRoom(move: (room: GameClock) => void): Scene {
  const addRoom = (clock: GameClock): GameClock => {
    const room = clock.child();
    times(20, () => tween(room, { x: 0 }, { x: 1 }, { duration: 1e7 }));
    return room;
  };
  return beside(
    (clock, index) => index % 20 === 0 && addRoom(clock),
    (clock) => {
      const room = addRoom(clock);
      room.step(1e6);
      return () => move(room);
    },
  );
}

/** Each property of one object has its own tween, as particles in one array do. */
function tweenOneProperty(keyOf: (index: number) => string): Scene {
  return (count) => {
    const target: Record<string, number> = {};
    const start = (clock: GameClock, index: number): Tween => {
      target[keyOf(index)] = 0;
      return tween(clock, target, { [keyOf(index)]: 1 }, { duration: delayOf(index) });
    };
    return beside(start, (clock) => () => start(clock, count).cancel())(count);
  };
}

const addSpreadSystem: Scene = (count) => inBulk(count, 10_000, () => loopWith(count, 'spread'));

const loadTimers: Scene = (count) => {
  const hit = action('hit', (_: number) => {});
  const clock = new GameClock();
  times(count, (index) => clock.after(delayOf(index), hit(index), { key: `key ${index}` }));
  const saved = saveClock(clock);
  return inBulk(count, 100_000, () => {
    const loaded = new GameClock();
    loadClock(loaded, saved, { actions: [hit] });
    return loaded;
  });
};

const loadSystems: Scene = (count) => {
  const { clock } = loopWith(count, 0);
  const saved = saveClock(clock);
  return inBulk(count, 20_000, () => loadClock(clock, saved));
};

const CASES: [what: string, scene: Scene, small: number, large: number][] = [
  ['after and cancel', afterAndCancel, 10_000, 100_000],
  ['renew a keyed timer', renewKey, 100, 10_000],
  ['renew a keyed timer', renewKey, 10_000, 100_000],
  ['remake a named child', remakeChild, 100, 10_000],
  ['remake a named child', remakeChild, 1000, 10_000],
  ['pause and resume, beside paused timers', pauseAndResume, 1000, 10_000],
  ['pause and cancel, beside paused timers', pauseAndCancel, 1000, 10_000],
  ['start and cancel a tween', startAndCancelTween, 1000, 10_000],
  ['tween one of many named properties', tweenOneProperty((index) => `x${index}`), 1000, 10_000],
  ['tween one of many numbered properties', tweenOneProperty(String), 1000, 10_000],
  ['step a room, beside tweens of others', moveOneRoom((room) => room.step(1)), 200, 20_000],
  ['rewind a room, beside tweens of others', moveOneRoom((room) => room.rewind(1)), 200, 20_000],
  ['add a spread system', addSpreadSystem, 1000, 10_000],
  ['load, for each keyed timer', loadTimers, 10_000, 100_000],
  ['load, for each system of one name', loadSystems, 2000, 20_000],
];

const results = CASES.map(([what, scene, small, large]) => ({
  what,
  sizes: `${large.toLocaleString('en-US')} / ${small.toLocaleString('en-US')}`,
  ...takeTurns(5, { small: scene(small), large: scene(large) }),
}));
printTable(
  'One operation, ns',
  ['', 'sizes', 'larger', 'smaller'],
  results.map(({ what, sizes, small, large }) => [what, sizes, large, small]),
);
// A cost in proportion to the size would give 10 or more. The bound leaves room for a logarithm and for cache misses.
printTargets(results.map(({ what, sizes, small, large }) => [`${what}: ${sizes}`, large / small, '≤', 2]));
