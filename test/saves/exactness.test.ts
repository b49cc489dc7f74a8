import fc from 'fast-check';
import { expect, test } from 'vitest';
import { GameEvent, GameLoop, loadClock, saveClock, spawn } from '../../lib/index.js';
import { syncTest } from '../../lib/lockstep/index.js';
import { checkClock } from '../game-clock/invariants.js';
import '../support/seed.js';
import { RandomGame } from './support/random-game.js';

const interruptions = fc.array(
  fc.oneof({ weight: 6, arbitrary: fc.constant('none') }, fc.constantFrom('in place', 'move', 'roll back')),
  { minLength: 20, maxLength: 50 },
);

test('a game that is saved, moved and rolled back gives the same log and text as one that never stops', {
  tags: 'heavy',
  timeout: 600_000,
}, () => {
  let lines = 0;
  fc.assert(
    fc.property(fc.nat(), interruptions, (seed, frames) => {
      const steady = new RandomGame(seed);
      let game = new RandomGame(seed);
      for (const [frame, interruption] of frames.entries()) {
        if (interruption !== 'none') {
          const { text, log } = game;
          // The game that it moves into has another tree and another time.
          if (interruption === 'move') game = new RandomGame(seed + frame + 1, { hasSetUp: false });
          game.log = [];
          if (interruption !== 'in place') for (let count = 0; count < 3; count++) game.step();
          game.text = text;
          game.log = log;
          expect(game.text).toBe(text);
          checkClock(game.clock);
        }
        steady.step();
        game.step();
      }
      expect(game.log.join('\n')).toBe(steady.log.join('\n'));
      expect(game.text).toBe(steady.text);
      lines += steady.log.length;
    }),
  );
  expect(lines).toBeGreaterThan(3000);
});

test('a game that is saved inside a callback and loaded into a fresh tree goes on the same, at any frame rate', {
  tags: 'heavy',
  timeout: 600_000,
}, () => {
  /** Emits an event after each action. Returns what a coroutine, which no save holds, hears of them. */
  function listen(game, afterAction = () => {}) {
    const [acted, heard] = [new GameEvent(), []];
    spawn(game.clock.child(), function* () {
      for (;;) heard.push([yield acted, game.clock.now.toFixed(6)]);
    });
    game.afterAction = () => {
      acted.emit(game.log.length);
      afterAction();
    };
    return heard;
  }
  let lines = 0;
  fc.assert(
    fc.property(
      fc.nat(),
      fc.integer({ min: 1, max: 12 }),
      fc.constantFrom(1, 7, 40),
      (seed, saveAt, frames) => {
        // What a repeat skips depends on the frame rate, so these games have none that does.
        const steady = new RandomGame(seed, { whenLate: 'burst' });
        let [actions, saved] = [0, undefined];
        const heard = listen(steady, () => {
          if (++actions === saveAt) saved = { text: steady.text, log: [...steady.log] };
        });
        for (let frame = 0; frame < 30; frame++) steady.clock.advance(17.1731);
        if (saved === undefined) return;

        const game = Object.assign(new RandomGame(seed + 1, { hasSetUp: false, whenLate: 'burst' }), saved);
        const heardAfterLoad = listen(game);
        const before = game.log.length;
        const left = 30 * 17.1731 - JSON.parse(saved.text)[0].base.now;
        for (let frame = 0; frame < frames; frame++) game.clock.advance(Math.max(left, 0) / frames);
        checkClock(game.clock);
        expect(game.log.join('\n')).toBe(steady.log.join('\n'));
        expect(heardAfterLoad).toEqual(heard.filter(([line]) => line > before));
        lines += game.log.length - before;
      },
    ),
    // This game is saved in a tie of two children, and the second has a tie of its own.
    { examples: [[1762, 11, 7]] },
  );
  expect(lines).toBeGreaterThan(1000);
});

test.each([16, 128, 186])('a load during a ramp with effects keeps every digit (seed %i)', (seed) => {
  const [steady, game] = [new RandomGame(seed), new RandomGame(seed)];
  for (let frame = 0; frame < 20; frame++) {
    game.load(game.save());
    for (const each of [steady, game]) each.step();
    expect(game.text).toBe(steady.text);
  }
});

test.each([1, 2, 3])('such a game passes the sync test (seed %i)', { tags: 'heavy' }, (seed) => {
  const simulation = new RandomGame(seed);
  syncTest({ simulation, players: 2, inputSize: 1, ticks: 40, seed });
  expect(simulation.log.length).toBeGreaterThan(20);
});

test("a loop's clock moves to another loop with its systems, whether they are added before or after the load", () => {
  const system = fc.record({
    hz: fc.constantFrom(20, 50, 60, 100),
    phase: fc.constantFrom(0, 0, 3.3, 'spread'),
    name: fc.constantFrom('a', 'b'),
  });
  const frames = fc.integer({ min: 0, max: 30 });
  fc.assert(
    fc.property(
      fc.array(system, { maxLength: 5 }),
      frames,
      frames,
      fc.boolean(),
      (systems, saveAt, age, addFirst) => {
        const open = () => {
          const loop = new GameLoop();
          const room = loop.clock.child({ name: 'room', timeScale: 0.7 });
          const log = [];
          let time = 0;
          loop.tick(0);
          const add = () =>
            systems.forEach((options, index) => {
              const update = () => log.push([index, added.steps, room.now.toFixed(6)]);
              const added = loop.addSystem({ ...options, clock: room, update });
            });
          const run = (count) => {
            for (const end = time + 16 * count; time < end; time += 16) loop.tick(time + 16);
          };
          return { clock: loop.clock, log, add, run };
        };
        const [first, second] = [open(), open()];
        first.add();
        first.run(saveAt);
        if (addFirst) second.add();
        second.run(age);
        loadClock(second.clock, JSON.parse(JSON.stringify(saveClock(first.clock))));
        expect(saveClock(second.clock)).toEqual(saveClock(first.clock));
        if (!addFirst) second.add();
        for (const each of [first, second]) {
          each.log.length = 0;
          each.run(10);
        }
        expect(second.log).toEqual(first.log);
      },
    ),
  );
});
