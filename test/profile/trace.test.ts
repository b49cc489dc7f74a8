import { readFileSync } from 'node:fs';
import * as engine from '@paulirish/trace_engine';
import { beforeAll, expect, test, vi } from 'vitest';
import { mergeTraces, Profiler, timeOrigin } from '../../lib/index.js';
import { recorderOf } from '../../lib/profile/profiler.js';
import { AWKWARD_NAMES, rig } from './rig.js';

// The parser is written for a browser, and makes one of these as it starts.
beforeAll(() => vi.stubGlobal('DOMRect', class {}));

/** Each thread's name and tree of slices, as DevTools would draw them. */
async function parse(trace) {
  const model = engine.TraceModel.Model.createWithAllHandlers();
  await model.parse(JSON.parse(trace).traceEvents);
  const branch = ({ entry, children }) => [entry.name, entry.dur / 1000, ...children.map(branch)];
  return engine.Handlers.Threads.threadsInTrace(model.parsedTrace().data).map(({ name, tree }) => [
    name,
    ...[...tree.roots].map(branch),
  ]);
}

test('DevTools nests zones in frames, even those with the same start and end', async () => {
  const { profiler, spend } = rig();
  spend('outer', 0, () => spend('inner', 2));
  profiler.frame();
  spend('across', 1, () => {
    profiler.frame();
    spend('inner', 3);
  });
  profiler.frame();
  expect(await parse(profiler.toTrace())).toEqual([
    [
      'main',
      ['frame', 2, ['outer', 2, ['inner', 2]]],
      ['frame', 1, ['across', 1]],
      ['frame', 3, ['across', 3, ['inner', 3]]],
    ],
  ]);
});

test('rounding loses no slice after a month of uptime', async () => {
  const { profiler, spend, source } = rig({ frames: 200, slowest: 0 });
  source.advance(30 * 86_400_000);
  profiler.frame();
  for (let frame = 0; frame < 200; frame++) {
    spend('outer', 1 / 3, () => spend('inner', frame / 7 + 0.1));
    profiler.frame();
  }
  const [[, ...frames]] = await parse(profiler.toTrace());
  expect(frames.map((frame) => frame[2][2][0])).toEqual(Array(200).fill('inner'));
});

test('names stay text', async () => {
  const { profiler, spend } = rig({ name: AWKWARD_NAMES[3] });
  for (const name of AWKWARD_NAMES) spend(name, 1);
  expect(await parse(profiler.toTrace())).toEqual([
    [AWKWARD_NAMES[3], ...AWKWARD_NAMES.map((name) => [name, 1])],
  ]);
});

test('merged traces keep a track each, and can be merged again', async () => {
  const [a, b, c] = ['main', 'worker', 'worker'].map((name, index) => {
    const { profiler, spend } = rig({ name });
    spend('job', index + 1);
    return profiler.toTrace();
  });
  expect(await parse(mergeTraces([mergeTraces([a, b]), c]))).toEqual([
    ['main', ['job', 1]],
    ['worker', ['job', 2]],
    ['worker', ['job', 3]],
  ]);
});

test('other threads join a trace until they are removed', async () => {
  const main = rig();
  main.spend('wait', 1);
  const { otherThreads } = recorderOf(main.profiler);
  otherThreads.add(() => [{ name: 'worker', spans: [{ name: 'job', start: 0, end: 2 }] }]);
  expect((await parse(main.profiler.toTrace()))[1]).toEqual(['worker', ['job', 2]]);
  otherThreads.clear();
  expect(await parse(main.profiler.toTrace())).toHaveLength(1);
});

test.each([['{'], ['{}'], ['null'], ['{"traceEvents":[null]}'], [undefined]])('%s is no trace', (bad) => {
  expect(() => mergeTraces([rig().profiler.toTrace(), bad])).toThrow(
    /traces\[1\] must be a string from toTrace/,
  );
  expect(() => mergeTraces(bad)).toThrow(/traces must be an array/);
});

/** A trace with one span from 0 to 1 ms, from a process with this origin. */
function traceFrom(origin, clockDrift = 0) {
  const { profiler, spend } = rig();
  spend('job', 1);
  return JSON.stringify({ ...JSON.parse(profiler.toTrace()), otherData: { timeOrigin: origin, clockDrift } });
}

const startsIn = (trace) =>
  JSON.parse(trace).traceEvents.flatMap(({ cat, ts }) => (cat === 'zone' ? ts / 1000 : []));

test('a trace on the global clock has its time origin, and no other trace has one', () => {
  expect(JSON.parse(new Profiler().toTrace()).otherData.timeOrigin).toBe(timeOrigin);
  expect(JSON.parse(rig().profiler.toTrace())).not.toHaveProperty('otherData');
});

test('merging lines up processes by origin and drift, in one step or in two', () => {
  const [a, b, c] = [traceFrom(1.7e12 + 3000), traceFrom(1.7e12), traceFrom(1.7e12 + 500, 2.5)];
  expect(startsIn(mergeTraces([a, b, c]))).toEqual([3000, 0, 502.5]);
  expect(startsIn(mergeTraces([mergeTraces([a, c]), b]))).toEqual([3000, 502.5, 0]);
});

test('threads of one process stay together, whenever their traces were taken', () => {
  expect(startsIn(mergeTraces([traceFrom(1.7e12, 1), traceFrom(1.7e12 + 0.002, 40)]))).toEqual([0, 0]);
});

test('a trace of release 0.1.0 merges, and keeps its times', async () => {
  const released = readFileSync(new URL('fixtures/release-0.1.0.trace', import.meta.url), 'utf8');
  const merged = mergeTraces([traceFrom(1.7e12 + 7), released, traceFrom(1.7e12)]);
  expect(startsIn(merged)).toEqual([7, 5, 0]);
  expect(await parse(merged)).toContainEqual(['old', ['frame', 7, ['physics', 2]]]);
});
