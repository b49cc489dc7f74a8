import { GameClock } from '../../lib/index.js';

export function setUp() {
  const errors = [];
  const log = [];
  const root = new GameClock({ onError: (error) => errors.push(error.message) });
  const clock = root.child();
  /** Logs how and when each wait ends. */
  function* waitFor(...waits) {
    for (const wait of waits) {
      try {
        log.push([yield wait, clock.now]);
      } catch (error) {
        log.push([`caught ${error.message}`, clock.now]);
      }
    }
  }
  /** Logs its name when it ends, whichever way. */
  function* guarded(name, wait) {
    try {
      yield wait;
      return name;
    } finally {
      log.push(name);
    }
  }
  return { root, clock, log, errors, waitFor, guarded };
}

export function* failAfter(ms, message = 'planted') {
  if (ms > 0) yield ms;
  throw new Error(message);
}
