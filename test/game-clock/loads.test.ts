import { expect, test } from 'vitest';
import { GameClock, GameLoop, loadClock, saveClock } from '../../lib/index.js';

const addSystem = (loop, update = () => {}) => loop.addSystem({ name: 'physics', hz: 10, update });

function saveAt(ms) {
  const loop = new GameLoop();
  addSystem(loop);
  loop.clock.step(ms);
  return saveClock(loop.clock);
}

test.each([
  [2000, 1100],
  [2050, 1000],
  [30, 3100],
  [9000, 100],
])('after a load and a rewind by %d, a system steps the same whenever it is added', (ms, first) => {
  for (const addFirst of [true, false]) {
    const loop = new GameLoop();
    const log = [];
    const add = () => addSystem(loop, () => log.push(loop.clock.now));
    loadClock(loop.clock, saveAt(3040));
    if (addFirst) add();
    loop.clock.rewind(ms);
    if (!addFirst) add();
    loop.clock.step(1000);
    expect(log).toEqual(Array.from({ length: 10 }, (_, index) => first + 100 * index));
  }
});

test.each([[[100]], [[1]], [[1000, 3, 60]]])('setting hz to %j and back keeps the next step', (rates) => {
  for (const start of [0, 500]) {
    const loop = new GameLoop();
    const log = [];
    const system = addSystem(loop, () => log.push(loop.clock.now - start));
    loop.clock.step(start + 90);
    log.length = 0;
    for (const hz of [...rates, 10]) system.hz = hz;
    loop.clock.step(120);
    expect(log).toEqual([expect.closeTo(100, 6), expect.closeTo(200, 6)]);
  }
});

test.each([
  ['load', (clock) => loadClock(clock, saveAt(520))],
  ['rewind', (clock) => clock.rewind(60)],
  ['rewind past a step', (clock) => clock.rewind(160)],
])('a system that was disabled during a %s has the alpha of its new phase', (_, setTime) => {
  const loop = new GameLoop();
  const system = addSystem(loop);
  loop.clock.step(280);
  system.enabled = false;
  setTime(loop.clock);
  system.enabled = true;
  expect(system.alpha).toBeCloseTo(0.2);
  loop.clock.step(30);
  expect(system.alpha).toBeCloseTo(0.5);
});

/** A save with a child and a timer, and a clock with two children that the save lacks. */
function surplus() {
  const saved = new GameClock();
  saved.child({ name: 'kept' }).after(900, null, { key: 'door' });
  saved.advance(500);
  const clock = new GameClock();
  clock.advance(1);
  return { clock, save: saveClock(saved), extras: ['a', 'b'].map((name) => clock.child({ name })) };
}

test('user code that a load runs, by removing a child, sees the whole load', () => {
  const { clock, save, extras } = surplus();
  const seen = [];
  const look = () => seen.push(saveClock(clock));
  for (const extra of extras) extra.signal.addEventListener('abort', look);
  loadClock(clock, save);
  expect(seen).toEqual([save, save]);
});

test('a load in the abort listener of a removed child wins whole', () => {
  const { clock, save, extras } = surplus();
  const earlier = saveClock(clock);
  extras[0].signal.addEventListener('abort', () => loadClock(clock, earlier));
  loadClock(clock, save);
  expect(saveClock(clock)).toEqual(earlier);
  expect([...extras, ...clock.children.values()].map((each) => each.disposed)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test("a load that would dispose the loop's clock is refused, and changes nothing", () => {
  const loop = new GameLoop();
  loop.clock.after(100, null, { key: 'door' });
  loop.realClock.step(30);
  const before = saveClock(loop.realClock);
  for (const clock of [loop.clock, new GameClock()])
    expect(() => loadClock(loop.realClock, saveClock(clock))).toThrow('which the loop needs');
  expect(saveClock(loop.realClock)).toEqual(before);
  loop.realClock.step(30);
  loadClock(loop.realClock, before);
  expect([loop.clock.disposed, loop.clock.timers.get('door').remaining]).toEqual([false, 70]);
});
