// A system's real pacer and sleep, in simulated time on models of each system's timer.
import { expect, test } from 'vitest';
import { ModelThread, TIMER_MODELS } from '../../bench/models/timer-models.js';
import { realTime } from '../../lib/clock/real-time.js';
import { relayedClock } from '../../lib/workers/clock-relay.js';
import { pacedSteps } from '../../lib/workers/system-loop.js';
import { TripleBuffer } from '../../lib/workers/triple-buffer.js';

/** Runs a system whose `Atomics.wait` times out on ticks of 15.625 ms. Returns how late each step was. */
function run(model, hz, rate, steps) {
  const thread = new ModelThread(TIMER_MODELS[model]);
  const start = thread.time;
  const clock = relayedClock();
  const readings = new TripleBuffer(clock.readings, 'writer');
  readings.slot.set([0, start, rate]);
  readings.publish();
  const timing = { hz, maxLead: Infinity, maxLag: Infinity, clock };
  const pacer = pacedSteps(timing, realTime(thread), (_cells, _index, _value, ms) => {
    thread.time = TIMER_MODELS['Windows, the fallback'].fires(thread.time, ms, thread.random);
  });
  const lateness = Array.from({ length: steps }, () => {
    const due = start + pacer.next().value / rate;
    return thread.time - due;
  });
  return { thread, lateness };
}

test.each([
  ['Linux', 0.3],
  ['macOS, critical', 0.3],
  ['Windows, at best', 0.7],
  ['Windows, at worst', 1.2],
])('on %s, no step is early or more than %s ms late, and none spins', (model, bound) => {
  for (const [hz, rate] of [
    [240, 1],
    [60, 1],
    [240, 0.1],
    [2, 1],
  ]) {
    const { thread, lateness } = run(model, hz, rate, 500);
    expect(Math.min(...lateness)).toBeGreaterThanOrEqual(-0.001);
    expect(Math.max(...lateness)).toBeLessThan(bound);
    expect(thread.spun).toBe(0);
  }
});

test('a slow system is deaf to its clock for at most 20 ms', () => {
  expect(run('Linux', 1, 1, 50).thread.longestBlock).toBeLessThanOrEqual(20);
});
