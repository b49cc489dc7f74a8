import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ManualClock, Profiler } from '../../lib/index.js';
import { AWKWARD_NAMES, rig, slicesOf, zonesOf } from './rig.js';

test('frame statistics', () => {
  const { profiler, frame } = rig();
  for (let index = 0; index < 197; index++) frame(10);
  for (const ms of [20, 40, 60]) frame(ms);
  expect(profiler.report().frames).toEqual({
    count: 200,
    fps: 200_000 / 2090,
    onePercentLow: 20,
    mean: 10.45,
    p50: 10,
    p95: 10,
    p99: 20,
    max: 60,
    missed: 0,
  });
});

test('with no frames every figure is 0', () => {
  const { profiler } = rig();
  profiler.zone('idle');
  const { frames, zones } = profiler.report();
  expect(new Set([...Object.values(frames), ...Object.values(zones[0])])).toEqual(new Set([0, 'idle']));
  expect([profiler.last, profiler.toTable()]).toEqual([0, expect.stringMatching(/^No frame/)]);
});

test('frame() may come last in each frame, and the time before the first zone is not in one', () => {
  const source = new ManualClock();
  const profiler = new Profiler({ source });
  source.advance(5000);
  for (const missed of [0, 2, 1]) {
    profiler.zone('work').measure(() => source.advance(4));
    profiler.frame(missed);
  }
  expect(profiler.report().frames).toMatchObject({ count: 3, max: 4, missed: 3 });
});

test('the window, the overlay and the slowest frames agree with a list of every frame', () => {
  const lengths = fc.array(fc.integer({ min: 1, max: 50 }), { minLength: 1, size: 'medium' });
  fc.assert(
    fc.property(lengths, fc.integer({ min: 1, max: 20 }), fc.nat(4), (times, frames, slowest) => {
      const { profiler, frame } = rig({ frames, slowest });
      for (const ms of times) frame(ms);
      const window = times.slice(-frames);
      const report = profiler.report();
      const overlay = new Float32Array(7);
      expect(report.frames).toMatchObject({ count: window.length, max: Math.max(...window) });
      expect([...overlay.subarray(0, profiler.readFrameTimes(overlay))]).toEqual(window.slice(-7));
      expect(profiler.last).toBe(times.at(-1));
      const ranked = times.map((time, index) => ({ index, time, zones: [{ name: 'work', self: time }] }));
      const kept = ranked.sort((a, b) => b.time - a.time).slice(0, slowest);
      expect(report.slowest).toMatchObject(kept);
      const shown = times.filter(
        (_, at) => at >= times.length - frames || kept.some(({ index }) => index === at),
      );
      expect(slicesOf(profiler).map(({ dur }) => dur / 1000)).toEqual(shown);
    }),
  );
});

test('overflow is counted, costs the figures nothing, and spares a slow frame', () => {
  const { profiler, frame } = rig({ frames: 10, spans: 4, slowest: 1 });
  frame(50, 'hitch');
  for (let index = 0; index < 9; index++) frame(1);
  expect(profiler.report().droppedSpans).toBe(6);
  expect(zonesOf(profiler).work).toMatchObject({ count: 9, total: 9 });
  expect(slicesOf(profiler).map(({ name }) => name)).toEqual(['hitch', 'work', 'work', 'work', 'work']);
  expect(profiler.toTable()).toContain('dropped from the timeline: 6');
  for (let index = 0; index < 10; index++) profiler.frame();
  expect(profiler.report().droppedSpans).toBe(0);
});

test('memory is flat while zones come and go', () => {
  const { profiler, frame } = rig({ frames: 60, spans: 1000 });
  const usedAfter = (rooms) => {
    for (let room = 0; room < rooms; room++) {
      frame(1, `room ${room}`);
      profiler.zone(`room ${room}`).dispose();
    }
    globalThis.gc();
    globalThis.gc();
    return process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers;
  };
  const before = usedAfter(2000);
  expect(usedAfter(100_000) - before).toBeLessThan(1e6);
});

test('a budget is per frame, and a listener that throws costs no other its turn', () => {
  const { profiler, spend, frame, source } = rig();
  const heard = [];
  profiler.zone('work', { budget: 4 });
  const failing = profiler.onOverBudget(() => {
    throw new Error('boom');
  });
  const listening = profiler.onOverBudget((event) => heard.push(event));
  frame(4);
  spend('work', 3);
  expect(() => frame(3)).toThrow('boom');
  expect(heard).toEqual([{ name: 'work', time: 6, budget: 4, frame: 1 }]);
  failing.dispose();
  source.advance(1000 / 60);
  frame(4);
  listening[Symbol.dispose]();
  frame(9);
  expect([heard.length, profiler.report().frames.count]).toEqual([1, 4]);
});

test('disabling keeps the frame under way, and the pause is no slow frame', () => {
  const { profiler, spend, frame } = rig();
  const outer = profiler.zone('outer');
  frame(10);
  spend('hitch', 30, () => {
    profiler.enabled = false;
  });
  frame(5000);
  outer.begin();
  profiler.enabled = true;
  outer.end();
  frame(1);
  frame(10);
  expect(profiler.report().frames).toMatchObject({ count: 4, max: 30, mean: 50 / 3 });
  expect(() => outer.end()).toThrow('without a begin()');
});

test('zones outside any frame are in the trace, after disposal too', () => {
  const source = new ManualClock();
  const profiler = new Profiler({ source });
  profiler.zone('load').measure(() => source.advance(3));
  expect(slicesOf(profiler)).toMatchObject([{ name: 'load', dur: 3000 }]);
  profiler[Symbol.dispose]();
  expect([profiler.enabled, profiler.report().zones, slicesOf(profiler).length]).toEqual([false, [], 1]);
});

test('reset forgets the frames and keeps the zones', () => {
  const { profiler, frame } = rig();
  frame(900);
  profiler.reset();
  expect([profiler.last, profiler.zone('work').last, slicesOf(profiler)]).toEqual([0, 0, []]);
  frame(10);
  expect(profiler.report()).toMatchObject({ frames: { count: 1 }, slowest: [{ index: 1, time: 10 }] });
});

test('the table has a line for each zone, whatever its name', () => {
  const { profiler, spend } = rig({ slowest: 0 });
  for (const name of AWKWARD_NAMES) spend(name, 1);
  profiler.frame();
  const lines = profiler.toTable().split('\n');
  expect(lines).toHaveLength(4 + AWKWARD_NAMES.length);
  expect(lines.join('')).not.toMatch(/[\p{Cc}\u2028\u202e]/u);
  expect(lines.join('')).toContain('1.000  \\u001b[2J\\u009b\\u202e');
});

test.each([
  [() => new Profiler({ frames: 0 }), RangeError, /frames .* got 0/],
  [() => new Profiler({ frames: 100_001 }), RangeError, /frames .* to 100000/],
  [() => new Profiler({ spans: Infinity }), RangeError, /spans .* got Infinity/],
  [() => new Profiler({ slowest: '3' }), TypeError, /slowest .* got "3"/],
  [() => new Profiler({ name: 1 }), TypeError, /name/],
  [() => new Profiler({ enabled: 1 }), TypeError, /enabled/],
  [() => new Profiler({ source: {} }), TypeError, /source/],
  [() => new Profiler({ frame: 60 }), TypeError, /Unknown option "frame"/],
  [(profiler) => profiler.zone(), TypeError, /name .* got undefined/],
  [(profiler) => profiler.zone('new', { budget: -1 }), RangeError, /budget .* got -1/],
  [(profiler) => profiler.zone('old').measure(3), TypeError, /fn/],
  [(profiler) => Object.assign(profiler.zone('old'), { budget: NaN }), RangeError, /budget/],
  [(profiler) => profiler.frame(16.7), RangeError, /missed .* got 16.7/],
  [(profiler) => profiler.onOverBudget(), TypeError, /listener/],
  [(profiler) => profiler.readFrameTimes([]), TypeError, /target .* got an array/],
])('bad input %# is refused and changes nothing', (act, type, message) => {
  const { profiler } = rig();
  profiler.zone('old');
  const before = profiler.report();
  expect(() => act(profiler)).toThrow(type);
  expect(() => act(profiler)).toThrow(message);
  expect(profiler.report()).toEqual(before);
});
