import { describe, expect, test } from 'vitest';
import { all, GameLoop, History, spawn, Timeline, tween, until } from '../../lib/index.js';

const nothing = () => {};
function* forever() {
  yield Infinity;
}

const TIMER = {
  readOnly: 'active duration key missed action data paused progress remaining timesLeft',
  others: 'cancel extend pause reschedule resume',
};
const SYSTEM = { readOnly: 'alpha hz name steps', others: 'enabled' };
const SUBSCRIPTION = { readOnly: '', others: '' };

const HANDLES = [
  ['after', TIMER, ({ clock }) => clock.after(1000, nothing)],
  ['after with options', TIMER, ({ clock }) => clock.after(1000, nothing, { undo: nothing })],
  ['every', TIMER, ({ clock }) => clock.every(1000, nothing)],
  [
    'tween',
    { readOnly: 'active finished paused progress then time', others: 'cancel finish pause resume' },
    ({ clock }) => tween(clock, { x: 0 }, { x: 1 }, { duration: 1000 }),
  ],
  [
    'Timeline',
    {
      readOnly: 'active duration finished paused reversed then time',
      others: 'add call cancel finish pause play resume reverse seek timeScale tween wait',
    },
    ({ clock }) => new Timeline(clock).wait(1000).play(),
  ],
  [
    'spawn',
    { readOnly: 'active finished result then', others: 'cancel' },
    ({ clock }) => spawn(clock, forever),
  ],
  [
    'a fixed-rate system',
    { readOnly: 'alpha name steps', others: 'enabled hz' },
    (loop) => loop.addSystem({ hz: 1, update: nothing }),
  ],
  ['a per-frame system', SYSTEM, (loop) => loop.addSystem({ update: nothing })],
  ['onAdvance', SUBSCRIPTION, ({ clock }) => clock.onAdvance(nothing)],
  ['hold', SUBSCRIPTION, ({ clock }) => clock.hold()],
  ['onFrameStart', SUBSCRIPTION, (loop) => loop.onFrameStart(nothing)],
  ['onFrameEnd', SUBSCRIPTION, (loop) => loop.onFrameEnd(nothing)],
];

const names = (list) => list.split(' ').filter(Boolean);

/** Every key of the object and its prototypes. */
function membersOf(object) {
  if (object === Object.prototype) return [];
  const own = Reflect.ownKeys(object).filter((key) => key !== 'constructor');
  return [...own, ...membersOf(Object.getPrototypeOf(object))];
}

describe.each(HANDLES)('the handle of %s', (_, { readOnly, others }, start) => {
  test('shows its API and nothing else', () => {
    const handle = start(new GameLoop());
    expect(JSON.stringify({ handle })).toBe('{"handle":{}}');
    expect(new Set(membersOf(handle))).toEqual(
      new Set([...names(readOnly), ...names(others), 'dispose', Symbol.dispose]),
    );
    for (const name of names(readOnly))
      expect(() => Object.assign(handle, { [name]: 500 })).toThrow(TypeError);
  });

  test('ends on dispose, which can be called twice', () => {
    const loop = new GameLoop();
    const handle = start(loop);
    handle.dispose();
    handle.dispose();
    for (const time of [0, 200, 400, 600, 800, 1000, 1200]) loop.tick(time);
    expect([handle.active ?? false, handle.steps ?? 0, loop.clock.paused]).toEqual([false, 0, false]);
  });
});

test('waits show nothing, and the span of a History is read-only', () => {
  expect([until(nothing), all([1])].flatMap(membersOf)).toEqual([]);
  expect(() => Object.assign(new History(5), { span: 1 })).toThrow(TypeError);
});
