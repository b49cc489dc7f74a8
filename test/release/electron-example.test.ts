import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/bundle.js';
import { root } from '../support/run-node.js';
import { needProgram, needTool } from './support.js';

const scratch = scratchFolder();

async function debuggerAddress(game) {
  for await (const line of createInterface(game.stderr)) {
    const address = line.match(/ws:\/\/127\.0\.0\.1\S+/)?.[0];
    if (address) return address;
  }
  throw new Error('Electron ended without a window');
}

// SCREENSHOT=docs/images/electron.png keeps a picture.
test('the example game starts with one command, plays, slows, pauses and takes a cap', async (context) => {
  const flags = ['--disable-gpu', '--disable-background-networking', '--remote-debugging-port=0'];
  const command = [
    '--auto-servernum',
    '--server-args=-screen 0 1280x800x24',
    process.execPath,
    'out/examples/electron/start.js',
    ...flags,
  ];
  const env = { ...process.env, ELECTRON_BINARY: needTool(context, 'electron'), XDG_CONFIG_HOME: scratch };
  const game = spawn(needProgram(context, 'xvfb-run'), command, { cwd: root, env, detached: true });
  const exited = once(game, 'exit');
  context.onTestFailed(() => process.kill(-game.pid));

  const [browser] = (await chromium.connectOverCDP(await debuggerAddress(game))).contexts();
  game.stderr.resume();
  const page = browser.pages()[0] ?? (await browser.waitForEvent('page'));
  await page.waitForSelector('canvas');
  await page.evaluate(() => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    globalThis.texts = [];
    CanvasRenderingContext2D.prototype.fillText = function (...args) {
      globalThis.texts = [args[0], ...globalThis.texts.slice(0, 3)];
      fillText.apply(this, args);
    };
  });
  const shows = (pattern) =>
    expect.poll(() => page.evaluate(() => texts.join('\n')), { timeout: 60_000 }).toMatch(pattern);

  expect(await page.evaluate(() => typeof require)).toBe('undefined');
  await shows(/^[2-9]0$/m);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
  await page.keyboard.press('s');
  await shows(/speed ×0\.20, js backend/);
  await page.keyboard.press('p');
  await shows(/Paused/);
  await page.selectOption('select', '30');
  await shows(/^(29\.\d|30\.[01]) fps/m);

  await page.evaluate(() => close()).catch(() => {});
  expect(await exited).toEqual([0, null]);
});
