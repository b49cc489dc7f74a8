import fc from 'fast-check';
import { expect, test } from 'vitest';
import { simulate } from '../../bench/sync/link.js';
import { ManualClock } from '../../lib/index.js';
import { SnapshotBuffer } from '../../lib/sync/index.js';

/** A server that sends every 50 ms. By default the state is its time. `times` collects what is drawn. */
function rig(options = {}, stateAt = (time) => time) {
  const source = new ManualClock();
  const buffer = new SnapshotBuffer({ source, ...options });
  const server = { time: 10_000 };
  const times = [];
  function run(ticks, { arrives = () => true, draws = true } = {}) {
    for (let tick = 0; tick < ticks; tick++) {
      source.advance(50);
      server.time += 50;
      if (arrives(tick)) buffer.record(server.time, stateAt(server.time));
      if (draws && buffer.sample() !== undefined) times.push(buffer.time);
    }
  }
  const steps = () => times.slice(1).map((time, index) => time - times[index]);
  return { source, buffer, server, times, run, steps, age: () => server.time - buffer.time };
}

test('it has nothing before the first snapshot, and holds a single one', () => {
  const { source, buffer } = rig();
  expect([buffer.sample(), buffer.time, buffer.delay]).toEqual([undefined, 0, 0]);
  buffer.record(700, { x: 1 });
  expect(buffer.sample()).toEqual({ x: 1 });
  source.advance(1000);
  expect([buffer.sample(), buffer.time]).toEqual([{ x: 1 }, 700]);
});

test('on a perfect link it slews to a delay of just over one snapshot', () => {
  const { buffer, run, steps, age } = rig();
  run(100);
  expect([buffer.delay, age(), buffer.sample()]).toEqual(
    [52, 52, buffer.time].map((n) => expect.closeTo(n, 2)),
  );
  expect(Math.max(...steps())).toBeLessThan(50 * 1.0501);
});

test('regular loss adds one snapshot of delay, and a rare stall adds none', () => {
  const lossy = rig();
  lossy.run(200, { arrives: (tick) => tick % 20 !== 5 });
  const stalling = rig();
  stalling.run(200, { arrives: (tick) => tick % 100 < 20 || tick % 100 > 30 });
  expect([lossy.buffer.delay, stalling.buffer.delay]).toEqual([
    expect.closeTo(102, 1),
    expect.closeTo(52, 1),
  ]);
});

test.each([undefined, 0, 30])(
  'with maxExtrapolation %s, it goes on that far and then holds',
  (maxExtrapolation) => {
    const stateAt = (time) => ({ x: time, label: `at ${time}`, bytes: Uint8Array.of(time % 256) });
    const { buffer, server, run } = rig({ maxExtrapolation }, stateAt);
    run(40);
    const last = server.time;
    run(20, { arrives: () => false });
    const x = last + (maxExtrapolation ?? 100);
    expect([buffer.sample(), buffer.time]).toEqual([{ ...stateAt(last), x }, x]);
  },
);

test('it blends with key, discrete and angles, and extrapolates the newest entities', () => {
  const { source, buffer } = rig({ key: 'id', discrete: ['score'], angles: ['heading'] });
  buffer.record(0, [{ id: 1 }, { id: 2, x: 0, score: 0, heading: 3 }]);
  buffer.record(50, [
    { id: 2, x: 10, score: 4, heading: -3 },
    { id: 3, x: 7 },
  ]);
  source.advance(125);
  expect(buffer.sample()).toEqual([
    { id: 1 },
    { id: 2, x: 5, score: 0, heading: expect.closeTo(Math.PI, 9) },
  ]);
  source.advance(75);
  expect(buffer.sample()).toEqual([
    { id: 2, x: 20, score: 4, heading: expect.closeTo(2 * Math.PI - 9, 9) },
    { id: 3, x: 7 },
  ]);
});

test('with no options, it pairs entities by id and copies a Map', () => {
  const { source, buffer } = rig();
  const scores = new Map([['red', 0]]);
  buffer.record(0, {
    scores,
    ships: [
      { id: 1, x: 0 },
      { id: 2, x: 10 },
    ],
  });
  buffer.record(50, {
    scores: scores.set('red', 4),
    ships: [
      { id: 2, x: 20 },
      { id: 3, x: 99 },
    ],
  });
  scores.clear();
  source.advance(125);
  expect(buffer.sample()).toEqual({
    scores: new Map([['red', 2]]),
    ships: [
      { id: 1, x: 0 },
      { id: 2, x: 15 },
    ],
  });
});

test('interpolate gets a t above 1 past the newest snapshot', () => {
  const { buffer, run } = rig({ interpolate: (_earlier, _later, t) => t });
  run(20, { arrives: (tick) => tick < 10 });
  expect(buffer.sample()).toBe(3);
});

test.each([-10_000, -2000, 3_600_000])('it follows a server whose clock jumps by %i ms', (step) => {
  const { buffer, server, run, age } = rig();
  run(60);
  server.time += step;
  // Times that it has already seen may be repeats, so it takes more of them.
  run(step === -2000 ? 10 : 3);
  expect(age()).toBeGreaterThan(50);
  expect(age()).toBeLessThanOrEqual(100);
  expect(buffer.sample()).toBeCloseTo(buffer.time, 6);
});

test('it waits for a server whose clock goes back by a little', () => {
  const { server, run, steps, age } = rig();
  run(60);
  server.time -= 600;
  run(20);
  expect([age(), Math.min(...steps())]).toEqual([expect.closeTo(52, 1), 0]);
});

test('a stray time and a burst of old snapshots are ignored', () => {
  const { buffer, server, run, steps, times } = rig();
  run(100);
  times.length = 0;
  for (const ages of [[-1e9], [2000, 1950, 1900, 1850], [1e6]]) {
    for (const age of ages) buffer.record(server.time - age, -1);
    expect(buffer.sample()).toBeCloseTo(buffer.time, 6);
    run(2);
  }
  expect(steps()).toEqual(Array(5).fill(expect.closeTo(50, 2)));
});

test('after the server has paused, it is soon smooth again and has not gone back', () => {
  const { source, run, steps, age } = rig();
  run(100);
  source.advance(2000);
  run(20);
  expect(age()).toBeCloseTo(52, 1);
  expect(Math.min(...steps())).toBeGreaterThanOrEqual(0);
});

test('after a window was hidden or frozen, the first frame is up to date', () => {
  const { source, buffer, server, run, age } = rig();
  run(100, { draws: false });
  run(1);
  expect(age()).toBeCloseTo(52, 1);
  source.advance(60_000);
  for (let tick = 0; tick < 1200; tick++) {
    server.time += 50;
    buffer.record(server.time, server.time);
  }
  expect(buffer.sample()).toBeCloseTo(server.time - 52, 1);
});

test('it keeps at most 1,024 snapshots', () => {
  const { buffer } = rig();
  for (let time = 1; time <= 3000; time++) buffer.record(time / 100, time);
  expect(buffer.sample()).toBe(3000 - 1023);
});

test('with late, lost, repeated and reordered snapshots, it draws the true state and never goes back', () => {
  const deliveries = fc.array(fc.array(fc.nat(240), { maxLength: 2 }), { maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(deliveries, (ticks) => {
      const { source, buffer } = rig();
      const arrivals = ticks.flatMap((delays, tick) => delays.map((delay) => [50 * tick + delay, 50 * tick]));
      for (const [at, time] of arrivals.sort((a, b) => a[0] - b[0])) {
        source.advance(at - source.now());
        const before = buffer.time;
        buffer.record(time, 3 * time);
        expect(buffer.sample()).toBeCloseTo(3 * buffer.time, 6);
        expect(buffer.time).toBeGreaterThanOrEqual(before);
      }
    }),
    { numRuns: 40 },
  );
});

test('on a link with jitter, it follows a change of route by slewing', () => {
  const { source, buffer } = rig();
  const frames = [];
  const link = { latency: 130, jitter: 12, reroute: { at: 20_000, latency: 30 } };
  for (const { kind, at, serverTime } of simulate(link, 1, 30_000)) {
    source.advance(Math.max(at - source.now(), 0));
    if (kind === 'snapshot') buffer.record(serverTime, serverTime);
    if (kind === 'frame' && at > 2000) frames.push({ drawn: buffer.sample(), serverTime });
  }
  const speeds = frames.slice(1).map(({ drawn }, index) => ((drawn - frames[index].drawn) * 60) / 1000);
  expect(speeds.filter((speed) => Math.abs(speed - 1) > 0.0501)).toEqual([]);
  expect(frames.at(-1).serverTime - frames.at(-1).drawn).toBeLessThan(160);
});

test('bad input is refused and changes nothing', () => {
  const { buffer } = rig();
  expect(() => new SnapshotBuffer({ delay: 1 })).toThrow('Unknown option "delay"');
  expect(() => new SnapshotBuffer({ maxExtrapolation: -1 })).toThrow('maxExtrapolation must be');
  expect(() => new SnapshotBuffer({ source: {} })).toThrow('source must be');
  for (const bad of [NaN, Infinity, undefined]) {
    expect(() => buffer.record(bad, 1)).toThrow('serverTime must be');
    expect(() => buffer.record(1, bad)).toThrow('state must be');
  }
  expect(() => buffer.record(1, { seen: new WeakSet() })).toThrow(/^state.seen is .* copy option/);
  expect(() => Object.assign(buffer, { delay: 1 })).toThrow(TypeError);
  expect(buffer.sample()).toBeUndefined();
});
