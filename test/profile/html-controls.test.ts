import { describe, expect, test } from 'vitest';
import { GameLoop, ManualClock, Profiler } from '../../lib/index.js';
import { formatHtml } from '../../lib/profile/html/document.js';
import { recorderOf } from '../../lib/profile/profiler.js';
import { chromiumPath } from '../support/chromium.js';
import { pageOpener } from './open-page.js';
import { AWKWARD_NAMES, rig } from './rig.js';

/** A loop whose frames are 20 ms apart, with 2 ms of work in each. */
function game() {
  const source = new ManualClock();
  const profiler = new Profiler({ source });
  const loop = new GameLoop({ source, profiler });
  loop.addSystem({ name: 'physics', update: () => source.advance(2) });
  const play = (count) => {
    for (let frame = 0; frame < count; frame++) {
      const start = source.now();
      loop.tick(start);
      source.advance(Math.max(start + 20 - source.now(), 0));
    }
  };
  return { source, profiler, loop, play };
}

/** 2,000 frames of 10 ms, but for frame 1234. */
function oneSpike() {
  const { profiler, frame } = rig({ frames: 2000 });
  for (let index = 0; index < 2000; index++) frame(index === 1234 ? 30 : 10);
  return profiler.toHtml();
}

describe.skipIf(!chromiumPath)('in Chromium', () => {
  const open = pageOpener();

  test('a zone far down a long table stays under the pointer through a double click', async () => {
    const { profiler, spend } = rig();
    const nest = (depth) => depth > 0 && spend('deep', 1, () => nest(depth - 1));
    for (let index = 0; index < 60; index++) {
      for (let zone = 0; zone < 60; zone++) spend(`zone ${zone}`, zone === index ? 5 : 1 - zone / 100);
      if (index === 40) nest(8);
      profiler.frame();
    }
    const { page, texts, frame } = await open(profiler.toHtml());
    // The flame chart shrinks with the first zone, and grows with the second.
    for (const zone of [45, 40]) {
      const name = page.locator(`#zones >> text="zone ${zone}"`);
      await name.scrollIntoViewIfNeeded();
      const { x, y } = await name.boundingBox();
      await page.mouse.dblclick(x + 30, y + 8);
      expect([await frame(), await texts('[aria-current=true] .name')]).toEqual([
        `Frame ${zone}`,
        [`zone ${zone}`],
      ]);
      expect(Math.abs((await name.boundingBox()).y - y)).toBeLessThan(1);
    }
    await page.click('#zones >> text="zone 50"');
    await page.click('th >> text="self, this frame"');
    expect((await texts('#zones .name'))[0]).toBe('zone 50');
  });

  test('the filter hides the chosen zone too, and a disposed zone has a row', async () => {
    const { profiler, spend } = rig({ slowest: 0 });
    spend('level', 5);
    spend('ai', 2);
    profiler.frame();
    spend('ai', 3);
    profiler.frame();
    profiler.zone('level').dispose();
    const { page, texts, frame } = await open(profiler.toHtml());
    expect(await texts('#zones td:nth-child(-n+3)')).toEqual([
      'level (disposed)',
      '5.00 ms',
      '–',
      'ai',
      '2.00 ms',
      '1.00',
    ]);
    await page.click('#zones >> text="ai"');
    expect(await frame()).toBe('Frame 1');
    await page.click('#zones >> text=level');
    expect(await frame()).toBe('Frame 0');
    await page.fill('#zones-filter', 'ai');
    expect(await texts('#zones .name')).toEqual(['ai']);
    await page.fill('#zones-filter', 'nothing');
    await page.click('#flame >> text=ai');
    expect([await texts('#zones tr'), await texts('#zones-note')]).toEqual([[], ['Nothing matches.']]);
  });

  test('the slowest frames name the sampled function and the clocks, and never blame sleep', async () => {
    const { source, profiler, loop, play } = game();
    play(5);
    const stack = [
      { name: 'emit', url: 'node:events', line: 1 },
      { name: 'onMessage', url: 'net.js', line: 4 },
      { name: 'parse', url: '', line: 0 },
    ];
    recorderOf(profiler).addSample({ start: source.now(), end: source.now() + 90, stack });
    source.advance(90);
    play(5);
    loop.clock.child({ name: AWKWARD_NAMES[2] }).after(1, () => source.advance(60));
    play(5);
    const { page, texts } = await open(profiler.toHtml());
    expect((await texts('#slowest .name'))[0]).toBe('between frames · onMessage');
    await page.click('#slowest button >> nth=1');
    expect(await texts('#clocks')).toEqual([`Clocks: ${AWKWARD_NAMES[2]} 60.00 ms`]);
  });

  test('the frame chart zooms, pans and goes to a frame', async () => {
    const { page, texts, frame } = await open(oneSpike());
    const ends = async () => (await texts('#first, #last')).map((text) => Number(text.slice(6)));
    for (let press = 0; press < 9; press++) await page.press('#plot', '+');
    expect(await ends()).toEqual([1229, 1239]);
    const { x, y, width } = await page.locator('#plot').boundingBox();
    await page.mouse.click(x + width * 0.6, y + 100);
    expect(await frame()).toBe('Frame 1235');
    await page.mouse.down();
    await page.mouse.move(x + width * 0.3, y + 100, { steps: 3 });
    await page.mouse.up();
    expect([await frame(), await ends()]).toEqual(['Frame 1235', [1232, 1242]]);
    for (const [typed, index] of [
      ['77', 77],
      ['5000', 1999],
      ['-3', 0],
    ]) {
      await page.fill('#go', typed);
      await page.keyboard.press('Enter');
      const [first, last] = await ends();
      expect([await frame(), first <= index && index <= last, last - first < 11]).toEqual([
        `Frame ${index}`,
        true,
        true,
      ]);
    }
    await page.click('#all');
    expect(await ends()).toEqual([0, 1999]);
    await page.hover('#plot');
    await page.keyboard.down('Control');
    await page.mouse.wheel(0, -400);
    await page.waitForSelector('#all');
    expect((await ends())[0]).toBeGreaterThan(500);
  });

  test("a zone's chart has a tooltip, and the cursor does not cover a spike of one frame", async () => {
    const { page, texts } = await open(oneSpike());
    await page.click('#zones >> text=work');
    const strip = page.locator('#history canvas');
    const { width } = await strip.boundingBox();
    const x = (width * 1234.5) / 2000;
    await strip.hover({ position: { x: x + 2, y: 10 } });
    expect(await texts('#tip div')).toEqual(['work', '30.00 ms in frame 1234']);
    await page.mouse.move(0, 0);
    // A picture of the spike's upper part, read back through a canvas.
    const box = await strip.boundingBox();
    const shot = await page.screenshot({ clip: { x: box.x + x - 3, y: box.y + 5, width: 7, height: 1 } });
    const pixels = await page.evaluate(
      async (bytes) => {
        const context = new OffscreenCanvas(7, 1).getContext('2d');
        context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
        return context.getImageData(0, 0, 7, 1).data.join();
      },
      [...shot],
    );
    expect(pixels).toContain('90,169,240,255');
  });

  test('the arrows go down only to a child, and up only to the parent', async () => {
    const { profiler, spend } = rig();
    spend('first', 2);
    spend('parent', 1, () => spend('child', 2));
    spend('last', 2);
    profiler.frame();
    const { page } = await open(profiler.toHtml());
    const visited = [];
    for (const key of ['Right', 'Down', 'Right', 'Down', 'Down', 'Up', 'Right', 'Down']) {
      await page.press('#flame', `Arrow${key}`);
      visited.push((await page.textContent('#focused')).split(':')[0]);
    }
    expect(visited).toEqual(['first', 'first', 'parent', 'child', 'child', 'parent', 'last', 'last']);
  });

  test('the warning advises only as many spans as the option allows', async () => {
    const { profiler, frame } = rig({ spans: 10 });
    for (let index = 0; index < 25; index++) frame(1);
    expect(await (await open(profiler.toHtml())).page.textContent('#warning')).toMatch(
      /spans option to 25\.$/,
    );
    const { page } = await open(formatHtml({ ...profiler.capture(), droppedSpans: 999_991 }));
    expect(await page.textContent('#warning')).toContain('cannot keep so many. Lower the frames option');
  });

  test('async spans have rows of their own, in the chart and in each frame that they overlap', async () => {
    const { profiler, play } = game();
    play(10);
    const level = profiler.beginAsync('load level');
    play(10);
    const sound = profiler.beginAsync(AWKWARD_NAMES[0]);
    play(5);
    level.end();
    play(5);
    sound.end();
    play(11);
    const { page, texts, frame } = await open(profiler.toHtml());
    const labels = ['load level  300.00 ms', `${AWKWARD_NAMES[0]}  200.00 ms`];
    expect(await texts('#loads div')).toEqual(labels);
    expect(
      await page.$$eval('#loads div', (all) => all.map(({ style }) => [style.left, style.width, style.top])),
    ).toEqual([
      ['25%', '37.5%', '0px'],
      ['50%', '25%', '18px'],
    ]);
    expect((await texts('#waits td')).slice(0, 3)).toEqual(['load level', '1', '300.00 ms']);
    expect(await texts('#flame .async')).toEqual([]);
    await page.click('#loads div');
    expect([await frame(), await texts('#flame .async')]).toEqual([
      'Frame 24',
      labels.map((label) => `${label}, async`),
    ]);
  });

  test('each of 200 overlapping spans is found from the table, and the longest are always drawn', async () => {
    const { profiler, play } = game();
    profiler.beginAsync('intro').end();
    const minute = profiler.beginAsync('download');
    play(2700);
    const loads = Array.from({ length: 198 }, (_, n) => play(1) ?? profiler.beginAsync(`asset ${n}`));
    profiler.beginAsync('query');
    play(102);
    minute.end();
    for (const load of loads) load.end();
    play(200);
    const { page, texts, frame } = await open(profiler.toHtml());
    expect((await texts('#loads div')).slice(0, 2)).toEqual([
      'download  60.0 s',
      'query  6040.00 ms, running',
    ]);
    expect(
      await texts('#waits tr:is(:nth-child(-n+2), :last-child) td:is(:first-child, :last-child)'),
    ).toEqual([
      'query running',
      'frame 2898 to now',
      'download',
      'before the window to frame 2999',
      'intro',
      'before the window',
    ]);
    const found = await page.$$eval(
      '#waits .link',
      (rows) =>
        rows.filter((row) => {
          row.click();
          const name = row.querySelector('.name').firstChild.textContent;
          return ['#loads', '#flame'].every((chart) =>
            document.querySelector(`${chart} .chosen`).textContent.startsWith(`${name}  `),
          );
        }).length,
    );
    expect([found, await frame()]).toEqual([200, 'Frame 2999']);
    await page.fill('#waits-filter', 'QUER');
    expect(await texts('#waits .name')).toEqual(['query running']);
  });

  test('a handler that blocks for seconds is a hitch, with its heaviest call path', async () => {
    const { source, profiler, loop, play } = game();
    loop.addSystem({ clock: loop.clock.child({ name: 'room' }), update: () => source.advance(1) });
    play(5);
    for (const [caller, ms] of [['cheap', 400], ...Array(12).fill(['costly', 250])]) {
      const stack = [caller, 'helper'].map((name) => ({ name, url: 'ai.js', line: 1 }));
      recorderOf(profiler).addSample({ start: source.now(), end: source.now() + ms, stack });
      source.advance(ms);
    }
    play(5);
    const { texts } = await open(profiler.toHtml());
    expect((await texts('#slowest .name'))[0]).toBe('between frames · helper ← costly');
    expect(await texts('#notes, #explanation, #paths p')).toEqual([
      '3420.00 ms · CPU time unknown',
      '',
      '3000.00 ms in helper (ai.js:1) ← costly',
      '400.00 ms in helper (ai.js:1) ← cheap',
    ]);
    expect((await texts('#clock-rows td')).slice(0, 2)).toEqual(['room', '1.00 ms']);
  });

  test('a gap is labelled, and sets no scale', async () => {
    const { source, profiler, play } = game();
    play(10);
    source.advance(60_000);
    play(10);
    const { page, texts, frame } = await open(profiler.toHtml());
    expect([await frame(), await texts('#longest'), (await texts('#grid div')).at(-1)]).toEqual([
      'Frame 0',
      ['20.01 ms'],
      '20 ms',
    ]);
    expect(await texts('#legend span')).toContain('gap');
    await page.click('#zones >> text=sleep');
    expect((await texts('#history p > *')).at(-1)).toBe('max 18.00 ms');
    await page.fill('#go', '9');
    await page.keyboard.press('Enter');
    expect(await texts('#notes')).toEqual(['60.0 s · CPU time unknown · gap']);

    profiler.zone('load').measure(() => source.advance(3000));
    play(2);
    expect((await (await open(profiler.toHtml())).texts('#slowest .name'))[0]).toBe('load');
  });

  test("a summarised page says so, and still has each zone's worst frame", { tags: 'heavy' }, async () => {
    const { profiler, spend } = rig({ frames: 4000, slowest: 1 });
    for (let index = 0; index < 4000; index++) {
      for (let zone = 0; zone < 300; zone++) spend(`zone ${zone}`, index === zone * 3 ? 0.5 : 0.012345);
      profiler.frame();
    }
    const { page, texts, frame } = await open(profiler.toHtml());
    expect(await page.textContent('#warning')).toMatch(/^[\d,]+ ordinary frames are summarised/);
    await page.fill('#zones-filter', 'zone 17');
    await page.click('#zones >> text="zone 17"');
    expect([await frame(), await texts('#history p > *')]).toEqual([
      'Frame 51',
      ['zone 17', '0.50 ms in frame 51', 'max 0.50 ms'],
    ]);
    await page.fill('#go', '1005');
    await page.keyboard.press('Enter');
    expect(await texts('#notes')).toEqual(['3.70 ms · summarised']);
  });
});
