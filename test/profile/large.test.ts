import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/bundle.js';
import { root } from '../support/run-node.js';
import { rig } from './rig.js';

const folder = scratchFolder();

/** Runs Node with a heap of 1 GB, and throws if it fails. */
const run = (...args) =>
  execFileSync(process.execPath, ['--max-old-space-size=1024', ...args], {
    cwd: root,
    encoding: 'utf8',
    stdio: 'pipe',
  });
const runModule = (code) => run('--input-type=module', '-e', code);

/** Code that runs 300 zones in each frame. Zone n is at its worst in frame 7n. */
const fill = (frames) => `
  import { writeFileSync } from 'node:fs';
  import { ManualClock, Profiler } from 'tickwright';
  const source = new ManualClock();
  const profiler = new Profiler({ source, frames: 100_000, spans: 1_000_000, slowest: 100 });
  const zones = Array.from({ length: 300 }, (_, n) => profiler.zone('zone ' + n));
  profiler.frame();
  for (let frame = 0; frame < ${frames}; frame++) {
    zones.forEach((zone, n) => {
      zone.begin();
      source.advance(frame === 7 * n ? 0.5 : 0.01 + ((frame + n) % 13) / 700);
      zone.end();
    });
    profiler.frame();
  }`;

test('the largest profile gives a page under 30 MB in a 1 GB heap, and its capture is refused', {
  tags: ['heavy', 'limits'],
}, () => {
  const printed = runModule(
    `${fill(100_000)}
    const html = profiler.toHtml();
    const { report, worst, frames } = JSON.parse(html.match(/id="data">(.*?)<\\/script>/)[1]);
    const exact = report.zones.filter(({ name, count, max }, id) =>
      worst[id] === 7 * name.slice(5) && count === 100_000 && Math.abs(max - 0.5) < 1e-9 &&
      frames[worst[id]].zones.some((row) => row[0] === id && row[2] === 0.5));
    console.log(Buffer.byteLength(html) < 30e6, exact.length);
    try { profiler.capture() } catch (error) { console.log(String(error)) }`,
  );
  expect(printed).toMatch(/^true 300\nRangeError: The capture .* Lower the profiler's frames/);
});

test('a large capture is given, and the command makes a page under 30 MB from it', {
  tags: ['heavy', 'limits'],
}, () => {
  const [capture, html] = ['large.json', 'large.html'].map((name) => join(folder, name));
  runModule(`${fill(8000)} writeFileSync(${JSON.stringify(capture)}, JSON.stringify(profiler.capture()));`);
  run('dist/cli/main.js', 'report', capture, '--html', html);
  expect(statSync(capture).size).toBeGreaterThan(100e6);
  expect(statSync(html).size).toBeLessThan(30e6);
});

test('a trace that is too long for JSON is refused', () => {
  const { profiler, frame } = rig();
  const name = 'x'.repeat(1e6);
  for (let index = 0; index < 600; index++) frame(1, name);
  expect(() => profiler.toTrace()).toThrow(RangeError);
  expect(() => profiler.toTrace()).toThrow(/^The trace .* Lower the profiler's frames/);
});

test('a frame with very many spans keeps its longest ones, and its exact totals', () => {
  const { profiler, spend } = rig({ slowest: 100 });
  spend('parent', 0, () => {
    for (let span = 0; span < 40_000; span++) spend('child', span === 5 ? 8 : 0.25);
  });
  profiler.frame();
  const { zones, boxes, omitted } = JSON.parse(/id="data">(.*?)<\/script>/.exec(profiler.toHtml())[1])
    .frames[0];
  expect([boxes[0].length, omitted, zones[0]]).toEqual([30_000, 10_001, [0, 10_007.75, 10_007.75]]);
  expect(boxes[0].slice(0, 2).map(([, depth, , time]) => [depth, time])).toEqual([
    [0, 10_007.75],
    [1, 8],
  ]);
});

test('very many long names of every kind give a page under 30 MB', { tags: ['heavy', 'limits'] }, () => {
  const printed = runModule(`
    import { GameLoop, ManualClock, Profiler } from 'tickwright';
    const source = new ManualClock();
    const nameOf = (kind, n) => kind + '<物'.repeat(500) + n;
    const profiler = new Profiler({ source, frames: 100_000, spans: 1_000_000, slowest: 100, name: '<'.repeat(6e6) });
    const loop = new GameLoop({ source, profiler });
    const zones = Array.from({ length: 600 }, (_, n) => profiler.zone(nameOf('zone', n)));
    for (let n = 0; n < 210; n++) profiler.counter(nameOf('counter', n)).set(Math.PI * n);
    for (let frame = 0; frame < 20_000; frame++) {
      loop.tick(source.now());
      if (frame < 10_000) profiler.beginAsync(nameOf('running', frame));
      if (frame === 19_000) for (let n = 0; n < 300; n++) loop.clock.child({ name: nameOf('room', n) }).after(1, () => source.advance(0.01));
      const span = frame >= 10_000 && profiler.beginAsync(nameOf('query', frame));
      for (let n = 0; n < (frame % 200 === 0 ? 6000 : 3); n++) zones[(frame + n) % 600].measure(() => source.advance(1 / 7));
      if (span) span.end();
    }
    const html = profiler.toHtml();
    const { async, omitted, slowest } = JSON.parse(html.match(/id="data">(.*?)<\\/script>/)[1]);
    console.log(Buffer.byteLength(html), async.length, slowest.length, omitted.counters);`);
  const [bytes, ...counts] = printed.split(' ').map(Number);
  expect(bytes).toBeLessThan(30e6);
  expect(counts).toEqual([20_000, 100, 10]);
});
