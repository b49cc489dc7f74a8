import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import {
  cancelTweens,
  GameClock,
  GameLoop,
  ManualClock,
  race,
  spawn,
  spring,
  Timeline,
  to,
  tween,
} from '../../lib/index.js';
import { isCollected } from '../support/collect.js';

const KINDS = {
  tween: (clock, target, values, duration) => tween(clock, target, values, { duration }),
  spring: (clock, target, values, duration) => spring(clock, target, values, { duration: duration / 2.5 }),
  timeline: (clock, target, values, duration) =>
    new Timeline(clock).tween(target, values, { duration }).play(),
};
const kinds = Object.keys(KINDS);

describe.each(kinds)('a new %s', (kind) => {
  const start = KINDS[kind];

  test.each(kinds)('takes one property from a %s on another clock, which keeps the others', (older) => {
    const root = new GameClock();
    const box = { x: 0, y: 0 };
    KINDS[older](root.child(), box, { x: 100, y: 100 }, 1000);
    root.after(200, () => start(root, box, { x: -50 }, 100));
    root.advance(3000);
    expect(box).toEqual({ x: -50, y: 100 });
  });

  test.each([
    ['delayed tween', (clock, tip) => tween(clock, tip, { alpha: 0 }, { delay: 300, duration: 200 })],
    [
      'timeline',
      (clock, tip) => new Timeline(clock).tween(tip, { alpha: 0 }, { at: 300, duration: 200 }).play(),
    ],
  ])('keeps the property from an older %s, but only while it moves', (_, fadeOut) => {
    const ends = [200, 100, 50].map((duration) => {
      const clock = new GameClock();
      const tip = { alpha: 0.5 };
      fadeOut(clock, tip);
      clock.after(200, () => start(clock, tip, { alpha: 1 }, duration));
      clock.advance(2000);
      return tip.alpha;
    });
    expect(ends).toEqual([1, 0, 0]);
  });

  test.each(kinds)('adds its offset to the goal of a %s', (older) => {
    const clock = new GameClock();
    const box = { x: 0 };
    KINDS[older](clock, box, { x: to.offset(10) }, 100);
    for (const time of [50, 100]) clock.after(time, () => start(clock, box, { x: to.offset(10) }, 100));
    clock.advance(1000);
    expect(box.x).toBe(30);
  });

  test('leaves a spring able to take the property back', () => {
    const clock = new GameClock();
    const view = { x: 0, zoom: 1 };
    const camera = spring(clock, view, { x: 10, zoom: 1 }, { duration: 100 });
    clock.advance(50);
    start(clock, view, { x: 500, zoom: 2 }, 1000);
    clock.advance(100);
    const { x } = view;
    expect([camera.active, camera.retarget({ x: 10 }), view.x]).toEqual([false, true, x]);
    clock.advance(5000);
    expect(view).toEqual({ x: 10, zoom: 2 });
  });

  test('can be awaited', async () => {
    const clock = new GameClock();
    const box = { x: 0 };
    const seen = [];
    const motion = start(clock, box, { x: 1 }, 100);
    const waiting = (async () => seen.push(await motion, box.x))();
    await new Promise(setImmediate);
    expect(seen).toEqual([]);
    clock.advance(200);
    await waiting;
    expect(seen).toEqual([true, 1]);
  });

  test('is written by a step and a rewind of its clock, which leave other clocks alone', () => {
    const root = new GameClock();
    const [room, other] = [root.child(), root.child()];
    const box = { x: 0 };
    const ease = vi.fn((t) => t);
    for (let count = 0; count < 20; count++) tween(other, { x: 0 }, { x: 1 }, { duration: 100, ease });
    start(room.child(), box, { x: 100 }, 100);
    room.step(50);
    const stepped = box.x;
    room.rewind(25);
    expect([box.x > 0, stepped > box.x, ease.mock.calls]).toEqual([true, true, []]);
  });
});

test('a timeline that is replaced between two frames gets as far as that moment', async () => {
  const source = new ManualClock();
  const loop = new GameLoop({ source, fps: 10 });
  const box = { x: 0 };
  loop.run();
  await source.advanceAsync(100);
  KINDS.timeline(loop.clock, box, { x: 1000 }, 1000);
  await source.advanceAsync(150);
  tween(loop.clock, box, { x: 0 }, { duration: 100 });
  expect(box.x).toBeCloseTo(150);
  await source.advanceAsync(50);
  expect(box.x).toBeCloseTo(75);
  loop.dispose();
});

test('a disposed clock does not keep the motion of its old tree in memory', async () => {
  const [room, box] = (() => {
    const root = new GameClock();
    const [child, target] = [root.child(), { x: 0 }];
    for (const clock of [child, root])
      tween(clock, clock === root ? target : { x: 0 }, { x: 1 }, { duration: 9 });
    child.dispose();
    return [child, new WeakRef(target)];
  })();
  expect([await isCollected(box), room.disposed]).toEqual([true, true]);
});

test('offsets that overlap add up in one timeline, in retargets, and after a yoyo', () => {
  const clock = new GameClock();
  const box = { x: 0, y: 0, z: 0 };
  const steps = new Timeline(clock);
  for (const at of [0, 50, 100]) steps.tween(box, { x: to.offset(10) }, { at, duration: 100 });
  steps.play();
  const scroll = spring(clock, box, { y: to.offset(10) }, { duration: 100 });
  tween(clock, box, { z: 5 }, { duration: 100, yoyo: true });
  clock.advance(20);
  scroll.retarget({ y: to.offset(10) });
  tween(clock, box, { z: to.offset(10) }, { duration: 100 });
  clock.advance(1000);
  expect(box).toEqual({ x: 30, y: 20, z: 10 });
});

describe.each([
  ['a tween', tween],
  ['a timeline', (clock, ...args) => new Timeline(clock).tween(...args).play()],
  [
    'a timeline with legs of its own',
    (clock, box, values, { yoyo, times, repeatDelay, ...options }) =>
      new Timeline(clock, { yoyo, times, repeatDelay }).tween(box, values, options).play(),
  ],
  [
    'a nested timeline with legs of its own',
    (clock, box, values, { yoyo, times, repeatDelay, ...options }) =>
      new Timeline(clock)
        .add(new Timeline(clock, { yoyo, times, repeatDelay }).tween(box, values, options))
        .play(),
  ],
])('an offset that %s moves as a yoyo', (_, start) => {
  const hop = (clock, box, options = {}) =>
    start(clock, box, { y: to.offset(-20) }, { duration: 100, yoyo: true, ...options });

  test('starts where the replaced yoyo is, and has the same peak and the same end', () => {
    const clock = new GameClock();
    const box = { y: 50 };
    hop(clock, box);
    clock.advance(50);
    hop(clock, box);
    expect([0, 50, 50, 50, 50].map((ms) => clock.advance(ms) ?? box.y)).toEqual([40, 35, 30, 40, 50]);
  });

  test('does not drift, however often it is started again', () => {
    const restart = fc.record({
      gap: fc.nat(500),
      times: fc.constantFrom(2, 4),
      repeatDelay: fc.constantFrom(0, 30),
      ease: fc.constantFrom('linear', 'backOut'),
    });
    fc.assert(
      fc.property(fc.array(restart), (restarts) => {
        const clock = new GameClock();
        const box = { y: 50 };
        for (const { gap, ...options } of restarts) {
          hop(clock, box, options);
          clock.advance(gap);
        }
        clock.advance(1000);
        expect(box.y).toBe(50);
      }),
    );
  });

  test.each([
    ['a tween', { duration: 100 }, 100],
    ['an endless yoyo', { duration: 100, yoyo: true, times: Infinity }, 50],
  ])('ends where %s that it replaces would have rested', (_, options, rest) => {
    const clock = new GameClock();
    const box = { y: 50 };
    tween(clock, box, { y: 100 }, options);
    clock.advance(30);
    hop(clock, box);
    clock.advance(1000);
    expect(box.y).toBe(rest);
  });
});

test('a yoyo timeline of several offsets returns to the start of the one that it replaces', () => {
  for (const gap of [30, 150, 250, 300, 420, 580]) {
    const clock = new GameClock();
    const box = { y: 50 };
    const step = [box, { y: to.offset(-20) }, { duration: 100 }];
    for (const ms of [gap, 600]) {
      new Timeline(clock, { yoyo: true })
        .tween(...step)
        .wait(100)
        .tween(...step)
        .play();
      clock.advance(ms);
    }
    expect(box.y, `after ${gap} ms`).toBe(50);
  }
});

describe.each([1, 2])('a yoyo timeline of offsets at a depth of %i', (depth) => {
  function hopOf(clock, box, wait) {
    const step = [box, { y: to.offset(-20) }, { duration: 100 }];
    const hop = new Timeline(clock, { yoyo: true })
      .wait(wait)
      .tween(...step)
      .tween(...step);
    return depth === 1 ? hop : new Timeline(clock).add(hop);
  }

  test.each([0, 40])('with a wait of %i first returns to the start of the one that it replaces', (wait) => {
    for (const gap of [30, 150, 250, 300, 390, 460]) {
      const clock = new GameClock();
      const box = { y: 50 };
      for (const ms of [gap, gap, 600]) {
        new Timeline(clock).add(hopOf(clock, box, wait)).play();
        clock.advance(ms);
      }
      expect(box.y, `after ${gap} ms`).toBe(50);
    }
  });

  test('does not drift when it overlaps itself in one timeline', () => {
    const clock = new GameClock();
    const box = { y: 50 };
    const hop = hopOf(clock, box, 0);
    const hops = new Timeline(clock).add(hop).add(hop, { at: 250 });
    hops.tween(box, { y: to.offset(5) }, { duration: 100 });
    const values = [200, 250, 450, 650, 750, 250].map((time) => hops.seek(time) && box.y);
    expect(values).toEqual([10, 20, 10, 50, 55, 20]);
  });
});

test('yoyo offsets that overlap in one timeline do not drift', () => {
  const box = { y: 50 };
  const hops = new Timeline(new GameClock());
  for (const at of [0, 50, 180]) hops.tween(box, { y: to.offset(-20) }, { at, duration: 100, yoyo: true });
  expect([150, 280, 380].map((time) => hops.seek(time) && box.y)).toEqual([30, 30, 50]);
});

test.each([
  [
    'a lost race',
    (clock, camera) =>
      spawn(clock, function* () {
        yield race([camera, 10]);
      }),
  ],
  ['clear', (clock) => clock.clear()],
  ['cancelTweens', (_, __, view) => cancelTweens(view)],
])('%s stops a spring, and retarget starts it again', (_, stop) => {
  const clock = new GameClock();
  const view = { x: 0 };
  const camera = spring(clock, view, { x: 100 }, { duration: 400 });
  clock.advance(10);
  stop(clock, camera, view);
  clock.advance(5000);
  expect([view.x < 50, camera.retarget({ x: 100 })]).toEqual([true, true]);
  clock.advance(5000);
  expect(view.x).toBe(100);
});

describe('a timeline takes a lost property back', () => {
  const setUp = (options = {}) => {
    const clock = new GameClock();
    const box = { x: 0 };
    const slide = new Timeline(clock, options).tween(box, { x: 100 }, { duration: 100 }).wait(100).play();
    clock.advance(50);
    tween(clock, box, { x: -50 }, { duration: 10 });
    clock.advance(100);
    expect(box.x).toBe(-50);
    return { clock, box, slide };
  };

  test.each([
    ['in its next leg', { times: 2 }, 75, 25],
    ['on the way back of a yoyo', { yoyo: true }, 175, 75],
  ])('%s', (_, options, ms, x) => {
    const { clock, box } = setUp(options);
    clock.advance(ms);
    expect(box.x).toBe(x);
  });

  test('in reverse, and on a seek', () => {
    const { clock, box, slide } = setUp();
    slide.reverse();
    clock.advance(75);
    expect(box.x).toBe(75);
    const away = tween(clock, box, { x: -50 }, { duration: 1000 });
    slide.cancel();
    slide.seek(10);
    clock.advance(10);
    expect([box.x, away.active]).toEqual([10, false]);
  });

  test('when it is skipped, even from motion that its own calls start', () => {
    const clock = new GameClock();
    const hero = { y: 0 };
    new Timeline(clock)
      .call(() => tween(clock, hero, { y: 9 }, { duration: 100 }))
      .tween(hero, { y: 50 }, { at: 1000, duration: 100 })
      .finish();
    clock.advance(500);
    expect(hero.y).toBe(50);
  });
});

test('random motions that compete for a few properties agree with a model', () => {
  const SCALES = [1, 0.5, 2];
  const call = fc.record({
    kind: fc.constantFrom('tween', 'timeline', 'spring', 'retarget'),
    clock: fc.nat(2),
    key: fc.constantFrom('x', 'y'),
    offset: fc.boolean(),
    gap: fc.integer({ min: 1, max: 120 }),
    delay: fc.oneof(fc.constant(0), fc.nat(200)),
    duration: fc.integer({ min: 20, max: 300 }),
  });
  /** How long a spring with no bounce takes to settle, in its own durations. */
  const SETTLES = (() => {
    const clock = new GameClock();
    let time = 0;
    spawn(clock, function* () {
      yield spring(clock, { x: 0 }, { x: 1 }, { duration: 1 });
      time = clock.now;
    });
    clock.advance(10);
    return time;
  })();

  /** The position and velocity of a move at `time`. */
  function stateOf({ springId, start, length, from, velocity, goal }, time) {
    const t = time - start;
    if (t >= length) return [goal, 0];
    if (springId === undefined) return [from + ((goal - from) * t) / length, 0];
    const rate = (2 * Math.PI * SETTLES) / length;
    const slope = velocity + rate * (from - goal);
    const decay = Math.exp(-rate * t);
    return [goal + (from - goal + slope * t) * decay, (velocity - rate * slope * t) * decay];
  }

  function modelAt(moves, key, time) {
    let owner = { rank: -1, start: 0, length: 0, goal: 0 };
    for (const move of moves.filter((each) => each.key === key && each.start <= time)) {
      if (move.start < owner.start + owner.length && owner.rank > move.rank) continue;
      const [from, velocity] = stateOf(owner, move.start);
      const goal = move.offset ? owner.goal + move.value : move.value;
      owner = { ...move, from, goal, velocity: move.springId === owner.springId ? velocity : 0 };
    }
    return stateOf(owner, time)[0];
  }

  const property = fc.property(
    fc.array(call, { maxLength: 12, size: 'max' }),
    fc.integer({ min: 7, max: 200 }),
    (calls, frame) => {
      const root = new GameClock();
      const clocks = SCALES.map((timeScale) => root.child({ timeScale }));
      const box = { x: 0, y: 0 };
      const [moves, springs, handles] = [[], [], []];
      let time = 0;
      for (const [rank, { kind, clock: which, key, offset, gap, delay, duration }] of calls.entries()) {
        // The fractions keep any two events from falling on one instant.
        time += gap + Math.SQRT2 / (rank + 7);
        const [clock, scale, value] = [clocks[which], SCALES[which], 10 + 7.3 * rank * (rank % 2 ? 1 : -1)];
        const old = kind === 'retarget' ? springs.at(-1) : undefined;
        const values = { [old?.key ?? key]: offset ? to.offset(value) : value };
        const move = { rank, key, offset, value, start: time };
        if (kind === 'tween' || kind === 'timeline') {
          moves.push({ ...move, start: time + delay / scale, length: duration / scale });
          const options = { delay, duration };
          root.after(time, () =>
            kind === 'tween'
              ? tween(clock, box, values, options)
              : new Timeline(clock).tween(box, values, options).play(),
          );
        } else if (old === undefined) {
          springs.push({ springId: rank, key, length: (duration * SETTLES) / scale });
          moves.push({ ...move, ...springs.at(-1) });
          root.after(time, () => (handles[rank] = spring(clock, box, values, { duration })));
        } else {
          moves.push({ ...move, ...old });
          root.after(time, () => handles[old.springId].retarget(values));
        }
      }
      moves.sort((a, b) => a.start - b.start);
      while (root.now < time + 1500) {
        root.advance(frame);
        for (const key of ['x', 'y']) expect(box[key]).toBeCloseTo(modelAt(moves, key, root.now), 6);
      }
    },
  );
  fc.assert(property);
});
