import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isCollected } from '../support/collect.js';
import { rig, slicesOf, zonesOf } from './rig.js';

test('nested zones have a total and a self time', () => {
  const { profiler, spend } = rig();
  spend('physics', 1, () => {
    spend('solver', 2);
    spend('solver', 3);
  });
  profiler.frame();
  expect(profiler.report().zones).toMatchObject([
    { name: 'solver', count: 2, total: 5, self: 5, max: 5 },
    { name: 'physics', count: 1, total: 6, self: 1, max: 6 },
  ]);
});

test('any nesting, cut into frames anywhere, agrees with charging each instant to the open zones', () => {
  const step = fc.tuple(fc.constantFrom('a', 'b', 'c', 'end', 'end', 'frame'), fc.nat(9));
  fc.assert(
    fc.property(
      fc.array(step, { maxLength: 200, size: 'max' }),
      fc.integer({ min: 1, max: 8 }),
      (steps, frames) => {
        const { profiler, source } = rig({ frames, spans: 5 });
        const blank = () => ['a', 'b', 'c'].map((name) => ({ name, count: 0, total: 0, self: 0 }));
        const history = [];
        const open = [];
        let sums = blank();
        for (const { name } of sums) profiler.zone(name);
        for (const [action, ms] of [...steps, ['frame', 0]]) {
          source.advance(ms);
          for (const zone of sums) {
            if (open.includes(zone.name)) zone.total += ms;
            if (open.at(-1) === zone.name) zone.self += ms;
            if (open.at(-1) === zone.name && action === 'end') zone.count++;
          }
          if (action === 'frame') {
            profiler.frame();
            history.push(sums);
            sums = blank();
          } else if (action !== 'end') {
            profiler.zone(action).begin();
            open.push(action);
          } else if (open.length > 0) {
            profiler.zone(open.pop()).end();
          }
        }
        for (const [at, { name }] of sums.entries()) {
          const column = (key) => history.slice(-frames).map((frame) => frame[at][key]);
          const sum = (key) => column(key).reduce((a, b) => a + b);
          const expected = { count: sum('count'), total: sum('total'), self: sum('self') };
          expect(zonesOf(profiler)[name]).toMatchObject({ ...expected, max: Math.max(...column('total')) });
        }
      },
    ),
  );
});

test('measure returns the result, and on a throw closes its zone and those inside', () => {
  const { profiler, spend, source } = rig();
  expect(profiler.zone('other').measure(() => 7)).toBe(7);
  const fail = () => {
    profiler.zone('inner').begin();
    source.advance(2);
    throw new Error('boom');
  };
  expect(() => spend('outer', 1, fail)).toThrow('boom');
  source.advance(10);
  profiler.frame();
  expect(zonesOf(profiler)).toMatchObject({ outer: { total: 3 }, inner: { total: 2 } });
});

test.each(['fulfilled', 'rejected'])(
  'an async measure is also an async span, until it is %s',
  async (status) => {
    const { profiler, source } = rig();
    const result = profiler.zone('load').measure(async () => {
      source.advance(3);
      await source.sleepUntil(100);
      if (status === 'rejected') throw 7;
      return 7;
    });
    const settled = Promise.allSettled([result]);
    expect(profiler.report().async).toMatchObject([{ name: 'load', running: 1, runningFor: 3 }]);
    await source.advanceAsync(200);
    profiler.frame();
    expect(Object.values((await settled)[0])).toEqual([status, 7]);
    expect(profiler.report()).toMatchObject({
      zones: [{ total: 3 }],
      async: [{ count: 1, max: 100, running: 0 }],
    });
  },
);

test('measure returns a promise with members of its own as it is', () => {
  const request = Object.assign(Promise.resolve(), { cancel() {} });
  expect(
    rig()
      .profiler.zone('load')
      .measure(() => request),
  ).toBe(request);
});

test('a zone left open inside measure is closed and named', () => {
  const { profiler, spend } = rig();
  const inner = profiler.zone('inner');
  expect(() => spend('outer', 1, () => inner.begin())).toThrow(
    '"inner" was still open at the end of "outer"',
  );
  expect(() => inner.end()).toThrow('"inner" has an end() without a begin()');
});

test('an end out of order names both zones and changes nothing', () => {
  const { profiler, source } = rig();
  const [a, b] = [profiler.zone('a'), profiler.zone('b')];
  a.begin();
  b.begin();
  expect(() => a.end()).toThrow('"a" cannot end while "b" is open');
  source.advance(1);
  b.end();
  a.end();
  profiler.frame();
  expect([a.last, b.last]).toEqual([1, 1]);
});

test('zones nest 256 deep and no deeper', () => {
  const zone = rig().profiler.zone('leak');
  for (let depth = 0; depth < 256; depth++) zone.begin();
  expect(() => zone.begin()).toThrow(/inside 256 others; does "leak" lack an end/);
});

test('last is the total of the last finished frame', () => {
  const { profiler, spend, frame } = rig({ frames: 1 });
  const zone = profiler.zone('work');
  spend('work', 1);
  expect(zone.last).toBe(0);
  frame(2);
  expect(zone.last).toBe(3);
  frame(5, 'other');
  expect(zone.last).toBe(0);
});

test('a disposed zone leaves the report, stays on the timeline, and frees its name', () => {
  const { profiler, spend, frame } = rig();
  const room = profiler.zone('room');
  spend('room', 2, () => room[Symbol.dispose]());
  profiler.frame();
  expect([profiler.report().zones, slicesOf(profiler).length]).toEqual([[], 1]);
  frame(1, 'room');
  room.dispose();
  expect(zonesOf(profiler).room.total).toBe(1);
});

test('a disposed zone can be collected', async () => {
  const { profiler, frame } = rig();
  const reference = new WeakRef(profiler.zone('room'));
  frame(1, 'room');
  profiler.zone('room').dispose();
  expect(await isCollected(reference)).toBe(true);
});

test('a profiler and a zone show nothing of their internals', () => {
  const { profiler, frame } = rig();
  frame(3, 'physics');
  const zone = profiler.zone('physics');
  expect([Object.keys(profiler), Object.keys(zone)]).toEqual([[], ['name']]);
  expect(JSON.stringify({ profiler, zone })).toBe('{"profiler":{},"zone":{"name":"physics"}}');
});

test('what is read-only in the types cannot be assigned', () => {
  const { profiler, frame } = rig();
  frame(3, 'physics');
  const zone = profiler.zone('physics');
  expect(() => Object.assign(zone, { name: 'other' })).toThrow(TypeError);
  expect(() => Object.assign(zone, { last: 1 })).toThrow(TypeError);
  expect(() => Object.assign(profiler, { last: 1 })).toThrow(TypeError);
  expect([zone.name, zone.last, profiler.last]).toEqual(['physics', 3, 3]);
});
