import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import {
  action,
  cancelTweens,
  GameClock,
  loadClock,
  motion,
  saveClock,
  spring,
  Timeline,
  to,
  tween,
} from '../../lib/index.js';

const copy = (value) => JSON.parse(JSON.stringify(value));

/** A game whose motions move `game.box`. */
function gameOf(build, options = {}) {
  const game = { clock: new GameClock(options), box: { x: 0, y: 0 } };
  const move = motion('move', (data, { clock }) => build(clock, game.box, data));
  const load = (saved, more = {}) => loadClock(game.clock, copy(saved), { actions: [move], ...more });
  return Object.assign(game, { move, load });
}

// Each goal depends on the state, which has changed by the time of a load.
const BUILDS = {
  tween: (clock, box) => tween(clock, box, { x: box.x + 100 }, { duration: 100 }),
  spring: (clock, box) => spring(clock, box, { x: box.x + 100 }, { duration: 100, bounce: 0.5 }),
  timeline: (clock, box) => new Timeline(clock).tween(box, { x: box.x + 100 }, { duration: 100 }),
};

function savedAt(ms, build) {
  const old = gameOf(build);
  old.move(old.clock, undefined, { key: 'door' });
  old.clock.advance(ms);
  return Object.assign(old, { saved: copy(saveClock(old.clock)) });
}

describe.each(Object.entries(BUILDS))('a saved %s', (kind, build) => {
  test.each(['before', 'after'])('goes on when the game replaces its objects %s the load', (when) => {
    const old = savedAt(40, build);
    const game = gameOf(build);
    game.box = when === 'before' ? copy(old.box) : undefined;
    game.load(old.saved);
    game.box ??= copy(old.box);
    expect(saveClock(game.clock)).toEqual(old.saved);
    expect([game.clock.motions.get('door').active, game.box]).toEqual([true, old.box]);
    expect(saveClock(game.clock)).toEqual(old.saved);
    for (const ms of [20, 1000]) {
      for (const { clock } of [old, game]) clock.advance(ms);
      expect(game.box).toEqual(old.box);
    }
    expect([game.box.x, game.clock.motions.has('door')]).toEqual([100, kind === 'spring']);
  });

  test('replaces the one with its key, and leaves the list when it is cancelled', () => {
    const { clock, move } = gameOf(build);
    const [first, second] = [1, 2].map(() => move(clock, undefined, { key: 'door' }));
    expect([first.active, clock.motions.get('door') === second]).toEqual([false, true]);
    second.cancel();
    expect([clock.motions.size, saveClock(clock).clock.entries]).toEqual([0, []]);
  });

  test('is replaced by a load in place, which writes nothing', () => {
    const game = savedAt(40, build);
    const handle = game.clock.motions.get('door');
    game.clock.advance(10);
    game.box.x = -1;
    for (let loads = 0; loads < 2; loads++) game.load(game.saved);
    expect([handle.active, game.clock.motions.get('door') === handle, game.box.x]).toEqual([
      false,
      false,
      -1,
    ]);
    expect(saveClock(game.clock)).toEqual(game.saved);
  });

  test.each([
    ['a newer tween', (game) => tween(game.clock, game.box, { x: 7 }, { duration: 10 }), 7],
    ['a tween of no length', (game) => tween(game.clock, game.box, { x: 7 }, { duration: 0 }), 7],
    ['cancelTweens', (game) => cancelTweens(game.box), 0],
  ])('gives way to %s between the load and the next advance', (_, act, x) => {
    const game = gameOf(build);
    game.load(savedAt(40, build).saved);
    act(game);
    game.clock.advance(1000);
    expect(game.box.x).toBe(x);
  });

  test('takes its property from a motion that was started before the load, in any tree', () => {
    const old = savedAt(40, build);
    const game = Object.assign(gameOf(build), { box: old.box });
    game.load(old.saved);
    game.clock.advance(1000);
    old.clock.advance(10);
    expect(game.box.x).toBe(100);
  });

  test.each(Object.keys(BUILDS))(
    'gives its goal to the offset of a %s that starts right after the load',
    (next) => {
      const game = savedAt(40, build);
      const [values, options] = [{ x: to.offset(10) }, { duration: 50 }];
      game.load(game.saved);
      if (next === 'timeline') new Timeline(game.clock).tween(game.box, values, options).play();
      else ({ tween, spring })[next](game.clock, game.box, values, options);
      game.clock.advance(1000);
      expect(game.box.x).toBe(110);
    },
  );

  test('is never skipped on an unnamed child', () => {
    const { clock, move } = gameOf(build);
    move(clock.child());
    expect(() => saveClock(clock, { skipUnsaved: true })).toThrow(/\(unnamed\) has the motion "move"/);
  });

  test('with any damaged field is refused with its path, and changes nothing', () => {
    const game = savedAt(40, build);
    const [entry] = game.saved.clock.entries;
    const pathsOf = (object, before) => [...Object.keys(object), 'unknown'].map((key) => [...before, key]);
    for (const path of [...pathsOf(entry, []), ...pathsOf(entry.properties[0], ['properties', 0])]) {
      const damaged = copy(game.saved);
      path.slice(0, -1).reduce((object, key) => object[key], damaged.clock.entries[0])[path.at(-1)] = NaN;
      expect(() => loadClock(game.clock, damaged, { actions: [game.move] })).toThrow(
        new RegExp(`at clock.entries\\[0\\]: entry.*${path.at(-1)}`),
      );
    }
    expect(saveClock(game.clock)).toEqual(game.saved);
  });

  test.each([
    ['throws', (clock, box) => [build(clock, box).play?.(), JSON.parse('{')], /JSON/],
    [
      'returns nothing',
      (clock, box) => void build(clock, box).play?.(),
      /must be a tween, a spring or a timeline/,
    ],
    [
      'uses another clock',
      (clock, box) => build(clock.child(), box),
      /must run on the clock that it is given/,
    ],
    ['builds another kind', kind === 'tween' ? BUILDS.spring : BUILDS.tween, /the save has a/],
  ])(
    'whose function %s after a load is dropped with an error, and the rest goes on',
    (_, broken, message) => {
      const old = savedAt(40, build);
      old.clock.after(5000, null, { key: 'timer' });
      const onError = vi.fn();
      const game = gameOf(broken, { onError });
      const other = tween(new GameClock(), game.box, { x: 1 }, { duration: 1 });
      game.load(saveClock(old.clock));
      game.clock.advance(1000);
      expect(onError.mock.calls.map(([error]) => error.message)).toEqual([expect.stringMatching(message)]);
      expect(onError.mock.calls[0][0].message).toContain('Cannot build the motion "move"');
      expect([game.box.x, other.active, game.clock.motions.size]).toEqual([0, true, 0]);
      expect(saveClock(game.clock).clock.entries).toMatchObject([{ key: 'timer' }]);
    },
  );
});

test('a function that fails at its first call starts nothing, and keeps the motion with that key', () => {
  const { clock, box, move } = gameOf((clock, box, good) => {
    const built = tween(clock, box, good ? { x: 1 } : { y: 1 }, { duration: 10 });
    return good && built;
  });
  move(clock, true, { key: 'door' });
  expect(() => move(clock, false, { key: 'door' })).toThrow(TypeError);
  expect(() => move(clock, new Map())).toThrow('Motion "move": data must be plain JSON');
  expect(() => move(clock, true, { key: 1 })).toThrow('key must be a string');
  clock.advance(10);
  expect(box).toEqual({ x: 1, y: 0 });
});

test('a timeline that is played again gets its key back, unless another motion has it', () => {
  const { clock, move } = gameOf(BUILDS.timeline);
  const keys = () => saveClock(clock).clock.entries.map(({ key }) => key);
  const door = move(clock, undefined, { key: 'door' });
  clock.advance(100);
  expect(clock.motions.size).toBe(0);
  door.reverse();
  expect([clock.motions.get('door') === door, keys()]).toEqual([true, ['door']]);
  door.cancel();
  const other = move(clock, undefined, { key: 'door' });
  door.play();
  expect(keys()).toEqual(['door', undefined]);
  door.cancel();
  expect(clock.motions.get('door')).toBe(other);
});

test('a spring at rest stays under its key through a load', () => {
  const game = gameOf(BUILDS.spring);
  game.load(savedAt(5000, BUILDS.spring).saved);
  const camera = game.clock.motions.get('door');
  expect([camera.active, camera.retarget({ x: 5 })]).toEqual([false, true]);
  game.clock.advance(5000);
  expect(game.box.x).toBe(5);
  game.clock.clear();
  expect(game.clock.motions.size).toBe(0);
});

test('migrate can rename a motion, change its data, and drop it', () => {
  const { saved } = savedAt(40, BUILDS.tween);
  const game = gameOf(BUILDS.tween);
  const slide = motion('slide', ({ key }, { clock }) =>
    tween(clock, game.box, { [key]: 100 }, { duration: 100 }),
  );
  const migrate = vi.fn(() => ({ motion: slide, data: { key: 'x' } }));
  game.load(saved, { actions: [], migrate });
  game.clock.advance(10);
  expect([migrate.mock.calls, game.box.x]).toEqual([
    [[{ action: 'move', data: undefined, key: 'door' }]],
    50,
  ]);
  expect(saveClock(game.clock).clock.entries).toMatchObject([{ action: 'slide', data: { key: 'x' } }]);
  const timer = action('move', () => {});
  expect(() => game.load(saved, { actions: [] })).toThrow('"move" is unknown');
  expect(() => game.load(saved, { actions: [timer] })).toThrow('"move" is a motion in the save');
  expect(() => game.load(saved, { migrate: () => timer() })).toThrow('the result of migrate must be');
  game.load(saved, { migrate: () => false });
  expect(game.clock.motions.size).toBe(0);
});

test('a newer game may build more properties and other calls', () => {
  const call = vi.fn();
  const game = gameOf((clock, box) =>
    new Timeline(clock)
      .call(call, { at: 10 })
      .call(call, { at: 60 })
      .tween(box, { y: 100, x: 100 }, { at: 0, duration: 100 }),
  );
  game.load(savedAt(40, BUILDS.timeline).saved);
  game.clock.advance(30);
  expect([game.box, call.mock.calls.length]).toEqual([{ x: 70, y: 70 }, 1]);
});

describe.each([
  ['tween', (clock, box, values, from) => tween(clock, box, values, { duration: 100, from })],
  ['timeline', (clock, box, values, from) => new Timeline(clock).tween(box, values, { duration: 100, from })],
])('in a %s', (_, start) => {
  function goesOn(state, values, from) {
    const build = (clock, box) => start(clock, box, values, from);
    const [old, game] = [gameOf(build), gameOf(build)];
    old.box = structuredClone(state);
    old.move(old.clock);
    old.clock.advance(40);
    game.box = structuredClone(old.box);
    game.load(saveClock(old.clock));
    for (const { clock } of [old, game]) clock.advance(30);
    expect(game.box).toEqual(old.box);
  }

  test('every kind of value goes on', () => {
    const state = { tint: 0xff0000, turn: 6, at: { x: 1 }, text: '', q: { x: 0, y: 0.6, z: 0, w: 0.8 } };
    const text = to.custom('hello', (from, end, t) => from + end.slice(0, 5 * t));
    const q = to.quaternion({ x: 1, y: 2, z: 3, w: 4 });
    goesOn(state, { tint: to.color(0xff), turn: to.angle(1), at: { x: to.offset(5) }, text, q });
  });

  test('a value that is not JSON needs from', () => {
    const values = { day: to.custom(new Date(1000), (from, end, t) => new Date(+from + (end - from) * t)) };
    expect(() => goesOn({ day: new Date(0) }, values)).toThrow(
      'the motion "move", which moves "day", and its start value must be plain JSON data, got an instance of "Date". Give that tween a "from"',
    );
    goesOn({ day: new Date(0) }, values, { day: new Date(500) });
  });
});

describe('a random game', () => {
  const END = 2000;
  const leg = fc.record({
    property: fc.constantFrom('x', 'y', 'z'),
    value: fc.integer({ min: -100, max: 100 }),
    offset: fc.boolean(),
    delay: fc.constantFrom(0, 0, 50, 130),
    duration: fc.constantFrom(0, 50, 100, 170, 400),
    ease: fc.constantFrom('linear', 'backOut'),
  });
  const command = fc.record({
    time: fc.oneof(
      fc.nat(1000),
      fc.nat(20).map((n) => 50 * n),
    ),
    verb: fc.constantFrom(
      ...'start start start start retarget retarget pause resume reverse finish cancel slow'.split(' '),
    ),
    kind: fc.constantFrom('tween', 'spring', 'timeline'),
    clock: fc.constantFrom('fast', 'world'),
    key: fc.constantFrom('a', 'b', 'c', null),
    legs: fc.array(leg, { minLength: 1, maxLength: 3 }),
    repeat: fc.record({
      times: fc.constantFrom(1, 1, 2, 3),
      yoyo: fc.boolean(),
      repeatDelay: fc.constantFrom(0, 30),
    }),
  });
  const commands = fc.array(command, { minLength: 1, maxLength: 14, size: 'max' });
  const frames = fc.constantFrom(4, 10, 25, 100);
  const valuesOf = (legs) =>
    Object.fromEntries(
      legs.map(({ property, value, offset }) => [property, offset ? to.offset(value) : value]),
    );

  /** Starts from a list of commands or from a save. `onCall` runs last in each callback. */
  function newGame(source, onCall = () => {}) {
    const root = new GameClock();
    const game = { root, log: [...(source.log ?? [])], box: { x: 0, y: 0, z: 0 } };
    const note = (name) => (context) => onCall(game.log.push([name, root.now, context?.skipped]), game);
    const move = motion('move', ({ id, kind, legs, repeat }, { clock }) => {
      const [{ delay, duration, ease }] = legs;
      const onComplete = note(`${id} ends`);
      if (kind === 'tween')
        return tween(clock, game.box, valuesOf(legs), { delay, duration, ease, ...repeat, onComplete });
      if (kind === 'spring')
        return spring(
          clock,
          game.box,
          { x: 1, y: 2, z: 3, ...valuesOf(legs) },
          { duration: duration + 20, bounce: 0.3 },
        );
      const timeline = new Timeline(clock, { ...repeat, onComplete }).call(note(`${id} begins`));
      for (const [index, { delay, duration, ease }] of legs.entries())
        timeline
          .tween(game.box, valuesOf([legs[index]]), { delay, duration, ease })
          .call(note(`${id}.${index}`));
      return timeline;
    });
    const obey = action('obey', (data) => {
      const clock = root.children.get(data.clock);
      const handle = clock.motions.get(data.key);
      if (data.verb === 'start') move(clock, data, { key: data.key ?? undefined });
      else if (data.verb === 'slow') clock.scaleBy(0.5, { duration: 120 });
      else if (data.verb === 'retarget') handle?.retarget?.(valuesOf(data.legs));
      else handle?.[data.verb]?.();
      note(`${data.verb} ${[...clock.motions.keys()].sort()}`)();
    });
    if (Array.isArray(source)) {
      root.child({ name: 'world' });
      root.child({ name: 'fast', timeScale: 2 });
      for (const [id, each] of source.entries()) root.after(each.time, obey({ ...copy(each), id }));
    } else {
      loadClock(root, source.clock, { actions: [move, obey] });
      game.box = { ...source.box };
    }
    return game;
  }

  const save = ({ root, box, log }) => ({ ...copy({ clock: saveClock(root), box }), log: [...log] });

  /** Plays to the end, and notes the values every 100 ms. `between` may return another game to go on with. */
  function play(first, frame, between = (game) => game) {
    let game = first;
    for (let time = Math.ceil(game.root.now / frame) * frame; time <= END; time += frame) {
      game.root.advance(Math.max(time - game.root.now, 0));
      if (time % 100 === 0) game.log.push(['values', ...Object.values(game.box)]);
      game = between(game, time);
    }
    return game;
  }

  const rounded = ({ log }) =>
    log.map((line) => line.map((each) => (typeof each === 'number' ? expect.closeTo(each, 6) : each)));

  test('has the same calls and values at any frame rate', () => {
    const property = fc.property(commands, frames, (list, frame) => {
      expect(play(newGame(list), frame).log).toEqual(rounded(play(newGame(list), 50)));
    });
    fc.assert(property);
  });

  test('goes on exactly, and gives the same saves, when it is loaded into a fresh tree between frames', () => {
    const property = fc.property(commands, frames, fc.array(fc.nat(15)), (list, frame, moments) => {
      const run = (reloads) => {
        const saves = [];
        const { log } = play(newGame(list), frame, (game, time) => {
          if (!moments.includes(time / 100)) return game;
          saves.push(save(game));
          return reloads ? newGame(saves.at(-1)) : game;
        });
        return [log, saves.map(({ clock }) => JSON.stringify(clock))];
      };
      expect(run(true)).toEqual(run(false));
    });
    fc.assert(property);
  });

  test('goes on the same from a save in any callback', () => {
    const property = fc.property(
      commands,
      frames,
      fc.array(fc.nat(30), { maxLength: 5 }),
      (list, frame, moments) => {
        const saves = [];
        // The calls that `finish` makes are inside another callback, whose rest no save can hold.
        const script = list.filter(({ verb }) => verb !== 'finish');
        const expected = rounded(
          play(
            newGame(script, (count, game) => moments.includes(count) && saves.push(save(game))),
            frame,
          ),
        );
        for (const saved of saves) expect(play(newGame(saved), frame).log).toEqual(expected);
      },
    );
    fc.assert(property);
  });
});

test('a save in a call that finish makes holds the rest of the skip', () => {
  const calls = [];
  let saved = null;
  const build = (clock, box) =>
    BUILDS.timeline(clock, box)
      .call(() => (saved ??= saveClock(clock)), { at: 50 })
      .call(({ skipped }) => calls.push(skipped));
  const [old, game] = [gameOf(build), gameOf(build)];
  old.move(old.clock).finish();
  game.load(saved);
  game.clock.advance(0);
  expect([calls, game.box.x]).toEqual([[true, true], 100]);
});
