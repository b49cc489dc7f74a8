import { checkOneOf, messageOf } from '../checks/arguments.js';
import { BUNDLED, HINT_SETTINGS, loadAddon } from './addon.js';
import { nativePlatform } from './native.js';
import { nodeFallback } from './node-fallback.js';
import { pagePlatform } from './page.js';
import { readVariable } from './permissions.js';
import type { Platform } from './platform.js';

/** The addon if it loads, else Node's own clock and timers. Undefined outside Node. */
export function nodePlatform(): Platform | undefined {
  // Built-in modules are fetched with this function and never imported, so the same files load in a page.
  if (typeof globalThis.process?.getBuiltinModule !== 'function') {
    const isOldNode = globalThis.process?.release?.name === 'node';
    return isOldNode ? pagePlatform('the addon needs Node 20.19 or Electron 32, or later') : undefined;
  }

  const wanted = setting('TICKWRIGHT_BACKEND', ['auto', 'native', 'js']);
  const allowTsc = setting('TICKWRIGHT_COUNTER', ['auto', 'os']) === 'auto';
  const hints = HINT_SETTINGS.indexOf(setting('TICKWRIGHT_SCHEDULER_HINTS', HINT_SETTINGS));
  if (wanted === 'js') return nodeFallback('TICKWRIGHT_BACKEND is "js"');
  try {
    return nativePlatform(loadAddon(readVariable('TICKWRIGHT_ADDON')), allowTsc, hints);
  } catch (cause) {
    const reason = messageOf(cause);
    if (wanted === 'native') throw new Error(`TICKWRIGHT_BACKEND is "native", but ${reason}`, { cause });
    if (reason === BUNDLED)
      process.emitWarning(reason, {
        type: 'TickwrightWarning',
        detail:
          'It runs on the less precise fallback. To choose that with no warning, set TICKWRIGHT_BACKEND=js.',
      });
    return nodeFallback(reason);
  }
}

function setting(name: string, choices: readonly string[]): string {
  return checkOneOf(name, readVariable(name) ?? 'auto', choices);
}
