import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ManualClock } from '../../lib/index.js';
import { Random } from '../../lib/lockstep/index.js';
import { SnapshotBuffer } from '../../lib/sync/index.js';

const FRAME = 10;
const START = { lasts: 10_000 };

/** Gives the frames after each change. The server sends its time every 50 ms, unless it is paused and `quiet`. */
function follow(changes, { jitter = 0, loss = 0, repeats = 0, told = false, quiet = false, seed = 1 } = {}) {
  const generator = new Random(seed);
  const random = () => generator.nextUint32() / 2 ** 32;
  const source = new ManualClock();
  const buffer = new SnapshotBuffer({ source });
  const server = { time: 1e6, speed: 1, latency: 60 };
  let events = [];
  const later = (ms, run) => events.push({ at: source.now() + ms, run });
  return changes.map(({ speed = server.speed, latency = server.latency, step = 0, restart, lasts }) => {
    Object.assign(server, { time: restart ? 0 : server.time + step, speed, latency });
    const delay = () => latency - jitter * Math.log(1 - random());
    if (told) later(delay(), () => Object.assign(buffer, { speed }));
    return Array.from({ length: lasts / FRAME }, (_, frame) => {
      const { time } = server;
      if (frame % 5 === 0 && !(quiet && speed === 0 && frame > 0) && random() >= loss) {
        later(delay(), () => buffer.record(time, time));
        if (random() < repeats) later(delay() + 1000 * random(), () => buffer.record(time, time));
      }
      const end = source.now() + FRAME;
      for (events = events.sort((a, b) => a.at - b.at); events[0]?.at <= end; events.shift()) {
        source.advance(Math.max(events[0].at - source.now(), 0));
        events[0].run();
      }
      source.advance(Math.max(Math.round(end) - source.now(), 0));
      server.time += FRAME * speed;
      const before = buffer.time;
      buffer.sample();
      const age = server.time - buffer.time;
      return { since: frame * FRAME, age, moved: buffer.time - before, delay: buffer.delay };
    });
  });
}

const from = (frames, start) => frames.filter(({ since }) => since >= start);
const worst = (frames, measure) => Math.max(...frames.map((frame) => Math.abs(measure(frame))));
const goesBack = (frames) => frames.some(({ moved }) => moved < 0);
const stops = (frames) =>
  frames
    .map(({ moved }) => (moved === 0 ? 'x' : ' '))
    .join('')
    .match(/x+/g) ?? [];

describe.each([0.01, 0.1, 0.5, 0.9, 1.1, 2, 5, 10])('at a speed of %s', (speed) => {
  const changes = [START, { speed, lasts: 20_000 }, { speed: 1, lasts: 20_000 }];

  test('with speed set, every frame is smooth and delay is true', () => {
    const [, changed, after] = follow(changes, { told: true });
    expect(worst(from(changed, 120), ({ moved }) => moved / FRAME / speed - 1)).toBeLessThan(0.06);
    expect(worst(from(after, 120), ({ moved }) => moved / FRAME - 1)).toBeLessThan(0.06);
    expect(worst(from(changed, 1000), ({ age, delay }) => age / speed - 60 - delay)).toBeLessThan(2);
  });

  test('with speed set and jitter, few frames stand still', () => {
    const [, changed] = follow(changes, { told: true, jitter: 10 });
    // If the new speed arrives 30 ms late, drawing is 30 ms ahead, and has to wait for a nearly stopped server.
    const allowed = speed < 0.1 ? 30 / speed / FRAME : changed.length / 100;
    expect(stops(changed).join('').length).toBeLessThan(allowed);
    expect(worst(from(changed, 3000), ({ age, delay }) => age / speed - 67 - delay)).toBeLessThan(25);
  });

  test('without it, it measures the speed, and is then as smooth', () => {
    const [, changed, after] = follow(changes);
    const behind = ({ age }) => age - 60 * speed;
    expect(worst(changed, behind)).toBeLessThan(2000);
    expect(worst(from(changed, 15_000), ({ moved }) => moved / FRAME / speed - 1)).toBeLessThan(0.06);
    expect(worst(from(changed, 15_000), ({ age, delay }) => age / speed - 60 - delay)).toBeLessThan(2);
    expect([goesBack([...changed, ...after]), after.at(-1).age]).toEqual([false, expect.closeTo(112, -1)]);
  });
});

test.each([0.5, 0.9, 2])(
  'with jitter and loss at a speed of %s that is not set, under 2% of frames are uneven',
  (speed) => {
    for (let seed = 1; seed <= 5; seed++) {
      const frames = from(follow([{ speed, lasts: 20_000 }], { jitter: 15, loss: 0.05, seed })[0], 10_000);
      const uneven = frames.filter(({ moved }) => Math.abs(moved / FRAME / speed - 1) > 0.1);
      expect(uneven.length / frames.length).toBeLessThan(0.02);
    }
  },
);

test('a speed that changes with every snapshot is followed without a stop', () => {
  const ramp = Array.from({ length: 200 }, (_, index) => ({
    speed: 1 + 0.8 * Math.sin(index / 10),
    lasts: 50,
  }));
  const [, ...frames] = follow([START, ...ramp], { told: true, jitter: 5 });
  expect([stops(frames.flat()), worst(frames.flat(), ({ age }) => age) < 300]).toEqual([[], true]);
});

test.each([250, 500, 1000])(
  'with a snapshot every %s ms at 5 times real speed, it stays within two snapshots and 1 s',
  (period) => {
    const source = new ManualClock();
    const buffer = new SnapshotBuffer({ source });
    let behind = 0;
    for (let local = 0; local < 60_000; local += FRAME) {
      if (local % period === 0) buffer.record(5 * local, 0);
      buffer.sample();
      if (local > 10_000) behind = Math.max(behind, 5 * local - buffer.time);
      source.advance(FRAME);
    }
    expect(behind).toBeLessThan(2 * 5 * period + 1000);
  },
);

test('a server at 100 times real speed is followed without speed', () => {
  const [, frames] = follow([START, { speed: 100, lasts: 5000 }]);
  expect([worst(frames, ({ age }) => age / 100) < 400, goesBack(frames)]).toEqual([true, false]);
});

describe.each([false, true])('a paused room, quiet: %s', (quiet) => {
  const changes = [START, { speed: 0, lasts: 30_000 }, { speed: 1, lasts: 5000 }];

  test('with speed set, it stops at the time of the pause and goes on smoothly', () => {
    const [, paused, after] = follow(changes, { told: true, quiet });
    expect(worst(from(paused, 120), ({ age }) => age)).toBeLessThan(0.01);
    expect(worst(from(after, 120), ({ moved }) => moved - FRAME)).toBeLessThan(0.6);
  });

  test('without it, it stands at the end of the extrapolation, and then waits for the room', () => {
    const [, paused, after] = follow(changes, { quiet });
    expect([paused.at(-1).age, goesBack([...paused, ...after])]).toEqual([-100, false]);
    if (!quiet) expect(paused.at(-1).delay).toBe(0);
    expect(worst(from(after, 300), ({ moved }) => moved - FRAME)).toBeLessThan(0.6);
  });
});

test.each([16, 5000, -5000])('a paused room that steps by %s is followed', (step) => {
  const changes = [START, { speed: 0, lasts: 1000 }, { step, lasts: 1000 }];
  expect(follow(changes, { told: true })[2].at(-1).age).toBeCloseTo(0, 6);
});

describe.each([0, 5])('with %s ms of jitter', (jitter) => {
  test.each([200, 300, 400, 1000, 3000])('a rise in latency from 60 to %s makes one stop', (latency) => {
    const [, frames] = follow([START, { latency, lasts: 10_000 }], { jitter });
    expect(stops(frames)).toHaveLength(1);
    expect(stops(frames)[0].length * FRAME).toBeLessThanOrEqual(latency - 60 + 2 * jitter);
    expect(worst(frames, ({ moved }) => moved)).toBeLessThan(FRAME * 1.06);
    const settled = from(frames, latency + 1000);
    expect(worst(settled, ({ age, delay }) => age - latency - delay)).toBeLessThan(5 + 3 * jitter);
  });

  test.each([20, 100, 160, 500])(
    'after the latency goes from 300 to %s, delay is right within 2 s',
    (latency) => {
      const [, frames] = follow(
        [
          { latency: 300, lasts: 10_000 },
          { latency, lasts: 10_000 },
        ],
        { jitter },
      );
      expect(worst(from(frames, 2000), ({ age, delay }) => age - latency - delay)).toBeLessThan(40);
    },
  );
});

test.each([
  [1000, 3, 0],
  [1000, 3, 50],
  [1000, 6, 50],
  [4000, 3, 30],
  [4000, 60, 1],
])('repeats from %s ms ago are ignored: %s of them, %s ms apart', (age, count, gap) => {
  const source = new ManualClock();
  const buffer = new SnapshotBuffer({ source });
  for (let time = 50; time <= 5000; time += 50) {
    source.advance(50);
    buffer.record(time, time);
  }
  for (let index = 0; index < count; index++) {
    const before = buffer.sample();
    source.advance(gap);
    buffer.record(5000 - age + 50 * index, -1);
    expect(buffer.sample()).toBeGreaterThanOrEqual(before);
  }
});

test('whatever the server and the link do, the error is bounded, and time goes back only after the server has', () => {
  const change = fc.oneof(
    fc.record({ speed: fc.constantFrom(0, 0.25, 0.9, 1, 2, 5) }),
    fc.record({ step: fc.integer({ min: -20_000, max: 20_000 }) }),
    fc.record({ step: fc.integer({ min: -1500, max: 1500 }) }),
    fc.constant({ restart: true }),
  );
  const link = fc.record({
    jitter: fc.constantFrom(0, 10, 40),
    loss: fc.constantFrom(0, 0.1),
    repeats: fc.constantFrom(0, 0.1),
    told: fc.boolean(),
    seed: fc.nat(),
  });
  fc.assert(
    fc.property(fc.array(change, { minLength: 1, maxLength: 4 }), link, (changes, options) => {
      const [, ...results] = follow(
        [{}, ...changes].map((each) => ({ ...each, lasts: 5000 })),
        options,
      );
      let speed = 1;
      let wentBack = false;
      for (const [index, frames] of results.entries()) {
        const { step, restart } = changes[index];
        // In a pause, a small step back may show only once the server runs again.
        wentBack = restart || step < 0 || (wentBack && speed === 0);
        speed = changes[index].speed ?? speed;
        // The part of the age that the link causes grows with the speed.
        const bound = options.told ? 750 * Math.max(speed, 1) : 2000 + (60 + options.jitter) * speed;
        expect(worst(from(frames, 3000), ({ age }) => age)).toBeLessThan(bound);
        expect(goesBack(from(frames, wentBack ? 3000 : 0))).toBe(false);
      }
    }),
    { numRuns: 60 },
  );
});

test('reset forgets all but speed, and a bad speed changes nothing', () => {
  const buffer = new SnapshotBuffer({ source: new ManualClock() });
  buffer.speed = 2;
  buffer.record(9000, 1);
  expect([buffer.sample(), buffer.ready]).toEqual([1, true]);
  for (const speed of [-1, NaN, Infinity, '1'])
    expect(() => Object.assign(buffer, { speed })).toThrow('speed must');
  expect(() => Object.assign(buffer, { ready: false })).toThrow(TypeError);
  buffer.reset();
  expect([buffer.sample(), buffer.ready, buffer.time, buffer.delay, buffer.speed]).toEqual([
    undefined,
    false,
    0,
    0,
    2,
  ]);
  buffer.record(5, 7);
  expect([buffer.sample(), buffer.time]).toEqual([7, 5]);
});
