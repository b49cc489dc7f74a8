import { readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { build as viteBuild } from 'vite';
import { describe, expect, test } from 'vitest';
import { formatHtml } from '../../lib/profile/html/document.js';
import { chromiumPath } from '../support/chromium.js';
import { root } from '../support/run-node.js';
import { pageOpener } from './open-page.js';
import { AWKWARD_NAMES, rig } from './rig.js';

/** 100 frames of 10 ms in the window, but for frame 60. Frame 3 is from before it, and the slowest of all. */
function stutter() {
  const { profiler, spend } = rig({ frames: 100, slowest: 2 });
  for (let index = 0; index < 110; index++) {
    spend('physics', 2, () => spend('solver', 4));
    spend('render', 4);
    if (index === 3) spend('load', 90);
    if (index === 60) spend('ai', 20);
    profiler.frame(index === 60 ? 2 : 0);
  }
  return profiler.toHtml();
}

async function esbuild(contents, options = {}) {
  const stdin = { contents, resolveDir: root };
  return (await build({ stdin, bundle: true, write: false, logLevel: 'error', ...options })).outputFiles[0]
    .text;
}

test('a loop without a profiler bundles none of it', async () => {
  const bundle = await esbuild("import { GameLoop } from './lib/index.ts'; new GameLoop().tick(0)");
  expect(bundle).toContain('lib/loop/game-loop.ts');
  expect(bundle).not.toMatch(/lib\/profile\/|collections\.ts/);
});

test('a profiler alone bundles no game clock and no precise sleep', async () => {
  const bundle = await esbuild("import { Profiler } from 'tickwright'; new Profiler().frame()");
  expect(bundle).toContain('profile/html/built.js');
  expect(bundle).not.toMatch(/game-clock\/|precise-sleep\.js|html\/page\//);
});

describe.skipIf(!chromiumPath)('in Chromium', () => {
  const open = pageOpener();

  test('it opens on the slowest frame, and every part leads to a frame', async () => {
    const { page, texts, frame } = await open(stutter());
    expect([await frame(), await page.textContent('#notes')]).toEqual([
      'Frame 3',
      '100.00 ms · CPU time unknown · from before the window',
    ]);
    expect((await texts('#summary dd')).slice(0, 4)).toEqual(['100', '98.0', '33.3', '2']);

    const { width } = await page.locator('#plot').boundingBox();
    await page.click('#plot', { position: { x: width * 0.505, y: 100 } });
    expect(await texts('#flame div')).toEqual([
      'physics  6.00 ms',
      'solver  4.00 ms',
      'render  4.00 ms',
      'ai  20.00 ms',
    ]);
    expect((await texts('#tip div')).slice(0, 2)).toEqual(['Frame 60 · 30.00 ms', '20.00 ms  ai']);
    expect((await texts('#zones tr:first-child td')).slice(0, 2)).toEqual(['ai', '20.00 ms']);

    const visits = [
      [() => page.keyboard.press('ArrowRight'), 61],
      [() => page.click('#histogram button >> nth=-1'), 60],
      [() => page.click('#slowest button >> nth=0'), 3],
      [() => page.click('#zones >> text="ai"'), 60],
    ];
    for (const [act, index] of visits) {
      await act();
      expect(await frame()).toBe(`Frame ${index}`);
    }
    await page.click('th >> text="zone"');
    expect(await texts('#zones .name')).toEqual(['ai', 'load', 'physics', 'render', 'solver']);
  });

  test('the plot draws the spike above its neighbours', async () => {
    const { page } = await open(stutter());
    const painted = await page.$eval('#plot', (canvas) =>
      [0.305, 0.505].map(
        (x) => canvas.getContext('2d').getImageData(canvas.width * x, canvas.height / 3, 1, 1).data[3],
      ),
    );
    expect(painted).toEqual([0, 255]);
  });

  test('the flame chart zooms, pans and zooms out', async () => {
    const { page, texts } = await open(stutter());
    await page.click('#flame >> text=render');
    expect(await texts('#flame div')).toEqual(['render  4.00 ms']);
    const { x, y, width } = await page.locator('#flame').boundingBox();
    await page.mouse.down();
    await page.mouse.move(x + width / 50, y + 10, { steps: 3 });
    await page.mouse.up();
    expect(await texts('#flame div')).toEqual(['render  4.00 ms', 'load  90.00 ms']);
    await page.keyboard.down('Control');
    await page.mouse.wheel(0, 4000);
    await page.waitForSelector('#whole', { state: 'hidden' });
    expect(await texts('#flame div')).toHaveLength(4);
  });

  test('names stay text', async () => {
    const { profiler, spend } = rig({ name: AWKWARD_NAMES[0] });
    for (const name of AWKWARD_NAMES) spend(name, 1);
    for (const name of AWKWARD_NAMES) profiler.counter(name).set(1);
    profiler.frame();
    const { page, texts } = await open(profiler.toHtml());
    await page.hover('#plot');
    expect(await texts('#zones .name')).toEqual(AWKWARD_NAMES);
    expect(await texts('#counters b')).toEqual(AWKWARD_NAMES);
    expect(await texts('#flame div')).toEqual(AWKWARD_NAMES.map((name) => `${name}  1.00 ms`));
    expect([await texts('#title'), await page.locator('#injected, img').count()]).toEqual([
      [AWKWARD_NAMES[0]],
      0,
    ]);
  });

  test('with no frames, an empty frame or an overflow, it says so', async () => {
    const { profiler, spend } = rig({ spans: 20_000 });
    expect(await (await open(profiler.toHtml())).page.isVisible('#empty')).toBe(true);
    profiler.frame();
    expect(await (await open(profiler.toHtml())).page.textContent('body')).toContain('No zones to show');
    for (let span = 0; span < 20_005; span++) spend('tiny', 0.001);
    profiler.frame();
    const { page } = await open(profiler.toHtml());
    expect(await page.innerText('#warning')).toContain('timeline: 5.');
    expect(await page.locator('#flame div').count()).toBeLessThan(1500);
  });

  test('a frame that lost spans still has the times of the table', async () => {
    const { profiler, spend } = rig({ spans: 100 });
    spend('early', 3);
    spend('parent', 1, () => {
      for (let span = 0; span < 2500; span++) spend('child', 0.01);
    });
    profiler.frame();
    const { page, texts } = await open(profiler.toHtml());
    expect(await texts('#zones td:nth-child(-n+2)')).toEqual([
      'child',
      '25.00 ms',
      'early',
      '3.00 ms',
      'parent',
      '1.00 ms',
    ]);
    await page.hover('#flame >> text=parent');
    expect(await texts('#tip div')).toEqual(['parent', '26.00 ms, self unknown']);
  });

  test("a click on a zone opens the frame with its max, even if that time is its children's or lost its spans", async () => {
    const { profiler, spend } = rig({ spans: 10, slowest: 0 });
    for (let index = 0; index < 30; index++) {
      spend('parent', index === 29 ? 2 : 1, () => spend('child', index === 4 ? 9 : 1));
      spend('other', index === 20 ? 50 : 0.004);
      profiler.frame();
    }
    const { page, texts, frame } = await open(profiler.toHtml());
    await page.click('#zones >> text="parent"');
    expect(await frame()).toBe('Frame 4');
    expect(await texts('#history p > *')).toEqual(['parent', '10.00 ms in frame 4', 'max 10.00 ms']);
    expect(await texts('#zones [aria-current=true] .name')).toEqual(['parent']);
    expect(await texts('#zones tr:first-child td:nth-child(-n+2)')).toEqual(['other', '4.0 µs']);
    expect(await page.textContent('#flame')).toContain('spans were dropped');
  });

  test('any of 604 zones can be found, told apart, sorted both ways and scrolled to', async () => {
    const { profiler, spend } = rig();
    const long = ['a', 'b', 'c'].map((end) => `${'pathfinding/'.repeat(9)}${end}`);
    for (let zone = 0; zone < 601; zone++) spend(`zone ${zone}`, 1 + zone / 1000);
    for (const name of long) spend(name, 0.5);
    profiler.frame();
    const { page, texts } = await open(profiler.toHtml());
    await page.fill('#zones-filter', 'PATH');
    expect(await texts('#zones .name')).toEqual(long);
    expect(await page.$eval('#zones .name', (name) => name.scrollWidth <= name.clientWidth)).toBe(true);
    await page.fill('#zones-filter', '');
    await page.click('th >> text="max"');
    expect((await texts('#zones .name'))[0]).toBe('zone 600');
    await page.click('th >> text="max"');
    expect((await texts('#zones .name')).slice(0, 4)).toEqual([...long, 'zone 0']);
    await page.click('th >> text="max"');

    for (const key of ['ArrowRight', 'Enter']) await page.press('#flame', key);
    expect(await texts('#zones [aria-current=true] .name')).toEqual(['zone 0']);
    const [row, table] = await Promise.all(
      ['[aria-current=true]', '#table'].map((part) => page.locator(part).boundingBox()),
    );
    expect(row.y).toBeGreaterThan(table.y);
    expect(row.y + row.height).toBeLessThan(table.y + table.height + 1);
  });

  test('the keyboard picks frames and walks the flame chart', async () => {
    const { page, texts, frame } = await open(stutter());
    for (const [key, index] of [
      ['End', 109],
      ['PageDown', 99],
      ['ArrowLeft', 98],
      ['Home', 3],
    ]) {
      await page.press('#plot', key);
      expect(await frame()).toBe(`Frame ${index}`);
    }
    const steps = [
      ['ArrowRight', 'physics'],
      ['ArrowDown', 'solver'],
      ['ArrowUp', 'physics'],
      ['ArrowRight', 'render'],
    ];
    for (const [key, name] of steps) {
      await page.press('#flame', key);
      expect(await page.textContent('#focused')).toMatch(new RegExp(`^${name}: `));
    }
    await page.keyboard.press('Enter');
    expect([await frame(), await texts('#flame div')]).toEqual(['Frame 3', ['render  4.00 ms']]);
    await page.keyboard.press('-');
    expect(await texts('#flame div')).toHaveLength(4);
  });

  test('in a narrow window nothing sticks out, and the wheel scrolls the page over the flame chart', async () => {
    const { page } = await open(stutter());
    await page.setViewportSize({ width: 360, height: 500 });
    await page.click('#flame >> text=load');
    const before = await page.evaluate(() => scrollY);
    await page.mouse.wheel(0, -100);
    await page.waitForFunction((y) => scrollY < y, before);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  });

  test('it shows the functions, the counters and whether the thread was running', async () => {
    const capture = JSON.parse(readFileSync(new URL('fixtures/version-1.capture', import.meta.url), 'utf8'));
    capture.functions[1].name = AWKWARD_NAMES[2];
    const { page, texts } = await open(formatHtml(capture));
    expect(await page.textContent('#explanation')).toMatch(/^The thread was running for 39.0 ms/);
    expect(await texts('#functions tr:first-child td')).toEqual([
      `${AWKWARD_NAMES[2]}(save.js:3)`,
      '20.00 ms',
      '20.00 ms',
    ]);
    expect((await texts('#flame .call'))[0]).toBe('autosave (game.js:12)  24.00 ms');
    expect(await texts('#counters p > *')).toEqual(['entities', '102 in frame 2', 'max 105']);
    await page.click('#slowest button >> nth=1');
    expect(await page.textContent('#explanation')).toMatch(/^The thread was not running for 27.0 ms/);
  });

  const vite = async () => {
    const lib = { entry: 'lib/index.ts', formats: ['iife'], name: 'tickwright' };
    const [{ output }] = await viteBuild({
      root,
      configFile: false,
      logLevel: 'silent',
      build: { lib, write: false },
    });
    return output[0].code;
  };
  const strict = {
    minify: true,
    keepNames: true,
    target: 'es2017',
    globalName: 'tickwright',
  };

  test.each([
    ['esbuild, keeping names for an old target', () => esbuild("export * from './lib/index.ts'", strict)],
    ['Vite', vite],
  ])('the page works when the library was minified by %s', async (_, bundle) => {
    const game = await open(`<script>${await bundle()}</script>`);
    const html = await game.page.evaluate(`{
      const source = new tickwright.ManualClock();
      const profiler = new tickwright.Profiler({ source });
      profiler.zone('work').measure(() => source.advance(5));
      profiler.frame();
      new tickwright.Profiler().frame();
      profiler.toHtml();
    }`);
    const { page, texts } = await open(html);
    for (const target of ['#plot', '#histogram button', '#flame div', '#zones tr', 'th button'])
      await page.click(target);
    for (const key of ['ArrowRight', 'Enter', '+']) await page.press('#flame', key);
    await page.keyboard.press('Escape');
    expect(await texts('#flame div')).toEqual(['work  5.00 ms']);
  });
});
