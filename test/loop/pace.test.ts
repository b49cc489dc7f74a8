import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FrameLimiter, GameLoop, ManualClock } from '../../lib/index.js';

const near = (times) => times.map((time) => expect.closeTo(time, 6));
/** The lead that work of at most `ms` needs. */
const leadFor = (ms) => ms * 1.1 + 0.25;

/** Runs `task` to its end, while `source` wakes its sleeps. */
async function drive(source, task) {
  let done = false;
  const result = task.finally(() => {
    done = true;
  });
  result.catch(() => {});
  while (!done) await source.advanceAsync(100);
  return result;
}

describe.each(['blocking', 'awaited'])('a FrameLimiter, %s', (mode) => {
  /** Runs a frame for each of `works`. `during` runs in each frame, and returns false to leave out `endFrame`. */
  function play(options, works, during = (_limiter, _index) => {}) {
    const source = new ManualClock();
    const limiter = new FrameLimiter({ fps: 50, pace: 'end', source, ...options });
    async function frames() {
      const all = [];
      for (const work of works) {
        const frame = mode === 'blocking' ? limiter.waitSync() : await limiter.wait();
        const { lead } = limiter;
        source.advance(work);
        if (during(limiter, frame.index) !== false)
          await limiter[mode === 'blocking' ? 'endFrameSync' : 'endFrame']();
        all.push({ ...frame, lead, left: source.now() });
      }
      return all;
    }
    return mode === 'blocking' ? frames() : drive(source, frames());
  }
  const column = (frames, key) => frames.map((frame) => frame[key]);

  test('a frame starts a lead early, and leaves on its deadline', async () => {
    const [first, ...frames] = await play({}, [8, 2, 7, 0, 5]);
    expect(first).toMatchObject({ time: 0, delta: 0, left: 8 });
    expect(column(frames, 'left')).toEqual(near([20, 40, 60, 80].map((time) => first.deadline + time)));
    for (const frame of frames) {
      expect([frame.left, frame.time, frame.lead]).toEqual(
        near([frame.deadline, frame.deadline - frame.lead, leadFor(8)]),
      );
    }
  });

  test('the lead follows the recent work, is at most a period, and never shows in a delta', async () => {
    const frames = await play({}, [2, 10, 10, ...Array(260).fill(2), 19.5, 2]);
    expect([1, 3, 250, 262, 264].map((index) => frames[index].lead)).toEqual(
      near([leadFor(2), leadFor(10), leadFor(10), leadFor(2), 20]),
    );
    expect(column(frames.slice(1, -1), 'delta')).toEqual(near(Array(263).fill(20)));
  });

  test("under 'start' the lead is 0, and endFrame does not wait", async () => {
    const frames = await play({ pace: undefined }, [8, 2, 7]);
    expect(frames.map(({ lead, time, left }) => [lead, time, left])).toEqual([
      [0, 0, 8],
      [0, 20, 22],
      [0, 40, 47],
    ]);
  });

  test.each([
    ['vsync', 80, 3],
    ['skip', 60, 2],
    ['reset', 70 - leadFor(4), 2],
    ['burst', 20, 0],
  ])("a late frame leaves at once, and '%s' picks the next slot", async (whenLate, delta, missed) => {
    const [, late, next] = await play({ whenLate }, [4, 50, 4]);
    expect([late.left, next.delta, next.missed]).toEqual(near([late.time + 50, delta, missed]));
  });

  test('without endFrame, the next wait ends the work', async () => {
    const frames = await play({}, [6, 3, 3], () => false);
    expect(frames.slice(1).map(({ time, deadline }) => deadline - time)).toEqual(
      near([leadFor(6), leadFor(6)]),
    );
  });

  test("the wait for the deadline is not work for swapInterval 'auto'", async () => {
    const works = [...Array(20).fill(30), ...Array(60).fill(3)];
    const deltas = column(await play({ swapInterval: 'auto' }, works), 'delta');
    expect([deltas[25], deltas.at(-1)]).toEqual(near([40, 20]));
  });

  test('with no cap, nothing waits', async () => {
    const frames = await play({ fps: Infinity }, [3, 5, 1]);
    expect(frames.map(({ lead, left }) => [lead, left])).toEqual([
      [0, 3],
      [0, 8],
      [0, 9],
    ]);
  });

  test('a change of pace keeps the grid', async () => {
    const paces = ['end', 'end', 'start', 'start', 'end', 'end', 'end'];
    const frames = await play({}, Array(7).fill(3), (limiter, index) => {
      limiter.pace = paces[index];
    });
    expect(column(frames.slice(1), 'delta')).toEqual(near(Array(6).fill(20)));
    expect(frames.map(({ time, deadline }) => time < deadline)).toEqual([
      true,
      true,
      true,
      false,
      false,
      true,
      true,
    ]);
  });
});

test('one wait or endFrame may be pending at a time', async () => {
  const source = new ManualClock();
  const limiter = new FrameLimiter({ fps: 50, pace: 'end', source });
  await limiter.endFrame(); // No frame has begun, so there is nothing to wait for.
  limiter.waitSync();
  for (const method of ['endFrame', 'wait']) {
    const pending = limiter[method]();
    await expect(limiter.wait()).rejects.toThrow(/still pending/);
    await expect(limiter.endFrame()).rejects.toThrow(/still pending/);
    for (const call of ['waitSync', 'endFrameSync', 'poll'])
      expect(() => limiter[call](0)).toThrow(/still pending/);
    await source.advanceAsync(method === 'wait' ? 20 : 1);
    await pending;
  }
  expect(limiter.stats).toEqual({ frames: 2, missed: 0 });
});

test.each([FrameLimiter, GameLoop])(
  'a bad pace or refresh time is named, and changes nothing (%#)',
  (Paced) => {
    expect(() => new Paced({ pace: 'middle' })).toThrow(/pace .*start.*end.*middle/);
    const paced = new Paced({ pace: 'end' });
    for (const pace of ['END', '', null, undefined, 1])
      expect(() => Object.assign(paced, { pace })).toThrow(/pace/);
    for (const time of [NaN, Infinity, '1', undefined]) expect(() => paced.align(time)).toThrow(/time/);
    expect(() => Object.assign(paced, { lead: 1 })).toThrow(TypeError);
    expect(paced.pace).toBe('end');
  },
);

/** A loop whose frames take 8 ms, and then 3 ms each. Frame n > 0 starts at 20 n - 8.8 and is due at 20 n + 0.25. */
function game(options = {}) {
  const source = new ManualClock();
  const loop = new GameLoop({ fps: 50, pace: 'end', source, ...options });
  const presented = [];
  loop.addSystem({ update: () => source.advance(loop.stats.frames === 0 ? 8 : 3) });
  loop.onPresent(() => presented.push(source.now()));
  return { source, loop, presented };
}

describe.each(['runSync', 'run'])('a GameLoop under %s', (method) => {
  const finish = async ({ source, loop }) => (method === 'run' ? drive(source, loop.run()) : loop.runSync());
  const inFrame = (loop, hook, index, action) => loop[hook]((frame) => frame.index === index && action());

  test('onPresent runs once in each frame, last and on the deadline, and is not work', async () => {
    const { source, loop, presented } = game();
    const log = [];
    for (const hook of ['onPresent', 'onFrameEnd', 'onFrameStart']) loop[hook](() => log.push(hook));
    const frames = [];
    loop.onPresent((frame) => {
      frames.push({ ...frame, lead: loop.lead });
      source.advance(10);
    });
    inFrame(loop, 'onPresent', 3, () => loop.stop());
    await finish({ source, loop });
    expect(log).toEqual(Array(4).fill(['onFrameStart', 'onFrameEnd', 'onPresent']).flat());
    expect(presented).toEqual(near([8, 21, 40.25, 60.25]));
    expect(frames[2]).toEqual({
      index: 2,
      deadline: 40.25,
      time: expect.closeTo(40.25 - leadFor(8)),
      timestamp: 40.25,
      delta: 20,
      late: 0,
      missed: 0,
      dropped: 0,
      work: expect.closeTo(3),
      lead: expect.closeTo(leadFor(8)),
    });
    expect([loop.stats.workTime, loop.clock.now, loop.lead]).toEqual(near([17, 60, 0]));
  });

  test("under 'start', onPresent runs at once", async () => {
    const rig = game({ pace: 'start' });
    inFrame(rig.loop, 'onFrameStart', 2, () => rig.loop.stop());
    await finish(rig);
    expect(rig.presented).toEqual([8, 23, 43]);
  });

  test('stop() in a frame lets it present on its deadline', async () => {
    const rig = game();
    inFrame(rig.loop, 'onFrameStart', 2, () => rig.loop.stop());
    await finish(rig);
    expect(rig.presented).toEqual(near([8, 20.25, 40.25]));
  });

  test('dispose() in a frame does not wait for the deadline', async () => {
    const { source, loop, presented } = game();
    inFrame(loop, 'onFrameEnd', 1, () => loop.dispose());
    const running = loop[method]();
    if (method === 'run') await source.advanceAsync(12);
    await running;
    expect([presented, source.now()]).toEqual([[8], expect.closeTo(14.2)]);
  });

  test.each(['onFrameStart', 'onFrameEnd', 'onPresent'])('a restart in %s keeps the grid', async (hook) => {
    const { source, loop, presented } = game();
    let second = Promise.resolve();
    inFrame(loop, hook, 1, () => {
      loop.stop();
      second = loop.run();
    });
    inFrame(loop, 'onPresent', 3, () => loop.stop());
    await finish({ source, loop });
    await drive(source, second);
    expect([...presented, loop.clock.now]).toEqual(near([8, 20.25, 40.25, 60.25, 60]));
  });

  describe.each(['start', 'end'])("under '%s'", (pace) => {
    const fail = (message) => () => {
      throw new Error(message);
    };

    test.each(['onFrameEnd', 'onPresent'])(
      'a throw in %s ends the run after every listener',
      async (hook) => {
        const { source, loop, presented } = game({ pace });
        const after = [];
        inFrame(loop, hook, 1, fail('a bug'));
        loop.onPresent(({ index }) => after.push(index));
        await expect(finish({ source, loop })).rejects.toThrow('a bug');
        expect([after, presented[1], loop.running]).toEqual([
          [0, 1],
          expect.closeTo(pace === 'end' ? 20.25 : 23),
          false,
        ]);
      },
    );

    test('two throws in one frame are both thrown', async () => {
      const rig = game({ pace });
      rig.loop.onFrameEnd(fail('first'));
      rig.loop.onPresent(fail('second'));
      await expect(finish(rig)).rejects.toMatchObject({
        errors: [{ message: 'first' }, { message: 'second' }],
      });
    });

    test('onError gets what a present listener throws or rejects with, and the run goes on', async () => {
      const errors = [];
      const rig = game({ pace, onError: (error) => errors.push(error.message) });
      inFrame(rig.loop, 'onPresent', 0, fail('thrown'));
      inFrame(rig.loop, 'onPresent', 1, async () => fail('rejected')());
      inFrame(rig.loop, 'onPresent', 2, () => rig.loop.stop());
      await finish(rig);
      await rig.source.advanceAsync(0);
      expect([errors, rig.presented.length]).toEqual([['thrown', 'rejected'], 3]);
    });
  });

  test('whatever the work, pace and rate, game time is neither lost nor repeated, and nothing leaves early', async () => {
    const step = fc.record({
      work: fc.integer({ min: 0, max: 400 }).map((tenths) => tenths / 10),
      pace: fc.constantFrom('start', 'end', 'end', undefined),
      fps: fc.constantFrom(2, 30, 60, 144, undefined, undefined, undefined),
      hook: fc.constantFrom('onFrameEnd', 'onPresent'),
    });
    const policy = fc.constantFrom('vsync', 'skip', 'reset', 'burst');
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 25 }), policy, async (steps, whenLate) => {
        const source = new ManualClock();
        const loop = new GameLoop({
          fps: 60,
          pace: 'end',
          whenLate,
          source,
          maxDelta: Infinity,
          maxGap: Infinity,
        });
        const frames = [];
        loop.addSystem({ update: () => source.advance(steps[frames.length].work) });
        for (const hook of ['onFrameEnd', 'onPresent']) {
          loop[hook]((frame) => {
            if (hook === 'onPresent')
              frames.push({ ...frame, left: source.now(), pace: loop.pace, now: loop.clock.now });
            const { pace = loop.pace, fps = loop.fps, hook: when } = steps[frame.index];
            if (when === hook) Object.assign(loop, { pace, fps });
            expect(loop.lead).toBeLessThanOrEqual(1000 / loop.fps);
            if (frames.length === steps.length) loop.stop();
          });
        }
        await finish({ source, loop });
        expect(frames.map(({ index }) => index)).toEqual([...steps.keys()]);
        for (const { timestamp, now, left, pace } of frames) {
          expect(now).toBeCloseTo(timestamp - frames[0].timestamp, 6);
          if (pace === 'end') expect(left).toBeGreaterThanOrEqual(timestamp - 1e-6);
        }
      }),
    );
  });
});

describe("between the two halves of run()'s frames", () => {
  const WAITS = { 'for the start': 25, 'for the deadline': 37 };
  async function waiting(wait, options) {
    const rig = game();
    const running = rig.loop.run(options);
    await rig.source.advanceAsync(WAITS[wait]);
    return { ...rig, running };
  }

  test.each([
    ['for the start', [8, 20.25]],
    ['for the deadline', [8, 20.25, 40.25]],
  ])('stop() or the signal in the wait %s presents every frame that began', async (wait, times) => {
    for (const bySignal of [false, true]) {
      const controller = new AbortController();
      const { source, loop, presented, running } = await waiting(wait, { signal: controller.signal });
      if (bySignal) controller.abort();
      else loop.stop();
      expect([loop.running, presented.length]).toEqual([false, 2]);
      await drive(source, running);
      expect([presented, loop.stats.frames]).toEqual([near(times), times.length]);
    }
  });

  test.each(Object.keys(WAITS))(
    'dispose() in the wait %s ends the run at once, even after stop()',
    async (wait) => {
      for (const stopsFirst of [false, true]) {
        const { source, loop, presented, running } = await waiting(wait);
        if (stopsFirst) loop.stop();
        loop.dispose();
        await running;
        await source.advanceAsync(100);
        expect(presented).toHaveLength(2);
      }
    },
  );

  test.each([
    ['for the start', [8, 20.25, 25 + leadFor(8), 45 + leadFor(8)]],
    ['for the deadline', [8, 20.25, 40.25, 60.25]],
  ])('a restart in the wait %s presents each frame once', async (wait, times) => {
    const { source, loop, presented, running } = await waiting(wait);
    loop.stop();
    const second = loop.run();
    loop.onPresent(({ index }) => index === 3 && loop.stop());
    await drive(source, Promise.all([running, second]));
    expect([...presented, loop.clock.now]).toEqual(near([...times, 60]));
  });

  test.each(['tick', 'runSync'])(
    'after stop(), %s first presents the frame that was waiting',
    async (method) => {
      const { source, loop, running } = await waiting('for the deadline');
      const log = [];
      loop.stop();
      loop.onFrameStart(({ index }) => log.push(`start ${index}`) && loop.stop());
      loop.onPresent(({ index }) => log.push(`present ${index}`));
      loop[method](0);
      await drive(source, running);
      expect(log).toEqual(['present 2', 'start 3', 'present 3']);
    },
  );

  test.each(Object.keys(WAITS))('a change of pace and rate in the wait %s loses no time', async (wait) => {
    const { source, loop, running } = await waiting(wait);
    const frames = [];
    loop.onFrameEnd(({ timestamp }) => frames.push([timestamp - 0.25, loop.clock.now]));
    Object.assign(loop, { pace: 'start', fps: 100 });
    await source.advanceAsync(65 - source.now());
    loop.stop();
    await running;
    expect(frames.slice(-2)).toEqual([near([50, 50]), near([60, 60])]);
  });
});

test('under tick, onPresent runs at once until it is disposed, and align does nothing', () => {
  const { loop, presented } = game();
  const indexes = [];
  const listener = loop.onPresent(({ index }) => indexes.push(index));
  loop.tick(0);
  loop.align(7);
  listener.dispose();
  loop.tick(20);
  expect([presented, indexes, loop.lead, loop.clock.now]).toEqual([[8, 11], [0], 0, 20]);
  expect(() => loop.onPresent('draw')).toThrow(/listener must be a function/);
});

test('a present listener cannot start a frame', () => {
  const { loop } = game();
  loop.onPresent(() => {
    loop.stop();
    loop.tick(0);
  });
  expect(() => loop.runSync()).toThrow(/inside a frame/);
});
