import fc from 'fast-check';
import { expect, test } from 'vitest';
import { History } from '../../lib/index.js';

function historyOf(records, options = {}) {
  const history = new History(1000, options);
  for (const [time, value] of records) history.record(time, value);
  return history;
}

test('it blends between records in any order, and holds the nearest outside them', () => {
  const history = historyOf([
    [200, 0],
    [0, 0],
    [100, 99],
    [100, 10],
  ]);
  expect([-5, 50, 100, 175, Infinity].map((time) => history.sample(time))).toEqual([0, 5, 10, 2.5, 0]);
  expect([history.size, history.oldest, history.newest]).toEqual([3, 0, 200]);
});

test('numbers inside plain data are blended, and all else comes from the earlier record', () => {
  const sprite = () => {};
  const history = historyOf([
    [0, { at: [0, 0], bones: Float32Array.of(2), pose: 'run', sprite, gone: 1, list: [1], range: Infinity }],
    [10, { at: [4, 8], bones: Float32Array.of(4), pose: 'jump', sprite: null, list: [3, 3], range: 0 }],
  ]);
  const half = history.sample(5);
  expect(half).toEqual({
    at: [2, 4],
    bones: Float32Array.of(3),
    pose: 'run',
    sprite,
    gone: 1,
    list: [1],
    range: Infinity,
  });
  expect(half.sprite).toBe(sprite);
});

test('a record is safe from changes to what went in or came out', () => {
  const player = { at: { x: 1 }, bytes: Buffer.of(1) };
  const history = historyOf([[0, player]]);
  for (const each of [player, history.sample(0)]) each.at.x = each.bytes[0] = 9;
  expect(history.sample(0)).toEqual({ at: { x: 1 }, bytes: Buffer.of(1) });
});

test('a field named __proto__ stays a field', () => {
  const history = historyOf([0, 10].map((n) => [n, JSON.parse(`{"__proto__": {"x": ${n}}}`)]));
  expect([JSON.stringify(history.sample(5)), history.sample(5).x]).toEqual([
    '{"__proto__":{"x":5}}',
    undefined,
  ]);
});

test('interpolate blends what the default cannot', () => {
  const interpolate = (earlier, later, t) => new Date(+earlier + (later - earlier) * t);
  expect(
    historyOf(
      [
        [0, new Date(0)],
        [10, new Date(100)],
      ],
      { interpolate },
    ).sample(3),
  ).toEqual(new Date(30));
});

test('truncate forgets the future, and clear everything', () => {
  const history = historyOf([0, 10, 20].map((time) => [time, time]));
  history.truncate(10);
  expect([history.newest, history.sample(20)]).toEqual([10, 10]);
  history.clear();
  expect([history.size, history.oldest, history.newest, history.sample(0)]).toEqual([
    0,
    undefined,
    undefined,
    undefined,
  ]);
});

test('bad input is refused and changes nothing', () => {
  const history = historyOf([[0, 1]]);
  const circular = { items: [] };
  circular.items.push(circular, circular);
  expect(() => new History(-1)).toThrow('span must be');
  expect(() => new History(1, { lerp() {} })).toThrow('Unknown option "lerp"');
  expect(() => history.record(NaN, 1)).toThrow('time must be');
  expect(() => history.record(1, NaN)).toThrow('value must be');
  expect(() => history.record(1, () => {})).toThrow('value must be');
  expect(() => history.record(1, circular)).toThrow('circular');
  expect(() => history.sample('1')).toThrow(TypeError);
  expect(history.size).toBe(1);
});

test('a million records in the span are the limit', () => {
  const history = new History(1e6);
  for (let time = 0; time < 1e6; time++) history.record(time, 0);
  expect(() => history.record(1e6, 0)).toThrow('the limit is 1000000');
  history.record(1e6 + 1, 0);
  expect([history.size, history.oldest]).toEqual([1e6, 1]);
});

test('within its span it agrees with a list that forgets nothing, and keeps one record from before', () => {
  fc.assert(
    fc.property(
      fc.nat(60),
      fc.array(fc.tuple(fc.nat(60), fc.nat(99)), { size: 'medium' }),
      (span, records) => {
        const history = new History(span);
        const model = new Map();
        for (const [index, [jitter, value]] of records.entries()) {
          history.record(3 * index + jitter, value);
          model.set(3 * index + jitter, value);
          const times = [...model.keys()].sort((a, b) => a - b);
          const horizon = times.at(-1) - span;
          const time = horizon + (value / 99) * span;
          const before = times.findLast((each) => each <= time) ?? times[0];
          const after = times.find((each) => each >= time) ?? before;
          const t = after === before ? 0 : (time - before) / (after - before);
          expect(history.sample(time)).toBeCloseTo(model.get(before) * (1 - t) + model.get(after) * t, 9);
          expect(history.size).toBe(
            times.filter((each) => each > horizon).length + Number(times[0] <= horizon),
          );
        }
      },
    ),
  );
});

test('key pairs entities that come, go and change places, at any depth', () => {
  const world = (...players) => ({ teams: [{ id: 'red', players: players.map(([id, x]) => ({ id, x })) }] });
  const history = historyOf(
    [
      [0, world([1, 0], [2, 100], [3, 7])],
      [10, world([4, 50], [2, 200], [1, 10])],
    ],
    { key: 'id' },
  );
  expect(history.sample(5)).toEqual(world([1, 5], [2, 150], [3, 7]));
  expect(history.sample(10)).toEqual(world([4, 50], [2, 200], [1, 10]));
});

test('with a key, other arrays are still paired by index, and the key is never blended', () => {
  const state = (n) => ({ at: [n], path: [{ x: n }], target: { id: n }, slots: [null, { id: 1, x: n }] });
  const history = historyOf(
    [0, 10].map((n) => [n, state(n)]),
    { key: 'id' },
  );
  expect(history.sample(5)).toEqual({ ...state(5), target: { id: 0 } });
});

test('discrete and angles apply to all that is inside the named property', () => {
  const history = historyOf(
    [
      [0, { score: 0, ammo: [0], heading: 3, body: { turn: [-3] }, x: 3 }],
      [10, { score: 8, ammo: [8], heading: -3, body: { turn: [3 + 4 * Math.PI] }, x: -3 }],
    ],
    { discrete: ['score', 'ammo'], angles: ['heading', 'turn'] },
  );
  expect(history.sample(5)).toEqual({
    score: 0,
    ammo: [0],
    heading: expect.closeTo(Math.PI, 9),
    body: { turn: [expect.closeTo(-Math.PI, 9)] },
    x: 0,
  });
  history.sample(5).ammo[0] = 9;
  expect(history.sample(5).ammo).toEqual([0]);
});

test('with copy, the past stays when a Map or an instance changes', () => {
  class Body {
    constructor(public x) {}
  }
  const copy = ({ x, items, body }) => ({ x, items: new Map(items), body: new Body(body.x) });
  const state = { x: 0, items: new Map([['key', 1]]), body: new Body(1) };
  const history = historyOf([[0, state]], { copy });
  state.x = 10;
  history.record(10, state);
  for (const each of [state, history.sample(0), history.sample(5), history.sample(99)]) {
    each.items.clear();
    each.body.x = 9;
  }
  for (const x of [0, 5, 10])
    expect(history.sample(x)).toStrictEqual({ x, items: new Map([['key', 1]]), body: new Body(1) });
  expect(historyOf([[0, new Set([1])]], { copy: structuredClone }).sample(0)).toEqual(new Set([1]));
});

test('bad blending options and bad copies are refused', () => {
  expect(() => new History(1, { key: 1 })).toThrow('key must be a string');
  expect(() => new History(1, { discrete: 'score' })).toThrow('discrete must be an array');
  expect(() => new History(1, { angles: ['a', 2] })).toThrow('angles[1] must be a string');
  expect(() => new History(1, { copy: true })).toThrow('copy must be a function');
  expect(() => new History(1, { key: 'id', interpolate() {} })).toThrow('leave out key');
  expect(() => historyOf([[0, {}]], { copy() {} })).toThrow('The result of copy');
  const circular = {};
  circular.self = circular;
  expect(() => historyOf([[0, circular]], { copy: structuredClone })).toThrow('circular');
});

test('records that come newest first move a bounded number of others', () => {
  const history = new History(Infinity);
  const { splice } = Array.prototype;
  let longest = 0;
  Array.prototype.splice = function (...args) {
    longest = Math.max(longest, this.length);
    return splice.apply(this, args);
  };
  try {
    for (let time = 100_000; time > 0; time--) history.record(time, time);
  } finally {
    Array.prototype.splice = splice;
  }
  expect(longest).toBeLessThan(1000);
  expect([history.size, history.sample(777.5)]).toEqual([100_000, 777.5]);
});

test('thousands of records in any order can all be found, replaced and truncated', () => {
  const history = new History(Infinity);
  const times = Array.from({ length: 3001 }, (_, index) => (index * 1237) % 3001);
  for (const scale of [1, 2]) for (const time of times) history.record(time, scale * time * time);
  history.truncate(2000.5);
  expect([history.size, history.newest]).toEqual([2001, 2000]);
  const halfway = (time) => time * time + (time + 1) * (time + 1);
  expect(times.filter((time) => time < 2000 && history.sample(time + 0.5) !== halfway(time))).toEqual([]);
});
