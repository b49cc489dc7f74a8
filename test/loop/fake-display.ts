import { vi } from 'vitest';
import { GameLoop, ManualClock } from '../../lib/index.js';

/** A loop on the animation frames of a fake window, whose timestamps have an origin of their own. */
export function onFakeDisplay(options = {}, { hz = 100, stamp = (time, _index) => time } = {}) {
  const source = options.source ?? new ManualClock(100);
  const requests = new Map();
  const window = new EventTarget();
  const document = { hidden: false };
  let origin = 7e6;
  let lastRequest = 0;
  let index = 0;
  vi.stubGlobal('document', document);
  vi.stubGlobal('addEventListener', window.addEventListener.bind(window));
  vi.stubGlobal('performance', { now: () => source.now() + origin });
  vi.stubGlobal('requestAnimationFrame', (callback) => requests.set(++lastRequest, callback) && lastRequest);
  vi.stubGlobal('cancelAnimationFrame', (request) => requests.delete(request));
  const loop = new GameLoop({ source, ...options });
  const deltas = [];
  loop.onFrameEnd(({ delta }) => deltas.push(delta));

  function refresh(timestamp = stamp(source.now() + origin, index++)) {
    const callbacks = [...requests.values()];
    requests.clear();
    for (const callback of callbacks) callback(timestamp);
  }

  function setHidden(hidden) {
    document.hidden = hidden;
    window.dispatchEvent(new Event('visibilitychange'));
  }

  return {
    source,
    loop,
    deltas,
    requests,
    document,
    window,
    refresh,
    running: loop.runOnAnimationFrames(),
    async show(ms) {
      for (let frame = 0; frame < (ms * hz) / 1000; frame++) {
        await source.advanceAsync(1000 / hz);
        refresh();
      }
    },
    /** Like Chromium, it runs a hidden page's timers once a second. */
    async hide(ms) {
      setHidden(true);
      for (let second = 1; second <= ms / 1000; second++) {
        source.advance(1000);
        await source.advanceAsync(0);
      }
      source.advance(ms % 1000);
      setHidden(false);
    },
    /** Like macOS, where the source counts a suspend and the display's clock does not. */
    async suspend(ms) {
      origin -= ms;
      source.advance(ms);
      await source.advanceAsync(0);
    },
  };
}
