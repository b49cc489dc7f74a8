import { GameClock, Profiler } from 'tickwright';
import { measureZone, ThreadSystem } from 'tickwright/workers';
import { expect, test } from 'vitest';
import { pushSpan, readSpans, spanRing } from '../../lib/workers/profiler-tracks.js';
import { blockUntil, ints, meet, module, occupy, poolOf } from './rig.js';

/** Each track's zones, by its name. */
function tracksOf(profiler, view = (event) => event.name) {
  const events = JSON.parse(profiler.toTrace()).traceEvents;
  const zonesOf = (tid) => events.filter((event) => event.tid === tid && event.cat === 'zone').map(view);
  const threads = events.filter(({ name }) => name === 'thread_name');
  return Object.fromEntries(threads.map(({ tid, args }) => [args.name, zonesOf(tid)]));
}

test("a fork shows on every thread's track, inside the caller's zone", async () => {
  const profiler = new Profiler();
  meet(await poolOf(2, { profiler }));
  const zones = ['meet', 'inner'];
  expect(tracksOf(profiler)).toEqual({ main: zones, 'worker 1': zones, 'worker 2': zones });
  const { main, 'worker 1': worker } = tracksOf(profiler, (event) => event);
  // The threads' clocks agree to some microseconds.
  expect(worker[0].ts).toBeGreaterThan(main[0].ts - 500);
  expect(worker[0].ts + worker[0].dur).toBeLessThan(main[0].ts + main[0].dur + 500);
});

test('a track can be read while its thread is busy, and outlasts a death and the pool', async () => {
  const profiler = new Profiler();
  const pool = await poolOf(1, { profiler });
  await pool.submit('zoned', '"</script>\n');
  const { job, release } = occupy(pool, 'exit');
  expect(tracksOf(profiler)['worker 1']).toEqual(['zoned', '"</script>\n']);
  release();
  await expect(job).rejects.toThrow('A thread died');
  await pool.submit('echo');
  await pool.close();
  expect(tracksOf(profiler)['worker 1']).toEqual(['zoned', '"</script>\n', 'echo']);
});

test("threads follow the profiler's switch and its window", async () => {
  const profiler = new Profiler({ frames: 1, slowest: 0 });
  const pool = await poolOf(1, { profiler });
  for (const name of ['old', 'recent']) {
    await pool.submit('zoned', name);
    await pool.submit('later');
    profiler.frame();
  }
  expect(tracksOf(profiler)['worker 1']).toContain('recent');
  expect(tracksOf(profiler)['worker 1']).not.toContain('old');
  profiler.enabled = false;
  await pool.submit('echo');
  expect(tracksOf(profiler)['worker 1']).not.toContain('echo');
});

test('with no threads, the zones are those of the caller', async () => {
  const profiler = new Profiler();
  (await poolOf(0, { profiler })).submit('zoned', 'inner');
  expect(measureZone('outside', () => 1)).toBe(1);
  expect(tracksOf(profiler)).toEqual({ main: ['zoned', 'inner'] });
  expect(() => measureZone('name')).toThrow('fn must be a function');
});

test('a system has a track with its steps', async () => {
  const [profiler, clock] = [new Profiler(), new GameClock()];
  const state = { position: ints(), cells: ints() };
  const system = await ThreadSystem.create({
    module,
    name: 'fall',
    hz: 100,
    clock,
    state,
    maxLead: 0,
    profiler,
  });
  clock.advance(30);
  blockUntil(() => system.read().steps === 3);
  await system.close();
  expect(tracksOf(profiler).fall).toEqual(['load', 'fall', 'fall', 'fall']);
});

test('a full ring keeps the latest spans, and cuts long names', () => {
  const spans = spanRing(ints(1));
  for (let at = 0; at < 40_000; at++)
    pushSpan(spans, { name: String(at).padEnd(80, '.'), start: at, end: at + 1 });
  const read = readSpans(structuredClone(spans));
  expect(read).toHaveLength(16_383);
  expect(read[0].start).toBe(40_000 - 16_383);
  expect(read.at(-1)).toEqual({ name: '39999'.padEnd(55, '.'), start: 39_999, end: 40_000 });
});
