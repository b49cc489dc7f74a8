import { expect, test } from 'vitest';
import { FrameLimiter, GameLoop, now, sleepSync } from '../../lib/index.js';

const FRAMES = 20;
const work = (index) => sleepSync(index % 4);

test.each([
  ['wait', 'endFrame'],
  ['waitSync', 'endFrameSync'],
])('%s and %s are never early', async (wait, endFrame) => {
  const limiter = new FrameLimiter({ fps: 100, pace: 'end' });
  for (let index = 0; index < FRAMES; index++) {
    const { time, deadline } = await limiter[wait]();
    expect(time).toBeGreaterThanOrEqual(deadline - limiter.lead - 1e-6);
    work(index);
    await limiter[endFrame]();
    expect(now()).toBeGreaterThanOrEqual(deadline);
  }
});

test.each(['wait', 'waitSync'])(
  '%s returns no sooner than the time of its frame, which is not early',
  async (wait) => {
    const limiter = new FrameLimiter({ fps: 250 });
    for (let index = 0; index < 60; index++) {
      const frame = await limiter[wait]();
      expect(now()).toBeGreaterThanOrEqual(frame.time);
      expect(frame.time).toBeGreaterThanOrEqual(frame.deadline);
    }
  },
);

test.each(['run', 'runSync'])('%s presents each frame in order, and never early', async (method) => {
  const loop = new GameLoop({ fps: 100, pace: 'end' });
  const log = [];
  loop.onFrameEnd(({ index }) => {
    work(index);
    log.push(`end ${index}`);
    if (index === FRAMES - 1) loop.stop();
  });
  loop.onPresent(({ index, timestamp }) => log.push(`${now() < timestamp ? 'early' : 'present'} ${index}`));
  await loop[method]();
  expect(log).toEqual(
    Array.from({ length: FRAMES }, (_, index) => [`end ${index}`, `present ${index}`]).flat(),
  );
});

test('dispose() in a frame ends the run, with no present', async () => {
  const loop = new GameLoop({ fps: 100, pace: 'end' });
  const presented = [];
  loop.onFrameEnd(({ index }) => (index === 2 ? loop.dispose() : work(3 - index)));
  loop.onPresent(({ index }) => presented.push(index));
  await loop.run();
  expect(presented).toEqual([0, 1]);
});
