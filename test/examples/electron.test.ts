// Plays the game that docs/guides/desktop.md says to copy, in Chromium and with the real PixiJS. The test makes the
// frames itself, so it does not depend on the machine's speed. SCREENSHOTS=folder keeps pictures.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { chromiumPath, launchChromium } from '../support/chromium.js';
import { root, runNode } from '../support/run-node.js';

const folder = join(root, 'examples/electron');

test('the game has no type errors', { tags: 'heavy' }, () => {
  const { status, stdout } = runNode(['node_modules/typescript/bin/tsc', '-p', folder]);
  expect([status, stdout]).toEqual([0, '']);
});

/** Runs in the page. Takes over the game's frames, and draws only the last of each call to `play`. */
function takeOver({ app, loop }) {
  const ranByItself = loop.running;
  loop.stop();
  const render = app.render.bind(app);
  let [time, draws] = [0, 0];
  app.render = () => draws++;
  loop.tick(time);
  const partsOf = (view) => view.children.flatMap((child) => [child, ...partsOf(child)]);
  const round = (number) => Math.round(number * 1000) / 1000;
  globalThis.play = (ms) => {
    draws = 0;
    for (const end = time + ms; time < end; ) {
      time += 10;
      loop.tick(time);
    }
    render();
    const parts = partsOf(app.stage);
    const sprites = (tint) => parts.filter((part) => part.textures && part.tint === tint);
    return {
      draws,
      text: parts.flatMap((part) => part.text ?? []).join('\n'),
      slimes: sprites(0x7bd389).map(({ x, y }) => [round(x), round(y)]),
      // How many milliseconds of its animation each sprite has played.
      hero: sprites(0x5aa9e6).map((sprite) => round(sprite._currentTime / 0.009))[0],
      menu: sprites(0xffd166).map((sprite) => round(sprite._currentTime / 0.009))[0],
      scenes: app.stage.children.map(({ x, y }) => [round(x), round(y)]),
    };
  };
  globalThis.setHidden = (hidden) => {
    Object.defineProperty(document, 'hidden', { value: hidden, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  };
  return ranByItself;
}

describe.skipIf(!chromiumPath)('in Chromium', () => {
  let [browser, script] = [null, ''];
  beforeAll(async () => {
    const options = { entryPoints: [join(folder, 'game.ts')], bundle: true, write: false, format: 'esm' };
    script = buildSync(options).outputFiles[0].text;
    browser = await launchChromium();
  }, 120_000);
  afterAll(() => browser?.close());

  async function openGame() {
    const page = await browser.newPage({ viewport: { width: 640, height: 360 } });
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    // Nothing is fetched: the test answers every request.
    await page.route('**', (route) =>
      route.request().url().endsWith('.js')
        ? route.fulfill({ contentType: 'text/javascript', body: script })
        : route.fulfill({ contentType: 'text/html', body: readFileSync(join(folder, 'index.html')) }),
    );
    async function restart() {
      await page.goto('http://localhost/');
      expect(await page.evaluate(`import('./game.js').then(${takeOver})`)).toBe(true);
    }
    await restart();
    return {
      page,
      restart,
      play: (ms) => page.evaluate(`play(${ms})`),
      press: (key) => page.keyboard.press(key),
      setHidden: (hidden) => page.evaluate(`setHidden(${hidden})`),
      async picture(name) {
        if (process.env.SCREENSHOTS)
          await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
      },
    };
  }

  test('a pause and a hidden window each stop the world and a hit-stop, while the menu animates', async () => {
    const { play, press, setHidden, picture } = await openGame();
    expect((await play(10)).text).toContain('new game');
    await picture('title');
    await press('Enter');
    expect(await play(2200)).toMatchObject({ hero: 2200, draws: 220, scenes: [[0, 0]] });

    await press('Space');
    const hit = await play(20);
    expect([hit.hero, hit.text]).toEqual([2200, expect.stringContaining('Score 1')]);
    const shaking = await play(30);
    expect(shaking.slimes).toEqual(hit.slimes);
    expect(shaking.scenes).not.toEqual(hit.scenes);

    await press('Escape');
    const opening = await play(100);
    await press('Space');
    const open = await play(900);
    expect([opening.menu, open.menu, opening.scenes[1][1] < -10, open.scenes[1]]).toEqual([
      100,
      1000,
      true,
      [0, 0],
    ]);
    expect([open.hero, open.slimes]).toEqual([2200, hit.slimes]);
    await picture('desktop');

    // Showing the window does not end the pause, and closing the menu does not start a hidden game.
    await setHidden(true);
    expect(await play(500)).toMatchObject({ menu: 1000, hero: 2200, draws: 0 });
    await setHidden(false);
    expect(await play(500)).toMatchObject({ menu: 1500, hero: 2200 });
    await press('Escape');
    await setHidden(true);
    await setHidden(true);
    expect(await play(500)).toMatchObject({ menu: undefined, hero: 2200 });
    await setHidden(false);

    // 70 ms of the hit-stop are left.
    expect((await play(70)).hero).toBe(2200);
    expect((await play(200)).hero).toBe(2400);
    await picture('level');
    expect((await play(600)).slimes.filter(([, y]) => y < 280)).toEqual([]);
  });

  test('a save made at any moment goes on as the game would have', async () => {
    const { page, restart, play, press, setHidden } = await openGame();
    const world = async (ms) => {
      const { slimes, text } = await play(ms);
      return { score: text.match(/Score \d+/)[0], slimes: slimes.flat() };
    };
    const future = async () => [await world(10), await world(100), await world(300), await world(1500)];
    const quit = async () => {
      for (const key of ['Escape', 'q']) await press(key);
    };
    const ways = [
      () => press('s'),
      () => setHidden(true).then(() => setHidden(false)),
      async () => {
        await press('Escape');
        await play(300);
        await setHidden(true).then(() => setHidden(false));
        await press('Escape');
      },
    ];

    // In the same instant as a strike, in its hit-stop, in the slime's flight, and after that.
    for (const [index, wait] of [0, 50, 400, 1000].entries()) {
      await press('Enter');
      await play(2210);
      await press('Space');
      await play(wait);
      await ways[index % ways.length]();
      const saved = await page.evaluate('localStorage.save');
      const expected = await future();
      await quit();
      expect((await play(10)).scenes).toHaveLength(1);

      if (index === 1) await restart();
      await page.evaluate((text) => localStorage.setItem('save', text), saved);
      await press('c');
      const near = ({ score, slimes }) => ({ score, slimes: slimes.map((each) => expect.closeTo(each, 2)) });
      expect(await future()).toEqual(expected.map(near));
      await quit();
    }
  });

  test('a damaged save and a full disk are shown, and lose nothing', async () => {
    const { page, play, press, setHidden } = await openGame();
    await page.evaluate(`localStorage.save = '{"clock":{}}'`);
    await press('c');
    await setHidden(true).then(() => setHidden(false));
    expect(await play(10)).toMatchObject({
      text: expect.stringMatching(/^The save could not be loaded/),
      hero: undefined,
    });
    expect(await page.evaluate('localStorage.save')).toBe('{"clock":{}}');

    await page.evaluate(() => {
      Storage.prototype.setItem = () => {
        throw new Error('full');
      };
    });
    for (const key of ['Enter', 'Escape', 'q']) await press(key);
    expect((await play(10)).text).toMatch(/could not be saved.*Paused/s);
  });
});
