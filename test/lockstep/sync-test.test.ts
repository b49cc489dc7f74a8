import { expect, test } from 'vitest';
import { syncTest } from '../../lib/lockstep/index.js';
import { Mixer } from './support/mixer.js';

const shape = { players: 2, inputSize: 1 };

test('a deterministic game passes, having met late and absent players', () => {
  const simulation = new Mixer();
  const seen = new Set();
  simulation.onStep = ([{ present, filled }]) => seen.add(`${present} ${filled}`);
  syncTest({ simulation, ...shape });
  expect([simulation.ticks, simulation.loads]).toEqual([1000, 1000]);
  expect([...seen].sort()).toEqual(['false false', 'true false', 'true true']);
});

test('state that save() leaves out is caught at the tick that first uses it', () => {
  const simulation = new Mixer();
  let unsaved = 0;
  simulation.onStep = (_, tick) => {
    if (tick >= 37) simulation.hash += ++unsaved;
  };
  expect(() => syncTest({ simulation, ...shape })).toThrow(/not deterministic: tick 37 .* byte 0/);
});

test('Math.random is caught, on inputs that the caller gives', () => {
  const simulation = new Mixer();
  simulation.onStep = (inputs) => {
    if (inputs.some(({ data }) => data[0] === 9)) simulation.hash ^= Math.random() * 2 ** 32;
  };
  const input = (_, tick) => Uint8Array.of(tick === 500 ? 9 : 0);
  expect(() => syncTest({ simulation, ...shape, input })).toThrow(/tick 500 /);
});

test('a save() that hands out live memory is caught', () => {
  const memory = Buffer.alloc(4);
  const simulation = { step() {}, load() {}, save: () => memory.subarray() };
  expect(() => syncTest({ simulation, ...shape })).toThrow(/save\(\) must return new bytes/);
});

test('bad options are named', () => {
  const options = { simulation: new Mixer(), ...shape };
  expect(() => syncTest({ ...options, simulation: {} })).toThrow(/simulation must be/);
  expect(() => syncTest({ ...options, rollbackWindow: 0 })).toThrow(/rollbackWindow/);
  expect(() => syncTest({ ...options, input: () => new Uint8Array(2) })).toThrow(/inputSize \(1\), got 2/);
});
