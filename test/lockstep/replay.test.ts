import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checksum, Replay } from '../../lib/lockstep/index.js';
import { Mixer } from './support/mixer.js';
import { Orbit } from './support/orbit.js';
import { TestRoom } from './support/test-room.js';

// Written by the first release. It must play in every later one, so never record it again.
const stored = readFileSync(new URL('fixtures/version-1.replay', import.meta.url));

test('a version 1 file plays to its known end', () => {
  const replay = new Replay(stored);
  expect([replay.hz, replay.players, replay.inputSize, replay.initialState.length]).toEqual([15, 3, 1, 28]);
  expect(replay.desyncs).toEqual([]);
  expect(replay.play(new Orbit())).toMatchInlineSnapshot(`
    {
      "checksum": 759741714,
      "desyncTick": undefined,
      "ticks": 148,
      "truncated": false,
    }
  `);
});

test('a version 1 file with a desync still tells of it', () => {
  const replay = new Replay(readFileSync(new URL('fixtures/version-1-desync.replay', import.meta.url)));
  expect(replay.desyncs).toEqual([{ tick: 24, players: [0, 1] }]);
  expect(replay.play(new Mixer())).toMatchObject({ ticks: 36, truncated: false, desyncTick: 24 });
});

test('a recorded match replays to the state its players ended on', () => {
  const room = new TestRoom({}, { latency: 90, jitter: 50 });
  const [{ game }] = [room.join(), room.join()];
  room.run(5000);
  room.finish();
  const expected = {
    ticks: game.ticks,
    truncated: false,
    checksum: checksum(game.save()),
    desyncTick: undefined,
  };
  expect(new Replay(room.file).play(new Mixer())).toEqual(expected);
});

test('a game that has changed since is told the first tick that differs', () => {
  const changed = new Orbit();
  const step = changed.step.bind(changed);
  changed.step = (inputs, tick) => step(tick === 33 ? [] : inputs);
  expect(new Replay(stored).play(changed).desyncTick).toBe(33);
});

test('a file cut at any byte plays up to the cut, and says so', () => {
  const headerEnd = 19 + 28;
  let ticks = 0;
  for (let length = headerEnd; length < stored.length; length++) {
    const replay = new Replay(stored.subarray(0, length));
    expect([replay.truncated, [0, 1].includes(replay.ticks - ticks)]).toEqual([true, true]);
    ticks = replay.ticks;
  }
  expect(ticks).toBe(new Replay(stored).ticks);
  expect(new Replay(stored.subarray(0, 900)).play(new Orbit())).toMatchObject({
    truncated: true,
    desyncTick: undefined,
  });
  for (let length = 8; length < headerEnd; length++) {
    expect(() => new Replay(stored.subarray(0, length))).toThrow(/cut off before its first tick/);
  }
});

test('zeros that a crash left at the end are a cut, and are never played', () => {
  const whole = new Replay(stored);
  const lastInputs = (replay, ticks) => JSON.stringify(ticks > 0 && replay.inputsAt(ticks - 1));
  for (
    let length = 19 + 28;
    length < stored.length;
    length += length < 300 || length > stored.length - 40 ? 1 : 37
  ) {
    const cut = stored.subarray(0, length);
    const replay = new Replay(Buffer.concat([cut, Buffer.alloc(512)]));
    expect([0, 1]).toContain(new Replay(cut).ticks - replay.ticks);
    expect(lastInputs(replay, replay.ticks)).toBe(lastInputs(whole, replay.ticks));
    expect(replay.play(new Orbit())).toMatchObject({ truncated: true, desyncTick: undefined });
  }
  expect(new Replay(Buffer.concat([stored, Buffer.alloc(512)]))).toEqual(whole);
  expect(
    () => new Replay(Buffer.concat([stored.subarray(0, 47), Buffer.alloc(9), stored.subarray(47)])),
  ).toThrow(/damaged/);
});

test('a foreign, newer or damaged file gets a clear error', () => {
  expect(() => new Replay(Buffer.from('{"replay": true}'))).toThrow('This is not a tickwright replay');
  expect(() => new Replay(new Uint8Array(0))).toThrow('This is not a tickwright replay');
  expect(() => new Replay(stored.with(8, 2))).toThrow(/version 2, and this tickwright reads up to 1/);
  expect(() => new Replay(stored.with(11, 0))).toThrow(/damaged: players/);
  expect(() => new Replay(stored.with(30, stored[30] ^ 1))).toThrow(/damaged: .*seal/);
  expect(() => new Replay(Buffer.concat([stored, stored]))).toThrow(/goes on after its end/);
  expect(() => new Replay('match.replay')).toThrow(TypeError);
  expect(() => new Replay(stored).inputsAt(1e6)).toThrow(RangeError);
});

test('no changed file passes for whole, and none fails in any other way', () => {
  const change = fc.tuple(fc.nat(stored.length - 1), fc.integer({ min: 1, max: 255 }));
  fc.assert(
    fc.property(fc.uniqueArray(change, { minLength: 1, maxLength: 3, selector: ([at]) => at }), (changes) => {
      const bytes = Uint8Array.from(stored);
      for (const [at, flip] of changes) bytes[at] ^= flip;
      let replay: Replay;
      try {
        replay = new Replay(bytes);
      } catch (error) {
        expect(error.message).toMatch(/^This (replay|is not a tickwright replay)/);
        return;
      }
      expect(replay.truncated).toBe(true);
    }),
    { numRuns: 2000 },
  );
});
