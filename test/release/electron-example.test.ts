import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/bundle.js';
import { root } from '../support/run-node.js';
import { needProgram, needTool } from './support.js';

const scratch = scratchFolder();
const PATIENCE = { timeout: 60_000 };

async function debuggerAddress(game) {
  for await (const line of createInterface(game.stderr)) {
    const address = line.match(/ws:\/\/127\.0\.0\.1\S+/)?.[0];
    if (address) return address;
  }
  throw new Error('Electron ended without a window');
}

/** Starts the game as `npm run example:electron` does, calls `play`, and closes the window. */
async function withGame(context, play) {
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
  await play(page);
  await page.evaluate(() => close()).catch(() => {});
  expect(await exited).toEqual([0, null]);
}

// test/examples/electron.test.ts plays the game in Chromium.
test('the example game starts with one command, in a sandbox, and saves itself when its window closes', async (context) => {
  const read = (page) => page.evaluate("localStorage.getItem('save')");
  await withGame(context, async (page) => {
    expect([await page.evaluate(() => typeof require), await read(page)]).toEqual(['undefined', null]);
    await page.keyboard.press('Enter');
    await expect
      .poll(() => page.evaluate("import('./game.js').then(({ loop }) => loop.clock.now)"), PATIENCE)
      .toBeGreaterThan(500);
  });
  await withGame(context, async (page) => expect(await read(page)).toContain('addSlime'));
});
