import { AsyncLocalStorage } from 'node:async_hooks';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import {
  GameClock,
  GameLoop,
  loadClock,
  ManualClock,
  Profiler,
  race,
  saveClock,
  spawn,
  spring,
  Timeline,
  tween,
} from '../../lib/index.js';
import { onFakeDisplay } from './fake-display.js';

afterEach(() => vi.unstubAllGlobals());

const PERIOD = 1000 / 60;
const near = (times) => times.map((time) => expect.closeTo(time, 6));

function server(options = {}) {
  const source = new ManualClock();
  const loop = new GameLoop({ source, ...options });
  return { source, loop };
}

describe.each(['run', 'runSync'])('with no fps, under %s', (method) => {
  async function play({ source, loop }, ms) {
    loop.realClock.after(ms, () => loop.stop());
    await Promise.all([loop[method](), method === 'run' && source.advanceAsync(ms + 500)]);
  }

  test('each step and timer runs on its own deadline', async () => {
    const { source, loop } = server();
    const steps = [];
    const timers = [];
    loop.addSystem({ hz: 25, update: () => steps.push(source.now()) });
    loop.clock.child({ timeScale: 0.5 }).after(3.5, () => timers.push(source.now()));
    await play({ source, loop }, 200);
    expect([steps, timers]).toEqual([near([40, 80, 120, 160, 200]), near([7])]);
  });

  test("what runs once a frame still does, with the whole frame's delta", async () => {
    const { source, loop } = server();
    const seen = { system: [], advance: [], write: [], yielded: [], followed: [] };
    loop.addSystem({ hz: 500, update() {} });
    loop.addSystem({ update: (dt) => seen.system.push(dt) });
    loop.addSystem({ clock: loop.follow(source), update: (dt) => seen.followed.push(dt) });
    loop.clock.onAdvance((delta) => seen.advance.push(delta));
    tween(loop.clock, { x: 0 }, { x: 1 }, { duration: 1000, onUpdate: () => seen.write.push(source.now()) });
    spawn(loop.clock, function* () {
      for (;;) seen.yielded.push(yield);
    });
    await play({ source, loop }, 50);
    const deltas = near([0, PERIOD, PERIOD, PERIOD]);
    expect(seen).toEqual({
      system: deltas,
      advance: deltas,
      yielded: deltas,
      followed: deltas,
      write: near([0, PERIOD, 2 * PERIOD, 50]),
    });
  });

  test('close deadlines share a wake-up, which is never early and at most a millisecond late', async () => {
    const { source, loop } = server();
    const wakes = new Set();
    for (let room = 0; room < 300; room++) {
      const update = () => {
        wakes.add(source.now());
        expect(source.now() - loop.clock.now).toBeGreaterThan(-1e-3);
        expect(source.now() - loop.clock.now).toBeLessThan(1.3);
      };
      loop.addSystem({ hz: 20, phase: 'spread', update });
    }
    await play({ source, loop }, 200);
    expect(wakes.size).toBeLessThan(180);
  });

  test.each([{ fps: 60 }, { pace: 'end' }])('with %o, steps stay inside frames', async (options) => {
    const { source, loop } = server(options);
    let inFrame = false;
    const seen = new Set();
    loop.onFrameStart(() => (inFrame = true));
    loop.onFrameEnd(() => (inFrame = false));
    loop.addSystem({ hz: 25, update: () => seen.add(inFrame) });
    await play({ source, loop }, 200);
    expect([...seen]).toEqual([true]);
  });

  test.each([
    ['stop()', (loop) => loop.stop()],
    ['a throw', () => JSON.parse('')],
  ])('%s in a step ends the run after the frame of that step', async (how, end) => {
    const { source, loop } = server();
    const presented = [];
    loop.clock.after(20, () => end(loop));
    loop.onPresent(({ timestamp }) => presented.push(timestamp));
    const outcome = await play({ source, loop }, 1000).then(
      () => 'stop()',
      () => 'a throw',
    );
    expect([outcome, presented, loop.running]).toEqual([how, near([0, PERIOD, 2 * PERIOD]), false]);
  });

  test('a chain of zero delays waits for the next frame, as under any frame rate', async () => {
    const { source, loop } = server();
    let calls = 0;
    const again = () => ++calls && loop.clock.after(0, again);
    loop.clock.after(5, again);
    await play({ source, loop }, 100);
    expect([calls > 500, calls < 800]).toEqual([true, true]);
  });

  test('dispose() in a step ends the run at once', async () => {
    const { source, loop } = server();
    loop.clock.after(20, () => loop.dispose());
    await play({ source, loop }, 1000);
    expect([loop.stats.frames, loop.running]).toEqual([2, false]);
  });

  test("a frame's work includes the steps that led up to it", async () => {
    const { source, loop } = server();
    loop.addSystem({ hz: 200, update: () => source.advance(0.5) });
    await play({ source, loop }, 100);
    expect(loop.stats.workTime).toBeCloseTo(10);
  });

  test('callbacks have the same order and game times as under any frame rate', async () => {
    const entry = fc.record({
      clock: fc.nat(2),
      kind: fc.constantFrom('after', 'every', 'system', 'scale', 'hold'),
      ms: fc.integer({ min: 1, max: 120 }),
      work: fc.constantFrom(0, 0, 0.3, 2),
    });
    async function logOf(entries, options) {
      const { source, loop } = server({ ...options, maxDelta: Infinity, maxGap: Infinity });
      const clocks = [loop.clock, loop.clock.child({ timeScale: 0.5 }), loop.clock.child({ timeScale: 2 })];
      const log = [];
      for (const [index, { clock: which, kind, ms, work }] of entries.entries()) {
        const clock = clocks[which];
        const note = () => {
          if (loop.realClock.now < 299) log.push([index, clock.now]);
          source.advance(work * Math.min(ms / 100, 1));
        };
        if (kind === 'system') loop.addSystem({ clock, hz: 1000 / ms, update: note });
        else if (kind === 'scale') clock.after(ms, () => clock.scaleTo(1.5, 30));
        else if (kind === 'hold') clock.after(ms, () => loop.realClock.after(25, clock.hold().dispose));
        else clock[kind](ms, note);
      }
      await play({ source, loop }, 300);
      return log;
    }
    await fc.assert(
      fc.asyncProperty(fc.array(entry, { maxLength: 8 }), async (entries) => {
        expect(await logOf(entries, {})).toEqual(await logOf(entries, { fps: 50 }));
      }),
    );
  });
});

describe('under run with no fps', () => {
  test.each([
    ['a timer', (loop, note) => loop.clock.after(3, note)],
    ['a resume', (_, _note, paused) => paused.resume()],
  ])('%s in a handler moves the next wake-up', async (what, handler) => {
    const { source, loop } = server();
    const fired = [];
    const note = () => fired.push(source.now());
    const paused = loop.clock.child();
    paused.after(5, note);
    paused.pause();
    loop.clock.after(12, () => {});
    loop.run();
    await source.advanceAsync(2);
    handler(loop, note, paused);
    await source.advanceAsync(8);
    expect([what, fired]).toEqual([what, near([5])]);
    loop.dispose();
  });

  test('a new swap interval keeps the steps on their deadlines', async () => {
    const { source, loop } = server();
    const steps = [];
    loop.addSystem({ hz: 25, update: () => steps.push(source.now()) });
    loop.run();
    await source.advanceAsync(5);
    loop.swapInterval = 30;
    await source.advanceAsync(120);
    expect(steps).toEqual(near([40, 80, 120]));
    loop.dispose();
  });

  test.each([0, 100])(
    'other work gets a turn after every millisecond of steps, also %s ms behind',
    async (behind) => {
      const { source, loop } = server();
      let [inRow, most] = [0, 0];
      const update = () => {
        if (inRow++ === 0) queueMicrotask(() => (inRow = 0));
        most = Math.max(most, inRow);
        source.advance(0.05);
      };
      const systems = Array.from({ length: 300 }, () => loop.addSystem({ hz: 20, update }));
      loop.run();
      await source.advanceAsync(10);
      source.advance(behind);
      await source.advanceAsync(540 - source.now());
      expect(most).toBeLessThanOrEqual(21);
      expect(new Set(systems.map(({ steps }) => steps))).toEqual(new Set([10]));
      loop.dispose();
    },
  );

  test("a 'skip' repeat fires once in a backlog, and can be saved in the middle of it", async () => {
    const { source, loop } = server();
    const room = loop.clock.child();
    room.every(10, null, { key: 'skips', whenLate: 'skip' });
    const system = loop.addSystem({ clock: room, name: 'limited', hz: 100, maxSteps: 1, update() {} });
    let saved = null;
    loop.clock.after(55, () => {
      source.advance(2);
      queueMicrotask(() => (saved = saveClock(room)));
    });
    loop.clock.after(70, () => {});
    loop.run();
    await source.advanceAsync(5);
    source.advance(100);
    await source.advanceAsync(2.5);
    const copy = new GameClock();
    loadClock(copy, saved, { actions: [] });
    // The first fire has reported the rest of the backlog as missed, so the next one is at 110.
    expect([system.steps, copy.now, copy.timers.get('skips').remaining]).toEqual([1, 55, 55]);
    loop.dispose();
  });

  test.each([{}, { fps: 50 }])(
    'no callback has the store of the code that began the run or set it (%o)',
    async (options) => {
      const { source, loop } = server(options);
      const storage = new AsyncLocalStorage();
      const stores = [];
      const note = () => stores.push(storage.getStore());
      loop.onFrameEnd(({ index }) => index === 2 && note());
      storage.run('first request', () => loop.run());
      await source.advanceAsync(1);
      storage.run('second request', () => [
        loop.clock.after(2, note),
        loop.clock.after(4, AsyncLocalStorage.bind(note)),
      ]);
      await source.advanceAsync(50);
      expect(stores).toEqual([undefined, 'second request', undefined]);
      loop.dispose();
    },
  );
});

const DRIVERS = {
  async run(options = { fps: 100 }) {
    const { source, loop } = server(options);
    loop.run();
    await source.advanceAsync(100);
    return { source, loop, pass: (ms) => source.advanceAsync(ms) };
  },
  'run with no fps': () => DRIVERS.run({}),
  async 'animation frames'() {
    const { source, loop, show } = onFakeDisplay();
    await show(100);
    return { source, loop, pass: show };
  },
};

/** Each starts something that calls `done` after 200 ms. */
const STARTS = {
  after: (clock, done) => clock.after(200, done),
  'after with options': (clock, done) => clock.after(200, done, { key: 'key' }),
  every: (clock, done) => clock.every(200, done, { times: 1 }),
  wait: (clock, done) => clock.wait(200).then(done),
  reschedule: (clock, done) => clock.after(1, done).reschedule(200),
  'pause and resume': (clock, done) => {
    for (const timer of [clock.after(200, done), clock.every(200, done, { times: 1 })])
      timer.pause() ?? timer.resume();
  },
  extend: (clock, done) => [clock.after(100, done).extend(100), clock.after(100, done, {}).extend(100)],
  tween: (clock, done) => tween(clock, { x: 0 }, { x: 1 }, { duration: 200, onComplete: done }),
  'a delayed tween': (clock, done) =>
    tween(clock, { x: 0 }, { x: 1 }, { duration: 100, delay: 100, onComplete: done }),
  timeline: (clock, done) => new Timeline(clock).wait(300).call(done).seek(100).play(),
  coroutine: (clock, done) =>
    spawn(clock, function* () {
      done(yield 200);
    }),
  race: (clock, done) =>
    spawn(clock, function* () {
      done(yield race([200, 300]));
    }),
};

describe.each(Object.keys(DRIVERS))('under %s', (driver) => {
  test.each(Object.keys(STARTS))('after a handler has blocked, %s counts from that moment', async (name) => {
    for (const [which, blocked] of [
      ['clock', 200],
      ['clock', 5000],
      ['realClock', 5000],
      ['followed', 200],
    ]) {
      const { source, loop, pass } = await DRIVERS[driver]();
      const clock = loop[which] ?? loop.follow(source);
      await pass(50);
      source.advance(blocked);
      const started = source.now();
      const times = [];
      STARTS[name](clock, () => times.push(source.now() - started));
      await pass(300);
      expect(times.length, `${which}, ${blocked}`).toBeGreaterThan(0);
      // After a gap, the game's clock goes on from the next frame.
      for (const time of times)
        expect(Math.abs(time - 210), `${which}, ${blocked}: ${time}`).toBeLessThanOrEqual(
          10 + 1e-6 + (blocked > 1000 ? 10 : 0),
        );
      loop.dispose();
    }
  });

  test.each([
    ['resync()', ({ loop }) => loop.resync(), 200],
    ['a gap', ({ source }) => source.advance(5000), 200],
    ['half speed', ({ loop }) => Object.assign(loop.clock, { timeScale: 0.5 }), 400],
    [
      'a pause',
      ({ loop }) => loop.clock.pause() ?? loop.realClock.after(100, () => loop.clock.resume()),
      300,
    ],
  ])('what starts in a long handler is not late when %s follows', async (_, follow, expected) => {
    for (const name of ['after', 'every', 'tween', 'timeline', 'coroutine']) {
      const rig = await DRIVERS[driver]();
      const { source, loop, pass } = rig;
      source.advance(200);
      let doneAt = NaN;
      STARTS[name](loop.clock, () => (doneAt = source.now()));
      follow(rig);
      const started = source.now();
      await pass(700);
      expect(Math.abs(doneAt - started - expected), name).toBeLessThanOrEqual(25);
      loop.dispose();
    }
  });

  test('a timer that has just been set has all of its time left', async () => {
    const { source, loop } = await DRIVERS[driver]();
    source.advance(7);
    for (const timer of [loop.clock.after(200, () => {}), loop.clock.every(200, null)])
      expect([timer.remaining, timer.progress]).toEqual(near([200, 0]));
    loop.dispose();
  });

  test('a system that is added after a long handler makes up none of its time', async () => {
    const { source, loop, pass } = await DRIVERS[driver]();
    source.advance(200);
    const system = loop.addSystem({ hz: 100, update() {} });
    await pass(50);
    expect(system.steps).toBe(5);
    loop.dispose();
  });

  test('motion that is replaced just before every frame still moves at full speed', async () => {
    const { source, loop } = await DRIVERS[driver]();
    const [tweened, sprung] = [{ x: 0 }, { x: 0 }];
    const follower = spring(loop.clock, sprung, { x: 100 }, { duration: 100 });
    for (let event = 0; event < 60; event++) {
      await source.advanceAsync(event === 0 ? 9.9 : 10);
      tween(loop.clock, tweened, { x: 100 }, { duration: 50 });
      follower.retarget({ x: 100 + (event % 2) / 100 });
    }
    expect([tweened.x, sprung.x]).toEqual([expect.closeTo(100, 0), expect.closeTo(100, 0)]);
    loop.dispose();
  });
});

test('awaited waits do not lose a frame each to the work of that frame', async () => {
  const { source, loop } = await DRIVERS.run();
  loop.addSystem({ update: () => source.advance(3) });
  const { now } = loop.clock;
  const waits = (async () => {
    for (let count = 0; count < 10; count++)
      await (count % 2 ? loop.clock.wait(20) : tween(loop.clock, {}, {}, { duration: 20 }).finished);
    return loop.clock.now - now;
  })();
  await source.advanceAsync(400);
  expect(await waits).toBeCloseTo(200);
  loop.dispose();
});

test('a stop after a long handler leaves a new timer its own time', async () => {
  const { source, loop } = await DRIVERS.run();
  source.advance(200);
  const timer = loop.clock.after(100, () => {});
  loop.stop();
  expect(timer.remaining).toBeCloseTo(100);
});

test('under tick, and once the loop has stopped, a timer counts from the last frame', async () => {
  const ticked = server();
  ticked.loop.tick(0);
  const stopped = await DRIVERS.run();
  stopped.loop.stop();
  for (const { source, loop } of [ticked, stopped]) {
    const { now } = loop.clock;
    source.advance(100);
    loop.clock.after(50, null);
    expect(saveClock(loop.clock).clock.entries[0].due).toBe(now + 50);
  }
});

describe('between two frames', () => {
  /** A loop at 10 fps, 50 ms after a frame. */
  async function halfway(options = {}) {
    const { source, loop } = server({ fps: 10, ...options });
    void loop.run();
    await source.advanceAsync(150);
    return { source, loop, world: loop.clock.child() };
  }

  test('a speed effect starts at that moment, and a timer counts from the slowed time', async () => {
    const { source, loop, world } = await halfway();
    const slow = world.scaleBy(0.5, { duration: 1000 });
    await source.advanceAsync(20);
    expect([slow.factor, slow.remaining, world.speed]).toEqual([0.5, 980, 0.5]);
    const fires = [];
    world.after(100, () => fires.push(loop.clock.now));
    await source.advanceAsync(300);
    expect(fires).toEqual(near([370]));
  });

  test('a pause moves back a delay that was just set, but not a time given to `at`', async () => {
    const { source, loop } = await halfway();
    const timers = [loop.clock.after(100, null), loop.clock.at(250, null)];
    loop.clock.pause();
    await source.advanceAsync(50);
    expect(timers.map(({ remaining }) => remaining)).toEqual(near([100, 150]));
  });

  test("steps count as a frame's work in the profiler, and not as its sleep", async () => {
    const source = new ManualClock();
    const profiler = new Profiler({ source });
    const loop = new GameLoop({ source, profiler });
    loop.addSystem({ name: 'room', hz: 60, phase: 5, update: () => source.advance(2) });
    void loop.run();
    await source.advanceAsync(1000);
    const { work, zones } = profiler.report();
    const medianOf = (name) => zones.find((zone) => zone.name === name).p50;
    expect([work.p50, medianOf('room')]).toEqual(near([2, 2]));
  });
});

test.each([
  ['a frame', { fps: 60 }],
  ['a step', {}],
])("run rejects if the source's sleep for %s does", async (_, options) => {
  const clock = new ManualClock();
  const broken = new Error('no timer');
  const source = {
    now: () => clock.now(),
    sleepUntilSync: () => {},
    sleepUntil: (deadline, more) =>
      options.fps || deadline < PERIOD ? Promise.reject(broken) : clock.sleepUntil(deadline, more),
  };
  const loop = new GameLoop({ source, ...options });
  loop.clock.after(5, null);
  await expect(loop.run()).rejects.toBe(broken);
  expect(loop.running).toBe(false);
});
