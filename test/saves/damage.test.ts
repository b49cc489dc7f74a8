import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { action, GameClock, loadClock, saveClock } from '../../lib/index.js';
import { checkClock } from '../game-clock/invariants.js';
import '../support/seed.js';
import { openVersion1, version1 } from './support/version-1.js';

/** Loads `saved` into a game under way. Returns the error, after checking that it changed nothing. */
function tryLoad(saved) {
  const { loop, actions, log } = openVersion1();
  const { clock } = loop;
  const timer = clock.child({ name: 'old' }).after(50, actions[0]({}), { fireOnCancel: true });
  const before = JSON.stringify(saveClock(clock));
  try {
    loadClock(clock, saved, { actions });
  } catch (error) {
    expect([JSON.stringify(saveClock(clock)), timer.active, log]).toEqual([before, true, []]);
    return error;
  }
  // What it accepts must be sound: it runs, and it can be saved and loaded again.
  // The frame is very short, because a valid scale of a billion would fill a normal one with millions of steps.
  for (const time of [0, 1e-6]) loop.tick(time);
  clock.step(1000);
  checkClock(loop.realClock);
  loadClock(clock, JSON.parse(JSON.stringify(saveClock(clock))), { actions });
}

function changed(change) {
  const saved = version1();
  change(saved, saved.clock.entries);
  return saved;
}

describe('a load is refused and changes nothing', () => {
  test.each([
    ['text', JSON.stringify(version1()), /got "\{.*Pass the text through JSON.parse/],
    ['null', null, /must be a result of saveClock, got null/],
    ['a foreign file', { version: 1 }, /an object with no format/],
    ['a newer version', changed((save) => (save.version = 3)), /version 3, .* up to 2\. Update/],
    [
      'a set-up that is no list',
      changed((save) => (save.clock.setUp = 'room')),
      /clock.setUp must be an array/,
    ],
    [
      'a damaged set-up name',
      changed((_, entries) => (entries.at(-1).clock.setUp = ['a', 7])),
      /at clock.entries\[4\]: clock.setUp\[1\] must be a string/,
    ],
    ['a missing field', changed((save) => delete save.clock.now), /clock.now must be a number/],
    [
      'a number as text',
      changed((_, [first]) => (first.due = '5')),
      /at clock.entries\[0\]: entry.due must be .* got "5"/,
    ],
    ['a damaged name', changed((_, [first]) => (first.kex = 'a')), /unknown field "kex"/],
    ['a time in the past', changed((_, [first]) => (first.due = 1)), /due \(1\) is before the clock's time/],
    [
      'times that disagree',
      changed((save) => (save.clock.anchor.time = 9e9)),
      /clock.now is .* other fields give/,
    ],
    ['a key used twice', changed((_, entries) => entries.push(entries[0])), /key "fireball" is used twice/],
    ['a name used twice', changed((_, entries) => entries.push(entries.at(-1))), /name "room" is used twice/],
    [
      'an unknown action in a child',
      changed((_, entries) => (entries.at(-1).clock.entries[0].action = 'toString')),
      /at clock.entries\[4\].clock.entries\[0\]: the action "toString" is unknown/,
    ],
    [
      'too many entries',
      changed((_, entries) => (entries.length = 2 ** 24 + 1)),
      /too large: the limit is 16777216/,
    ],
  ])('for %s', (_, saved, message) => {
    expect(tryLoad(saved)?.message).toMatch(message);
  });

  test('for clocks that would be too deep where they are loaded', () => {
    const root = new GameClock();
    let deepest = root;
    for (let level = 0; level < 256; level++) deepest = deepest.child({ name: 'below' });
    const saved = JSON.parse(JSON.stringify(saveClock(root)));
    loadClock(new GameClock(), saved);
    expect(tryLoad(saved).message).toMatch(/^.{0,200}nested too deeply: the limit is 256 levels$/);
  });

  test('for bad options', () => {
    const clock = new GameClock();
    const load = (options) => () => loadClock(clock, saveClock(clock), options);
    expect(load({ action: [] })).toThrow(/Unknown option "action"/);
    expect(load({ actions: {} })).toThrow(/actions must be an array/);
    expect(load({ actions: [() => {}] })).toThrow(/actions\[0\] must be a result of action/);
    expect(load({ actions: [action('a', () => {}), action('a', () => {})] })).toThrow(
      /two different actions/,
    );
    expect(() => saveClock(clock, { skipUnsaved: 1 })).toThrow(/skipUnsaved must be true or false/);
    expect(() => saveClock({})).toThrow(/clock must be a GameClock/);
  });
});

describe('times that contradict each other', () => {
  /** A root at 1000 with a one-shot, a repeat, a system and a child. */
  function sample() {
    const clock = new GameClock();
    clock.after(5000, null);
    clock.every(300, null);
    clock.child({ name: 'room' });
    clock.advance(1000);
    const saved = JSON.parse(JSON.stringify(saveClock(clock)));
    const [once, repeat, { clock: room }] = saved.clock.entries;
    const system = {
      type: 'system',
      name: 's',
      steps: 1,
      hz: 1,
      due: 2000,
      anchor: 0,
      origin: 1000,
      slot: 1,
    };
    saved.clock.entries.push(system);
    return { saved, once, repeat, system, room, anchor: saved.clock.anchor, roomAnchor: room.anchor };
  }

  test('the sample itself opens', () => {
    expect(tryLoad(sample().saved)).toBeUndefined();
  });

  test.each([
    [{ once: { due: null } }, /entries\[0\]: due is Infinity/],
    [{ once: { due: null, duration: null, delay: 5 } }, /due is Infinity/],
    [{ once: { duration: null } }, /due is 5000/],
    [{ once: { pausedWith: 5 } }, /due must be null while/],
    [{ repeat: { due: null } }, /entries\[1\]: due is Infinity/],
    [{ repeat: { due: null, duration: null, slot: 0 } }, /due is Infinity/],
    [{ repeat: { neverSkips: 'yes' } }, /entries\[1\]: entry.neverSkips must be true or false/],
    [{ repeat: { origin: null } }, /due is 1200/],
    [{ repeat: { slot: 2e15, origin: -6e17 - 1e6 } }, /due is 1200/],
    [{ repeat: { slot: 2 ** 53 - 1, due: null, pausedWith: 5 } }, /entries\[1\]: entry.slot must be/],
    [{ repeat: { slot: 2 ** 53 - 9, due: null, pausedWith: 5 } }, /entry.slot must be/],
    [{ system: { slot: 2 ** 53 - 1 } }, /entries\[3\]: entry.slot must be/],
    [{ system: { due: null } }, /entry.due must be a finite number/],
    [{ system: { slot: 2e15, origin: -2e18 - 1e6, anchor: -2e18 - 1e6 } }, /due is 2000/],
    [{ anchor: { parentTime: -1e308, scale: 2 } }, /anchor.parentTime must be/],
    [{ anchor: { parentTime: -1e15, scale: 0, rampTo: 0, time: 1000 } }, /anchor.parentTime is/],
    [{ roomAnchor: { parentTime: -1e308, time: -1e308 } }, /entries\[2\]: clock.anchor.parentTime must be/],
    [{ roomAnchor: { parentTime: -1e15, time: -1e15 } }, /anchor.time must be/],
    [{ roomAnchor: { parentTime: -1e15, time: 1e9, rampTo: 1e9 }, room: { paused: true } }, /clock.now is/],
    [{ roomAnchor: { parentTime: -1e15, time: 1e9, scale: 1e9, rampTo: 0 } }, /clock.now is/],
    [
      { roomAnchor: { parentTime: -1e15, time: 1e9, scale: 0, rampTo: 1e9, rampLength: 1e300 } },
      /clock.now is/,
    ],
    [{ roomAnchor: { time: 1.5e308 }, room: { now: 1e308 } }, /clock.now is/],
  ])('are refused: %j', (changes, message) => {
    const parts = sample();
    for (const [part, fields] of Object.entries(changes)) Object.assign(parts[part], fields);
    expect(tryLoad(parts.saved)?.message).toMatch(message);
  });

  test.each([
    ['an endless one-shot', (clock) => clock.after(Infinity, null)],
    ['a one-shot extended past the largest number', (clock) => clock.after(1e308, null).extend(1e308)],
    ['an endless period after the first fire', (clock) => clock.every(Infinity, null, { delay: 5 })],
    ['an endless first delay', (clock) => clock.every(5, null, { delay: Infinity })],
    [
      'a huge period cut short',
      (clock) => [clock.every(1e300, null, { delay: 1 }), clock.step(2)][0].extend(-1e300),
    ],
    ['the earliest start', (clock) => clock.child({ name: 'a', start: -(2 ** 52) }).child({ name: 'b' })],
    [
      'nested scales of a billion',
      (clock) => [...'abcde'].reduce((parent, name) => parent.child({ name, timeScale: 1e9 }), clock),
    ],
  ])('do not include %s', (_, prepare) => {
    const [clock, loaded] = [new GameClock(), new GameClock()];
    prepare(clock);
    clock.advance(10.1);
    const text = JSON.stringify(saveClock(clock));
    loadClock(loaded, JSON.parse(text));
    expect(JSON.stringify(saveClock(loaded))).toBe(text);
  });
});

/** The path of each value in `value`. */
const pathsIn = (value) =>
  Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, inner]) => [
    [key],
    ...pathsIn(inner).map((path) => [key, ...path]),
  ]);

test('any damage is either refused with a clear error, or gives a sound clock', {
  tags: 'heavy',
  timeout: 600_000,
}, () => {
  const value = fc.oneof(
    fc.double(),
    fc.integer(),
    fc.constantFrom(null, undefined, 0, 1, 1e300),
    fc.anything(),
  );
  const damage = fc.tuple(fc.constantFrom(...pathsIn(version1())), value);
  fc.assert(
    fc.property(fc.array(damage, { minLength: 1, maxLength: 2, size: 'xsmall' }), (damages) => {
      const saved = version1();
      for (const [path, replacement] of damages.toSorted(([a], [b]) => b.length - a.length))
        path.slice(0, -1).reduce((inner, key) => inner[key], saved)[path.at(-1)] = replacement;
      const error = tryLoad(saved);
      if (error === undefined) return;
      expect([TypeError, RangeError]).toContain(error.constructor);
      expect(error.message).toMatch(/^(Cannot load the save|saved|The save has)/);
      expect(error.message).not.toMatch(/Cannot read|Cannot convert|is not (a function|iterable)/);
    }),
    { numRuns: 5 * fc.readConfigureGlobal().numRuns },
  );
});
