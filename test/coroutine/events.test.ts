import { describe, expect, test } from 'vitest';
import { all, GameClock, GameEvent, race, spawn, until } from '../../lib/index.js';

/** Yields each of `waits` in turn, and logs what it gives and when. */
function listen(clock, ...waits) {
  const log = [];
  const coroutine = spawn(clock, function* () {
    for (const wait of waits) log.push([yield wait, clock.now]);
  });
  return { log, coroutine };
}

describe('GameEvent', () => {
  test('resumes each waiting coroutine at the time of the emit, and keeps nothing for later ones', () => {
    const [clock, died] = [new GameClock(), new GameEvent()];
    died.emit('before');
    const logs = [listen(clock, died), listen(clock.child({ timeScale: 2 }), all([died, died]))];
    clock.after(250, () => died.emit('boss'));
    clock.advance(1000);
    expect(logs.map(({ log }) => log)).toEqual([[['boss', 250]], [[['boss', 'boss'], 500]]]);
  });

  test('a loop hears every emit of one instant, unless it waits for something else between', () => {
    const [clock, a, b] = [new GameClock(), new GameEvent(), new GameEvent()];
    const either = race([a, b]);
    const logs = [
      listen(clock, a, a, a),
      listen(clock, a, 5, a),
      listen(clock, either, either, either, either),
    ];
    clock.after(10, () => [a.emit(1), b.emit(2), a.emit(3)]);
    clock.advance(100);
    const values = logs.map(({ log }) => log.map(([value]) => value?.value ?? value));
    expect(values).toEqual([
      [1, 3],
      [1, undefined],
      [1, 3, 2],
    ]);
  });

  test('a paused coroutine resumes with its clock, and a cancelled one never', () => {
    const [clock, died] = [new GameClock(), new GameEvent()];
    const [paused, cancelled] = [listen(clock, died), listen(clock, died)];
    cancelled.coroutine.cancel();
    clock.pause();
    died.emit(1);
    clock.advance(10);
    expect(paused.log).toEqual([]);
    clock.resume();
    clock.advance(10);
    expect([paused.log, cancelled.log]).toEqual([[[1, 0]], []]);
  });
});

describe.each([[undefined], [{}], [{ undo: () => {} }]])('yield timer, with the options %j', (options) => {
  test.each([
    ['fires', () => {}, [true, 100]],
    ['is extended', (timer) => timer.extend(50), [true, 150]],
    ['is cancelled', (timer) => timer.cancel(), [false, 30]],
    ['is cleared', (_timer, room) => room.clear(), [false, 30]],
    [
      'is cleared, before another timer is',
      (_timer, room) => {
        room.clear();
        room.after(1, () => {});
        room.clear();
      },
      [false, 30],
    ],
    ['is disposed with its clock', (_timer, room) => room.dispose(), [false, 30]],
  ])('tells of one that %s, then and later', (_name, act, expected) => {
    const clock = new GameClock();
    const room = clock.child();
    const timer = room.after(100, () => {}, options);
    const { log } = listen(clock, timer, 200, timer);
    clock.after(30, () => void act(timer, room));
    clock.advance(1000);
    expect([log[0], log[2][0]]).toEqual([expected, expected[0]]);
  });

  test('cancels one that loses a race', () => {
    const clock = new GameClock();
    const timer = clock.after(100, () => {}, options);
    listen(clock, race([timer, 10]));
    clock.advance(20);
    expect(timer.active).toBe(false);
  });
});

test('yield waits for the last fire of a repeat', () => {
  const clock = new GameClock();
  const { log } = listen(clock, clock.every(10, null, { times: 3 }));
  clock.advance(100);
  expect(log).toEqual([[true, 30]]);
});

test('until refuses a promise that its condition returns later', () => {
  const clock = new GameClock();
  const check = async () => false;
  listen(
    clock,
    until(() => clock.now > 0 && check()),
  );
  expect(() => clock.advance(1)).toThrow('yield the promise');
});
