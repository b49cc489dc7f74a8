import { defineConfig } from 'vitest/config';

const shared = { testTimeout: 120_000, execArgv: ['--expose-gc'], setupFiles: ['test/support/seed.ts'] };

// Whatever touches real time runs a second time on the pure-JS backend.
const onBothBackends = ['test/clock/**/*.test.ts', 'test/**/*.realtime.test.ts'];
// These need `npm run prebuilds` and `npm run tools`, so `npm test` leaves them out.
const release = ['test/release/**/*.test.ts'];

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...shared,
          name: 'native',
          include: ['test/**/*.test.ts'],
          exclude: release,
          env: { TICKWRIGHT_BACKEND: 'native' },
        },
      },
      { test: { ...shared, name: 'js', include: onBothBackends, env: { TICKWRIGHT_BACKEND: 'js' } } },
      { test: { name: 'release', include: release, testTimeout: 900_000, hookTimeout: 900_000 } },
    ],
  },
});
