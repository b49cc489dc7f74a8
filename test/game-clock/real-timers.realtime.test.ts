import { AsyncLocalStorage } from 'node:async_hooks';
import { expect, test } from 'vitest';
import { realTimers } from '../../lib/game-clock/global-timers.js';
import { globalTimers, ManualClock, now } from '../../lib/index.js';
import { runModule } from '../support/run-node.js';

test('timers fire at their exact deadlines, however many there are', async () => {
  const source = new ManualClock(500);
  const timers = realTimers(source);
  const delays = Array.from({ length: 300 }, (_, index) => ((index * 37) % 300) * 7.25);
  const log = [];
  for (const ms of delays) timers.after(ms, () => log.push(source.now() - 500));
  await source.advanceAsync(3000);
  expect(log).toEqual(delays.sort((a, b) => a - b));
});

test.each([
  [undefined, [10, 45, 50]],
  ['burst', [10, 45, 45, 45, 50]],
])('after a stall, whenLate %s', async (whenLate, expected) => {
  const source = new ManualClock();
  const log = [];
  realTimers(source).every(10, () => log.push(source.now()), { whenLate });
  await source.advanceAsync(15);
  source.advance(30);
  await source.advanceAsync(5);
  expect(log).toEqual(expected);
});

test('they pause, reschedule and clear', async () => {
  const source = new ManualClock();
  const timers = realTimers(source);
  const log = [];
  const timer = timers.after(100, () => log.push(source.now()));
  timers.after(900, (cancelled) => log.push(cancelled), { fireOnCancel: true });
  await source.advanceAsync(40);
  timer.pause();
  await source.advanceAsync(100);
  expect(timer.remaining).toBe(60);
  timer.resume();
  timer.reschedule(5);
  await source.advanceAsync(100);
  timers.clear();
  await source.advanceAsync(1000);
  expect(log).toEqual([145, true]);
  expect(() => timers.after(1, () => {}, { undo() {} })).toThrow(/Unknown option "undo"/);
});

test('each callback runs in the AsyncLocalStorage context that set it', async () => {
  const source = new ManualClock();
  const timers = realTimers(source);
  const storage = new AsyncLocalStorage();
  const log = [];
  const note = () => log.push(storage.getStore());
  storage.run('after', () => timers.after(1, note));
  storage.run('options', () => timers.after(1, note, { ref: false }));
  storage.run('every', () => timers.every(2, note, { times: 2 }));
  storage.run('wait', () => timers.wait(5).then(note));
  storage.run('cancel', () => timers.after(99, note, { fireOnCancel: true }));
  timers.after(1, note);
  await source.advanceAsync(10);
  storage.run('clear', () => timers.clear());
  expect(log).toEqual(['after', 'options', undefined, 'every', 'every', 'wait', 'cancel']);
  expect(() => timers.after(1, 'f')).toThrow('callback must be a function, got "f"');
});

test('on real time they are in order and never early', async () => {
  const start = now();
  const log = [];
  globalTimers.every(1.5, () => log.push(now() - start), { times: 5, whenLate: 'burst' });
  await globalTimers.wait(10);
  expect(now() - start).toBeGreaterThanOrEqual(10);
  expect(log.map((time, index) => time >= (index + 1) * 1.5)).toEqual(Array(5).fill(true));
});

test('only pending timers with ref keep the process alive, and a throw is uncaught', () => {
  const code = `
    import { globalTimers } from 'tickwright';
    process.on('uncaughtException', (error) => console.log(error.message));
    globalTimers.every(5, () => {}, { ref: false });
    globalTimers.after(5, () => {}).pause();
    globalTimers.wait(1e6, { ref: false });
    globalTimers.after(Infinity, () => {}, { ref: false }).reschedule(1e6);
    const long = globalTimers.after(1e6, () => {});
    globalTimers.after(10, () => { throw new Error('thrown') });
    globalTimers.after(30, () => console.log(long.cancel()));`;
  expect(runModule(code).split('\n').sort()).toEqual(['thrown', 'true']);
});

test('inherited options count, as they do on a GameClock', () => {
  const options = Object.create({ times: 3 });
  expect(realTimers(new ManualClock()).every(10, () => {}, options).timesLeft).toBe(3);
});
