import { setTimeout as nodeSleep, setImmediate as settled } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { stateOf } from '../../lib/game-clock/game-clock.js';
import { GameClock, GameLoop, tween } from '../../lib/index.js';
import { checkClock } from './invariants.js';

const fail = (message) => () => {
  throw new Error(message);
};
const recordIn =
  (log, label) =>
  (error, { clock, system }) =>
    log.push([label, error.message, clock.name, system?.name]);

describe('names', () => {
  test('children is a live map of the named children', () => {
    const root = new GameClock({ name: 'world' });
    const { children } = root;
    const room = root.child({ name: '__proto__' });
    root.child();
    expect([...children.keys()]).toEqual(['__proto__']);
    expect(children.get('__proto__')).toBe(room);
    expect(room.parent).toBe(root);
    expect([root.name, root.parent, root.child().name]).toEqual(['world', undefined, undefined]);
    room.dispose();
    expect([children.size, room.parent, room.name]).toEqual([0, undefined, '__proto__']);
    expect(root.child({ name: '__proto__' }).disposed).toBe(false);
  });

  test('a name that is taken, or is no string, changes nothing', () => {
    const root = new GameClock();
    const first = root.child({ name: 'a' });
    expect(() => root.child({ name: 'a' })).toThrow(
      new RangeError('This clock already has a child with the name "a"'),
    );
    expect(() => root.child({ name: 7 })).toThrow(/name must be a string/);
    expect(() => root.child({ onError: 7 })).toThrow(/onError must be a function/);
    expect(root.children.get('a')).toBe(first);
    checkClock(root);
  });

  test('nothing of it can be changed', () => {
    const root = new GameClock();
    for (const method of ['set', 'delete', 'clear'])
      expect(() => root.children[method]('a')).toThrow(TypeError);
    for (const key of ['name', 'parent', 'children', 'signal'])
      expect(() => Object.assign(root, { [key]: 1 })).toThrow(TypeError);
  });

  test("a loop's clock is named game", () => {
    const loop = new GameLoop();
    expect(loop.realClock.children.get('game')).toBe(loop.clock);
  });
});

describe('errors', () => {
  test('go to the nearest handler, and what a handler throws goes to the next', () => {
    const log = [];
    const root = new GameClock({ onError: recordIn(log, 'root') });
    root
      .child({ onError: recordIn(log, 'room') })
      .child({ name: 'a' })
      .after(1, fail('one'));
    root.child({ name: 'b' }).after(2, fail('two'));
    root.child({ name: 'c', onError: fail('handler') }).after(3, fail('three'));
    root.advance(3);
    expect(log).toEqual([
      ['room', 'one', 'a', undefined],
      ['root', 'two', 'b', undefined],
      ['root', 'handler', 'c', undefined],
    ]);
  });

  test("a child's handler does not get its parent's errors", () => {
    const root = new GameClock();
    root.child({ onError() {} }).after(1, fail('handled'));
    root.after(1, fail('thrown'));
    expect(() => root.advance(1)).toThrow('thrown');
  });

  test('include rejections of every kind of callback, even after the clock is disposed', async () => {
    const log = [];
    const loop = new GameLoop({ onError: recordIn(log, 'loop') });
    const clock = loop.clock.child({ name: 'room', onError: recordIn(log, 'room') });
    const reject = (message) => async () => {
      await null;
      throw new Error(message);
    };
    loop.tick(0);
    clock.after(1, reject('plain'));
    clock.after(2, reject('options'), {});
    clock.every(3, reject('repeat'), { times: 1 });
    tween(clock, { duration: 4, onComplete: reject('tween') });
    loop.addSystem({ name: 'fixed', clock, hz: 100, update: reject('step') });
    clock.onAdvance(reject('listener'));
    loop.addSystem({ name: 'draw', clock, update: reject('frame') });
    clock.after(99, reject('cancelled'), { fireOnCancel: true });
    loop.tick(10);
    clock.dispose();
    await settled();
    expect(log.map(([, message]) => message).join(' ')).toBe(
      'plain options repeat tween step listener frame cancelled',
    );
    expect(log[4]).toEqual(['room', 'step', 'room', 'fixed']);
    expect(new Set(log.map(([label]) => label))).toEqual(new Set(['room']));
  });
});

describe('signal', () => {
  test('aborts before the timers are dropped, on the children too', () => {
    const log = [];
    const room = new GameClock().child();
    const inner = room.child();
    for (const [name, clock] of Object.entries({ room, inner })) {
      clock.signal.addEventListener('abort', () => log.push(`${name} aborted`));
      clock.after(1, () => log.push(`${name} dropped`), { fireOnCancel: true });
    }
    room.clear();
    expect([log.splice(0), room.signal.aborted]).toEqual([['room dropped'], false]);
    room.dispose();
    expect(log).toEqual(['room aborted', 'inner aborted', 'inner dropped']);
  });

  test('rejects a wait, even if the clock was disposed before', async () => {
    const [during, before] = [new GameClock(), new GameClock()];
    const waiting = during.wait(5, { signal: during.signal });
    during.dispose();
    before.dispose();
    await expect(waiting).rejects.toBe(during.signal.reason);
    await expect(before.wait(5, { signal: before.signal })).rejects.toMatchObject({ name: 'AbortError' });
  });

  test.each([true, false])('its reason is no error (with a handler: %s)', async (hasHandler) => {
    const log = [];
    const root = new GameClock(hasHandler ? { onError: (error) => log.push(error) } : {});
    const room = root.child();
    room.after(1, () => room.wait(5, { signal: room.signal }).finally(() => log.push('finally')));
    room.after(1, () => nodeSleep(60_000, 0, { signal: room.signal }));
    root.advance(1);
    room.dispose();
    await settled();
    expect(log).toEqual(['finally']);
  });
});

test('an observer sees each fire with its clock', () => {
  const log = [];
  const root = new GameClock({ name: 'root', onError() {} });
  stateOf(root).tree.fireObserver = {
    beforeFire: (clock) => log.push(clock.name),
    afterFire: () => log.push('end'),
  };
  root.after(1, fail('thrown'));
  root.child({ name: 'room' }).every(2, () => log.push('fire'));
  root.advance(2);
  expect(log).toEqual(['root', 'end', 'room', 'fire', 'end']);
});
