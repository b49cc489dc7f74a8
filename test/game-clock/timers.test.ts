import { getEventListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { GameClock } from '../../lib/index.js';

const FRAME = 1000 / 60;

function rig(options) {
  const clock = new GameClock(options);
  const log = [];
  const frames = (count, ms = FRAME) => {
    for (let frame = 0; frame < count; frame++) clock.advance(ms);
  };
  return { clock, log, frames, note: () => log.push(clock.now) };
}

describe('every', () => {
  test.each([
    [125, FRAME, 600, 80],
    [10, 200, 25, 500],
  ])('every(%s) under frames of %s', (period, ms, count, fires) => {
    const { clock, log, frames, note } = rig();
    clock.every(period, note);
    frames(count, ms);
    expect(log).toHaveLength(fires);
  });

  test('carries its remainder between advances', () => {
    const { clock, log, note } = rig();
    clock.every(10, note);
    const fires = () => {
      clock.advance(333);
      return log.splice(0).length;
    };
    expect([fires(), fires(), fires(), fires()]).toEqual([33, 33, 33, 34]);
  });

  test('two repeats interleave, each seeing its due time and keeping its place in a tie', () => {
    const { clock, log } = rig();
    for (const period of [13, 10]) clock.every(period, () => log.push([clock.now, period]));
    clock.advance(500);
    const fires = (period, count) => Array.from({ length: count }, (_, k) => [(k + 1) * period, period]);
    expect(log).toEqual([...fires(13, 38), ...fires(10, 50)].sort((a, b) => a[0] - b[0]));
  });

  test('takes times and delay', () => {
    const { clock, log, note } = rig();
    const timer = clock.every(10, note, { times: 3, delay: 0 });
    clock.advance(100);
    expect([log, timer.active]).toEqual([[0, 10, 20], false]);
  });

  test("'skip' fires once per advance and keeps the grid", () => {
    const { clock, log, frames, note } = rig();
    const timer = clock.every(10, note, { whenLate: 'skip' });
    frames(3, 35);
    expect([log, timer.remaining]).toEqual([[10, 40, 80], 5]);
  });

  test('pauses and takes a new period', () => {
    const { clock, log, note } = rig();
    const timer = clock.every(10, note);
    clock.advance(14);
    timer.pause();
    clock.advance(100);
    expect([timer.remaining, timer.paused, timer.active]).toEqual([6, true, true]);
    timer.resume();
    clock.advance(16);
    timer.reschedule(50);
    clock.advance(100);
    expect(log).toEqual([10, 120, 130, 180, 230]);
  });

  test("'skip' fires once per advance though it reschedules itself", () => {
    const { clock, log, frames, note } = rig();
    const timer = clock.every(10, () => note() && timer.reschedule(20), { whenLate: 'skip' });
    frames(2, 100);
    expect(log).toEqual([10, 110]);
  });

  test('can cancel itself', () => {
    const { clock, log } = rig();
    const timer = clock.every(10, () => log.push(timer.cancel()));
    clock.advance(100);
    expect(log).toEqual([true]);
  });
});

describe('after', () => {
  test('after(300000) fires on frame 18,000', () => {
    const { clock, log, frames, note } = rig();
    clock.after(300_000, note);
    frames(17_999);
    expect(log).toEqual([]);
    frames(1);
    expect(log).toEqual([300_000]);
  });

  test.each([0, 365 * 86_400_000])(
    'n advances of 1000 / n fire a second on the nth, after %s ms',
    (uptime) => {
      const { clock, log, frames, note } = rig();
      clock.advance(uptime);
      for (let n = 1; n <= 500; n++) {
        clock.after(1000, note);
        frames(n - 1, 1000 / n);
        expect(log).toHaveLength(n - 1);
        frames(1, 1000 / n);
        expect(log).toHaveLength(n);
      }
    },
  );

  test('one that sets itself again counts from its due time', () => {
    const { clock, log, note } = rig();
    let timer = null;
    const arm = () => {
      timer = clock.after(5000, () => note() && arm());
    };
    arm();
    clock.advance(12_000);
    expect([log, timer.remaining]).toEqual([[5000, 10_000], 3000]);
  });

  test.each([undefined, { fireOnCancel: true }, { undo() {} }])(
    'can reschedule itself in its callback, with %o',
    (options) => {
      const { clock, log, note } = rig();
      const timer = clock.after(100, () => note() < 2 && timer.reschedule(100), options);
      clock.advance(1000);
      expect([log, timer.active, timer.reschedule(1), timer.duration]).toEqual([
        [100, 200],
        false,
        false,
        100,
      ]);
    },
  );

  test('a finished timer leaves the one in its place alone', () => {
    const { clock, log, note } = rig();
    const finished = clock.after(1, note);
    clock.advance(1);
    clock.after(1, note);
    finished.pause();
    expect([finished.cancel(), finished.remaining]).toEqual([false, 0]);
    clock.advance(1);
    expect(log).toEqual([1, 2]);
  });

  test('long delays are on time, and Infinity is never', () => {
    const { clock, log, note } = rig();
    for (let copy = 0; copy < 40; copy++) clock.after(Infinity, note);
    for (const ms of [2 ** 31, 1e10]) clock.after(ms, note);
    clock.advance(2 ** 31 - 1);
    expect(log).toEqual([]);
    clock.advance(1e15);
    expect(log).toEqual([2 ** 31, 1e10]);
  });

  test('a 1 ms timer set at 2^k − 1 fires at 2^k', () => {
    const { clock, log, note } = rig();
    for (let copy = 0; copy < 40; copy++) clock.after(Infinity, note);
    for (let k = 0; k <= 45; k++) {
      clock.advance(2 ** k - 1 - clock.now);
      clock.after(1, note);
      clock.advance(1);
      expect(log.splice(0)).toEqual([2 ** k]);
    }
  });

  test('elapsed restores a cooldown', () => {
    const { clock, note } = rig();
    expect(clock.after(100, note, { elapsed: 70 })).toMatchObject({ duration: 100, remaining: 30 });
    expect(clock.after(100, note, { elapsed: 170 })).toMatchObject({ active: true, remaining: 0 });
  });
});

describe('remaining', () => {
  test.each([
    ['after', (clock) => clock.after(5000, () => {})],
    ['after with options', (clock) => clock.after(5000, () => {}, {})],
    ['every', (clock) => clock.every(5000, () => {})],
    ['every with a delay', (clock) => clock.every(9000, () => {}, { delay: 5000 })],
  ])('of %s is never more than the delay, paused or not', (_, start) => {
    const { clock, frames } = rig();
    const seen = [];
    for (let frame = 0; frame < 600; frame++) {
      frames(1);
      const timer = start(clock);
      seen.push(timer.remaining);
      timer.pause();
      seen.push(timer.remaining);
      timer.resume();
      seen.push(timer.remaining);
      timer.cancel();
    }
    expect(Math.max(...seen)).toBe(5000);
  });

  test('of a repeat is never more than the period inside its callback', () => {
    const { clock, log, frames } = rig();
    const timer = clock.every(FRAME, () => log.push(timer.remaining));
    frames(600);
    expect(Math.max(...log)).toBe(FRAME);
  });
});

test.each([0, 0.1, FRAME, 5000, Number.MIN_VALUE, Number.MAX_VALUE, Infinity])(
  'a duration of %d can be read after the timer has ended',
  (ms) => {
    const { clock, note } = rig();
    const timer = clock.after(ms, note);
    timer.cancel();
    clock.after(7, note);
    expect(timer.duration).toBe(ms);
  },
);

test('a child at a scale of a billion still fires its timers in order after three hours', () => {
  const { clock, log } = rig();
  const fast = clock.child({ timeScale: 1e9 });
  const delays = Array.from({ length: 100 }, (_, index) => ((index * 37) % 100) * 2e14 + 1e9);
  for (const ms of delays) fast.after(ms, () => log.push(ms));
  clock.advance(3 * 3_600_000);
  fast.after(1e9, () => log.push('late'));
  clock.advance(3 * 3_600_000);
  const sorted = delays.toSorted((a, b) => a - b);
  expect(log).toEqual([...sorted.slice(0, 54), sorted[54], 'late', ...sorted.slice(55)]);
});

describe('zero delays', () => {
  test('fire in the same advance, 100 deep', () => {
    const { clock, log, note } = rig();
    const again = () => note() && clock.after(1e-4, again);
    clock.after(5, again);
    clock.advance(10);
    expect(log).toEqual(Array(101).fill(5));
    clock.advance(10);
    expect(log.slice(101)).toEqual(Array(101).fill(10));
  });

  test('that double cannot hang an advance', () => {
    const { clock, log, note } = rig();
    const split = () => note() && clock.after(0, split) && clock.after(0, split);
    clock.after(1, split);
    clock.advance(1);
    expect(log).toHaveLength(10_001);
  });

  test('that double cannot hang the later advances either, or one after a pause', { tags: 'heavy' }, () => {
    const { clock, frames } = rig();
    let fires = 0;
    const fork = () => {
      fires++;
      clock.after(0, fork);
      clock.after(0, fork);
    };
    fork();
    frames(5);
    expect(fires).toBeLessThan(5 * 40_010);
    clock.pause();
    frames(2);
    clock.resume();
    frames(1);
    expect(fires).toBeLessThan(8 * 40_010);
  });

  test('of separate timers are not limited together', () => {
    const { clock, log, note } = rig();
    for (let count = 0; count < 20_000; count++) clock.after(1, () => clock.after(0, note));
    clock.advance(1);
    expect(log).toHaveLength(20_000);
  });

  test('that were held back can be cancelled', () => {
    const { clock, log, note } = rig();
    const timer = clock.after(1, () => note() && timer.reschedule(0));
    clock.advance(1);
    expect([timer.remaining, timer.cancel()]).toEqual([0, true]);
    clock.advance(1);
    expect(log).toHaveLength(101);
  });
});

describe('cancelling', () => {
  test.each(['cancel', 'clear', 'dispose', 'abort'])('fireOnCancel runs the callback once on %s', (how) => {
    const { clock } = rig();
    const controller = new AbortController();
    const options = { fireOnCancel: true, signal: controller.signal };
    const callback = vi.fn();
    const timers = [clock.after(10, callback, options), clock.every(10, callback, options)];
    timers[0].pause();
    if (how === 'abort') controller.abort();
    else if (how !== 'cancel') clock[how]();
    expect(timers.map((timer) => timer.cancel())).toEqual([how === 'cancel', how === 'cancel']);
    clock.advance(100);
    expect(callback.mock.calls).toEqual([[true], [true]]);
    expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
  });

  test('20,000 timers share one listener on their signal', () => {
    const { clock, note } = rig();
    const controller = new AbortController();
    const { signal } = controller;
    const timers = Array.from({ length: 20_000 }, (_, index) =>
      clock[index % 2 ? 'after' : 'every'](5, note, { signal }),
    );
    expect(getEventListeners(signal, 'abort')).toHaveLength(1);
    controller.abort();
    expect(timers.filter((timer) => timer.active)).toEqual([]);
  });

  test('wait resolves, rejects on its signal, and stays pending when cut off', async () => {
    const { clock, log } = rig();
    const [aborting, idle] = [new AbortController(), new AbortController()];
    const watch = (name, wait) =>
      wait.then(
        () => log.push(name),
        (reason) => log.push(reason),
      );
    watch('done', clock.wait(10, { signal: idle.signal }));
    watch('', clock.wait(50, { signal: aborting.signal }));
    watch('cut off', clock.wait(50, { signal: idle.signal }));
    clock.advance(10);
    aborting.abort('aborted');
    clock.dispose();
    watch('too late', clock.wait(0, { signal: idle.signal }));
    await setImmediate();
    expect(log).toEqual(['done', 'aborted']);
    expect(getEventListeners(idle.signal, 'abort')).toEqual([]);
  });
});

describe('errors', () => {
  const fail = (message) => () => {
    throw new Error(message);
  };

  test('a throw costs no other timer its turn', () => {
    const { clock, log, note } = rig();
    [note, fail('second'), note].map((callback, index) => clock.after(10 + index, callback));
    expect(() => clock.advance(20)).toThrow('second');
    clock.after(1, note);
    clock.advance(1);
    expect(log).toEqual([10, 12, 21]);
  });

  test('several are an AggregateError, and a repeat goes on', () => {
    const { clock } = rig();
    const timer = clock.every(10, fail('again'));
    expect(() => clock.advance(20)).toThrow(AggregateError);
    expect(timer.remaining).toBe(10);
  });

  test('onError hears of them at once, with their clock', () => {
    const { clock, log } = rig({
      onError: (error, context) => log.push([error.message, clock.now, context.clock === child]),
    });
    const child = clock.child();
    child.after(1, fail('timer'));
    child.onAdvance(fail('listener'));
    clock.advance(5);
    child.after(1, fail('cancel'), { fireOnCancel: true }).cancel();
    expect(log).toEqual([
      ['timer', 1, true],
      ['listener', 5, true],
      ['cancel', 5, true],
    ]);
  });

  test('bad arguments are named', async () => {
    const { clock, note } = rig();
    expect(() => clock.after(-1, note)).toThrow(/ms .* got -1/);
    expect(() => clock.after(1, 'f')).toThrow(/callback .* got "f"/);
    expect(() => clock.after(1, note, { repeat: 2 })).toThrow(/Unknown option "repeat"/);
    expect(() => clock.every(1e-4, note)).toThrow(RangeError);
    expect(() => clock.every(1, note, { times: 0 })).toThrow(/times .* got 0/);
    expect(() => clock.advance(NaN)).toThrow(/ms .* got NaN/);
    expect(() => clock.child({ timeScale: -1 })).toThrow(/timeScale .* got -1/);
    expect(() => clock.child().advance(1)).toThrow(/Only a root/);
    await expect(clock.wait('1')).rejects.toThrow(TypeError);
  });
});

test('onError hears a fireOnCancel or undo callback that disposes its clock and then throws', () => {
  const errors = [];
  const root = new GameClock({ onError: (error) => errors.push(error.message) });
  const spoil = (clock, message) => () => {
    clock.dispose();
    throw new Error(message);
  };
  const [first, second] = [root.child(), root.child()];
  first.after(5, spoil(first, 'cancel'), { fireOnCancel: true }).cancel();
  second.after(5, () => {}, { undo: spoil(second, 'undo') });
  root.advance(10);
  root.rewind(10);
  root.advance(1);
  expect(errors).toEqual(['cancel', 'undo']);
});

test.each([
  ['cancelled', (_, timer) => timer.cancel()],
  ['cleared', (clock) => clock.clear()],
  ['disposed', (clock) => clock.dispose()],
])('a paused timer that is %s leaves no pause for later timers of other clocks', (_, end) => {
  const { clock, log } = rig();
  const [first, second] = [clock.child(), clock.child()];
  const waiting = second.after(30, () => log.push(second.now));
  const ended = first.after(50, () => log.push('ended'));
  waiting.pause();
  ended.pause();
  end(first, ended);
  const later = [1, 2, 3].map((ms) => second.after(ms, () => log.push(ms)));
  expect(later.map(({ paused, remaining }) => [paused, remaining])).toEqual(
    [1, 2, 3].map((ms) => [false, ms]),
  );
  clock.advance(100);
  waiting.resume();
  clock.advance(100);
  expect(log).toEqual([1, 2, 3, 130]);
});
