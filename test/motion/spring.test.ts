import { getEventListeners } from 'node:events';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { GameClock, loadClock, saveClock, spawn, spring, to, tween } from '../../lib/index.js';
import { isCollected } from '../support/collect.js';

function setUp(options = {}) {
  const root = new GameClock();
  const clock = root.child();
  const view = { x: 0, y: 0 };
  const camera = spring(clock, view, { x: 100, y: 10 }, { duration: 400, ...options });
  return { root, clock, view, camera };
}

/** Integrates x'' = -ω²(x - goal) - 2ζωx' over `ms`, with Runge-Kutta steps of 0.25 ms. */
function integrate([x, v], goal, { duration, bounce }, ms) {
  const omega = (2 * Math.PI) / duration;
  const pull = (x, v) => -omega * omega * (x - goal) - 2 * (1 - bounce) * omega * v;
  const h = 0.25;
  for (let time = 0; time < ms; time += h) {
    const a1 = pull(x, v);
    const a2 = pull(x + (h / 2) * v, v + (h / 2) * a1);
    const a3 = pull(x + (h / 2) * (v + (h / 2) * a1), v + (h / 2) * a2);
    const a4 = pull(x + h * (v + (h / 2) * a2), v + h * a3);
    x += h * v + ((h * h) / 6) * (a1 + a2 + a3);
    v += (h / 6) * (a1 + 2 * a2 + 2 * a3 + a4);
  }
  return [x, v];
}

describe('its path', () => {
  const options = fc.record({
    duration: fc.integer({ min: 100, max: 1000 }),
    bounce: fc.constantFrom(0, 1e-12, 0.1, 0.5, 0.9),
  });
  const moves = fc.array(fc.tuple(fc.integer({ min: -100, max: 100 }), fc.nat(400)), { maxLength: 6 });

  test('agrees with a numerical integration, through retargets', () => {
    fc.assert(
      fc.property(options, moves, (options, moves) => {
        const clock = new GameClock();
        const view = { x: 0, y: 0 };
        const camera = spring(clock, view, { x: 0, y: 50 }, options);
        let x = [0, 0];
        let y = [0, 0];
        for (const [goal, ms] of moves) {
          camera.retarget({ x: goal });
          clock.advance(ms);
          x = integrate(x, goal, options, ms);
          y = integrate(y, 50, options, ms);
          expect(Math.hypot(view.x - x[0], view.y - y[0])).toBeLessThan(camera.active ? 2e-3 : 1e-2);
        }
      }),
      { numRuns: 30 },
    );
  });

  test('is the same at 5 and 500 fps, with retargets from timers', () => {
    fc.assert(
      fc.property(options, moves, (options, moves) => {
        const [slow, fast] = [200, 2].map((frame) => {
          const { root, clock, view, camera } = setUp(options);
          for (const [x, ms] of moves) clock.after(ms * 3.1, () => camera.retarget({ x }));
          const seen = [];
          while (root.now < 1600) {
            root.advance(frame);
            if (root.now % 200 === 0) seen.push(view.x, view.y, camera.active);
          }
          return seen;
        });
        expect(fast).toEqual(slow);
      }),
      { numRuns: 15 },
    );
  });

  test.each([
    [0, 100],
    [0.5, 116.3],
  ])('with a bounce of %d it peaks at %d, and settles exactly', async (bounce, peak) => {
    const { root, view, camera } = setUp({ bounce });
    const seen = [];
    while (camera.active) seen.push(root.advance(1) ?? view.x);
    expect(Math.max(...seen)).toBeCloseTo(peak, 1);
    expect(Math.abs(seen.at(-2) - 100)).toBeLessThan(1e-3);
    expect([view, await camera.finished]).toEqual([{ x: 100, y: 10 }, true]);
  });

  test('follows a pause and a rewind, back to its last retarget', () => {
    const { root, clock, view, camera } = setUp();
    root.advance(100);
    const atRetarget = view.x;
    camera.retarget({ x: -50 });
    root.advance(50);
    const later = view.x;
    root.advance(70);
    clock.pause();
    root.advance(5000);
    clock.rewind(70);
    expect(view.x).toBe(later);
    clock.rewind(100);
    expect(view.x).toBeCloseTo(atRetarget, 9);
  });

  test('takes nested values, angles and offsets', () => {
    const clock = new GameClock();
    const ship = { scale: { x: 1 }, rotation: 3, y: 5 };
    const values = { scale: { x: 2 }, rotation: to.angle(-3), y: to.offset(10) };
    const follow = spring(clock, ship, values, { duration: 100 });
    clock.advance(50);
    expect(ship.rotation).toBeGreaterThan(3.2);
    follow.retarget({ scale: { x: 3 }, rotation: to.angle(-2.9) });
    clock.advance(50);
    expect(ship.rotation).toBeGreaterThan(3.3);
    clock.advance(1000);
    expect(ship).toEqual({ scale: { x: 3 }, rotation: -2.9, y: 15 });
  });
});

describe('once it has settled', () => {
  test('it writes nothing, even if it is given its goal in every frame', () => {
    const clock = new GameClock();
    const set = vi.fn();
    const view = Object.defineProperty({}, 'x', { get: () => set.mock.lastCall?.[0] ?? 0, set });
    const camera = spring(clock, view, { x: 1 }, { duration: 100 });
    for (let frame = 0; frame < 100; frame++) {
      camera.retarget({ x: 1 });
      clock.advance(10);
    }
    expect([camera.active, set.mock.calls.length, view.x]).toEqual([false, 24, 1]);
  });

  test('a retarget starts it from where the game has put the target', () => {
    const { root, view, camera } = setUp();
    root.advance(5000);
    const { finished } = camera;
    Object.assign(view, { x: 500, y: 20 });
    expect([camera.retarget({ x: 100 }), camera.active, camera.finished === finished]).toEqual([
      true,
      true,
      false,
    ]);
    root.advance(0);
    expect(view).toEqual({ x: 500, y: 20 });
    root.advance(5000);
    expect(view).toEqual({ x: 100, y: 20 });
  });

  test('its clock does not keep the target alive', async () => {
    const clock = new GameClock();
    const target = new WeakRef({ at: { x: 0 } });
    spring(clock, target.deref(), { at: { x: 1 } }, { duration: 10 });
    clock.advance(5);
    clock.advance(100);
    expect([await isCollected(target), clock.now]).toEqual([true, 105]);
  });

  test('a coroutine that yielded it goes on', () => {
    const { root, clock, view, camera } = setUp();
    const waiting = spawn(clock, function* () {
      return [yield camera, view.x];
    });
    root.advance(5000);
    expect(waiting.result).toEqual([true, 100]);
  });
});

describe.each([
  ['moving', 100],
  ['settled', 5000],
])('while it is %s', (_, ms) => {
  test.each([
    ['cancel', ({ camera }) => camera.cancel()],
    ['dispose', ({ clock }) => clock.dispose()],
    ['a signal', (_, controller) => controller.abort()],
  ])('%s ends it for good', (_, end) => {
    const controller = new AbortController();
    const rig = setUp({ signal: controller.signal });
    const { root, view, camera } = rig;
    root.advance(ms);
    end(rig, controller);
    root.advance(10);
    const before = { ...view };
    expect([camera.retarget({ x: -1 }), camera.active]).toEqual([false, false]);
    root.advance(5000);
    expect([view, getEventListeners(controller.signal, 'abort')]).toEqual([before, []]);
  });

  test('it goes on with the properties that a tween has not taken', () => {
    const { root, view, camera } = setUp();
    root.advance(ms);
    tween(root, view, { x: 7 }, { duration: 10 });
    camera.retarget({ y: -1 });
    root.advance(5000);
    expect(view).toEqual({ x: 7, y: -1 });
  });
});

test('a save refuses it while it moves and not once it has settled, and a load stops it', () => {
  const [loaded, plain] = [0, 1].map(() => {
    const clock = new GameClock();
    const view = { x: 0 };
    return { clock, view, camera: spring(clock, view, { x: 100 }, { duration: 400 }) };
  });
  for (const { clock } of [loaded, plain]) clock.advance(100);
  expect(() => saveClock(loaded.clock)).toThrow('a spring');
  const stoppedAt = plain.view.x;
  loadClock(loaded.clock, saveClock(new GameClock({ start: 7000 })), { actions: [] });
  for (const { clock } of [loaded, plain]) clock.advance(100);
  expect([loaded.view.x, loaded.camera.active]).toEqual([stoppedAt, false]);
  expect(loaded.camera.retarget({ x: 100 })).toBe(true);
  loaded.clock.advance(5000);
  expect(loaded.view.x).toBe(100);
  loadClock(loaded.clock, saveClock(loaded.clock), { actions: [] });
  expect([loaded.camera.retarget({ x: 0 }), loaded.camera.active]).toEqual([true, true]);
});

test('it takes a property over from a tween, at that instant', () => {
  const clock = new GameClock();
  const box = { x: 0 };
  const old = tween(clock, box, { x: 100 }, { duration: 100 });
  clock.after(50, () => spring(clock, box, { x: 0 }, { duration: 100 }));
  clock.advance(50);
  expect([box.x, old.active]).toEqual([50, false]);
});

test.each([
  [{ x: 1 }, { duration: 0 }, 'duration must be'],
  [{ x: 1 }, { bounce: 1 }, 'bounce must be a number from 0 to below 1, got 1'],
  [{ x: 1 }, { bounce: '0' }, 'bounce must be'],
  [{ x: 1 }, { stiffness: 1 }, 'Unknown option "stiffness"'],
  [{ z: 1 }, {}, 'target["z"] must be a finite number'],
  [{ x: 1e300 }, {}, 'values["x"] must be within'],
  [{ x: to.color(1) }, {}, 'values["x"] of a spring must be a number'],
])('%j with %j is refused', (values, options, message) => {
  expect(() => spring(new GameClock(), { x: 0 }, values, { duration: 1, ...options })).toThrow(message);
});

test('a refused retarget changes nothing', () => {
  const { root, view, camera } = setUp();
  view.zoom = 1;
  expect(() => camera.retarget({ x: 5, zoom: 2 })).toThrow('values["zoom"] is not a property of this spring');
  expect(() => camera.retarget({ x: 5, y: NaN })).toThrow('values["y"] must be a finite number');
  root.advance(5000);
  expect(view).toEqual({ x: 100, y: 10, zoom: 1 });
});
