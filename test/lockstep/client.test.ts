import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { LockstepClient } from '../../lib/lockstep/index.js';
import { Mixer } from './support/mixer.js';
import { expectOneEnding, FAR, pair, watch } from './support/pair.js';
import { FRAME, TestRoom } from './support/test-room.js';

test('a client goes from connecting through waiting and playing to closed', () => {
  const room = new TestRoom();
  const reasons = [];
  const { client } = room.join({ onClose: (reason) => reasons.push(reason) });
  const statuses = new Set([client.status]);
  room.run(1000, () => statuses.add(client.status));
  room.join();
  room.run(1000, () => statuses.add(client.status));
  room.finish();
  expect([...statuses, client.status]).toEqual(['connecting', 'waiting', 'playing', 'closed']);
  expect([client.player, client.hz, client.tick, reasons]).toEqual([0, 15, room.server.tick, ['ended']]);
});

describe('prediction', () => {
  test('predicted ticks that differ between clients raise no alarm', () => {
    const { room, a, b } = pair();
    let differed = 0;
    room.run(10_000, () => {
      if (a.client.tick === b.client.tick && a.game.hash !== b.game.hash) differed++;
    });
    expect(differed).toBeGreaterThan(100);
    expect(a.client.stats.rollbacks).toBeGreaterThan(20);
    expectOneEnding(room);
    expect(a.sums).toEqual(b.sums);
  });

  test('right guesses cost no rollback', () => {
    const { room, a } = pair({ input: () => Uint8Array.of(7) });
    room.run(3000);
    const { rollbacks } = a.client.stats;
    room.run(10_000);
    expect(a.client.tick).toBeGreaterThan(a.client.confirmedTicks);
    expect(a.client.stats.rollbacks).toBe(rollbacks);
  });

  test('a window of 0 never predicts, loads or stalls, on a slow connection too', () => {
    const { room, a } = pair({ rollbackWindow: 0 }, { latency: 300 });
    room.run(3000);
    const filled = watch(a, (inputs) => inputs.some((input) => input.filled));
    room.run(10_000, () => expect(a.client.tick).toBe(a.client.confirmedTicks));
    expect([a.game.loads, a.client.stats.stalls, filled]).toEqual([0, 0, []]);
    expect(a.client.roundTrip).toBeCloseTo(620, -2);
  });

  test.each([0, 1, 5])('an input shows %i ticks after it is read', (inputDelay) => {
    const room = new TestRoom({ players: 1 }, FAR);
    const delays = [];
    const input = (tick) => {
      delays.push(tick - client.tick);
      return Uint8Array.of(tick);
    };
    const { client, game } = room.join({ inputDelay, input });
    room.run(8000);
    expect(new Set(delays.slice(-30))).toEqual(new Set([inputDelay]));
    expect(game.last[2]).toBe(client.tick - 1);
  });

  test('inputDelay can be changed during play, with no jump and no input skipped', () => {
    const room = new TestRoom({ players: 1 }, FAR);
    const [delays, ticks] = [[], []];
    const input = (tick) => Uint8Array.of(delays.push(tick - client.tick), ticks.push(tick)).subarray(1);
    const { client } = room.join({ input });
    client.inputDelay = 2;
    room.run(4000);
    for (const inputDelay of [2, 3, 0]) {
      client.inputDelay = inputDelay;
      let shown = client.tick + client.alpha;
      room.run(2000, () => {
        expect(Math.abs((client.tick + client.alpha - shown) * 4 - 1)).toBeLessThan(0.3);
        shown = client.tick + client.alpha;
      });
      expect([client.inputDelay, ...new Set(delays.slice(-10))]).toEqual([inputDelay, inputDelay]);
    }
    expect(ticks.at(-1) - ticks.at(-91)).toBe(90);
    expect(() => Object.assign(client, { inputDelay: 1.5 })).toThrow(/inputDelay must be a whole number/);
    expect(client.inputDelay).toBe(0);
  });

  test('with the window full, the client stalls and still rolls back', () => {
    const room = new TestRoom({}, FAR);
    const a = room.join({ rollbackWindow: 4 });
    room.join({ input: (tick) => Uint8Array.of(tick) });
    room.run(3000);
    a.hold('down');
    room.run(600);
    const [stuckAt, { rollbacks, stalls }] = [a.client.tick, a.client.stats];
    room.run(200);
    expect([a.client.tick, a.client.confirmedTicks]).toEqual([stuckAt, stuckAt - 4]);
    expect(a.client.stats.stalls).toBe(stalls + 12);
    a.release('down');
    room.run(FRAME);
    expect(a.client.stats.rollbacks).toBe(rollbacks + 1);
    expect(a.client.confirmedTicks).toBeGreaterThan(stuckAt);
    expectOneEnding(room);
  });

  test('an effect runs once if its tick is confirmed, and never if it was only predicted', () => {
    const room = new TestRoom({}, FAR);
    const a = room.join();
    room.join({ input: (tick) => Uint8Array.of(tick === 40 ? 1 : 0) });
    const predicted = new Set();
    const fired = watch(a, (inputs, tick) => inputs[1].data[0] === 1 && predicted.add(tick));
    room.run(5000);
    expect(predicted.size).toBeGreaterThan(1);
    expect(fired).toEqual([40]);
    expect(() => a.client.whenConfirmed(() => {})).toThrow(/inside step/);
  });
});

describe('timing', () => {
  test('inputs that arrive in one burst are each applied once, in order, and the backlog drains', () => {
    const room = new TestRoom({}, FAR);
    const [read, applied, meantFor] = [[], [], []];
    const input = (tick) => {
      meantFor.push(tick);
      return Uint8Array.of(read.push(read.length + 1));
    };
    const a = room.join({ input });
    const b = room.join({ rollbackWindow: 0 });
    const landed = watch(b, ([mine]) => mine.present && !mine.filled && applied.push(mine.data[0]));
    room.run(3000);
    a.hold('up');
    room.run(700);
    a.release('up');
    room.run(5000);
    expect(applied.length).toBeGreaterThan(100);
    expect(applied).toEqual(read.slice(0, applied.length));
    const lateness = landed.map((tick, index) => tick - meantFor[index]);
    expect(Math.max(...lateness)).toBeGreaterThan(5);
    expect(lateness.slice(-30)).toEqual(Array(30).fill(0));
  });

  test('ticks that arrive with jitter are played out evenly', () => {
    const { room, a } = pair({ rollbackWindow: 0 }, { latency: 50, jitter: 100 });
    room.run(5000);
    const speeds = [];
    let shown = a.client.tick + a.client.alpha;
    room.run(30_000, () => {
      speeds.push((a.client.tick + a.client.alpha - shown) * 4);
      shown = a.client.tick + a.client.alpha;
      expect(a.client.alpha).toBeLessThan(1);
    });
    expect(Math.min(...speeds)).toBeGreaterThanOrEqual(0);
    expect(speeds.filter((speed) => Math.abs(speed - 1) > 0.101).length / speeds.length).toBeLessThan(0.01);
  });

  test('the jitter buffer grows with the jitter', () => {
    const buffers = [0, 40, 160].map((jitter) => {
      const { room, a } = pair({}, { latency: 50, jitter });
      room.run(10_000);
      return a.client.jitterBuffer;
    });
    expect(buffers[0]).toBeLessThan(5);
    expect(buffers[1]).toBeGreaterThan(20);
    expect(buffers[2]).toBeGreaterThan(2 * buffers[1]);
  });

  test.each([1.01, 0.99])(
    'a clock that runs at %f is steered back, and rollbacks stay evenly shared',
    (rate) => {
      const room = new TestRoom({}, { latency: 100, jitter: 20 });
      const source = { now: () => 5e6 + room.source.now() * rate, sleepUntil() {}, sleepUntilSync() {} };
      const [a, b] = [room.join({ source }), room.join()];
      room.run(5000);
      const filled = watch(b, ([theirs]) => theirs.filled);
      room.run(180_000, () => expect(Math.abs(a.client.tick - b.client.tick)).toBeLessThanOrEqual(2));
      const ratio = a.client.stats.rolledBackTicks / b.client.stats.rolledBackTicks;
      expect(Math.abs(ratio - 1)).toBeLessThan(0.1);
      expect(filled.length).toBeLessThan(27);
    },
  );

  test('a client with fewer frames than ticks still has an input for each', () => {
    const { room, a, b } = pair({}, FAR, { hz: 60 });
    let frame = 0;
    const everyThird = () => Object.assign(a, { hidden: ++frame % 3 !== 0 });
    room.run(6000, everyThird);
    const filled = watch(b, ([theirs]) => theirs.filled);
    room.run(5000, everyThird);
    expect(filled).toEqual([]);
  });
});

describe('errors', () => {
  test('a listener that throws does not stop the other calls', () => {
    const room = new TestRoom({ players: 1 });
    const ticks = [];
    const onConfirmed = ({ tick }) => {
      ticks.push(tick);
      if (tick === 5) throw new Error('listener');
    };
    room.join({ onConfirmed });
    expect(() => room.run(2000)).toThrow('listener');
    room.run(1000);
    expect(ticks).toEqual([...Array(Math.max(ticks.length, 15)).keys()]);
  });

  test('a simulation that throws closes the client, whose seat can be resumed', () => {
    const { room, a } = pair();
    a.game.onStep = () => {
      throw new Error('game');
    };
    expect(() => room.run(1000)).toThrow('game');
    const again = room.join({ token: a.client.token });
    room.run(1000);
    expect([a.client.closeReason, again.client.status]).toEqual(['error', 'playing']);
  });

  test('a state over maxSnapshotSize is reported once by each player, and the match goes on', () => {
    const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
    onTestFinished(() => logged.mockRestore());
    const onError = vi.fn();
    const room = new TestRoom({ maxSnapshotSize: 7, snapshotInterval: 1000 });
    const [a, b] = [room.join(), room.join({ onError })];
    room.run(70_000);
    b.cut();
    const spectator = room.join({ spectator: true });
    room.run(3000);
    for (const report of [logged, onError]) {
      expect(report.mock.calls.map(String)).toEqual([expect.stringMatching(/8 bytes.*maxSnapshotSize of 7/)]);
    }
    expect([a.client.status, b.client.status]).toEqual(['playing', 'playing']);
    expect(spectator.client.closeReason).toBe('no-snapshot');
    expect(new Set(room.finish([a, b])).size).toBe(1);
  });

  test('snapshots continue when the state fits again', () => {
    const room = new TestRoom({ players: 1, maxSnapshotSize: 8, snapshotInterval: 1000 });
    const onError = vi.fn();
    const { game } = room.join({ onError });
    game.save = () => Uint8Array.of(...Mixer.prototype.save.call(game), 0);
    room.run(70_000);
    delete game.save;
    room.run(3000);
    room.join({ spectator: true });
    room.run(3000);
    expect(onError).toHaveBeenCalledOnce();
    expectOneEnding(room);
  });

  test('an input of the wrong size and a bad transport are named', () => {
    expect(() => pair({ input: () => Uint8Array.of(1, 2) }).room.run(2000)).toThrow(/inputSize \(1\), got 2/);
    expect(() => pair({ connect: () => ({}) }).room.run(100)).toThrow(/connect\(\) must be a Transport/);
  });

  test.each([
    [{ simulation: {} }, /simulation must be/],
    [{ connect: 'ws://' }, /connect must be a function/],
    [{ input: undefined }, /input must be a function/],
    [{ spectator: true }, /input must be left out/],
    [{ token: 'abc' }, /32 hexadecimal digits/],
    [{ inputDelay: 31 }, /inputDelay/],
    [{ rollbackWindow: -1 }, /rollbackWindow/],
    [{ catchUpBudget: 0 }, /catchUpBudget/],
    [{ onClose: 1 }, /onClose/],
    [{ onRollback: 1 }, /onRollback/],
    [{ window: 3 }, /Unknown option "window"/],
  ])('the option %o is refused', (bad, message) => {
    const good = { simulation: new Mixer(), connect() {}, input() {} };
    expect(() => new LockstepClient({ ...good, ...bad })).toThrow(message);
  });
});
