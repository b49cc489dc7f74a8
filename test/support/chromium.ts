import { chromium } from 'playwright-core';
import { findProgram } from './programs.js';

export const chromiumPath = findProgram('chromium', 'chromium-browser', 'google-chrome');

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
