import { setImmediate } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { now, Profiler } from '../../lib/index.js';
import { watchCollections } from '../../lib/platform/collections.js';
import { isCollected } from '../support/collect.js';
import { runModule } from '../support/run-node.js';
import { rig, slicesOf } from './rig.js';

const PATIENT = { timeout: 20_000 };

test('a collection shows in its zone and its frame, after the window has moved on too', async () => {
  const profiler = new Profiler({ frames: 1, slowest: 100 });
  const manual = rig().profiler;
  profiler.frame();
  profiler.zone('churn').measure(() => globalThis.gc());
  profiler.frame();
  await vi.waitFor(() => expect(profiler.report().gc.count).toBeGreaterThan(0), PATIENT);
  profiler.frame();

  const [zone] = slicesOf(profiler);
  const middles = slicesOf(profiler, 'gc')
    .filter(({ name }) => name === 'major GC')
    .map(({ ts, dur }) => ts + dur / 2);
  expect(middles.some((ts) => ts > zone.ts && ts < zone.ts + zone.dur)).toBe(true);
  expect(profiler.report().slowest.find(({ index }) => index === 0).gc).toBeGreaterThan(0);
  expect(profiler.toHtml()).toContain('major GC');
  expect(slicesOf(manual, 'gc')).toEqual([]);
});

test('disabling right after a collection keeps it, and hears of no later one', async () => {
  const profiler = new Profiler();
  const majors = () => slicesOf(profiler, 'gc').filter(({ name }) => name === 'major GC').length;
  profiler.frame();
  profiler.zone('churn').measure(() => globalThis.gc());
  profiler.enabled = false;
  await setImmediate();
  const kept = majors();
  globalThis.gc();
  await setImmediate();
  expect(kept).toBeGreaterThan(0);
  expect(majors()).toBe(kept);
});

test('the watch pauses while the event loop is blocked for long, and then resumes', async () => {
  const inbox = [];
  const heard = () => inbox.filter(({ name }) => name === 'major GC').map(({ start }) => start);
  const watch = watchCollections(now, inbox);
  watch.listen();
  watch.check(0);
  watch.check(60_000);
  const paused = now();
  globalThis.gc();
  await setImmediate();
  const resumed = now();
  globalThis.gc();
  await vi.waitFor(() => expect(heard().at(-1)).toBeGreaterThan(resumed - 1), PATIENT);
  watch.windDown();
  expect(heard().filter((start) => start > paused && start < resumed - 1)).toEqual([]);
});

test('a profiler that was never disposed keeps neither its memory nor the process', async () => {
  const openZone = () => {
    const zone = new Profiler().zone('zone');
    zone.begin();
    return new WeakRef(zone.totals);
  };
  const reference = openZone();
  expect(await isCollected(reference)).toBe(true);
  expect(runModule("import { Profiler } from 'tickwright'; new Profiler().frame(); console.log('end')")).toBe(
    'end',
  );
});
