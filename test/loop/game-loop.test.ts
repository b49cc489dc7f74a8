import { getEventListeners } from 'node:events';
import { describe, expect, test, vi } from 'vitest';
import { GameClock, GameLoop, ManualClock } from '../../lib/index.js';

const PERIOD = 1000 / 60;

function rig(options = {}) {
  const source = new ManualClock(5000);
  const loop = new GameLoop({ source, ...options });
  const frames = [];
  loop.onFrameEnd((frame) => frames.push(frame));
  const runFor = (count) => {
    const end = frames.length + count;
    const stopper = loop.onFrameEnd(() => frames.length === end && loop.stop());
    loop.runSync();
    stopper.dispose();
  };
  return { source, loop, frames, runFor, deltas: () => frames.map((frame) => frame.delta) };
}

test('a frame is listeners, the advance, per-frame systems, listeners', () => {
  const { loop } = rig();
  const log = [];
  loop.onFrameEnd(() => log.push('end'));
  loop.addSystem({ update: (dt) => log.push(`draw ${dt}`) });
  loop.addSystem({ hz: 100, update: (dt) => log.push(`step ${dt} at ${loop.clock.now}`) });
  loop.onFrameStart(() => log.push('start'));
  loop.clock.after(15, () => log.push('timer'));
  loop.tick(900);
  loop.tick(925);
  expect(log.join()).toBe('start,draw 0,end,start,step 10 at 10,timer,step 10 at 20,draw 25,end');
});

test('every listener of a frame gets the same record', () => {
  const { loop } = rig();
  const records = new Set();
  for (const hook of ['onFrameStart', 'onFrameEnd', 'onPresent']) loop[hook]((frame) => records.add(frame));
  for (const time of [900, 925]) loop.tick(time);
  expect([...records].map(({ index, timestamp, delta }) => [index, timestamp, delta])).toEqual([
    [0, 900, 0],
    [1, 925, 25],
  ]);
});

test.each([{}, { fps: 60 }])(
  'a fixed update under run() with %o has at most 15 of our stack frames',
  async (options) => {
    const { loop, source } = rig(options);
    const depths = [];
    const limit = Error.stackTraceLimit;
    const update = () => {
      Error.stackTraceLimit = 50;
      depths.push(
        new Error().stack.split('\n').filter((line) => line.includes('/lib/') && !line.includes(' async '))
          .length,
      );
      Error.stackTraceLimit = limit;
    };
    loop.addSystem({ hz: 120, update });
    loop.run();
    await source.advanceAsync(50);
    loop.dispose();
    expect([Math.min(...depths) > 3, Math.max(...depths) <= 15]).toEqual([true, true]);
  },
);

test("dispose takes the clock's options, and a bad one changes nothing", () => {
  const { loop } = rig();
  const refund = vi.fn();
  loop.clock.after(10, refund, { fireOnCancel: true });
  for (const bad of [{ fireOnCancle: false }, { fireOnCancel: 0 }, false])
    expect(() => loop.dispose(bad)).toThrow(TypeError);
  expect(loop.tick(0)).toBe(true);
  loop.dispose({ fireOnCancel: false });
  expect([loop.clock.disposed, refund.mock.calls]).toEqual([true, []]);
});

test('its clocks are read-only', () => {
  for (const key of ['clock', 'realClock'])
    expect(() => Object.assign(rig().loop, { [key]: new GameClock() })).toThrow(TypeError);
});

describe('systems', () => {
  test('have steps and alpha, and follow pause, step and rewind', () => {
    const { loop } = rig();
    const physics = loop.addSystem({ name: 'physics', hz: 100, update() {} });
    const draw = vi.fn();
    const menu = vi.fn();
    loop.addSystem({ update: draw });
    loop.addSystem({ clock: loop.realClock, update: menu });
    loop.tick(0);
    loop.tick(25);
    expect(physics).toMatchObject({ name: 'physics', hz: 100, steps: 2, alpha: 0.5 });
    loop.clock.pause();
    loop.tick(50);
    expect([draw.mock.lastCall, menu.mock.lastCall]).toEqual([[0], [25]]);
    loop.clock.rewind(18);
    loop.clock.step(5);
    expect(physics).toMatchObject({ steps: 3, alpha: 0.2 });
  });

  test('outlive clear, and end with dispose or with their clock', () => {
    const { loop } = rig();
    const room = loop.clock.child();
    const add = (clock, hz) => loop.addSystem({ clock, hz, update() {} });
    const systems = [add(room, 100), add(room), add(loop.clock, 100), add(loop.clock), add(loop.clock, 100)];
    room.clear();
    loop.tick(0);
    loop.tick(10);
    for (const each of [room, systems[2], systems[3]]) each.dispose();
    systems[4].enabled = false;
    loop.tick(100);
    systems[4].enabled = true;
    loop.tick(110);
    expect(systems.map((system) => system.steps)).toEqual([1, 2, 1, 2, 2]);
  });

  test('drop the steps past maxSteps', () => {
    const { loop } = rig();
    const system = loop.addSystem({ hz: 100, maxSteps: 3, update() {} });
    for (const time of [0, 105, 125]) loop.tick(time);
    expect([system.steps, loop.stats.droppedSteps, system.alpha]).toEqual([5, 7, 0.5]);
  });

  test('at 60 Hz run once in each 60 fps frame, though wake-ups are late', () => {
    const clock = new ManualClock(123.456);
    let wakes = 0;
    const source = {
      now: () => clock.now(),
      sleepUntil() {},
      sleepUntilSync: (time) => clock.sleepUntilSync(time + (wakes++ % 7) / 10),
    };
    const { loop, runFor } = rig({ source });
    const system = loop.addSystem({ hz: 60, update() {} });
    let wrong = 0;
    loop.onFrameEnd(({ index }) => {
      if (system.steps !== index) wrong++;
    });
    runFor(50_000);
    expect(wrong).toBe(0);
  });

  test('are refused when an option is bad', () => {
    const { loop } = rig();
    const update = () => {};
    expect(() => loop.addSystem({ hz: 0, update })).toThrow(/hz .* got 0/);
    expect(() => loop.addSystem({ hz: 1 })).toThrow(/update must be a function/);
    expect(() => loop.addSystem({ maxSteps: 2, update })).toThrow(/needs an hz/);
    expect(() => loop.addSystem({ clock: new GameClock(), update })).toThrow(/this loop's realClock/);
  });
});

describe('overload', () => {
  test.each([
    ['a breakpoint', 30_000, false],
    ['resync', 400, true],
  ])('%s counts as one period', (_, ms, resync) => {
    const { loop, source, frames, runFor } = rig();
    loop.onFrameStart(({ index }) => {
      if (index !== 1) return;
      source.advance(ms);
      if (resync) loop.resync();
    });
    runFor(3);
    expect(frames[1].work).toBeCloseTo(ms);
    expect(frames[2]).toMatchObject({ delta: PERIOD, dropped: expect.closeTo(ms - PERIOD) });
  });

  test('no limit is below one period, and Infinity turns them off', () => {
    const slow = rig({ fps: 0.5 });
    slow.runFor(3);
    const open = rig({ maxDelta: Infinity, maxGap: Infinity });
    for (const time of [0, 1e6]) open.loop.tick(time);
    expect([slow.deltas(), open.deltas()]).toEqual([
      [0, 2000, 2000],
      [0, 1e6],
    ]);
  });
});

test.each(['average', 'snap'])('smoothing by %s evens deltas out and does not drift', (smoothing) => {
  const { loop, deltas } = rig({ smoothing });
  let time = 0;
  for (let frame = 0; frame < 20_000; frame++) {
    time += (frame < 10_000 ? 1000 / 59.94 : 1000 / 144) * (frame % 3000 === 2999 ? 2 : 1);
    loop.tick(time + Math.sin(frame * 2) * 0.5);
  }
  expect(Math.abs(loop.clock.now - (time - 1000 / 59.94))).toBeLessThan(2);
  for (const delta of deltas().slice(1000, 2000)) expect(Math.abs(delta - 1000 / 59.94)).toBeLessThan(0.15);
});

test.each(['average', 'snap'])('smoothing by %s does not spread a hitch, or exceed maxDelta', (smoothing) => {
  const { loop, deltas } = rig({ smoothing, maxDelta: 240 });
  for (let frame = 0, time = 0; frame < 400; frame++, time += frame === 100 ? 240 : PERIOD) {
    loop.tick(time);
    expect(Math.abs(loop.clock.now - time)).toBeLessThan(2.01 * PERIOD);
  }
  expect(Math.max(...deltas())).toBeLessThanOrEqual(240);
  expect(Math.min(...deltas().slice(1))).toBeGreaterThan(0.5 * PERIOD);
});

describe('driving', () => {
  test('disposing realClock ends the run', () => {
    const { loop } = rig({ fps: 100 });
    loop.clock.after(25, () => loop.realClock.dispose());
    loop.runSync();
    expect([loop.running, loop.stats.frames]).toEqual([false, 4]);
  });

  test('tick is capped only if fps was given', () => {
    const ticks = (loop) => [0, 5, 10, 17].map((time) => loop.tick(time));
    expect(ticks(rig().loop)).toEqual([true, true, true, true]);
    expect(ticks(rig({ fps: 60 }).loop)).toEqual([true, false, false, true]);
  });

  test('changing between tick and run makes no jump', () => {
    const { loop, source, runFor, deltas } = rig({ fps: 50 });
    for (const time of [9e8, 9e8 + 20]) loop.tick(time);
    runFor(2);
    source.advance(600);
    for (const time of [3, 23]) loop.tick(time);
    expect([deltas(), loop.stats.droppedTime, loop.stats.missed]).toEqual([[0, 20, 20, 20, 20, 20], 0, 0]);
  });

  test('run follows a live fps, and resolves when stopped in its sleep', async () => {
    const { loop, source, deltas } = rig({ fps: 100 });
    loop.clock.after(20, () => {
      loop.fps = 25;
    });
    const running = loop.run();
    await source.advanceAsync(110);
    await expect(loop.run()).rejects.toThrow(/already running/);
    loop.stop();
    const again = loop.run();
    await running;
    expect([deltas().slice(0, 5), loop.running]).toEqual([[0, 10, 10, 40, 40], true]);
    loop.dispose();
    await again;
    expect(() => loop.tick(0)).toThrow(/disposed/);
  });

  test.each(['run', 'runSync'])(
    'stop() and run() in a callback of %s go on from the next frame',
    async (first) => {
      const { loop, source, frames } = rig({ fps: 100 });
      loop.clock.every(10, () => {
        loop.stop();
        loop.run();
      });
      await Promise.all([loop[first](), source.advanceAsync(5050 - source.now())]);
      expect(frames.map(({ timestamp, delta }) => [timestamp - 5000, delta])).toEqual(
        [0, 10, 20, 30, 40, 50].map((time) => [time, time && 10]),
      );
      expect(loop.running).toBe(true);
    },
  );

  test('a throw after such a restart still ends the loop, and runSync cannot be nested', async () => {
    const { loop } = rig();
    loop.onFrameStart(() => {
      loop.stop();
      loop.run();
      loop.stop();
      loop.runSync();
    });
    await expect(loop.run()).rejects.toThrow(/inside a frame/);
    expect(loop.running).toBe(false);
  });

  test('an abort finishes the frame and leaves no listener', async () => {
    const { loop, frames } = rig();
    const controller = new AbortController();
    loop.onFrameStart(() => controller.abort());
    await loop.run({ signal: controller.signal });
    expect([frames.length, getEventListeners(controller.signal, 'abort')]).toEqual([1, []]);
  });
});

describe('a throw', () => {
  const update = () => {
    throw new Error('planted');
  };

  test('ends the loop after that frame', async () => {
    const { loop, frames } = rig();
    loop.addSystem({ update });
    await expect(loop.run()).rejects.toThrow('planted');
    expect([frames.length, loop.running]).toEqual([1, false]);
  });

  test('goes to onError with its system, and the loop goes on', () => {
    const seen = [];
    const { loop, frames, runFor } = rig({
      onError: (_, { system, clock }) => seen.push([system.name, clock === loop.clock, frames.length]),
    });
    loop.addSystem({ name: 'ai', hz: 60, update });
    runFor(3);
    expect(seen).toEqual([
      ['ai', true, 1],
      ['ai', true, 2],
    ]);
  });
});

test('running is false from stop() on, while the last frame still runs', () => {
  const loop = new GameLoop({ source: new ManualClock() });
  const seen = [];
  loop.onFrameStart(() => {
    seen.push(loop.running);
    loop.stop();
  });
  loop.onPresent(() => void seen.push(loop.running));
  loop.runSync();
  expect(seen).toEqual([true, false]);
});
