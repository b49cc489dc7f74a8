import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const REAL_TIME = 'test/**/*.realtime.test.ts';
// These need `npm run prebuilds` and `npm run tools`, so `npm test` leaves them out.
const RELEASE = 'test/release/**/*.test.ts';
/** A test file is slow if it imports a way to start another program: Node, a browser, a bundler or an example. So is one that loads the compiler. */
const SLOW_IMPORT =
  /from '(typescript|node:child_process|.*\/support\/(run-node|manual-recipe|chromium|bundle)\.js|.*\/out\/.*)'/;

/** These tests are slow too, because they start threads. */
const THREADS = 'test/workers/';

const slow = readdirSync(join(import.meta.dirname, 'test'), { recursive: true, encoding: 'utf8' })
  .map((path) => `test/${path.replaceAll('\\', '/')}`)
  .filter((path) => path.endsWith('.test.ts'))
  .filter(
    (path) =>
      path.startsWith(THREADS) || SLOW_IMPORT.test(readFileSync(join(import.meta.dirname, path), 'utf8')),
  );

const maxWorkers = availableParallelism();
// One more than the cores, because many of these files wait for a program that they started.
const first = { maxWorkers: maxWorkers + 1, sequence: { groupOrder: 1 } };
// After the tests that keep the cores busy, so that wake-ups come about when they would in a game.
// Two on each core, because they mostly wait.
const second = { maxWorkers: 2 * maxWorkers, sequence: { groupOrder: 2 } };

function project(name: string, backend: string, options: object) {
  const shared = { testTimeout: 120_000, execArgv: ['--expose-gc'], setupFiles: ['test/support/seed.ts'] };
  // The files share a process, because loading lib/ again for each of them takes longer than most tests.
  return { test: { ...shared, isolate: false, name, env: { TICKWRIGHT_BACKEND: backend }, ...options } };
}

export default defineConfig({
  test: {
    tags: [
      { name: 'heavy', description: 'Takes several seconds, so `npm run test:fast` skips it.' },
      {
        name: 'installs',
        description: 'Depends on the packaging and the loader alone, so `.ci/run` reuses its result.',
      },
      {
        name: 'limits',
        description: 'Fills the profiler, a wheel or a pool, so `.ci/run` reuses its result.',
      },
      { name: 'emulated', description: 'Runs in Wine or qemu, so `.ci/run` reuses its result.' },
    ],
    globalSetup: 'test/support/fresh-bundle.ts',
    projects: [
      project('fast', 'native', {
        ...first,
        include: ['test/**/*.test.ts'],
        exclude: [REAL_TIME, RELEASE, ...slow],
      }),
      project('slow', 'native', { ...first, include: slow, exclude: [REAL_TIME, RELEASE] }),
      project('native', 'native', { ...second, include: [REAL_TIME] }),
      project('js', 'js', { ...second, include: [REAL_TIME, 'test/clock/**/*.test.ts'] }),
      {
        test: { name: 'release', include: [RELEASE], maxWorkers, testTimeout: 900_000, hookTimeout: 900_000 },
      },
    ],
  },
});
