import { describe, expect, test } from 'vitest';
import { action, GameClock, globalTimers, loadClock, saveClock } from '../../lib/index.js';

const nothing = () => {};

test.each([
  ['one clock', (clock) => clock],
  ['a child', (clock) => clock.child()],
  ['a crowded clock', (clock) => Array.from({ length: 50 }, () => clock.after(1e6, nothing)) && clock],
])('deadlines that differ only by rounding are a tie, on %s', (_name, pick) => {
  for (let frame = 0; frame < 200; frame++) {
    const clock = new GameClock();
    clock.advance((frame * 1000) / 60);
    let [ticks, fast] = [0, 0];
    const repeats = [pick(clock).every(1000, () => ticks++), clock.every(1000 / 60, () => fast++)];
    clock.after(5000, () => repeats.map((repeat) => repeat.cancel()));
    clock.advance(6000);
    expect([frame, ticks, fast]).toEqual([frame, 5, 300]);
  }
});

describe('extend', () => {
  test.each([[undefined], [{}]])('keeps progress rising, with the options %j', (options) => {
    const clock = new GameClock();
    const timer = clock.after(1000, nothing, options);
    clock.advance(500);
    timer.extend(1000);
    expect(timer.progress).toBe(0.25);
    clock.advance(500);
    expect(timer.progress).toBe(0.5);
    timer.reschedule(100);
    expect(timer.progress).toBe(0);
  });

  test.each([
    [[-500], 'burst', [800, 1500, 2500]],
    [[-2500], 'burst', [800, 800, 800, 1500, 2500]],
    [[-2500], 'skip', [800, 1500, 2500]],
    [[-500, 500], 'burst', [1000, 2000]],
  ])('by %j loses nothing of a %s repeat, through a pause and a save', (amounts, whenLate, expected) => {
    const clock = new GameClock();
    const times = [];
    const tick = action('tick', () => times.push(clock.now));
    const timer = clock.every(1000, tick(), { key: 'a', whenLate });
    clock.advance(800);
    timer.pause();
    for (const ms of amounts) timer.extend(ms);
    expect(() => timer.extend(-1e9)).toThrow('10000 periods');
    clock.after(1000, null, { key: 'b', elapsed: 500 }).extend(1000);
    loadClock(clock, saveClock(clock), { actions: [tick] });
    expect(clock.timers.get('b').progress).toBe(0.25);
    clock.timers.get('a').resume();
    for (let count = 0; count < 20; count++) clock.advance(100);
    expect(times).toEqual(expected);
  });
});

test('a generator as a callback is an error that names spawn', () => {
  const clock = new GameClock();
  function* script() {}
  for (const callback of [script, script(), async function* () {}])
    for (const method of ['after', 'at', 'every'])
      expect(() => clock[method](100, callback)).toThrow('spawn');
  expect(() => globalTimers.after(100, script)).toThrow('spawn');
  clock.after(1, () => script());
  expect(() => clock.advance(1)).toThrow('spawn');
  clock.onAdvance(script);
  expect(() => clock.advance(1)).toThrow('spawn');
});

test('a key replaces a fireOnCancel action only with the same action and data', () => {
  const clock = new GameClock();
  const log = [];
  const bet = action('bet', ({ amount }, { cancelled }) => log.push([amount, cancelled]));
  const options = { key: 'bet 7', fireOnCancel: true };
  clock.after(100, bet({ amount: 10, on: ['red'] }), options);
  const refreshed = clock.after(200, bet({ on: ['red'], amount: 10 }), options);
  for (const work of [bet({ amount: 20, on: ['red'] }), null, nothing])
    for (const method of ['after', 'at', 'every'])
      expect(() => clock[method](100, work, options)).toThrow('"bet 7"');
  expect(clock.timers.get('bet 7')).toBe(refreshed);
  clock.dispose();
  expect(log).toEqual([[10, true]]);
});

test('an error names the disposed room, also on a clock below it', () => {
  const room = new GameClock().child({ name: 'room 7' });
  const enemy = room.child().child();
  room.dispose();
  for (const clock of [room, enemy])
    for (const use of [() => clock.after(1, nothing), () => clock.child(), () => clock.onAdvance(nothing)])
      expect(use).toThrow('"room 7"');
});

test('a plain timer that is read in its own callback ends, and leaves the next timer in its entry alone', () => {
  const clock = new GameClock();
  const seen = [];
  const timer = clock.after(10.5, () => seen.push(timer.duration, timer.remaining, timer.extend(5)));
  const unread = clock.after(10.25, () => {});
  clock.advance(20);
  const next = [clock.after(7, () => {}), clock.after(7, () => {})];
  for (const ended of [timer, unread]) seen.push(ended.duration, ended.reschedule(1), ended.cancel());
  expect(seen).toEqual([10.5, 0, false, 10.5, false, false, 10.25, false, false]);
  expect(next.map(({ remaining }) => remaining)).toEqual([7, 7]);
});
