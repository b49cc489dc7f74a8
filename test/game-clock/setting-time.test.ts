import fc from 'fast-check';
import { expect, test } from 'vitest';
import { action, GameLoop, loadClock, saveClock, spawn, spring, Timeline, tween } from '../../lib/index.js';
import { checkClock } from './invariants.js';

const timesOf = (ms) => [1, 3, Infinity][ms % 3];

/** Each starts a task that calls `note` or moves `box.x`. */
const STARTS = {
  after: ({ clock, ms, note }) => clock.after(ms * 3, note),
  undo: ({ clock, ms, note }) => clock.after(ms, note, { undo: note }),
  every: ({ clock, ms, note }) => clock.every(ms, note, { times: timesOf(ms), delay: ms % 7 }),
  savedAfter: ({ clock, ms, call }) => void clock.after(ms * 3, call, { key: `key ${ms % 3}` }),
  savedEvery: ({ clock, ms, call }) => void clock.every(ms, call, { key: `key ${ms % 3}` }),
  system: ({ loop, clock, ms, note, id, box }) => {
    const name = ms % 2 ? `system ${id}` : undefined;
    const system = loop.addSystem({ clock, name, hz: [10, 20, 50][ms % 3], phase: ms % 5, update: note });
    Object.defineProperty(box, 'x', { get: () => system.steps + system.alpha });
    return system;
  },
  tween: ({ clock, ms, note, box }) =>
    tween(
      clock,
      box,
      { x: 1 },
      { duration: ms, delay: ms % 4, times: timesOf(ms), yoyo: true, onComplete: note },
    ),
  spring: ({ clock, ms, box }) => spring(clock, box, { x: ms }, { duration: ms }),
  timeline: ({ clock, ms, note, box }) =>
    new Timeline(clock, { times: timesOf(ms), yoyo: ms % 2 === 0, onComplete: note })
      .tween(box, { x: 1 }, { duration: ms })
      .call(note, { at: ms % 11 })
      .play(),
  coroutine: ({ clock, ms, note }) =>
    spawn(
      clock,
      (function* () {
        for (let turn = 0; ; turn++) note(yield ms + (ms % 2) * (turn % 2));
      })(),
    ),
};

/** Moves a clock's record in a save by `ms`. Its children keep their own times. */
function shift(record, ms) {
  record.now += ms;
  record.start += ms;
  record.anchor.time += ms;
  for (const entry of record.entries) {
    if (entry.type === 'child') entry.clock.anchor.parentTime += ms;
    for (const field of ['due', 'origin', 'anchor']) if (typeof entry[field] === 'number') entry[field] += ms;
  }
}

/** Plays a game, and returns what it saw after each move. A game that `jumps` has its time set by a load or a source. */
function play(moves, { follows, jumps, loads }) {
  const loop = new GameLoop();
  const source = { time: 0, ready: true, now: () => source.time + offset };
  let offset = 0;
  let timestamp = 0;
  const top = follows ? loop.follow(source) : loop.clock.child();
  const clocks = [top, top.child({ name: 'fast', timeScale: 2 })];
  const timeOf = (clock) => clock.now - (clock === top ? offset : 0);
  const tasks = [];
  const noted = action('note', (id) => tasks[id].note());
  const frame = (ms) => {
    source.time += ms;
    timestamp += follows ? 16 : ms;
    loop.tick(timestamp);
  };
  const handleAt = (pick) => {
    const task = tasks[pick % tasks.length];
    return task?.handle ?? task?.clock.timers.get(`key ${pick % 3}`);
  };
  const MOVES = {
    frame,
    leap: (ms) => (follows ? frame(ms * 500) : top.step(ms * 10)),
    rewind: (ms) => (follows ? frame(-ms) : top.rewind(ms)),
    restart: (ms) => (follows ? frame(-ms * 500) : top.rewind(ms * 10)),
    cancel: (_, pick) => handleAt(pick)?.dispose(),
    toggle: (_, pick) => (handleAt(pick)?.paused ? handleAt(pick).resume() : handleAt(pick)?.pause?.()),
    retarget: (ms, pick) => handleAt(pick)?.retarget?.({ x: ms }),
    jump(ms, pick) {
      // A load stops a spring and does not end it, which a twin cannot do.
      if (loads) for (const { kind, handle } of tasks) if (kind === 'spring') handle.dispose();
      const by = jumps ? (pick - 500) * ms : 0;
      if (follows) {
        source.ready = !jumps;
        frame(0);
        offset += by;
        source.ready = true;
        frame(0);
      } else if (jumps) {
        const save = JSON.parse(JSON.stringify(saveClock(top, { skipUnsaved: true })));
        shift(save.clock, by);
        offset += by;
        loadClock(top, save, { actions: [noted] });
      } else if (loads) {
        // A load ends all that it does not hold, except systems.
        for (const { kind, handle } of tasks) if (kind !== 'system') handle?.cancel();
      }
    },
  };
  loop.tick(0);
  return moves.map(([kind, ms, pick]) => {
    if (kind in STARTS) {
      const clock = clocks[pick % 2];
      const id = tasks.length;
      const task = { kind, clock, id, box: { x: 0 }, log: [], note: () => void task.log.push(timeOf(clock)) };
      tasks.push(task);
      task.handle = STARTS[kind]({ ...task, loop, ms, call: noted(id) });
    } else MOVES[kind](ms, pick);
    checkClock(loop.realClock);
    const keyed = clocks.flatMap((clock) => [0, 1, 2].map((key) => clock.timers.get(`key ${key}`)));
    return [
      clocks.map(timeOf),
      keyed.map((timer) => timer?.remaining ?? -1),
      ...tasks.map(({ box, handle, log }) => [box.x, handle?.remaining ?? -1, ...log.splice(0)]),
    ];
  });
}

function expectTwins(kinds, one, other) {
  const move = fc.tuple(
    fc.constantFrom(
      ...Object.keys(STARTS),
      'cancel',
      'toggle',
      'retarget',
      'frame',
      'frame',
      'frame',
      ...kinds,
    ),
    fc.integer({ min: 10, max: 120 }),
    fc.nat(1000),
  );
  const property = fc.property(fc.array(move, { maxLength: 50, size: 'max' }), (moves) => {
    const expected = play(moves, one);
    // Each number that differs only by rounding takes its twin's value.
    const snap = (value, twin) =>
      Array.isArray(value)
        ? value.map((each, index) => snap(each, twin?.[index]))
        : Math.abs(value - twin) < 1e-6
          ? twin
          : value;
    expect(snap(play(moves, other), expected)).toEqual(expected);
  });
  fc.assert(property);
}

const SETTING = ['jump', 'jump', 'rewind', 'rewind', 'leap', 'restart'];

test('a game that is loaded at other times does the same as a twin that is never loaded', () => {
  expectTwins(SETTING, { loads: true }, { loads: true, jumps: true });
});

test('a game whose source becomes ready at other times does the same as a twin whose source is always ready', () => {
  expectTwins(SETTING, { follows: true }, { follows: true, jumps: true });
});

test('while its source only goes forward, a game that follows does the same as a twin on a plain clock', () => {
  expectTwins(['jump'], {}, { follows: true, jumps: true });
});
