import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { copyPackage, scratchFolder } from '../support/bundle.js';
import { needProgram, needTool, run } from './support.js';

const CHECKS = 'test/fixtures/runtime-checks.mjs';
const STAYS_LOADED = 'test/platform/stays-loaded.mjs';
const PRIORITY = 'test/fixtures/windows-priority.mjs';
const PRIORITY_LIBRARY = 'test/fixtures/thread-priority.c';
const scratch = scratchFolder();
// With no build/ folder, so that only a prebuild can load.
const folder = copyPackage(scratch, 'prebuilds', CHECKS, STAYS_LOADED, PRIORITY, PRIORITY_LIBRARY);

function expectToPass(command, env = {}) {
  for (const kind of ['native', 'js']) {
    expect(
      run([...command, CHECKS], folder, { ...env, DO_NOT_TRACK: '1', TICKWRIGHT_BACKEND: kind }),
    ).toContain(`ok ${kind} `);
  }
}

test('this Node', () => expectToPass([process.execPath]));

test.for(['node22', 'node24', 'bun'])('%s', (name, context) => expectToPass([needTool(context, name)]));

test('deno', (context) =>
  expectToPass([needTool(context, 'deno'), 'run', '--allow-all'], { DENO_NO_UPDATE_CHECK: '1' }));

test.for<[string[], RegExp]>([
  [[], /^Deno does not permit the addon; run it with --allow-ffi and --allow-read=/],
  [['--allow-read'], /^Deno does not permit/],
  [['--allow-ffi'], /^Deno does not permit/],
  [['--allow-ffi', `--allow-read=${folder}`], /^native/],
  [['--allow-env=TICKWRIGHT_COUNTER'], /^Deno does not permit/],
  [['--allow-env=TICKWRIGHT_BACKEND'], /^TICKWRIGHT_BACKEND is "js"/],
])('deno with the permissions %j', ([flags, expected], context) => {
  const code = `import { backend, sleep } from './dist/index.js'; await sleep(1); console.log(backend.reason ?? backend.kind)`;
  writeFileSync(join(folder, 'backend.mjs'), code);
  const env = { DENO_NO_UPDATE_CHECK: '1', TICKWRIGHT_BACKEND: 'js' };
  expect(run([needTool(context, 'deno'), 'run', ...flags, 'backend.mjs'], folder, env)).toMatch(expected);
});

test('the prebuild stays loaded after the last worker that used it', () => {
  expect(run([process.execPath, STAYS_LOADED], folder)).toBe('true\n');
});

test('Electron as Node', (context) =>
  expectToPass([needTool(context, 'electron')], { ELECTRON_RUN_AS_NODE: '1' }));

test('arm64 Node in qemu', { tags: 'emulated' }, (context) => {
  expectToPass([
    needProgram(context, 'qemu-aarch64'),
    '-L',
    '/usr/aarch64-linux-gnu',
    needTool(context, 'node-arm64'),
  ]);
});

test.for(['node.exe', 'electron.exe'])(
  'Windows Node in Wine, named %s',
  { tags: 'emulated' },
  (name, context) => {
    const wine = needProgram(context, 'wine');
    const node = needTool(context, 'node-windows');
    const host = join(scratch, 'windows', name);
    const env = {
      WINEPREFIX: join(dirname(node), '../wine'),
      WINEDEBUG: '-all',
      WINEDLLOVERRIDES: 'mscoree,mshtml=',
    };
    cpSync(node, host);
    // Node under Wine cannot write to a pipe.
    const inWine = (args, more) =>
      run(
        ['sh', '-c', '"$@" >wine.log 2>&1 </dev/null || { cat wine.log; exit 1; }', 'sh', wine, ...args],
        folder,
        { ...env, ...more },
      );
    inWine(['winecfg', '-v', 'win10']);
    const log = () => readFileSync(join(folder, 'wine.log'), 'utf8');
    for (const [kind, counter] of [
      ['native', 'QueryPerformanceCounter'],
      ['js', 'process.hrtime'],
    ]) {
      inWine([host, CHECKS], { TICKWRIGHT_BACKEND: kind });
      expect(log()).toContain(`ok ${kind} ${counter}`);
    }
    inWine([host, STAYS_LOADED], {});
    expect(log()).toMatch(/^true/);
    // The timer is set for at most a second at a time.
    const long = `const { now, sleep } = require('./dist/index.js'), start = now();
    sleep(2300).then(() => console.log(now() - start >= 2300))`;
    inWine([host, '--no-warnings', '-e', long], { TICKWRIGHT_BACKEND: 'native' });
    expect(log()).toMatch(/true/);
    inWine([host, 'dist/cli/main.js', '--priority', '--seconds=0.2'], { TICKWRIGHT_BACKEND: 'native' });
    expect(log()).toMatch(/hints +granted: a higher priority.*\npriority +granted: .*"highest"/);
    const flags = ['-target', 'x86_64-windows-gnu', '-O2', '-s', '-shared', '-o', 'priority.node'];
    run([needTool(context, 'zig'), 'cc', ...flags, PRIORITY_LIBRARY], folder);
    inWine([host, PRIORITY], { TICKWRIGHT_BACKEND: 'native' });
    // 0 is normal, 2 is highest and 15 is time-critical.
    expect(JSON.parse(log())).toEqual({
      usual: 0,
      asleep: 2,
      blocked: 15,
      frames: [0],
      raised: 2,
      disposed: 0,
    });
  },
);
