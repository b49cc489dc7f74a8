import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { GameLoop, ManualClock, Profiler } from '../../lib/index.js';
import { recorderOf } from '../../lib/profile/profiler.js';
import { buildReport } from '../../lib/profile/report.js';
import { slicesOf } from './rig.js';

function rig(options = {}) {
  const source = new ManualClock();
  const profiler = new Profiler({ source, ...options });
  const loop = new GameLoop({ source, profiler });
  /** Runs frames that are 20 ms apart, or further if their work takes longer. */
  const play = (count) => {
    for (let frame = 0; frame < count; frame++) {
      const start = source.now();
      loop.tick(start);
      source.advance(Math.max(start + 20 - source.now(), 0));
    }
  };
  return { source, profiler, loop, play, work: (ms) => () => source.advance(ms) };
}

describe('beginAsync', () => {
  test('times spans that overlap and last for many frames, and changes no other figure', () => {
    const [plain, timed] = [rig(), rig()];
    const level = timed.profiler.beginAsync('load');
    timed.play(2);
    const sound = timed.profiler.beginAsync('load');
    timed.play(3);
    level.end();
    sound[Symbol.dispose]();
    timed.play(1);
    level.dispose();
    plain.play(6);
    const { async, ...rest } = timed.profiler.report();
    expect(async).toEqual([
      { name: 'load', count: 2, mean: 80, p50: 60, p95: 100, p99: 100, max: 100, running: 0, runningFor: 0 },
    ]);
    expect({ ...rest, async: [] }).toEqual(plain.profiler.report());
    expect(timed.profiler.toTable()).toMatch(/async, in ms\n +2 +80\.000 .* load/);
    const events = JSON.parse(timed.profiler.toTrace()).traceEvents.filter(({ cat }) => cat === 'async');
    expect(events.map(({ ts, dur }) => [ts, dur])).toEqual([
      [0, 100_000],
      [40_000, 60_000],
    ]);
    expect(events[0].tid).not.toBe(events[1].tid);
  });

  test('a running span is marked in the report, the table, the trace and a stored capture', () => {
    const { profiler, play } = rig();
    const query = profiler.beginAsync('query');
    play(2);
    profiler.reset();
    play(3);
    const running = [{ name: 'query', count: 0, running: 1, runningFor: 100 }];
    expect(profiler.report().async).toMatchObject(running);
    expect(buildReport(JSON.parse(JSON.stringify(profiler.capture()))).async).toMatchObject(running);
    expect(profiler.toTable()).toMatch(/still running, in ms\n +1 +100\.0 {2}query/);
    expect(slicesOf(profiler, 'async')).toMatchObject([
      { name: 'query (running)', dur: 100_000, args: { running: true } },
    ]);
    query.end();
    expect(profiler.report().async).toMatchObject([{ count: 1, max: 100, running: 0 }]);
  });

  test('lists the oldest 10,000 running spans, and still records a later one when it ends', () => {
    const { profiler } = rig();
    for (let count = 0; count < 10_005; count++) profiler.beginAsync('stuck');
    profiler.beginAsync('stuck').end();
    expect(profiler.report().async).toMatchObject([{ count: 1, running: 10_000 }]);
  });

  test('keeps the latest 10,000, none from while it is disabled, and none after a reset', () => {
    const { profiler } = rig();
    for (let count = 0; count < 10_005; count++) profiler.beginAsync('query').end();
    const open = profiler.beginAsync('late');
    profiler.enabled = false;
    open.end();
    expect(profiler.report().async).toMatchObject([{ name: 'query', count: 10_000 }]);
    profiler.reset();
    expect(profiler.report().async).toEqual([]);
    expect(() => profiler.beginAsync(1)).toThrow(/name must be a string/);
  });
});

test.each([
  [50, '52.000  (in no zone) 50.000, physics 2.000'],
  [1, '3.000  physics 2.000'],
])('the table names %s ms outside the zones only if no zone took as long', (outside, expected) => {
  const source = new ManualClock();
  const profiler = new Profiler({ source });
  profiler.frame();
  profiler.zone('physics').measure(() => source.advance(2));
  source.advance(outside);
  profiler.frame();
  expect(profiler.toTable().split('\n')[3].trim()).toMatch(/^0 /);
  expect(profiler.toTable()).toContain(` ${expected}\n`);
});

describe('many rooms', () => {
  function server(options) {
    const game = rig(options);
    for (let index = 0; index < 100; index++) {
      const room = game.loop.clock.child().child({ name: `room ${index}` });
      const players = Array.from({ length: 8 }, (_, player) => room.child({ name: `player ${player}` }));
      for (const player of players) player.every(20, () => {});
      if (index !== 42) continue;
      players[3].child().after(50, game.work(30));
      game.loop.addSystem({ clock: room, name: 'step', hz: 50, update: game.work(2) });
      game.loop.addSystem({ clock: room, name: 'send', update: game.work(1) });
    }
    game.play(6);
    const report = game.profiler.report();
    return {
      ...game,
      clocks: report.slowest[0].clocks,
      zones: report.zones.filter(({ name }) => name.startsWith('timers: ')),
    };
  }

  test.each([
    [
      undefined,
      800,
      [
        { name: 'room 42/player 3', time: 30 },
        { name: 'room 42', time: 3 },
      ],
    ],
    [1, 100, [{ name: 'room 42', time: 33 }]],
    [0, 0, []],
  ])('with clockDepth %s, a slow frame names its clocks', (clockDepth, zoneCount, expected) => {
    const { clocks, zones } = server({ clockDepth });
    expect([clocks, zones.filter(({ count }) => count > 0).length]).toEqual([expected, zoneCount]);
  });

  test('the table fits a screen, and leads with the slow room', () => {
    const lines = server().profiler.toTable().split('\n');
    expect(lines.length).toBeLessThan(40);
    expect(lines[4]).toMatch(/clocks: room 42\/player 3 30\.000/);
    expect(lines.at(-1)).toMatch(/and \d+ more/);
    expect(lines.join('\n')).toMatch(
      /clocks: systems and timers\n.* 30\.000 {2}room 42\/player 3\n.* 3\.000 {2}room 42\n/,
    );
  });

  test("a room's figures have its systems and timers, also after the loop has ended", () => {
    const { loop, profiler } = server({ clockDepth: 1 });
    loop.dispose();
    const { clocks } = profiler.report();
    expect([clocks.length, clocks[0], clocks[1].max]).toEqual([
      100,
      { name: 'room 42', mean: 46 / 6, p50: 3, p95: 33, p99: 33, max: 33 },
      0,
    ]);
  });

  test('a clock past the limit on zones is still named', () => {
    const { loop, profiler, play, work } = rig();
    for (let index = 0; index <= 1000; index++)
      loop.clock.child({ name: `${index}` }).after(20, work(index === 1000 ? 50 : 0));
    play(3);
    expect(profiler.report().slowest[0].clocks).toEqual([{ name: '1000', time: 50 }]);
  });

  test('a bad clockDepth is refused', () => {
    expect(() => new Profiler({ clockDepth: -1 })).toThrow(/clockDepth/);
  });
});

test.each(['sleep', 'timers', 'listeners', 'present', 'timers: a'])(
  'a system named %j is work, in a zone of its own',
  (name) => {
    const { loop, profiler, play, work } = rig();
    loop.addSystem({ name, update: work(5) });
    play(4);
    const report = profiler.report();
    expect([report.work.mean, report.zones.find((zone) => zone.name === `system: ${name}`).mean]).toEqual([
      5, 5,
    ]);
  },
);

test.each(['before', 'after'])('a zone named "sleep" that is made %s the loop is work too', (when) => {
  const source = new ManualClock();
  const profiler = new Profiler({ source });
  const early = when === 'before' ? profiler.zone('sleep') : undefined;
  const loop = new GameLoop({ fps: 50, source, profiler });
  const zone = early ?? profiler.zone('sleep');
  loop.addSystem({ update: () => zone.measure(() => source.advance(5)) });
  loop.clock.after(100, () => loop.stop());
  loop.runSync();
  const { work, zones } = profiler.report();
  const medians = Object.fromEntries(zones.map(({ name, p50 }) => [name, p50]));
  expect([work.mean, medians.sleep, medians['zone: sleep'], zone.last]).toEqual([5, 15, 5, 5]);
  expect(profiler.zone('sleep')).toBe(zone);
});

describe('call paths', () => {
  function pathsOf(...samples) {
    const { source, profiler, play } = rig();
    play(2);
    for (const [ms, path] of samples) {
      const stack = path.split(' ').map((name) => ({ name, url: '', line: 0 }));
      recorderOf(profiler).addSample({ start: source.now(), end: source.now() + ms, stack });
      source.advance(ms);
    }
    play(2);
    return profiler.toTable().match(/[\d.]+ ms in .*/g);
  }

  test('a shared helper is charged to each caller', () => {
    expect(pathsOf([35, 'cheap helper'], ...Array(25).fill([10, 'costly helper']))).toEqual([
      '250.0 ms in helper ← costly',
      '35.0 ms in helper ← cheap',
    ]);
  });

  test('a caller whose time is spread over many callees comes first', () => {
    const spread = Array.from({ length: 10 }, (_, n) => [25, `main costly step${n}`]);
    expect(pathsOf([35, 'main cheap helper'], ...spread)[0]).toBe('25.0 ms in step0 ← costly ← main');
  });

  test('recursion neither divides a path nor hides its caller', () => {
    const deep = Array.from({ length: 10 }, (_, n) => [10, `costly${' walk'.repeat(10 + n)}`]);
    expect(pathsOf([35, 'cheap walk'], ...deep)[0]).toBe('100.0 ms in walk ← costly');
  });
});

describe('a zone whose system or clock has ended', () => {
  const namesOf = ({ zones, clocks }) =>
    [...zones, ...clocks]
      .map(({ name }) => name)
      .filter((name) => /boss|scene/.test(name))
      .sort();
  const ALL = ['boss', 'scene', 'timers: scene'];

  function bossFight(options) {
    const game = rig({ frames: 20, ...options });
    game.play(3);
    const scene = game.loop.clock.child({ name: 'scene' });
    game.loop.addSystem({ name: 'boss', clock: scene, update: game.work(30) });
    scene.after(1, game.work(4));
    game.play(3);
    scene.dispose();
    return game;
  }

  test('keeps its figures while it is in the window, and then goes', () => {
    const { profiler, play } = bossFight({ slowest: 0 });
    play(10);
    const report = profiler.report();
    expect([
      namesOf(report),
      report.zones.find(({ name }) => name === 'boss').total,
      report.clocks[0].max,
    ]).toEqual([ALL, 90, 34]);
    play(20);
    expect(namesOf(profiler.report())).toEqual([]);
  });

  test('stays while it is in a slowest frame', () => {
    const { profiler, loop, play, work } = bossFight({ slowest: 1 });
    play(40);
    expect(namesOf(profiler.report())).toEqual(['boss', 'timers: scene']);
    loop.clock.after(1, work(90));
    play(3);
    expect(namesOf(profiler.report())).toEqual([]);
  });

  test('outlasts the loop, and goes under the next loop', () => {
    const { source, profiler, loop } = bossFight({ slowest: 0 });
    loop.dispose();
    expect(namesOf(profiler.report())).toEqual(ALL);
    const next = new GameLoop({ source, profiler });
    for (let frame = 0; frame < 25; frame++) next.tick(20 * frame);
    expect(namesOf(profiler.report())).toEqual([]);
  });

  test('systems that come and go agree with a sum over the window', () => {
    const steps = fc.array(fc.tuple(fc.boolean(), fc.integer({ min: 1, max: 12 })), { maxLength: 12 });
    const property = fc.property(steps, (runs) => {
      const { profiler, loop, play, work } = rig({ frames: 10, slowest: 0 });
      const times = [];
      for (const [isOn, frames] of runs) {
        const system = isOn && loop.addSystem({ name: 'boss', update: work(frames) });
        play(frames);
        if (system) system.dispose();
        times.push(...Array(frames).fill(isOn ? frames : 0));
      }
      play(1);
      const total = times.slice(-10).reduce((a, b) => a + b, 0);
      expect(profiler.report().zones.find(({ name }) => name === 'boss')?.total).toBe(total || undefined);
    });
    fc.assert(property);
  });
});

describe('one loop at a time', () => {
  test("a profiler's source must be the loop's", () => {
    const source = new ManualClock();
    for (const [own, loops] of [
      [source, undefined],
      [undefined, source],
      [source, new ManualClock()],
    ])
      expect(() => new GameLoop({ source: loops, profiler: new Profiler({ source: own }) })).toThrow(
        /same source/,
      );
  });

  test('a second loop may run only once the first has stopped', async () => {
    const { source, profiler, loop } = rig();
    const second = new GameLoop({ fps: 50, source, profiler });
    const first = loop.run();
    await expect(second.run()).rejects.toThrow(/Another GameLoop is running/);
    expect(() => second.runSync()).toThrow(/Another GameLoop/);
    expect(() => second.tick(0)).toThrow(/Another GameLoop/);
    expect([loop.running, second.running]).toEqual([true, false]);
    loop.stop();
    await first;
    profiler.reset();
    const running = second.run();
    await source.advanceAsync(30);
    loop.dispose();
    await source.advanceAsync(35);
    expect(profiler.report().frames).toMatchObject({ count: 3, mean: 20 });
    second.stop();
    await running;
  });

  test('loops may be ticked one after the other, but not in turn', () => {
    const { source, profiler, loop, play } = rig();
    const menu = new GameLoop({ source, profiler });
    play(3);
    for (const time of [0, 20]) menu.tick(time);
    play(3);
    menu.tick(40);
    expect(() => loop.tick(source.now())).toThrow(/Another GameLoop/);
  });
});

describe('a gap that the loop discards', () => {
  function withGap(gap) {
    const game = rig();
    game.play(10);
    gap(game);
    game.play(10);
    return game;
  }

  test.each([
    ['a suspend', ({ source }) => source.advance(60_000)],
    ['before resync()', ({ source, loop }) => source.advance(900) ?? loop.resync()],
  ])('%s is in no figure', (_, gap) => {
    const { profiler } = withGap(gap);
    const { frames, slowest, zones } = profiler.report();
    const times = new Float64Array(30);
    profiler.readFrameTimes(times);
    expect([frames.fps, frames.max, slowest[0].time, zones[0].max, Math.max(...times)]).toEqual([
      50, 20, 20, 20, 20,
    ]);
  });

  test('is a hitch if code ran in it', () => {
    const { frames, slowest } = withGap(({ profiler, work }) =>
      profiler.zone('load').measure(work(3000)),
    ).profiler.report();
    expect([frames.max, slowest[0].time, slowest[0].zones[0].name]).toEqual([3020, 3020, 'load']);
  });

  test('is a hitch once a sample comes for it', () => {
    const { profiler } = withGap(({ source }) => source.advance(3000));
    recorderOf(profiler).addSample({
      start: 200,
      end: 3200,
      stack: [{ name: 'load', url: 'a.js', line: 1, column: 9 }],
    });
    const { frames, slowest } = profiler.report();
    expect([frames.max, slowest[0].functions]).toEqual([
      3020,
      [{ name: 'load', url: 'a.js', line: 1, column: 9, time: 3000 }],
    ]);
  });

  test('keeps the samples and collections that came before it was known to be a hitch', () => {
    const { profiler } = withGap(({ source, loop, work }) => {
      loop.clock.after(1, work(40));
      loop.tick(source.now());
      source.advance(3000);
    });
    const recorder = recorderOf(profiler);
    recorder.slowest.addCollection({ name: 'major GC', start: 300, end: 305 });
    recorder.addSample({ start: 200, end: 240, stack: [{ name: 'think', url: 'a.js', line: 1 }] });
    recorder.addSample({ start: 240, end: 3240, stack: [{ name: 'load', url: 'a.js', line: 2 }] });
    const [{ functions, gc }] = profiler.report().slowest;
    expect([functions.map(({ name }) => name), gc]).toEqual([['load', 'think'], 5]);
  });

  test("a frame's own long work still counts", () => {
    expect(withGap(({ loop, work }) => loop.clock.after(1, work(3000))).profiler.report().frames.max).toBe(
      3000,
    );
  });
});
