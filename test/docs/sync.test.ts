// Runs the recipes of docs/guides/sync.md in simulated time. test/sync/web-audio.test.ts uses a real browser.
import { expect, test } from 'vitest';
import { recipe, simulate } from '../support/manual-recipe.js';

/** The client's error, when its 10 fps frames take `work` and a packet takes `latency` each way. */
function pingError({ work, latency, pace = 'start' }) {
  return simulate(`
    const loop = new GameLoop({ fps: 20, pace: '${pace}' });
    const room = loop.clock.child({ start: 5000 });
    // The client's handlers and timers wait while it is in a frame.
    const whenIdle = (time) => (time % 100 < ${work} ? time - (time % 100) + ${work} : time);
    const handlers = {};
    const on = (name, handler) => (handlers[name] = handler);
    const deliver = (time, name, args) => source.sleepUntil(time).then(() => handlers[name](...args));
    const socket = { on, emit: (name, ...args) => deliver(now() + ${latency}, name, args) };
    const player = { on, emit: (name, ...args) => deliver(whenIdle(now() + ${latency}), name, args) };
    async function setInterval(callback, period) {
      for (;;) await source.sleepUntil(whenIdle(now() + period)).then(callback);
    }
    ${recipe('sync', 'SyncedClock')}
    let frame;
    loop.onFrameEnd((ended) => (frame = ended));
    loop.run();
    await source.advanceAsync(20_010);
    return { error: Math.abs(server.now() - (room.now + now() - frame.timestamp)), lead: loop.lead };`);
}

test.each([
  { work: 90, latency: 2 },
  { work: 45, latency: 20 },
  { work: 45, latency: 40 },
])('pings are not biased by the frames of either side: %o', (link) => {
  expect(pingError(link).error).toBeLessThan(1);
});

test('the errors that remain are those that the manual states', () => {
  // Each ping leaves when a frame ends, at 90. Its answer arrives at 130, and is read at 190.
  expect(pingError({ work: 90, latency: 20 }).error).toBeCloseTo(60 / 2, 0);
  const { error, lead } = pingError({ work: 45, latency: 20, pace: 'end' });
  expect(error).toBeLessThanOrEqual(lead);
});

test.each([0, 1234])(
  'sounds that begin %i ms into a song are on the beat through hitches and a pause',
  (late) => {
    const { starts, songStart, drawnEarly, lag } = simulate(`
    let played = 0;
    let drawn;
    const starts = [];
    const drawNotes = (time) => (drawn = time);
    class AudioContext {
      baseLatency = 0.04;
      outputLatency = 0.06;
      get currentTime() { return Math.floor(played / 10) / 100; }
      resume() {}
    }
    class AudioBufferSourceNode {
      connect() {}
      start(time) { starts.push({ time: time * 1000, played }); }
    }
    GameLoop.prototype.runOnAnimationFrames = () => {};
    ${recipe('sync', 'Web Audio')}
    ${recipe('sync', 'Sounds on the beat')}
    function frames(ms, period = 16, speed = 1) {
      for (let time = 0; time < ms; time += period) {
        source.advance(period);
        played += period * speed;
        loop.tick(now());
      }
    }
    frames(500, 16, 0);
    const drawnEarly = drawn !== undefined;
    await play();
    frames(${late});
    onBeats(null, 500);
    frames(2000);
    frames(700, 700);
    frames(2000);
    frames(3000, 16, 0);
    frames(2000);
    frames(3000, 3000);
    frames(3000);
    return { starts: starts.slice(1), songStart, drawnEarly, lag: played - songStart - drawn };`);
    const beats = starts.map(({ time }) => Math.round((time - songStart) * 1000) / 500_000);
    expect(beats.filter((beat, i) => !Number.isInteger(beat) || beat <= beats[i - 1])).toEqual([]);
    expect(starts.filter(({ time, played }) => time < played - 10)).toEqual([]);
    expect(beats[0]).toBe(late ? 3 : 0);
    expect(beats.length).toBeGreaterThanOrEqual(17);
    expect(drawnEarly).toBe(false);
    expect(Math.abs(lag - 100)).toBeLessThan(12);
  },
);
