import { describe, expect, test } from 'vitest';
import { GameClock, GameLoop, loadClock, ManualClock, saveClock } from '../../lib/index.js';

const rig = () => {
  const root = new GameClock();
  return { root, world: root.child({ name: 'world' }) };
};

describe('scaleBy', () => {
  test('effects multiply with each other and with the scale, and do not undo each other', () => {
    const { root, world } = rig();
    world.timeScale = 2;
    world.scaleBy(0.25, { duration: 1000 });
    world.scaleBy(0, { duration: 80, delay: 100 });
    const speeds = [0, 100, 180, 1000].map((time) => {
      root.advance(time - root.now);
      return world.speed;
    });
    expect(speeds).toEqual([0.5, 0, 0.5, 2]);
    expect([world.now, world.timeScale]).toEqual([460, 2]);
  });

  test('a pause during a hit-stop outlasts it', () => {
    const { root, world } = rig();
    world.scaleBy(0, { duration: 80 });
    root.advance(40);
    world.pause();
    root.advance(1000);
    expect([world.now, world.speed, world.paused]).toEqual([0, 0, true]);
  });

  test('a fade is linear, and timers fire at their moments, on a root too', () => {
    const root = new GameClock();
    root.scaleBy(0, { duration: 300, fade: 200 });
    root.advance(100);
    expect([root.speed, root.now]).toEqual([0.5, 75]);
    const { root: parent, world } = rig();
    world.scaleBy(0, { duration: 300, fade: 200 });
    const times = [];
    for (const ms of [75, 125, 300]) world.after(ms, () => times.push(Math.round(parent.now * 1e6) / 1e6));
    parent.advance(1000);
    expect(times).toEqual([100, 400, 600]);
  });

  test('a fade multiplies with a ramp of the scale', () => {
    const { root, world } = rig();
    world.scaleTo(0, 300);
    world.scaleBy(0, { fade: 300 });
    root.advance(150);
    expect(world.speed).toBe(0.25);
    root.advance(500);
    expect(world.now).toBeCloseTo(100, 9);
  });

  test('a key replaces an effect, and dispose ends one with its fade', () => {
    const { root, world } = rig();
    const first = world.scaleBy(0.5, { key: 'aim' });
    const second = world.scaleBy(0.25, { key: 'aim', fade: 100, duration: 500 });
    expect([first.active, world.speed]).toEqual([false, 0.5]);
    expect(world.effects.get('aim')).toBe(second);
    root.advance(100);
    expect([world.speed, second.remaining]).toEqual([0.25, 400]);
    second.dispose();
    root.advance(50);
    expect([world.speed, world.effects.size]).toEqual([0.625, 0]);
  });

  test('all that is due as a delayed stop begins fires before it, and what is set during the stop waits', () => {
    const { root, world } = rig();
    root.advance(32_000 / 60);
    const log = [];
    world.scaleBy(0, { duration: 80, delay: 1000 / 60 });
    for (const name of 'ab') world.after(1000 / 60, () => log.push(name));
    root.advance(20);
    world.after(0, () => log.push('c'));
    root.advance(20);
    expect(log).toEqual(['a', 'b']);
    root.advance(60);
    expect(log).toEqual(['a', 'b', 'c']);
  });

  test('refuses bad input, too many effects and a disposed clock', () => {
    const { world } = rig();
    expect(() => world.scaleBy(-1)).toThrow('factor');
    for (const name of ['duration', 'delay', 'fade', 'key', 'other'])
      expect(() => world.scaleBy(0, { [name]: Number.NaN })).toThrow(name);
    for (let index = 0; index < 256; index++) world.scaleBy(1);
    expect(() => world.scaleBy(0)).toThrow('256');
    expect(world.speed).toBe(1);
    world.dispose();
    expect(() => world.scaleBy(0)).toThrow('The clock "world" is disposed');
  });

  test.each(['root', 'world'])('effects are saved in the middle of a fade, with the %s', (name) => {
    const [a, b] = [rig(), rig()];
    a.world.scaleBy(0.25, { duration: 500, fade: 200, key: 'aim' });
    a.world.scaleBy(0, { duration: 80, delay: 300 });
    a.root.advance(100);
    const old = [b.world.scaleBy(3), b.world.child().scaleBy(3)];
    loadClock(b[name], JSON.parse(JSON.stringify(saveClock(a[name]))));
    expect(old.map(({ active }) => active)).toEqual([false, false]);
    expect(b.world.effects.get('aim').remaining).toBe(400);
    for (let frame = 0; frame < 20; frame++) {
      for (const { root } of [a, b]) root.advance(40);
      expect(b.world.now).toBeCloseTo(a.world.now, 9);
    }
  });

  test.each([
    ['list[0].factor', ({ list }) => (list[0].factor = -1)],
    ['list[0].end', ({ list }) => (list[0].end = 5)],
    ['list[1].key', ({ list }) => list.push(list[0])],
    ['product.to', ({ product }) => (product.to = 3)],
    ['product.from', ({ product }) => (product.from = 3)],
  ])('damage to %s is refused with its path', (path, damage) => {
    const { root, world } = rig();
    const effect = world.scaleBy(0.5, { delay: 10, key: 'a' });
    const saved = saveClock(root);
    damage(saved.clock.entries[0].clock.anchor.effects);
    expect(() => loadClock(root, saved)).toThrow(`clock.anchor.effects.${path}`);
    expect(effect.active).toBe(true);
  });
});

test('at fires at exactly its time, and at the next advance if that has passed', () => {
  const { root, world } = rig();
  root.advance(0.7);
  const times = [];
  for (const time of [3.1, -5]) world.at(time, () => times.push(world.now));
  expect(world.at(100.7, null, { key: 'k', elapsed: 100 }).progress).toBe(0.5);
  root.advance(10);
  expect(times).toEqual([0.7, 3.1]);
  expect(() => world.at(Number.NaN, null)).toThrow('time');
});

describe('catchUp', () => {
  test.each([
    ['a plain clock', () => {}, 3600],
    ['a paused clock', (mine) => mine.pause(), 0],
    ['double speed', (mine) => (mine.timeScale = 2), 7200],
    ['a boost that runs out', (mine) => mine.scaleBy(2, { duration: 60_000 }), 3660],
    ['a timer that pauses the clock', (mine) => mine.after(10_500, () => mine.pause()), 10],
    ['a timer that disposes the clock', (mine) => mine.after(10_500, () => mine.dispose()), 10],
  ])('pays what is due for %s', (_name, setUp, expected) => {
    const { root, world } = rig();
    let gold = 0;
    world.child().every(1000, () => gold++);
    setUp(world);
    world.catchUp(3_600_000);
    expect([gold, root.now]).toEqual([expected, 0]);
  });

  test('runs no system, and does not lengthen the next frame', () => {
    const loop = new GameLoop({ source: new ManualClock() });
    const deltas = [];
    const physics = loop.addSystem({ hz: 100, update: () => {} });
    loop.addSystem({ update: (dt) => deltas.push(dt) });
    loop.tick(0);
    loop.clock.catchUp(3_600_000);
    loop.tick(20);
    expect([physics.steps, loop.stats.droppedSteps, deltas.at(-1)]).toEqual([2, 0, 20]);
  });
});

describe('settled', () => {
  const turn = () => new Promise(setImmediate);

  test('waits for promises below the clock, of disposed clocks and that begin meanwhile', async () => {
    const errors = [];
    const root = new GameClock({ onError: (error) => errors.push(error) });
    const room = root.child();
    const ends = [];
    room.after(1, () => new Promise((resolve) => ends.push(resolve, room.dispose())));
    root.after(2, () => new Promise((_resolve, reject) => ends.push(reject)));
    root.advance(1);
    let done = false;
    const settled = root.settled().then(() => (done = true));
    await root.child().settled();
    root.advance(1);
    ends[0]();
    await turn();
    expect(done).toBe(false);
    ends[2]('lost');
    await settled;
    expect(errors).toEqual(['lost']);
  });

  test('a callback does not wait for itself, and a signal ends the wait', async () => {
    const root = new GameClock();
    let done = false;
    root.after(1, turn);
    root.after(1, async () => {
      await root.settled();
      done = true;
    });
    root.advance(1);
    await root.settled();
    expect(done).toBe(true);
    root.after(1, () => new Promise(() => {}));
    root.advance(1);
    const controller = new AbortController();
    const settled = root.settled({ signal: controller.signal });
    controller.abort('late');
    await expect(settled).rejects.toBe('late');
  });
});
