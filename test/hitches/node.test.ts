import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { watchHitches } from '../../lib/hitches/index.js';
import { ManualClock, Profiler } from '../../lib/index.js';
import { bundlers, copyPackage, scratchFolder } from '../support/bundle.js';
import { runNode } from '../support/run-node.js';

const scratch = scratchFolder();
copyPackage(scratch);

const IMPORTS = `
  import * as library from 'tickwright';
  import { watchHitches } from 'tickwright/hitches';
  import { hitchChecks, plantedHitch } from './test/fixtures/hitch-checks.mjs';`;

const run = (code, flags = [], env = {}) =>
  runNode([...flags, '--input-type=module', '-e', IMPORTS + code], env);

function check(args, flags = [], env = {}) {
  const { status, stdout, stderr } = run(
    `console.log(JSON.stringify(await hitchChecks(library, watchHitches, ${args})))`,
    flags,
    env,
  );
  expect([status, flags.length > 0 ? '' : stderr]).toEqual([0, '']);
  const result = JSON.parse(stdout);
  return { ...result, names: result.functions.map(({ name }) => name) };
}

test.each([
  ['run', 'auto'],
  ['runSync', 'auto'],
  ['runSync', 'js'],
])('under %s on backend %s it names a function that has no zone', (driver, backend) => {
  const { functions, names, table, trace } = check(`(loop) => loop.${driver}()`, [], {
    TICKWRIGHT_BACKEND: backend,
  });
  const planted = functions.find(({ name }) => name === 'plantedHitch');
  expect(planted).toEqual({
    name: 'plantedHitch',
    url: expect.stringMatching(/hitch-checks\.mjs$/),
    line: 4,
    column: 29,
    time: expect.any(Number),
  });
  expect(names).toContain('update');
  expect(functions.map(({ time }) => time)).toEqual(functions.map(({ time }) => time).sort((a, b) => b - a));
  expect(functions.filter(({ url }) => /\/dist\/|^node:internal/.test(url))).toEqual([]);
  expect(table).toContain('plantedHitch');
  expect(JSON.parse(trace).traceEvents).toContainEqual(
    expect.objectContaining({ cat: 'function', name: 'plantedHitch' }),
  );
});

test('it names a handler that holds the thread between two frames', () => {
  const { names } = check(
    '(loop) => loop.run(), () => queueMicrotask(function onMessage() { plantedHitch(400); })',
  );
  expect(names).toEqual(expect.arrayContaining(['onMessage', 'plantedHitch']));
});

const timeOf = (functions, wanted) => functions.find(({ name }) => name === wanted)?.time ?? 0;

function printed(code, flags = []) {
  const { status, stdout, stderr } = run(code, flags);
  expect([status, stderr]).toEqual([0, '']);
  return JSON.parse(stdout);
}

test.each([
  ['JSON.parse', 'for (const end = Date.now() + 300; Date.now() < end; ) JSON.parse(text)'],
  ['execFileSync', "execFileSync(process.execPath, ['-e', 'setTimeout(() => {}, 300)'])"],
  ['sleepSync', 'library.sleepSync(300)'],
  ['its own code', 'plantedHitch(301)'],
])('a function that is in %s gets the whole time, and is in the report at once', (_, call) => {
  const functions = printed(`
    import { execFileSync } from 'node:child_process';
    const text = JSON.stringify(Array.from({ length: 200_000 }, (_, id) => ({ id, name: 'n' + id })));
    const profiler = new library.Profiler();
    await watchHitches(profiler, { after: 100 });
    const loop = new library.GameLoop({ profiler });
    loop.clock.after(30, function loadLevel() { ${call}; });
    loop.clock.after(100, () => loop.stop());
    loop.runSync();
    console.log(JSON.stringify(profiler.report().slowest.flatMap(({ functions }) => functions)));`);
  expect(timeOf(functions, 'loadLevel')).toBeGreaterThan(250);
});

test('functions on one line are told apart, and code from eval is named', () => {
  const { functions } = check(`(loop) => loop.run(), () => {
    for (const each of [() => plantedHitch(150), () => plantedHitch(150)]) each();
    (0, eval)('(function fromMod(work) { work(150); })\\n//# sourceURL=mod.js')(plantedHitch);
  }`);
  const arrows = functions.filter(({ url, line }) => url.includes('[eval') && line === 5);
  expect(new Set(arrows.map(({ column }) => column)).size).toBe(2);
  expect(functions).toContainEqual(expect.objectContaining({ name: 'fromMod', url: 'mod.js', line: 1 }));
});

test.each([
  [
    'a GameLoop',
    'const loop = new GameLoop({ fps: 2, profiler }); loop.onFrameEnd(() => step() || loop.stop()); loop.runSync()',
  ],
  [
    'a FrameLimiter',
    'const limiter = new FrameLimiter({ fps: 2 }); do { limiter.waitSync(); profiler.frame(); } while (step())',
  ],
])(
  "in a minified bundle in a folder called hitches, a sleepSync is named and %s's wait is not",
  async (_, drive) => {
    const code = `
    import { FrameLimiter, GameLoop, Profiler, sleepSync } from 'tickwright';
    import { watchHitches } from 'tickwright/hitches';
    const profiler = new Profiler();
    await watchHitches(profiler);
    let frames = 0;
    const game = { load() { sleepSync(600); }, play() { ${drive}; } };
    const step = () => (++frames === 2 && game.load(), frames < 4);
    game.play();
    console.log(JSON.stringify(profiler.report().slowest.flatMap(({ functions }) => functions)));`;
    mkdirSync(join(scratch, 'hitches'), { recursive: true });
    writeFileSync(join(scratch, 'hitches/index.mjs'), await bundlers.esbuild(scratch, code, { node: true }));
    const { stdout, stderr } = runNode([join(scratch, 'hitches/index.mjs')], { TICKWRIGHT_BACKEND: 'js' });
    expect(stderr.slice(-1000)).toBe('');
    const functions = JSON.parse(stdout);
    expect(timeOf(functions, 'load')).toBeGreaterThan(500);
    expect(functions.filter(({ name }) => name === 'sleepSync').map(({ time }) => time)).toEqual([
      expect.toSatisfy((time) => time <= timeOf(functions, 'load')),
    ]);
  },
);

const gapsWith = (driver, action) =>
  printed(`
    const profiler = new library.Profiler({ slowest: 100 });
    await watchHitches(profiler, { after: 200 });
    const loop = new library.GameLoop({ fps: 2, maxGap: 600, profiler });
    loop.onFrameEnd(({ index }) => { if (index === 0) { ${action} } if (index === 2) loop.stop(); });
    await loop.${driver}();
    const { frames, slowest } = profiler.capture();
    const sampled = (list) => list.filter(({ gap }) => gap).map(({ start, work, samples }) => samples.some(({ end }) => end > start + work + 1));
    console.log(JSON.stringify({ frames: sampled(frames), slowest: sampled(slowest) }));`);

test.skipIf(process.platform === 'win32').each(['run', 'runSync'])(
  'under %s, a process that is stopped while idle gives no sample',
  (driver) => {
    const stop = `process.getBuiltinModule('child_process').spawn('sh', ['-c', 'sleep 0.2; kill -STOP $PPID; sleep 1.5; kill -CONT $PPID'])`;
    expect(gapsWith(driver, stop).frames).toEqual([false]);
  },
);

test('a gap that a blocking call made is a slow frame', () => {
  expect(gapsWith('run', 'setTimeout(() => library.sleepSync(1500))').slowest).toEqual([true]);
});

test("the profiler's signals end no sleep early, and no timeout of a script is lost", () => {
  const result = printed(`
    import { runInThisContext } from 'node:vm';
    const profiler = new library.Profiler();
    await watchHitches(profiler, { after: 1 });
    let [early, stopped] = [0, 0];
    for (let round = 0; round < 20; round++) {
      profiler.frame();
      for (const sleep of [library.sleepUntil, library.sleepUntilSync]) {
        const deadline = library.now() + 13;
        await sleep(deadline, round % 2 ? { maxSpin: 0 } : {});
        if (library.now() < deadline) early++;
      }
      try { runInThisContext('for (;;);', { timeout: 20 }); } catch ({ stack }) { if (typeof stack === 'string') stopped++; }
    }
    console.log(JSON.stringify({ early, stopped }));`);
  expect(result).toEqual({ early: 0, stopped: 20 });
});

test('it works beside another profiler, which gets its own profile', () => {
  const names = printed(`
    import { Session } from 'node:inspector/promises';
    const session = new Session();
    session.connect();
    await session.post('Profiler.enable');
    await session.post('Profiler.start');
    const { functions } = await hitchChecks(library, watchHitches, (loop) => loop.run());
    const { profile } = await session.post('Profiler.stop');
    console.log(JSON.stringify([functions.map(({ name }) => name), profile.nodes.map(({ callFrame }) => callFrame.functionName)]));`);
  expect(names).toEqual(Array(2).fill(expect.arrayContaining(['plantedHitch'])));
});

const hasPrivateProfiles = process.getBuiltinModule('v8').startCpuProfile?.length > 0;

test('another inspector session gets no profile while there is no hitch', () => {
  const heard = printed(`
    import { Session } from 'node:inspector';
    const profiler = new library.Profiler();
    await watchHitches(profiler, { after: 60_000 });
    const session = new Session();
    let heard = 0;
    session.connect();
    session.post('Profiler.enable');
    session.on('Profiler.consoleProfileStarted', () => heard++);
    const loop = new library.GameLoop({ profiler });
    loop.clock.after(1500, () => loop.stop());
    await loop.run();
    profiler.report();
    console.log(heard);`);
  expect(heard).toBe(0);
});

test('quotes and backslashes in the name and the path of a function stay as they are', () => {
  const [name, path] = ['say "hi"\\é', 'mod\\repo\\bin\\test.js'];
  const code = `({ ${JSON.stringify(name)}(work) { work(300); } })`;
  const { functions } = check(`(loop) => loop.run(), () => Object.values(
    process.getBuiltinModule('vm').runInThisContext(${JSON.stringify(code)}, ${JSON.stringify(path)}))[0](plantedHitch)`);
  expect(functions).toContainEqual(expect.objectContaining({ name, url: path }));
});

test('twelve watches print nothing, and each outlives the others', () => {
  const named = printed(`
    const profilers = Array.from({ length: 12 }, () => new library.Profiler());
    const watches = await Promise.all(profilers.map((profiler) => watchHitches(profiler)));
    for (const profiler of profilers) profiler.frame();
    plantedHitch(200);
    await watches[0].dispose();
    console.log(JSON.stringify(profilers.map((profiler) => (profiler.frame(), profiler.toTable().includes('plantedHitch')))));`);
  expect(named).toEqual(Array(12).fill(true));
});

test.skipIf(hasPrivateProfiles)('under the permission model it rejects with the reason', () => {
  const flag = process.version.startsWith('v20.') ? '--experimental-permission' : '--permission';
  const { status, stdout } = run(
    'await watchHitches(new library.Profiler()).catch(({ message }) => console.log(message))',
    [flag, '--allow-fs-read=*', '--allow-worker'],
    { TICKWRIGHT_BACKEND: 'js' },
  );
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/^Cannot watch for hitches: Node's permission model/),
  ]);
});

test('a hitch that overflows the stack does not end the process or the watch', () => {
  const { names } = check(`(loop) => loop.runSync(), () => {
    const recurse = () => { try { recurse(); } catch { plantedHitch(0); } };
    for (const end = Date.now() + 300; Date.now() < end; ) recurse();
    (function afterwards() { plantedHitch(1500); })();
  }`);
  expect(names).toContain('afterwards');
});

test('it works beside --inspect', () => {
  expect(check('(loop) => loop.run()', ['--inspect=127.0.0.1:0']).names).toContain('plantedHitch');
});

test.each([
  ['by itself', '', 0],
  ['through process.exit()', 'process.exit(3)', 3],
])('a process that ends %s in a hitch prints nothing, and has opened no port', (_, end, code) => {
  const { status, stdout, stderr } = run(`
    const profiler = new library.Profiler();
    await watchHitches(profiler, { after: 1 });
    profiler.frame();
    plantedHitch(100);
    console.log(process.getBuiltinModule('inspector').url(), Error.stackTraceLimit, typeof new Error().stack);
    ${end}`);
  expect([status, stdout, stderr]).toEqual([code, 'undefined 10 string\n', '']);
});

test('a profiler has one watch at a time, which ends with the profiler', () => {
  const { stdout, stderr } = run(`
    const profiler = new library.Profiler();
    const listeners = process.listenerCount('exit');
    const [first, second] = await Promise.allSettled([watchHitches(profiler), watchHitches(profiler)]);
    await Promise.all([first.value.dispose(), first.value.dispose()]);
    await watchHitches(profiler);
    profiler.dispose();
    console.log(second.reason.message, process.listenerCount('exit') - listeners);`);
  expect(stdout + stderr).toBe('This profiler is already watched 0\n');
});

test('it works in a worker thread, which may be terminated while it is watched', () => {
  const names = printed(`
    const code = \`import * as library from '\${import.meta.resolve('tickwright')}';
      import { watchHitches } from '\${import.meta.resolve('tickwright/hitches')}';
      import { hitchChecks } from '\${import.meta.resolve('./test/fixtures/hitch-checks.mjs')}';
      await watchHitches(new library.Profiler());
      const { functions } = await hitchChecks(library, watchHitches, (loop) => loop.runSync());
      process.getBuiltinModule('worker_threads').parentPort.postMessage(functions.map(({ name }) => name));
      for (;;);\`;
    const { Worker } = process.getBuiltinModule('worker_threads');
    const worker = new Worker(new URL('data:text/javascript,' + encodeURIComponent(code)));
    worker.on('message', (names) => worker.terminate().then(() => console.log(JSON.stringify(names))));`);
  expect(names).toContain('plantedHitch');
});

test('bad arguments are refused', async () => {
  const profiler = new Profiler({ enabled: false });
  await expect(watchHitches({})).rejects.toThrow(/profiler must be a Profiler/);
  await expect(watchHitches(profiler, { after: 0 })).rejects.toThrow(
    /after must be a number from 1 to 60000/,
  );
  await expect(watchHitches(profiler, { afer: 5 })).rejects.toThrow(/Unknown option "afer"/);
  await expect(watchHitches(new Profiler({ source: new ManualClock() }))).rejects.toThrow(/globalClock/);
});
