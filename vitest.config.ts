import { defineConfig } from 'vitest/config';

const shared = { testTimeout: 60_000, execArgv: ['--expose-gc'], setupFiles: ['test/support/seed.ts'] };

// Whatever touches real time runs a second time on the pure-JS backend.
const onBothBackends = ['test/clock/**/*.test.ts', 'test/**/*.realtime.test.ts'];

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...shared,
          name: 'native',
          include: ['test/**/*.test.ts'],
          env: { TICKWRIGHT_BACKEND: 'native' },
        },
      },
      { test: { ...shared, name: 'js', include: onBothBackends, env: { TICKWRIGHT_BACKEND: 'js' } } },
    ],
  },
});
