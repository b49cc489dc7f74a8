import fc from 'fast-check';
import { GameClock, GameLoop, now, sleepSync } from 'tickwright';
import { ThreadSystem } from 'tickwright/workers';
import { expect, onTestFinished, test } from 'vitest';
import { blockUntil, ints, module, open } from './rig.js';

async function systemOn(clock, options = {}) {
  const state = { position: Float64Array.of(5), cells: new Int32Array(10_000) };
  const system = await ThreadSystem.create({
    module,
    name: 'fall',
    hz: 100,
    clock,
    state,
    maxLead: 0,
    ...options,
  });
  onTestFinished(() => system.close());
  return system;
}

/** Waits for `steps`, and gives the thread a moment in which to make one too many. */
function expectSteps(system, steps, moment = 20) {
  blockUntil(() => system.read().steps >= steps);
  sleepSync(moment, { maxSpin: 0 });
  expect(system.read().steps).toBe(steps);
}

test('it starts from the given state, and steps with a fixed dt and live input', async () => {
  const clock = new GameClock({ start: 500 });
  const input = ints().fill(1);
  const system = await systemOn(clock, { data: { input } });
  expect(system.read()).toMatchObject({ steps: 0, time: 500, state: { position: Float64Array.of(5) } });
  clock.advance(35);
  expectSteps(system, 3);
  input[0] = 100;
  clock.advance(5);
  expectSteps(system, 4);
  expect(system.read()).toMatchObject({ time: 540, state: { position: Float64Array.of(1035) } });
});

test('with no lead it makes the steps that a system of the loop makes', async () => {
  const loop = new GameLoop();
  const clock = loop.clock.child();
  const system = await systemOn(clock, { hz: 240, maxLag: Infinity });
  const model = loop.addSystem({ hz: 240, clock, update() {} });
  const moves = {
    frame: (size) => loop.tick(loop.realClock.now + (size * 1000) / 60),
    scale: (size) => loop.clock.scaleTo(size / 2, 0),
    ramp: (size) => clock.scaleTo(size, 40),
    pause: (size) => (size < 2 ? loop.clock.pause() : loop.clock.resume()),
    step: (size) => clock.step(size * 3),
  };
  const move = fc.tuple(fc.constantFrom('frame', ...Object.keys(moves)), fc.nat(5));
  fc.assert(
    fc.property(fc.array(move), (script) => {
      for (const [name, size] of script) moves[name](size);
      expectSteps(system, model.steps, 1);
    }),
  );
  expect(model.steps).toBeGreaterThan(100);
});

test('between advances it keeps its own pace, never early, as far as maxLead', async () => {
  const root = new GameClock({ timeScale: 0.25 });
  const system = await systemOn(root.child({ timeScale: 2 }), { maxLead: undefined });
  expectSteps(system, 0);
  const start = now();
  root.advance(0);
  blockUntil(() => {
    const { steps } = system.read();
    expect(steps * 10).toBeLessThanOrEqual((now() - start) / 2 + 0.01);
    return steps === 25;
  });
  expectSteps(system, 25, 60);
});

test("a parent's pause stops it, and a lead is given back afterwards", async () => {
  const root = new GameClock();
  const game = root.child();
  const system = await systemOn(game.child(), { maxLead: 30 });
  root.advance(0);
  expectSteps(system, 3);
  root.advance(0);
  game.pause();
  root.advance(1000);
  game.step(50);
  expectSteps(system, 5, 60);
  game.resume();
  root.advance(10);
  expectSteps(system, 9);
});

test('a rewind takes no step back, and the steps go on from there', async () => {
  const clock = new GameClock();
  const system = await systemOn(clock);
  clock.advance(100);
  clock.rewind(60);
  clock.advance(20);
  expectSteps(system, 12);
  expect(system.read().time).toBe(60);
});

test('steps more than maxLag behind are dropped', async () => {
  const clock = new GameClock();
  const system = await systemOn(clock, { maxLag: 45 });
  clock.advance(10_000);
  expectSteps(system, 5);
  expect(system.read().time).toBe(10_000);
});

test('a read does not wait for a step under way, nor show it', async () => {
  const clock = new GameClock();
  const gate = ints();
  const system = await systemOn(clock, { data: { gate } });
  clock.advance(10);
  blockUntil(() => Atomics.load(gate, 0) === 1);
  expect(system.read().state.position[0]).toBe(5);
  open(gate);
  expectSteps(system, 1);
});

test('a snapshot is whole, and stands still while the thread runs flat out', async () => {
  const clock = new GameClock();
  const system = await systemOn(clock, { maxLag: Infinity });
  clock.advance(1e9);
  let last = 0;
  for (let changes = 0; changes < 300; ) {
    const { state, steps } = system.read();
    if (steps !== last) changes++;
    if (changes % 50 === 1) sleepSync(2);
    if (steps < last || state.cells.some((cell) => cell !== steps)) expect.fail(`Step ${steps} is torn`);
    last = steps;
  }
  expect(last).toBeGreaterThanOrEqual(300);
});

test.each([
  ['throw', 'no way through'],
  ['exit', 'it exited with code 3'],
  ['never', '"fall" returned a promise'],
])('a step that fails by %s ends it, is reported once, and is not shown', async (how, message) => {
  const errors = [];
  const clock = new GameClock({ onError: (error, context) => errors.push([error.message, context.clock]) });
  const system = await systemOn(clock, { data: { failAt: 3, how } });
  clock.advance(100);
  blockUntil(() => !system.active);
  clock.advance(10);
  clock.advance(10);
  expect(errors).toEqual([[expect.stringContaining(message), clock]]);
  expect(system.read()).toMatchObject({ steps: 2, state: { position: Float64Array.of(25) } });
});

test('it outlives a clear of its clock, and ends with it', async () => {
  const clock = new GameClock();
  const system = await systemOn(clock);
  clock.clear();
  clock.advance(10);
  expectSteps(system, 1);
  expect(system.active).toBe(true);
  clock.dispose();
  expect(system.active).toBe(false);
  await expect(systemOn(clock)).rejects.toThrow('This clock is disposed');
});

test('closing is no error for the clock', async () => {
  const clock = new GameClock();
  const system = await systemOn(clock);
  system[Symbol.dispose]();
  clock.advance(100);
  expectSteps(system, 0);
});

test.each([
  [{ name: 'fly' }, 'Unknown job "fly"'],
  [{ module: new URL('./absent.js', module) }, /absent\.js/],
  [{ hz: 0 }, 'hz must be'],
  [{ clock: {} }, 'clock must be a GameClock'],
  [{ state: new Float32Array(1) }, 'state must be an object of typed arrays'],
  [{ state: { x: [1] } }, 'state.x must be a typed array, got an array'],
  [{ data: { input: new Int32Array(1) } }, 'data.input must be on a SharedArrayBuffer'],
  [{ maxLead: -1 }, 'maxLead must be'],
  [{ maxLag: NaN }, 'maxLag must be'],
  [{ rate: 1 }, 'Unknown option "rate"'],
])('create rejects bad options %#', async (options, message) => {
  await expect(systemOn(new GameClock(), options)).rejects.toThrow(message);
});

test("its thread turns its event loop, so a step's stray rejection is heard", async () => {
  const clock = new GameClock();
  await systemOn(clock, { data: { failAt: 1, how: 'stray' } });
  expect(() => blockUntil(() => clock.advance(10))).toThrow('left behind');
});
