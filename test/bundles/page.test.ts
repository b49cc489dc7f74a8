import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { chromiumPath, launchChromium } from '../support/chromium.js';
import { root } from '../support/run-node.js';

const CHECKS = `Promise.all([import('/dist/index.js'), import('/test/fixtures/page-checks.mjs')])
  .then(([library, { pageChecks }]) => pageChecks(library))`;
const PAGES = { '/': '', '/worker.js': `${CHECKS}.then(postMessage)` };
const passed = { kind: 'js', order: [0, 100, 200], early: 0 };

describe.skipIf(!chromiumPath)('in Chromium, with no bundler', () => {
  const server = createServer(async ({ url }, response) => {
    response.setHeader('content-type', url === '/' ? 'text/html' : 'text/javascript');
    response.setHeader('cross-origin-opener-policy', 'same-origin');
    response.setHeader('cross-origin-embedder-policy', 'require-corp');
    response.end(PAGES[url] ?? (await readFile(join(root, url)).catch(() => '')));
  });
  let browser = null;
  let page = null;

  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    browser = await launchChromium();
    page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
  }, 120_000);

  afterAll(async () => {
    await browser?.close();
    server.close();
  });

  test('the main thread paces, and a blocking sleep points to the async form', async () => {
    expect(await page.evaluate(CHECKS)).toEqual({
      ...passed,
      blocks: expect.stringMatching(/await the async form/),
    });
  });

  test('a worker of an isolated page may block too', async () => {
    const inWorker = `new Promise((resolve) => { new Worker('/worker.js').onmessage = ({ data }) => resolve(data) })`;
    expect(await page.evaluate(inWorker)).toEqual({ ...passed, blocks: true });
  });
});
