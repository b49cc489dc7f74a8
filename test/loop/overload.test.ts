import { describe, expect, test } from 'vitest';
import { GameLoop, ManualClock } from '../../lib/index.js';

/** Runs `build`'s game for `ms`, and returns what it built, with the intervals between the frames. */
async function play(driver, options, ms, build) {
  const source = new ManualClock();
  const loop = new GameLoop({ source, ...options });
  const starts = [];
  const add = (hz, work, clock = loop.clock) =>
    loop.addSystem({ hz, clock, update: () => source.advance(typeof work === 'function' ? work() : work) });
  const built = build({ loop, source, add });
  loop.onFrameStart(() => starts.push(source.now()) && source.now() >= ms && loop.stop());
  if (driver === 'run') await Promise.all([loop.run(), source.advanceAsync(ms + 5000)]);
  else if (driver === 'runSync') loop.runSync();
  else
    for (; source.now() < ms; source.sleepUntilSync(starts.at(-1) + 1000 / 60))
      loop.tick(7000 + source.now());
  const longestFrame = Math.max(...starts.slice(1).map((start, index) => start - starts[index]));
  return { ...built, loop, longestFrame, elapsed: starts.at(-1) };
}

describe.each([
  ['run', {}],
  ['run', { fps: 60 }],
  ['runSync', {}],
  ['tick', {}],
])('under %s with %o', (driver, options) => {
  test.each([
    [60, 18.3, 80],
    [120, 12, 90],
    [1000, 2, 80],
  ])('a %s Hz system that takes %s ms slows the game, and frames stay short', async (hz, work, limit) => {
    const { loop, system, longestFrame, elapsed } = await play(driver, options, 5000, ({ add }) => ({
      system: add(hz, work),
    }));
    expect(longestFrame).toBeLessThanOrEqual(limit);
    expect(system.steps * work).toBeGreaterThan(0.9 * elapsed);
    expect(Math.abs(loop.clock.now - (system.steps * 1000) / hz)).toBeLessThanOrEqual(1000 / hz);
    expect(Math.abs(loop.realClock.now - elapsed)).toBeLessThan(1000 / 60);
    expect(loop.clock.now + loop.stats.droppedTime).toBeCloseTo(loop.realClock.now);
  });

  test.each([
    [600, 400],
    [5000, 3000],
  ])('a system with a period of %s that takes %s loses no time', async (period, work) => {
    const build = ({ add }) => ({ slow: add(1000 / period, work), light: add(120, 0.1) });
    const { loop, slow, elapsed } = await play(driver, options, 10 * period + 20, build);
    expect([slow.steps, loop.stats.droppedTime, loop.clock.now]).toEqual([10, 0, expect.closeTo(elapsed)]);
  });

  test.each([[[60]], [[400]], [[60, 70]]])(
    'rooms whose steps take %j slow only themselves',
    async (works) => {
      const { loop, rooms, slowRooms, elapsed } = await play(driver, options, 20_000, ({ loop, add }) => ({
        rooms: Array.from({ length: 30 }, () => add(20, 0.5, loop.clock.child())),
        slowRooms: works.map((work) => add(20, work, loop.clock.child())),
      }));
      for (const { steps } of rooms) expect(steps).toBeGreaterThan((0.95 * elapsed) / 50);
      for (const { steps } of slowRooms) expect(steps).toBeGreaterThan(20);
      expect(loop.stats.droppedSteps).toBeGreaterThan(100);
    },
  );

  test('a room whose many short steps cannot keep up slows only itself', async () => {
    const { loop, light, elapsed } = await play(driver, options, 5000, ({ loop, add }) => ({
      light: add(120, 0.1, loop.clock.child()),
      heavy: add(500, 3, loop.clock.child()),
    }));
    expect([light.steps, loop.stats.droppedTime]).toEqual([Math.floor(elapsed * 0.12 + 1e-6), 0]);
  });

  test('a room that is too slow in the sum of its child clocks slows only itself', async () => {
    const { loop, elapsed } = await play(driver, options, 5000, ({ loop, add }) => {
      const room = loop.clock.child();
      for (let part = 0; part < 3; part++) add(60, 7, room.child());
    });
    expect([loop.stats.droppedTime, loop.stats.droppedSteps > 0, elapsed - loop.clock.now < 17]).toEqual([
      0,
      true,
      true,
    ]);
  });

  test.each(['clock', 'realClock'])(
    'timers that are too slow on %s keep frames bounded, also beside a rare system',
    async (name) => {
      const { longestFrame } = await play(driver, options, 30_000, ({ loop, source, add }) => {
        add(1 / 60, 0);
        loop[name].every(10, () => source.advance(12));
      });
      expect(longestFrame).toBeLessThan(400);
    },
  );

  test('when no room is the cause, all slow down alike', async () => {
    const { loop, rooms, longestFrame } = await play(driver, options, 5000, ({ loop, add }) => ({
      rooms: Array.from({ length: 100 }, () => add(20, 0.75, loop.clock.child())),
    }));
    const steps = rooms.map((room) => room.steps);
    expect(Math.max(...steps) - Math.min(...steps)).toBeLessThanOrEqual(1);
    expect(longestFrame).toBeLessThan(160);
    expect(loop.stats.droppedTime).toBeGreaterThan(1000);
  });

  test('realClock keeps its time under a system that is too slow for it', async () => {
    const { loop, longestFrame, elapsed } = await play(driver, options, 5000, ({ loop, add }) =>
      add(60, 30, loop.realClock),
    );
    expect([loop.realClock.now, loop.clock.now]).toEqual([expect.closeTo(elapsed), expect.closeTo(elapsed)]);
    expect([longestFrame < 100, loop.stats.droppedSteps > 100]).toEqual([true, true]);
  });

  test('one slow step loses no time', async () => {
    let step = 0;
    const { loop, elapsed } = await play(driver, options, 2000, ({ add }) =>
      add(60, () => (++step === 30 ? 200 : 2)),
    );
    expect([loop.clock.now, loop.stats.droppedTime]).toEqual([expect.closeTo(elapsed), 0]);
  });

  test('maxDelta: Infinity drops no time under overload', async () => {
    const { loop, elapsed } = await play(
      driver,
      { ...options, maxDelta: Infinity, maxGap: Infinity },
      2000,
      ({ add }) => add(60, 18.3),
    );
    expect(loop.clock.now).toBeCloseTo(elapsed);
  });

  test.each([400, 5000])('after a stall of %s, realClock has kept real time', async (stall) => {
    const fires = { once: 0, repeat: 0, game: 0 };
    const { loop, elapsed } = await play(driver, options, stall + 130, ({ loop, source }) => {
      loop.onFrameEnd(({ index }) => index === 1 && source.advance(stall));
      loop.realClock.after(stall / 2, () => fires.once++);
      loop.realClock.every(100, () => fires.repeat++);
      loop.clock.after(stall, () => fires.game++);
    });
    expect(loop.realClock.now).toBeCloseTo(elapsed);
    expect(loop.clock.now).toBeCloseTo(elapsed - stall + (stall > 1000 ? 1000 / 60 : 250));
    // In a gap, a repeat fires once and skips the rest.
    expect(fires).toEqual({ once: 1, repeat: stall > 1000 ? 2 : 5, game: 0 });
  });
});

test('resync() adds no time', () => {
  const loop = new GameLoop();
  loop.tick(0);
  loop.resync();
  loop.tick(3);
  expect([loop.realClock.now, loop.clock.now]).toEqual([3, 3]);
});

test('timestamps that are not real time, and step(), lose no step however slow the steps are', () => {
  const source = new ManualClock();
  const loop = new GameLoop({ source });
  const system = loop.addSystem({ hz: 100, update: () => source.advance(40) });
  for (let time = 0; time <= 1000; time += 100) loop.tick(time);
  loop.clock.step(1000);
  expect(system.steps).toBe(200);
});

test("a room's onError runs right after the step that threw, so the disposed room runs nothing more", () => {
  const loop = new GameLoop();
  const log = [];
  const room = loop.clock.child({ onError: () => log.push(`failed at ${room.now}`) && room.dispose() });
  loop.addSystem({ clock: room, hz: 50, update: () => log.push('step') && JSON.parse('') });
  loop.addSystem({ clock: room, update: () => log.push('draw') });
  room.after(100, () => log.push('paid'));
  for (const time of [0, 120]) loop.tick(time);
  expect(log).toEqual(['draw', 'step', 'failed at 20']);
});
