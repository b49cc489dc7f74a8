import { transformSync } from 'esbuild';
import { Object3D, Quaternion, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { History } from '../../lib/index.js';

function between(earlier, later, options = {}) {
  const history = new History(1000, options);
  history.record(0, earlier);
  history.record(10, later);
  return history.sample(5);
}

class Bag extends Map {
  owner = { name: 'Ann' };
}

test.each([
  ['Map', () => new Map([['a', { x: 1 }]]), (map) => map.get('a').x++],
  ['Set', () => new Set([{ x: 1 }]), (set) => [...set][0].x++],
  ['vector', () => new Vector3(1, 2, 3), (vector) => vector.multiplyScalar(2)],
  ['subclass of Map', () => new Bag([[1, 2]]), (bag) => Object.assign(bag.set(3, 4).owner, { name: 'Bo' })],
  ['Date', () => new Date(5), (date) => date.setTime(9)],
  ['ArrayBuffer', () => Uint8Array.of(1, 2).buffer, (buffer) => new Uint8Array(buffer).fill(0)],
  ['DataView', () => new DataView(Uint8Array.of(1, 2).buffer), (view) => view.setUint8(0, 9)],
])('the past stays when a %s changes, before or after a sample', (_, create, change) => {
  for (const wrap of [(value) => value, (value) => [{ value }]]) {
    const unwrap = (state) => (Array.isArray(state) ? state[0].value : state);
    const history = new History(1000);
    const state = wrap(create());
    for (const time of [0, 10]) history.record(time, state);
    for (const each of [state, history.sample(0), history.sample(5)]) change(unwrap(each));
    for (const time of [0, 5, 10]) expect(history.sample(time)).toStrictEqual(wrap(create()));
  }
});

test('instances, the values of a Map and the entities of a Set are blended', () => {
  const owner = {};
  const state = (n) => ({
    at: new Vector3(n, 0, 0),
    turn: new Quaternion().setFromAxisAngle(new Vector3(0, 0, 1), n / 4),
    stats: new Map([
      ['score', n],
      [owner, n],
    ]),
    ships: new Set(n === 0 ? [{ id: 1, x: 0 }, 7] : [9, { id: 1, x: n }]),
  });
  const half = between(state(0), state(10), { quaternions: ['turn'], discrete: ['score'] });
  expect([half.at.length(), half.stats.get('score'), half.stats.get(owner)]).toEqual([5, 0, 5]);
  expect(half.turn.angleTo(state(5).turn)).toBeCloseTo(0, 6);
  expect([...half.ships]).toEqual([{ id: 1, x: 5 }, 7]);
  expect(between([new Vector3()], [{ x: 8 }])).toStrictEqual([new Vector3()]);
});

test('entities are paired by id with no option, and one is never blended into another', () => {
  class Ship {
    constructor(
      public id,
      public x,
    ) {}
  }
  for (const ship of [(id, x) => ({ id, x }), (id, x) => new Ship(id, x)]) {
    expect(between([ship(1, 0), ship(2, 10)], [ship(2, 20), ship(3, 99)])).toStrictEqual([
      ship(1, 0),
      ship(2, 15),
    ]);
    expect(between({ target: ship(1, 0) }, { target: ship(2, 10) })).toStrictEqual({ target: ship(1, 0) });
    expect(between([{ x: 0 }, ship(1, 0)], [ship(1, 10), { x: 8 }])).toStrictEqual([{ x: 0 }, ship(1, 5)]);
  }
  expect(between([{ name: 'a', id: 1 }], [{ name: 'a', id: 2 }], { key: 'name' })).toEqual([
    { name: 'a', id: 1 },
  ]);
});

const SECRET = 'class Secret { #x = 1; read() { return this.#x; } }';
const compile = (source, target = 'esnext') =>
  new Function(`${transformSync(source, { target }).code}; return new Secret();`)();

test.each([
  ['a private field', compile(SECRET)],
  ['a compiled private field', compile(SECRET, 'es2020')],
  ['an inherited private field', compile(`${SECRET.replace('Secret', 'Base')} class Secret extends Base {}`)],
  [
    'state in a WeakMap',
    compile(
      'const all = new WeakMap(); class Secret { constructor() { all.set(this, {}); } get x() { return all.get(this).x; } }',
    ),
  ],
  ['a WeakMap', new WeakMap()],
  ['a promise', Promise.resolve()],
])('%s is refused with its path, and works with the copy option', (_, secret) => {
  const state = { players: [new Map([['bag', secret]])] };
  const history = new History(1000);
  expect(() => history.record(0, state)).toThrow(
    /^value\.players\[0\]\.bag is an instance of \w+, .* copy option$/,
  );
  expect(history.size).toBe(0);
  const half = between({ x: 0, secret }, { x: 2, secret }, { copy: (value) => ({ ...value }) });
  expect([half.x, half.secret === secret]).toEqual([1, true]);
});

test('a static private field and a color are no private state', () => {
  const value = compile(
    "class Secret { static #count = 0; static next() { return this.#count++; } color = '#fff'; }",
  );
  expect(between(value, value).color).toBe('#fff');
});

test('a scene graph is refused as circular, with the start of its path', () => {
  const scene = new Object3D().add(new Object3D());
  expect(() => new History(1).record(0, { scene })).toThrow(
    /^value\.scene\.children\[0\]\.parent.* is circular/,
  );
});
