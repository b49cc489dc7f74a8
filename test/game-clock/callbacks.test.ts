import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  action,
  all,
  GameClock,
  GameLoop,
  loadClock,
  race,
  saveClock,
  spawn,
  spring,
  Timeline,
  tween,
  until,
} from '../../lib/index.js';
import { checkClock } from './invariants.js';

/** Each makes something whose user code calls `act`. Together they cover every kind of callback. */
const STARTS = {
  after: ({ clock, ms, act }) => clock.after(ms, act),
  every: ({ clock, ms, act, signal }) => clock.every(ms + 5, act, { signal }),
  skip: ({ clock, ms, act }) => clock.every(ms + 1, act, { whenLate: 'skip', fireOnCancel: true }),
  fireOnCancel: ({ clock, ms, act, signal }) => clock.after(ms * 9, act, { fireOnCancel: true, signal }),
  undo: ({ clock, ms, act }) => clock.after(ms, act, { undo: act }),
  keyed: ({ clock, ms, act }) => clock.after(ms, act, { key: `${ms % 2}`, undo: act, fireOnCancel: true }),
  saved: ({ clock, ms, call }) => clock.after(ms, call, { key: `${ms % 3}`, fireOnCancel: true }),
  savedRepeat: ({ clock, ms, call }) => clock.every(ms + 5, call, { key: `${ms % 3}`, fireOnCancel: true }),
  namedSystem: ({ loop, clock, ms, act }) =>
    loop.addSystem({ clock, name: `${ms % 2}`, hz: 10 + ms, update: act }),
  spring: ({ clock, ms, box, signal }) => spring(clock, box, { x: ms }, { duration: ms + 1, signal }),
  springAccessors: ({ clock, ms, act }) =>
    spring(
      clock,
      Object.defineProperty({}, 'x', { get: () => act() ?? 0, set: act }),
      { x: ms },
      { duration: ms + 1 },
    ),
  crowd: ({ clock, ms }) => Array.from({ length: 70 }, (_, index) => clock.after(ms + index, () => {}))[0],
  onAdvance: ({ clock, act }) => clock.onAdvance(act),
  system: ({ loop, clock, ms, act }) => loop.addSystem({ clock, hz: 10 + ms, maxSteps: 2, update: act }),
  perFrame: ({ loop, clock, act }) => loop.addSystem({ clock, update: act }),
  onFrameStart: ({ loop, act }) => loop.onFrameStart(act),
  onFrameEnd: ({ loop, act }) => loop.onFrameEnd(act),
  tween: ({ clock, ms, act, box, signal }) =>
    tween(clock, box, { x: ms }, { duration: ms, delay: ms % 3, onUpdate: act, onComplete: act, signal }),
  easing: ({ clock, ms, act }) => tween(clock, { duration: ms, ease: (t) => act() ?? t }),
  accessors: ({ clock, ms, act }) =>
    tween(
      clock,
      Object.defineProperty({}, 'x', { get: () => act() ?? 0, set: act }),
      { x: 1 },
      { duration: ms },
    ),
  timeline: ({ clock, ms, act, box }) =>
    new Timeline(clock, { yoyo: true, onComplete: act })
      .tween(box, { x: 1 }, { duration: ms + 1, onUpdate: act })
      .call(act)
      .play(),
  coroutine: ({ clock, ms, act, signal }) => spawn(clock, script(act, ms, undefined, until(act)), { signal }),
  all: ({ clock, ms, act, mover }) =>
    spawn(clock, script(act, all([script(act, ms), ms, until(() => act() ?? true), undefined, mover]))),
  race: ({ clock, ms, act, mover }) => spawn(clock, script(act, race([script(act, 99), mover, ms]), 0)),
};

function* script(act, ...waits) {
  let failed = false;
  try {
    for (const wait of waits) {
      act();
      yield wait;
    }
  } catch (error) {
    failed = true;
    throw error;
  } finally {
    // A throw here would replace the first error.
    if (!failed) act();
  }
}

const CHANGES = {
  child: ({ clock, clocks, ms }) => clocks.push(clock.child({ timeScale: ms / 20 })),
  namedChild({ clock, clocks, ms, act, attempt }) {
    const name = `child ${ms % 3}`;
    const known = clock.children.get(name);
    clocks.push(known ?? clock.child({ name }));
    // Node would turn an abort listener's error into an uncaught exception.
    if (known === undefined) clocks.at(-1).signal.addEventListener('abort', () => attempt(act));
  },
  follow: ({ loop, clocks, source, act }) =>
    clocks.push(
      loop.follow({
        now: () => act() ?? source.time,
        get ready() {
          return source.ready;
        },
      }),
    ),
  moveSource: ({ source, ms }) =>
    Object.assign(source, { time: source.time + (ms - 30) * (ms % 2 ? 1 : 100) }),
  toggleSource: ({ source }) => Object.assign(source, { ready: !source.ready }),
  save: ({ clock, saves }) => saves.push(JSON.stringify(saveClock(clock, { skipUnsaved: true }))),
  load({ clock, saves, ms, actions, act }) {
    if (saves.length > 0) loadClock(clock, JSON.parse(saves[ms % saves.length]), { actions, migrate: act });
  },
  retarget: ({ handle, ms }) => handle?.retarget?.({ x: ms }),
  cancelKey: ({ clock, ms }) => clock.timers.get(`${ms % 3}`)?.cancel(),
  disposeSilently: ({ clock, loop }) => clock !== loop.realClock && clock.dispose({ fireOnCancel: false }),
  dispose: ({ clock, loop }) => clock !== loop.realClock && clock.dispose(),
  disposeOwner: ({ owner, loop }) => owner !== loop.realClock && owner.dispose(),
  disposeOwnerAndThrow(context) {
    CHANGES.disposeOwner(context);
    CHANGES.throw(context);
  },
  clear: ({ clock }) => clock.clear(),
  abort: ({ abort }) => abort(),
  cancel: ({ handle }) => handle?.dispose(),
  toggleHandle: ({ handle }) => (handle?.paused ? handle.resume() : handle?.pause?.()),
  jump: ({ handle, ms }) => (handle?.reschedule ?? handle?.seek ?? handle?.finish)?.call(handle, ms + 1),
  toggle: ({ clock }) => (clock.paused ? clock.resume() : clock.pause()),
  ramp: ({ clock, ms }) => clock.scaleTo(ms / 20, ms),
  step: ({ clock, ms }) => clock.step(ms),
  rewind: ({ clock, ms }) => clock.rewind(ms),
  throw({ thrown }) {
    thrown.push(new Error('planted'));
    throw thrown.at(-1);
  },
};

/** What the library rightly throws at a callback that uses a disposed clock, or moves time while it is moving. */
const REFUSALS =
  /^(planted|(This|The) clock.* is disposed|(step|rewind|saveClock|loadClock) cannot be called|Cannot load the save: it lacks|The timer .* Cancel it first|Cannot save: .*unnamed.* for the action|This clock follows a source|A coroutine cannot wait for itself)/;

function play(moves, frames) {
  const errors = [];
  const thrown = [];
  const loop = new GameLoop({ onError: (error) => errors.push(error) });
  const clocks = [loop.realClock, loop.clock.child(), loop.clock.child({ timeScale: 0.7 })];
  clocks.push(loop.clock.child({ name: 'room' }));
  const started = [];
  const box = { x: 0 };
  let controller = new AbortController();
  const abort = () => {
    const aborting = controller;
    controller = new AbortController();
    aborting.abort();
  };
  const attempt = (act) => {
    try {
      act();
    } catch (error) {
      errors.push(error);
    }
  };
  const source = { time: 0, ready: true };
  const saves = [];
  const saved = action('act', (_, { clock }) => actFor(clock)());
  const shared = {
    loop,
    clocks,
    box,
    abort,
    thrown,
    attempt,
    source,
    saves,
    actions: [saved],
    call: saved(),
  };
  const queue = [...moves];
  const actFor = (owner) => () => {
    const [kind, pick, ms] = queue.shift() ?? [];
    if (kind === undefined) return;
    const living = clocks.filter((each) => !each.disposed);
    const clock = living[pick % living.length];
    const { handle } = started[pick % started.length] ?? {};
    const mover = handle && 'finished' in handle ? handle : 3;
    const { signal } = controller;
    const context = { ...shared, clock, owner, ms, handle, mover, signal, act: actFor(clock) };
    if (kind in CHANGES) CHANGES[kind](context);
    else started.push({ clock, handle: STARTS[kind](context) });
    checkClock(loop.realClock, { idle: false });
  };

  let time = 0;
  for (const ms of frames) {
    attempt(actFor(loop.realClock));
    checkClock(loop.realClock);
    time += ms;
    source.time += ms;
    loop.tick(time);
    checkClock(loop.realClock);
  }
  const survivors = started.filter(({ clock, handle }) => clock.disposed && handle.active);
  queue.length = 0;
  loop.dispose();
  // A load wraps what `migrate` throws.
  const unwrap = (error) => (/migrate threw/.test(error.message) ? unwrap(error.cause) : error);
  return {
    errors: errors.map(unwrap),
    thrown,
    survivors: [...survivors, ...started.filter(({ handle }) => handle.active)],
  };
}

test('whatever callbacks do, the tree stays sound, no error is lost, and nothing outlives its clock', () => {
  const move = fc.tuple(
    fc.constantFrom(
      ...Object.keys(STARTS),
      ...Object.keys(CHANGES),
      'child',
      'namedChild',
      'rewind',
      'save',
      'load',
      'moveSource',
    ),
    fc.nat(1000),
    fc.nat(60),
  );
  const frames = fc.array(fc.nat(50), { minLength: 25, maxLength: 25 });
  fc.assert(
    fc.property(fc.array(move, { maxLength: 160, size: 'max' }), frames, (moves, lengths) => {
      const { errors, thrown, survivors } = play(moves, lengths);
      expect(errors.filter((error) => !REFUSALS.test(error.message))).toEqual([]);
      expect(thrown.filter((error) => !errors.includes(error))).toEqual([]);
      expect(survivors).toEqual([]);
    }),
  );
});

test('an onError that throws or advances leaves the tree sound', () => {
  const clock = new GameClock({
    onError(error) {
      expect(() => clock.advance(1)).toThrow('during an advance');
      throw error;
    },
  });
  const child = clock.child();
  child.after(1, () => child.dispose() ?? child.after(1, () => {}));
  expect(() => clock.advance(5)).toThrow('This clock is disposed');
  expect(clock.now).toBe(5);
  checkClock(clock);
});

test.each(['timers', 'listeners', 'tweens', 'coroutines'])(
  'of two %s, the second does not run once onError has disposed their clock',
  (kind) => {
    const root = new GameClock();
    const room = root.child({ onError: () => room.dispose() });
    let calls = 0;
    const fail = () => {
      if (!room.disposed && ++calls) throw new Error('a bug');
    };
    for (let count = 0; count < 2; count++) {
      if (kind === 'timers') room.after(1, fail);
      if (kind === 'listeners') room.onAdvance(fail);
      if (kind === 'tweens') tween(room, { x: 0 }, { x: 1 }, { duration: 10, onUpdate: fail });
      if (kind === 'coroutines')
        spawn(room, function* () {
          fail(yield);
        });
    }
    root.advance(5);
    expect([calls, room.disposed]).toEqual([1, true]);
  },
);

test('an onAdvance listener may step and rewind, but not advance', () => {
  const clock = new GameClock();
  clock.onAdvance(() => {
    clock.step(10);
    clock.rewind(3);
    clock.advance(1);
  });
  expect(() => clock.advance(5)).toThrow('advance cannot be called during an advance');
  expect(clock.now).toBe(12);
  checkClock(clock);
});
