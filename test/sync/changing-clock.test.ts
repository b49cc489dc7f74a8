// A SyncedClock that follows a clock which pauses, changes speed, steps and restarts.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { GameLoop, ManualClock } from '../../lib/index.js';
import { Random } from '../../lib/lockstep/index.js';
import { SyncedClock } from '../../lib/sync/index.js';

const FRAME = 1000 / 60;

/** Plays `changes` to the other clock, each followed by `lasts` ms of frames. Returns each change's frames. */
function follow(
  changes,
  { latency = 40, jitter = 10, loss = 0, repeats = 0, told = false, seed = 1, period = 250 },
) {
  const generator = new Random(seed);
  const random = () => generator.nextUint32() / 2 ** 32;
  const delay = () => latency - jitter * Math.log(1 - random());
  const source = new ManualClock();
  const clock = new SyncedClock({ source });
  const other = { since: 0, time: 1e6, speed: 1 };
  const truth = () => other.time + (source.now() - other.since) * other.speed;
  let events = [];
  const later = (ms, run) => events.push({ at: source.now() + ms, run });
  const ping = () => {
    const sent = source.now();
    later(period, ping);
    if (random() < loss) return;
    later(delay(), () => {
      const remote = truth();
      const arrive = () => clock.addRoundTrip({ sent, remote, received: source.now() });
      later(delay(), arrive);
      if (random() < repeats) later(delay() + 1000 * random(), arrive);
    });
  };
  ping();
  return changes.map(({ speed = other.speed, step = 0, restart = false, lasts }) => {
    Object.assign(other, { time: restart ? 0 : truth() + step, since: source.now(), speed });
    if (told) later(latency, () => Object.assign(clock, { speed }));
    return Array.from({ length: Math.round(lasts / FRAME) }, (_, frame) => {
      const before = clock.now();
      const end = source.now() + FRAME;
      for (;;) {
        events = events.sort((a, b) => a.at - b.at);
        if (events[0].at > end) break;
        const { at, run } = events.shift();
        source.advance(Math.max(at - source.now(), 0));
        run();
      }
      source.advance(Math.max(end - source.now(), 0));
      return { since: frame * FRAME, error: Math.abs(clock.now() - truth()), moved: clock.now() - before };
    });
  });
}

const worst = (frames, from = 0) =>
  Math.max(...frames.filter(({ since }) => since >= from).map(({ error }) => error));
const goesBack = (frames) => frames.some(({ moved }) => moved < -1e-6);
const START = { lasts: 20_000 };

describe.each([0, 0.25, 0.5, 0.9, 2, 5])('at a speed of %s for 30 s', (speed) => {
  const changes = [START, { speed, lasts: 30_000 }, { speed: 1, lasts: 30_000 }];

  test('with speed set, it is off by no more than the news took', () => {
    const [, changed, after] = follow(changes, { told: true });
    expect(worst(changed)).toBeLessThan(45 * Math.abs(speed - 1) + 10);
    if (speed > 0) expect(worst(changed, 10_000)).toBeLessThan(5 * Math.max(speed, 1));
    expect([worst(after, 10_000) < 5, goesBack([...changed, ...after])]).toEqual([true, false]);
  });

  test.each([250, 1000])('with a ping every %s ms and no speed set, it does not stay 2 s off', (period) => {
    const [, changed, after] = follow(changes, { period });
    expect(worst(changed, 4 * period)).toBeLessThan(2000);
    // It has run ahead at the old speed, and waits for the other clock.
    expect(worst(after, Math.max(speed, 4) * period)).toBeLessThan(2000);
    if (speed > 0) expect(worst(changed, 25_000) / Math.max(speed, 1)).toBeLessThan(20);
    expect(worst(after, 25_000)).toBeLessThan(10);
    expect(goesBack([...changed, ...after])).toBe(false);
  });
});

test.each([1000, 5000, 20_000])(
  'with a ping every %s ms, it waits through a pause that nobody announces',
  (period) => {
    for (const lasts of [3000, 7000, 12_000, 60_000]) {
      const changes = [{ lasts: 60_100 }, { speed: 0, lasts }, { speed: 1, lasts: 8 * period + 20_000 }];
      const [, paused, after] = follow(changes, { period });
      expect([goesBack([...paused, ...after]), after.at(-1).error < 50]).toEqual([false, true]);
    }
  },
);

test('with a ping every 5 s, it goes back when the other clock restarts in a pause', () => {
  const changes = [START, { speed: 0, lasts: 20_000 }, { restart: true, speed: 1, lasts: 40_000 }];
  expect(follow(changes, { period: 5000 })[2].at(-1).error).toBeLessThan(50);
});

test.each([40, -40, 25, 70])('a step of %s is learned within 15 s', (step) => {
  for (let seed = 1; seed <= 10; seed++) {
    const [, frames] = follow([{ lasts: 60_000 }, { step, lasts: 25_000 }], { seed });
    expect(worst(frames, 15_000)).toBeLessThan(3);
  }
});

test('whatever the other clock and the link do, the error is bounded, and time goes back only after it has', () => {
  const change = fc.oneof(
    fc.record({ speed: fc.constantFrom(0, 0.25, 0.5, 0.9, 1, 1, 2) }),
    fc.record({ step: fc.integer({ min: -5000, max: 5000 }) }),
    fc.constant({ restart: true }),
  );
  const link = fc.record({
    latency: fc.integer({ min: 1, max: 150 }),
    jitter: fc.integer({ min: 0, max: 40 }),
    loss: fc.constantFrom(0, 0.1),
    repeats: fc.constantFrom(0, 0.2),
    told: fc.boolean(),
    seed: fc.nat(),
  });
  const property = fc.property(fc.array(change, { maxLength: 5 }), link, (list, options) => {
    const changes = [START, ...list.map((each) => ({ ...each, lasts: 10_000 }))];
    let mayGoBack = false;
    for (const [index, frames] of follow(changes, options).entries()) {
      const { step, restart } = changes[index];
      mayGoBack ||= step < 0 || restart;
      if (!mayGoBack) expect(goesBack(frames.slice(index === 0 ? 200 : 0))).toBe(false);
      expect(worst(frames, 5000)).toBeLessThan(options.told ? 300 + 3 * options.latency : 2000);
      // Once it has been close, it has nothing left to go back for.
      if (worst(frames, 5000) < 50) mayGoBack = false;
    }
  });
  fc.assert(property);
});

test('speed takes effect at once, keeps the link, and is checked; reset forgets the rest', () => {
  const source = new ManualClock();
  const clock = new SyncedClock({ source });
  source.advance(40);
  clock.addRoundTrip({ sent: 0, remote: 5020, received: 40 });
  clock.speed = 0.25;
  source.advance(100);
  expect([clock.now(), clock.roundTrip, clock.toLocal(5075), clock.toRemote(180)]).toEqual([
    5065, 40, 180, 5075,
  ]);
  for (const speed of [-1, NaN, Infinity, '1'])
    expect(() => Object.assign(clock, { speed })).toThrow(/speed must be/);
  clock.speed = 0;
  expect([clock.toLocal(5065), clock.toLocal(6000)]).toEqual([140, Infinity]);
  clock.reset();
  expect([clock.ready, clock.now(), clock.roundTrip, clock.speed]).toEqual([false, 0, 0, 0]);
  clock.addRoundTrip({ sent: 100, remote: 7, received: 140 });
  expect(clock.now()).toBe(7);
});

describe.each([1, 10])('a song that is read in steps of %s', (step) => {
  function rig() {
    const source = new ManualClock();
    const music = new SyncedClock({ source });
    const song = { position: 0, rate: 0 };
    const reading = () => Math.floor(song.position / step) * step;
    /** Returns the time in each frame. */
    const play = (frames) =>
      Array.from({ length: frames }, () => {
        source.advance(FRAME);
        song.position += FRAME * song.rate;
        music.addReading(reading());
        return music.now();
      });
    return { source, music, song, play, reading };
  }

  test('stands still until it starts', () => {
    const { music, song, play } = rig();
    expect([new Set(play(30)), music.ready]).toEqual([new Set([0]), true]);
    song.rate = 1;
    expect(song.position + FRAME - play(1)[0]).toBeLessThanOrEqual(step);
  });

  test.each([-2000, -30, -20, 30, 80, 60_000])('is followed in the frame of a seek by %s', (by) => {
    for (const rate of [0, 1]) {
      const { song, play, reading } = rig();
      song.rate = 1;
      play(200);
      song.rate = rate;
      play(20);
      song.position += by - (by < 0 ? FRAME * rate : 0);
      expect(play(1)[0]).toBe(reading());
      for (let frame = 0; frame < 30; frame++)
        expect(Math.abs(play(1)[0] - song.position)).toBeLessThanOrEqual(step + 0.1);
    }
  });

  test.each([
    [0.5, true],
    [1.5, true],
    [0.5, false],
    [1.5, false],
  ])('at a playbackRate of %s (speed set: %s) is followed, and never goes back', (rate, told) => {
    const { music, song, play } = rig();
    song.rate = 1;
    play(100);
    song.rate = rate;
    if (told) music.speed = rate;
    const times = play(600);
    expect(Math.abs(times.at(-1) - song.position)).toBeLessThan(told ? step + 0.1 : 200);
    expect(times).toEqual(times.toSorted((a, b) => a - b));
  });

  test('gives the right beats at a loop point', () => {
    const { source, music, song, play } = rig();
    const loop = new GameLoop({ source });
    play(1);
    const clock = loop.follow(music);
    const beats = [];
    clock.every(500, () => beats.push(Math.round(clock.now / 500)));
    for (song.rate = 1; beats.length < 10; loop.tick(source.now())) {
      if (song.position + FRAME >= 3990) song.position = 1990 - FRAME;
      play(1);
    }
    expect(beats.slice(6)).toEqual([7, 4, 5, 6]);
  });
});

describe.each([30, 60, 240])('coarse readings at %s frames a second', (fps) => {
  /** Returns how far the clock moved in each frame of five seconds. */
  function moves(readingAt) {
    const source = new ManualClock();
    const music = new SyncedClock({ source });
    return Array.from({ length: 5 * fps }, () => {
      const before = music.now();
      source.advance(1000 / fps);
      music.addReading(readingAt(source.now()));
      return music.now() - before;
    });
  }
  const floorTo = (step, time) => Math.floor(time / step) * step;

  test.each([43, 100, 250])('in steps of %s give a running clock, wherever in a step they begin', (step) => {
    for (let phase = 0; phase < 1; phase += 0.1) {
      const later = moves((time) => floorTo(step, time + phase * step)).slice(2 * fps);
      expect(Math.min(...later)).toBeGreaterThan(900 / fps);
    }
  });

  test.each([100, 250])('give a running clock after their steps have grown to %s', (step) => {
    const later = moves((time) => floorTo(time < 1000 ? 2 : step, time)).slice(3 * fps);
    expect(Math.min(...later)).toBeGreaterThan(900 / fps);
  });

  test.each([0.5, 0.75])('never take the clock back at a speed of %s that is not set', (speed) => {
    for (const step of [10, 21])
      expect(
        Math.min(...moves((time) => floorTo(step, Math.min(time, 1000 + (time - 1000) * speed)))),
      ).toBeGreaterThan(-1e-6);
  });
});

test.each([250, 50, 17])(
  'a speed that is not set is measured despite jitter, with a ping every %s ms',
  (period) => {
    for (const speed of [0.5, 5]) {
      const [, frames] = follow([{ lasts: 3000 }, { speed, lasts: 20_000 }], {
        latency: 300,
        jitter: 100,
        period,
      });
      expect(worst(frames, 10_000)).toBeLessThan(300 * speed);
    }
  },
);
