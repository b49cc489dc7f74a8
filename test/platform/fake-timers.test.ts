import { expect, test } from 'vitest';
import { runModule } from '../support/run-node.js';

const SINON = "const fake = (await import('@sinonjs/fake-timers')).install();";
const IMPORT = "const t = await import('tickwright');";
const RUN_LOOP = `
  const source = new t.ManualClock();
  const loop = new t.GameLoop({ fps: 50, source });
  loop.run();
  await source.advanceAsync(1000);
  loop.stop();`;

// Posing as Bun picks the alarm thread, as Windows and macOS do.
test.each([
  ['the addon', 'native', ''],
  ['the alarm thread', 'native', "process.versions.bun = '1';"],
  ['the fallback', 'js', ''],
])('fake timers stop no manual clock and no real sleep, with %s', (_, backend, prelude) => {
  for (const start of [SINON + IMPORT, IMPORT + SINON]) {
    const code = `${prelude} ${start} ${RUN_LOOP}
      const counter = t.readCounter();
      await t.sleep(5);
      await t.globalTimers.wait(5);
      fake.uninstall();
      await t.sleep(5);
      console.log(loop.stats.frames, t.readCounter() > counter);`;
    expect(runModule(code, { TICKWRIGHT_BACKEND: backend })).toBe('51 true');
  }
});

test("Node's own fake timers do not stop a manual clock", () => {
  const code = `(await import('node:test')).mock.timers.enable(); ${IMPORT} ${RUN_LOOP} console.log(loop.stats.frames);`;
  expect(runModule(code)).toBe('51');
});
