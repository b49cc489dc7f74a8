import { chromium } from 'playwright-core';
import { findProgram } from './programs.js';

// The headless shell comes first, because it has no browser window to set up, and so needs far less CPU time.
export const chromiumPath = findProgram(
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
);

/** Headless Chromium, which contacts nothing by itself. Use it under `test.skipIf(!chromiumPath)`. */
export function launchChromium() {
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
  ];
  return chromium.launch({ executablePath: chromiumPath, args });
}
