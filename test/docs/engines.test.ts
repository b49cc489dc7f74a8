// Runs each recipe of docs/guides/engines.md in Chromium, against the real engine. A probe is added to the recipe's code.
// It sets `probe` to a function that returns how many milliseconds each part of the engine has played.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { createServer } from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { copyPackage, scratchFolder } from '../support/bundle.js';
import { chromiumPath, launchChromium } from '../support/chromium.js';
import { root } from '../support/run-node.js';

const sections = readFileSync(join(root, 'docs/guides/engines.md'), 'utf8').split(/^#+ /m).slice(1);
const recipes = Object.fromEntries(
  sections.map((text) => [text.split('\n')[0], text.match(/^```ts\n(.*?)^```/ms)[1]]),
);
const probeOf = (name) => readFileSync(join(root, `test/fixtures/engines/${name}.mjs`), 'utf8');

const project = scratchFolder();
copyPackage(project);
writeFileSync(
  join(project, 'loop.js'),
  `${recipes.Engines}
import { loadClock, saveClock } from 'tickwright';
Object.assign(globalThis, { loop, loadClock, saveClock });`,
);

/**
 * Runs in the page. Returns how far the loop's real clock and each part of the engine move in 600 ms.
 * With `saveStart`, a save from that game time is loaded meanwhile.
 */
async function play(saveStart) {
  const read = () =>
    new Promise((resolve) => {
      const listener = loop.onFrameEnd(() => {
        listener.dispose();
        resolve({ real: loop.realClock.now, frames: loop.stats.frames, ...probe() });
      });
    });
  const before = await read();
  if (saveStart !== undefined) loadClock(loop.clock, saveClock(loop.realClock.child({ start: saveStart })));
  await loop.realClock.wait(600);
  const after = await read();
  return Object.fromEntries(Object.keys(after).map((part) => [part, after[part] - before[part]]));
}

/** `parts` gives the error allowed to each, in milliseconds. Returns what was played at each speed. */
async function expectToFollowClock(page, parts) {
  const results = [];
  for (const speed of [1, 0, 0.5]) {
    await page.evaluate((speed) => {
      if (speed === 0) return loop.clock.pause();
      loop.clock.resume();
      loop.clock.timeScale = speed;
    }, speed);
    const played = await page.evaluate(play);
    for (const [part, allowed] of Object.entries(parts)) {
      const error = Math.abs(played[part] - played.real * speed);
      expect(error, `${part} at speed ${speed}`).toBeLessThanOrEqual(speed === 0 ? 0 : allowed);
    }
    results.push(played);
  }
  return results;
}

/** Loads a save from an hour later, and then an older save. The engine must neither jump nor wait. */
async function expectToIgnoreLoads(page, parts) {
  for (const start of [3_600_000, 0]) {
    await page.evaluate('loop.clock.timeScale = 1');
    const played = await page.evaluate(play, start);
    for (const part of parts) expect(played[part], `${part} from ${start}`).toBeCloseTo(played.real, 1);
  }
}

const expectOneDrawPerFrame = (results) =>
  expect(results.map(({ draws }) => draws)).toEqual(results.map(({ frames }) => frames));

describe.skipIf(!chromiumPath)('pause freezes, and slow motion halves,', () => {
  const EXACT = 0.01;
  const ONE_STEP = 1000 / 60 + EXACT;
  let browser = null;

  beforeAll(async () => {
    browser = await launchChromium();
  }, 120_000);
  afterAll(() => browser?.close());

  async function openPage(load) {
    const page = await browser.newPage();
    const errors = [];
    page.on('pageerror', (error) => errors.push(error));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await load(page);
    await expect
      .poll(async () => errors[0] ?? page.evaluate('typeof probe'), { timeout: 90_000 })
      .toBe('function');
    return page;
  }

  async function runRecipe(title, probe) {
    const { outputFiles } = await build({
      stdin: {
        contents: probeOf(probe).replace('// The recipe goes here.', () => recipes[title]),
        resolveDir: project,
      },
      nodePaths: [join(root, 'node_modules')],
      bundle: true,
      write: false,
      format: 'esm',
    });
    return openPage((page) => page.addScriptTag({ type: 'module', content: outputFiles[0].text }));
  }

  test("three.js's animations, and a body that Rapier moves", async () => {
    const page = await runRecipe('three.js and Rapier', 'three');
    // Rapier has 32-bit positions. The drawn box must be far more exact than one step.
    expectOneDrawPerFrame(await expectToFollowClock(page, { mixer: EXACT, position: 1, rotation: 1 }));
    await expectToIgnoreLoads(page, ['mixer']);
    expect(await page.evaluate('probe().heightBeforeFirstStep')).toBe(3);
  });

  test("Phaser's tweens, timers, animations and physics", async () => {
    const page = await runRecipe('Phaser', 'phaser');
    const parts = { tween: EXACT, timer: EXACT, animation: EXACT, arcade: ONE_STEP, matter: ONE_STEP };
    expectOneDrawPerFrame(await expectToFollowClock(page, parts));
    await expectToIgnoreLoads(page, ['tween', 'timer', 'animation']);

    // Game time is now far behind the timestamps of input events. That must not make this negative.
    await page.keyboard.down('a');
    await page.evaluate('loop.realClock.wait(100)');
    expect(await page.evaluate('probe().keyHeld')).toBeGreaterThan(0);
  });

  test("GSAP's tweens, which go on from where they were", async () => {
    const page = await runRecipe('GSAP', 'gsap');
    await expectToFollowClock(page, { older: EXACT, newer: EXACT });
    const { older, newer, sinceRecipe } = await page.evaluate('probe()');
    expect(older).toBeCloseTo(sinceRecipe, 1);
    expect(newer).toBeCloseTo(sinceRecipe, 1);
    await expectToIgnoreLoads(page, ['older', 'newer']);
  });

  test('a module that Vite has reloaded, which keeps its state and runs only once', async () => {
    const save = (version, recipe = recipes['Hot reloading']) =>
      writeFileSync(
        join(project, 'game.js'),
        `${recipe}\nglobalThis.probe = () => ({ player: player.x / 0.1, version: ${version} });`,
      );
    save(1);
    writeFileSync(join(project, 'index.html'), '<script type="module" src="game.js"></script>');
    const server = await createServer({
      root: project,
      configFile: false,
      logLevel: 'error',
      optimizeDeps: { include: ['tickwright'] },
      server: { host: '127.0.0.1', port: 0 },
    });
    onTestFinished(() => server.close());
    await server.listen();
    const page = await openPage((page) => page.goto(server.resolvedUrls.local[0]));

    await page.evaluate('loop.clock.wait(100).then(() => loop.clock.pause())');
    const { player } = await page.evaluate('probe()');
    expect(player).toBeGreaterThan(0);
    // An edit that throws where the game's own code is, and then its repair.
    const failing = (line) => `${line}\nglobalThis.failed = true;\nthrow new Error('a typo');`;
    save(0, recipes['Hot reloading'].replace(/^loop\.addSystem.*/m, failing));
    await expect.poll(() => page.evaluate('globalThis.failed'), { timeout: 60_000 }).toBe(true);
    await page.waitForTimeout(200); // Vite's watcher drops a change that comes right after another.
    save(2);
    await expect.poll(() => page.evaluate('probe()'), { timeout: 60_000 }).toEqual({ player, version: 2 });
    await expectToFollowClock(page, { player: EXACT });
  });
});
