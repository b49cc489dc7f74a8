import { expect, test } from 'vitest';
import { ManualClock } from '../../lib/clock/manual-clock.js';
import { MemoryNetwork } from '../../lib/lockstep/index.js';

/** Sends a message each millisecond, and notes how long each takes. */
function trace(conditions, closeAt = Infinity) {
  const source = new ManualClock();
  const network = new MemoryNetwork({ ...conditions, source });
  const seen = { order: [], delays: [], closes: 0 };
  const onClose = () => seen.closes++;
  const onMessage = (bytes) => {
    const [sentAt] = new Uint32Array(bytes.buffer);
    seen.order.push(sentAt);
    seen.delays.push(source.now() - sentAt);
  };
  const end = network.connect({ accept: (other) => other.listen(onMessage, onClose) });
  end.listen(() => {}, onClose);
  for (let time = 0; time < 3000; time++) {
    if (time === closeAt) end.close('done');
    end.send(new Uint8Array(Uint32Array.of(time).buffer));
    network.update();
    source.advance(1);
  }
  return seen;
}

test('is perfect by default', () => {
  expect(trace({}).delays).toEqual(Array(3000).fill(0));
});

test('keeps the order under jitter, and repeats from its seed', () => {
  const conditions = { latency: 50, jitter: 30, seed: 4 };
  const { order, delays } = trace(conditions);
  expect(order).toEqual([...order.keys()]);
  expect([Math.min(...delays) >= 50, Math.max(...delays)]).toEqual([true, 80]);
  expect(trace(conditions).delays).toEqual(delays);
  expect(trace({ ...conditions, seed: 5 }).delays).not.toEqual(delays);
});

test('a stall holds messages back and loses none', () => {
  const { order, delays } = trace({ stallEvery: 500, stallFor: 200 });
  expect(order).toEqual([...order.keys()]);
  expect([Math.min(...delays), Math.max(...delays)]).toEqual([0, 200]);
});

test('a break tells both ends once, and a close comes after what was sent', () => {
  const broken = trace({ latency: 10, disconnectEvery: 500 });
  expect([broken.closes, broken.order.length < 1000]).toEqual([2, true]);
  const closed = trace({ latency: 10, jitter: 50 }, 100);
  expect([closed.closes, closed.order.length]).toEqual([1, 100]);
});

test('bad arguments are named', () => {
  expect(() => new MemoryNetwork({ latency: -1 })).toThrow(/latency/);
  expect(() => new MemoryNetwork({ loss: 0.1 })).toThrow(/Unknown option/);
  expect(() => new MemoryNetwork().connect({})).toThrow(/server/);
});
