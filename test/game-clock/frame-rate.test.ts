import { createClock } from '@sinonjs/fake-timers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { all, GameClock, GameEvent, GameLoop, race, spawn, Timeline, tween } from '../../lib/index.js';
import { checkClock } from './invariants.js';

const SPAN = 400;

/** Advances that add up to `SPAN`. */
const cuts = fc
  .array(fc.double({ min: 0, max: SPAN, noNaN: true }), { maxLength: 80, size: 'max' })
  .map((points) =>
    [...points.sort((a, b) => a - b), SPAN].map((point, index, all) => point - (all[index - 1] ?? 0)),
  );

test('a clock agrees with fake-timers', () => {
  const action = fc.tuple(
    fc.constantFrom('after', 'after', 'every', 'cancel'),
    fc.integer({ min: 1, max: 60 }),
  );
  fc.assert(
    fc.property(
      fc.array(action, { minLength: 6, maxLength: 120, size: 'max' }),
      cuts,
      (actions, advances) => {
        const play = (api) => {
          const log = [];
          const handles = [];
          let next = 0;
          const act = () => {
            const id = next++;
            const [kind, ms] = actions[id] ?? [];
            const callback = () => log.push(`${id}@${api.now()}`) && act();
            if (kind === 'cancel') handles[ms % handles.length]?.();
            else if (kind) handles.push(api[kind](ms, callback));
          };
          for (let count = 0; count < 6; count++) act();
          api.run();
          return log.join();
        };
        const clock = new GameClock();
        const fake = createClock(0);
        const ours = (method) => (ms, callback) => {
          const timer = clock[method](ms, callback);
          return () => timer.cancel();
        };
        const theirs = (set, clear) => (ms, callback) => fake[clear].bind(fake, fake[set](callback, ms));
        expect(
          play({
            after: ours('after'),
            every: ours('every'),
            now: () => clock.now,
            run: () => advances.map((ms) => clock.advance(ms)),
          }),
        ).toBe(
          play({
            after: theirs('setTimeout', 'clearTimeout'),
            every: theirs('setInterval', 'clearInterval'),
            now: () => fake.now,
            run: () => fake.tick(SPAN),
          }),
        );
      },
    ),
  );
});

/** What a callback may do. `next` logs the fire and performs the next action. */
const ACTIONS = {
  after: ({ clock, ms, next, timers }) => timers.push(clock.after(ms, next)),
  every: ({ clock, ms, next, timers }) => timers.push(clock.every(ms + 5, next)),
  crowd({ clock, ms, next, timers }) {
    for (let index = 0; index < 90; index++) timers.push(clock.after(ms * 3 + (index % 30) / 3, next));
  },
  system: ({ loop, clock, ms, next }) => loop.addSystem({ clock, hz: 10 + ms, update: next }),
  tween({ clock, ms, scale, next, box, movers, log }) {
    // Taking the property over shows its value at an exact instant, which belongs in the log.
    const target = scale < 1 ? box : { x: 0 };
    const onComplete = () => log.push(target.x) && next();
    movers.push(
      tween(clock, target, { x: ms }, { duration: ms, delay: scale * 10, yoyo: scale > 1, onComplete }),
    );
    if (scale === 0) log.push(box.x);
  },
  timeline({ clock, ms, scale, next, movers }) {
    const options = { times: 3, yoyo: true, timeScale: scale, onComplete: next };
    movers.push(
      new Timeline(clock, options)
        .wait(ms + 1)
        .call(next)
        .wait(3)
        .play(),
    );
  },
  coroutine({ clock, clocks, ms, next, movers, mover }) {
    function* script() {
      for (const wait of [ms, race([mover ?? 7, 25]), all([3, tween(clocks[0], { duration: ms + 9 })])]) {
        yield wait;
        next();
      }
    }
    movers.push(spawn(clock, script));
  },
  effect({ clock, ms, scale, pick, effects }) {
    const [duration, delay, fade] = [ms || Infinity, pick % 3 ? 0 : 1000 / 60, pick % 2 ? 0 : ms / 2];
    effects.push(clock.scaleBy(scale, { duration, delay, fade, key: pick % 5 ? undefined : 'aim' }));
  },
  endEffect: ({ effects, pick }) => effects[pick % effects.length]?.dispose(),
  at: ({ clock, ms, next, timers }) => timers.push(clock.at(ms * 5, next)),
  extend: ({ timer, ms }) => timer?.extend(ms - 40),
  emit: ({ event, ms }) => [event.emit(ms), event.emit(-ms)],
  listen({ clock, event, timer, ms, next, movers, log }) {
    function* script() {
      for (const wait of [race([event, ms + 20]), event, timer ?? 5, all([event, 3])]) {
        log.push(JSON.stringify(yield wait));
        next();
      }
    }
    movers.push(spawn(clock, script));
  },
  cancelMover: ({ mover }) => mover?.cancel(),
  toggleMover: ({ mover }) => (mover?.paused ? mover.resume() : mover?.pause?.()),
  child: ({ clock, scale, clocks }) => clocks.push(clock.child({ timeScale: scale })),
  cancel: ({ timer }) => timer?.cancel(),
  reschedule: ({ timer, ms }) => timer?.reschedule(ms + 5),
  toggleTimer: ({ timer }) => (timer?.paused ? timer.resume() : timer?.pause()),
  toggle: ({ clock, loop }) => (clock.paused || clock === loop.realClock ? clock.resume() : clock.pause()),
  scale: ({ clock, scale }) => clock.scaleTo(scale, 0),
  ramp: ({ clock, scale, ms }) => clock.scaleTo(scale, ms),
  clear: ({ clock, loop }) => clock !== loop.realClock && clock.clear(),
  dispose: ({ clock, loop }) => clock !== loop.realClock && clock.dispose(),
  throw() {
    throw new Error('planted');
  },
};

function playTree(actions, advances) {
  const log = [];
  const errors = [];
  const loop = new GameLoop({ onError: (error) => errors.push(error.message) });
  const clocks = [loop.realClock, loop.clock, loop.clock.child({ timeScale: 0.7 })];
  const timers = [];
  const movers = [];
  const effects = [];
  const event = new GameEvent();
  const box = { x: 0 };
  let latest = [];
  let cursor = 0;
  const act = () => {
    const id = cursor++;
    if (id >= actions.length) return;
    const [kind, pick, ms, scale] = actions[id];
    const clock = clocks[pick % clocks.length];
    const next = () => {
      const times = clocks.map((each) => each.now);
      // In a tie between clocks, each one's exact due time may be a rounding error below what the other saw.
      if (times.some((time, index) => time < latest[index] - 1e-9))
        errors.push(`${latest} went back to ${times}`);
      latest = times;
      log.push(`${id}@${times}`);
      act();
    };
    const picked = { clock, timer: timers[pick % timers.length], mover: movers[pick % movers.length] };
    if (!clock.disposed)
      ACTIONS[kind]({
        ...picked,
        loop,
        clocks,
        timers,
        movers,
        effects,
        event,
        box,
        log,
        pick,
        ms,
        scale,
        next,
      });
  };
  for (const clock of clocks) clock.every(10, act);
  for (const ms of advances) {
    loop.realClock.advance(ms);
    checkClock(loop.realClock);
  }
  return { log, errors };
}

test('a tree of clocks, with its effects, events, tweens and coroutines, gives the same log however time is cut', () => {
  const action = fc.tuple(
    fc.constantFrom(
      ...Object.keys(ACTIONS),
      'after',
      'every',
      'child',
      'tween',
      'coroutine',
      'effect',
      'effect',
      'emit',
      'listen',
    ),
    fc.nat(1000),
    fc.oneof(fc.integer({ min: 0, max: 60 }), fc.double({ min: 0, max: 60, noNaN: true })),
    fc.constantFrom(0, 0.1, 1 / 3, 0.7, 1, 1, 1.5, 2),
  );
  fc.assert(
    fc.property(fc.array(action, { maxLength: 80, size: 'max' }), cuts, (actions, advances) => {
      const whole = playTree(actions, [SPAN]);
      expect(whole.errors.filter((message) => message !== 'planted')).toEqual([]);
      expect(playTree(actions, advances)).toEqual(whole);
      expect(playTree(actions, Array(24).fill(SPAN / 24))).toEqual(whole);
    }),
  );
});
