import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Replay } from '../../lib/lockstep/index.js';
import { ReplayWriter } from '../../lib/lockstep/replay/format.js';
import { Keyframes } from '../../lib/lockstep/replay/replay.js';
import { Mixer } from './support/mixer.js';

function recording(ticks, initialState = undefined) {
  const chunks = [];
  const writer = new ReplayWriter({ hz: 15, players: 1, inputSize: 1 }, initialState, (chunk) =>
    chunks.push(chunk),
  );
  const model = new Mixer();
  if (initialState) model.load(initialState.slice());
  const hashes = [model.hash];
  for (let tick = 0; tick < ticks; tick++) {
    writer.frame(Uint8Array.of(1, tick));
    model.step([{ present: true, filled: false, data: Uint8Array.of(tick) }], tick);
    hashes.push(model.hash);
  }
  return { replay: new Replay(Buffer.concat(chunks)), hashes };
}

test('seeks in any order give the states of playing straight through', () => {
  const initialState = Object.assign(new Mixer(), { hash: 99 }).save();
  fc.assert(
    fc.property(
      fc.nat(700),
      fc.boolean(),
      fc.boolean(),
      fc.array(fc.nat()),
      (ticks, shared, played, seeks) => {
        const { replay, hashes } = recording(ticks, shared ? initialState : undefined);
        const game = new Mixer();
        if (played) replay.play(game);
        for (const tick of [...seeks.map((seek) => seek % (ticks + 1)), ticks, 0]) {
          replay.seek(game, tick);
          expect([game.ticks, game.hash]).toEqual([tick, hashes[tick]]);
          game.hash++;
        }
      },
    ),
    { numRuns: 30 },
  );
});

test.each(['play', 'seek'])('after %s has reached the end, a seek runs few ticks', (method) => {
  const { replay } = recording(2560);
  const game = new Mixer();
  replay[method](game, replay.ticks);
  const ran = [];
  game.onStep = (_, tick) => ran.push(tick);
  for (const tick of [1503, 1504, 9, 2560]) replay.seek(game, tick);
  expect(ran).toEqual([1500, 1501, 1502, 1503, 0, 1, 2, 3, 4, 5, 6, 7, 8]);
});

test('large states are kept further apart', () => {
  const keyframes = new Keyframes(new Uint8Array(1), 12);
  const state = new Uint8Array(2 ** 24);
  for (let ticks = 1; ticks <= 12; ticks++) keyframes.passed(ticks, { save: () => state.fill(ticks, 0, 1) });
  const kept = [3, 7, 11, 12].map((ticks) => keyframes.nearest(ticks));
  expect(kept.map(({ ticks, state }) => `${ticks}:${state[0]}`)).toEqual(['0:0', '4:4', '8:8', '12:12']);
});

test('a bad seek is refused, and changes nothing', () => {
  const { replay } = recording(10);
  const game = new Mixer();
  for (const tick of [-1, 11, 0.5])
    expect(() => replay.seek(game, tick)).toThrow(/tick must be .* from 0 to 10/);
  expect(() => replay.seek({}, 1)).toThrow(/simulation must be/);
  expect(game.loads).toBe(0);
});
