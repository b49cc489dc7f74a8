import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import {
  action,
  GameClock,
  GameLoop,
  globalTimers,
  loadClock,
  saveClock,
  spawn,
  spring,
  Timeline,
  tween,
} from '../../lib/index.js';
import { checkClock } from '../game-clock/invariants.js';
import { openVersion1, version1 } from './support/version-1.js';

const nothing = () => {};
const throughJson = (clock, options) => JSON.parse(JSON.stringify(saveClock(clock, options)));

function setUp() {
  const log = [];
  const say = action('say', (text, { clock, cancelled }) =>
    log.push(`${text}${cancelled ? ' cancelled' : ''} ${clock.now}`),
  );
  const loop = new GameLoop();
  let time = 0;
  loop.tick(0);
  const run = (ms) => {
    for (const end = time + ms; time < end; time += 10) loop.tick(time + 10);
  };
  const load = (saved, clock = loop.clock) => {
    loadClock(clock, saved, { actions: [say] });
    checkClock(loop.realClock);
  };
  return { loop, clock: loop.clock, log, say, run, load };
}

describe('action', () => {
  test('gets a frozen copy of its data, its clock and its timer', () => {
    const clock = new GameClock();
    const calls = [];
    const data = JSON.parse('{"list":[{"hp":-0}],"__proto__":{"admin":true}}');
    const timer = clock.after(5, action('hit', (...args) => calls.push(args))(data));
    data.list[0].hp = 9;
    clock.advance(5);
    const [[copy, context]] = calls;
    expect(JSON.stringify(copy)).toBe('{"list":[{"hp":0}],"__proto__":{"admin":true}}');
    expect([copy.admin, copy.list[0].hp]).toEqual([undefined, 0]);
    expect([copy, copy.list, copy.list[0]].every(Object.isFrozen)).toBe(true);
    expect([context.clock === clock, context.timer === timer, context.cancelled]).toEqual([
      true,
      true,
      false,
    ]);
  });

  const circle = {};
  circle.next = circle;
  test.each([
    [{ a: [1, Number.NaN] }, 'Action "hit": data.a[1] must be plain JSON data, got NaN'],
    [{ 'a b': undefined }, 'data["a b"] must be plain JSON data, got undefined'],
    [{ at: new Date() }, 'data.at must be plain JSON data, got an instance of "Date"'],
    [new Map(), 'got an instance of "Map"'],
    [{ toJSON() {} }, 'got a function'],
    [1n, 'got 1n'],
    [Array(2), 'data[0] must be'],
    [circle, 'contains itself or is too deep: the limit is 32 levels'],
    [Array(100_000).fill(0), 'too large: the limit is 100000 values'],
  ])('refuses data that JSON would change (%#)', (data, message) => {
    expect(() => action('hit', nothing)(data)).toThrow(message);
  });

  test('takes no data, and plain objects of any realm', () => {
    const clock = new GameClock();
    const hit = action('hit', nothing);
    for (const data of [undefined, null, Object.create(null), runInNewContext('({ a: [1] })')])
      clock.after(1, hit(data));
    expect(saveClock(clock).clock.entries.map(({ data }) => data)).toEqual([undefined, null, {}, { a: [1] }]);
    expect(hit.name).toBe('hit');
  });

  test('that is passed in place of its result is reported', () => {
    const clock = new GameClock();
    clock.after(1, action('hit', nothing));
    expect(() => clock.advance(1)).toThrow(/An action was used as a callback/);
  });

  test('needs a name and a callback, and is not for globalTimers', () => {
    expect(() => action(nothing)).toThrow(/name must be a string/);
    expect(() => action('hit')).toThrow(/callback must be a function/);
    for (const method of ['after', 'every']) {
      expect(() => globalTimers[method](1, action('hit', nothing)())).toThrow(TypeError);
      expect(() => globalTimers[method](1, null)).toThrow(TypeError);
      expect(() => globalTimers[method](1, nothing, { key: 'a' })).toThrow(/Unknown option "key"/);
    }
  });
});

describe('saveClock', () => {
  test.each([
    ['a wait, or a timer with a plain function', (clock) => clock.after(1, nothing)],
    ['a wait', (clock) => clock.wait(1)],
    ['a wait', (clock) => clock.wait(1, { signal: clock.signal })],
    ['the timer "buff" with a plain function', (clock) => clock.every(1, nothing, { key: 'buff' })],
    ['a 1 ms timer with an undo', (clock) => clock.after(1, null, { undo: nothing })],
    ['a tween', (clock) => tween(clock, { duration: 1 })],
    ['a spring', (clock) => spring(clock, { x: 0 }, { x: 1 }, { duration: 100 })],
    ['a timeline', (clock) => new Timeline(clock).wait(1).play()],
    [
      'a coroutine',
      (clock) =>
        spawn(clock, function* () {
          yield 1;
        }),
    ],
  ])('names %s, or leaves it out if asked', (thing, start) => {
    const { clock } = setUp();
    const room = clock.child({ name: 'room 7' });
    const empty = saveClock(clock);
    start(room.child());
    expect(saveClock(clock)).toEqual(empty);
    start(room);
    expect(() => saveClock(clock)).toThrow(`clock "game" > "room 7" has ${thing}`);
    expect(saveClock(clock, { skipUnsaved: true })).toEqual(empty);
  });

  test.each([
    ['has the timer "a"', (clock) => clock.after(1, null, { key: 'a' })],
    ['has the system "ai"', (clock, loop) => loop.addSystem({ name: 'ai', hz: 1, clock, update: nothing })],
    ['> "inner" has a name', (clock) => clock.child({ name: 'inner' })],
  ])('refuses an unnamed child that %s', (message, start) => {
    const { clock, loop } = setUp();
    start(clock.child().child(), loop);
    expect(() => saveClock(clock)).toThrow(`"game" > (unnamed) > (unnamed) ${message}`);
    expect(saveClock(clock, { skipUnsaved: true }).clock.entries).toEqual([]);
  });

  test.each([
    ['on an unnamed child', (clock, work) => clock.child().every(1, work)],
    [
      'with a key, below an unnamed child',
      (clock, work) => clock.child().child({ name: 'a' }).after(1, work, { key: 'k' }),
    ],
    ['with an undo', (clock, work) => clock.after(1, work, { undo: nothing })],
  ])("never leaves out an action's timer %s", (_, start) => {
    const { clock, say } = setUp();
    start(clock, say('hello'));
    expect(() => saveClock(clock)).toThrow('Cannot save');
    expect(() => saveClock(clock, { skipUnsaved: true })).toThrow(/for the action "say"(?!.*skipUnsaved)/);
  });

  test('passes over listeners, unnamed and per-frame systems, settled springs and undo history', () => {
    const { clock, loop, run } = setUp();
    clock.onAdvance(nothing);
    loop.addSystem({ hz: 1, update: nothing });
    loop.addSystem({ name: 'draw', update: nothing });
    clock.after(1, nothing, { undo: nothing });
    spring(clock, { x: 0 }, { x: 1 }, { duration: 10 });
    run(200);
    expect(saveClock(clock).clock.entries).toEqual([]);
  });

  test('keeps Infinity, and holds nothing that JSON would change', () => {
    const clock = new GameClock({ start: -0, undoSpan: Infinity });
    clock.after(Infinity, null, { key: 'a' }).pause();
    clock.every(Infinity, null, { key: 'b' });
    const other = new GameClock();
    loadClock(other, throughJson(clock));
    expect(throughJson(clock)).toStrictEqual(saveClock(other));
    expect([...other.timers.values()].map(({ remaining, timesLeft }) => [remaining, timesLeft])).toEqual([
      [Infinity, 1],
      [Infinity, Infinity],
    ]);
  });

  test('saves a zero delay that the limits hold back as due now', () => {
    const clock = new GameClock();
    let fires = 0;
    const again = action('again', () => fires++ < 150 && clock.after(0, again()));
    clock.after(0, again());
    clock.advance(5);
    loadClock(clock, throughJson(clock), { actions: [again] });
    clock.advance(5);
    expect(fires).toBe(151);
  });
});

test('a load throws while its own tree is moving, and both throw on a disposed clock', () => {
  const { clock, loop, run, log } = setUp();
  const other = new GameClock();
  const saved = saveClock(other);
  clock.child().after(1, () => {
    expect(() => loadClock(clock, saved)).toThrow(/loadClock cannot .*loop.onFrameEnd/);
    loadClock(other, saveClock(other));
    log.push('timer');
  });
  clock.onAdvance(() => log.push(loadClock(clock, saveClock(clock)) ?? 'listener'));
  loop.onFrameEnd(() => log.push(loadClock(clock, saved) ?? 'end'));
  run(10);
  expect(log).toEqual(['timer', 'listener', 'end']);
  other.dispose();
  expect(() => saveClock(other)).toThrow(/disposed/);
  expect(() => loadClock(other, saved)).toThrow(/disposed/);
});

describe('loadClock', () => {
  test('replaces timers with no fireOnCancel call, and reuses, makes and disposes named children', () => {
    const [first, { clock, say, log, load }] = [setUp(), setUp()];
    first.clock.child({ name: 'made' });
    first.clock.child({ name: 'reused', start: 500, timeScale: 2 }).pause();
    clock.step(1);
    const [reused, surplus] = [clock.child({ name: 'reused' }), clock.child({ name: 'surplus' })];
    const timers = [clock, reused, surplus].map((each) => each.after(5, say('old'), { fireOnCancel: true }));
    load(throughJson(first.clock));
    expect([log, timers.map(({ active }) => active), surplus.disposed]).toEqual([
      [],
      [false, false, false],
      true,
    ]);
    expect([[...clock.children.keys()], clock.children.get('reused') === reused]).toEqual([
      ['made', 'reused'],
      true,
    ]);
    reused.rewind(100);
    expect([reused.now, reused.timeScale, reused.paused]).toEqual([500, 2, true]);
  });

  test("moves a player between trees, and keeps the target's name and onError", () => {
    const [from, to] = [setUp(), setUp()];
    const player = from.clock.child({ name: 'player' });
    player.after(300, from.say('buff'));
    player.scaleTo(3, 200);
    from.run(100);
    to.run(1230);
    const errors = [];
    const arrived = to.clock.child({ name: 'guest', onError: (error) => errors.push(error) });
    to.load(throughJson(player), arrived);
    arrived.after(0, () => Promise.x());
    for (const each of [from, to]) each.run(100);
    expect([arrived.name, arrived.now, arrived.timeScale, to.log, errors.length]).toEqual([
      'guest',
      400,
      3,
      ['buff 300'],
      1,
    ]);
    expect(from.log).toEqual(to.log);
  });

  test.each([100_000, -100_000])(
    'ends the old game and keeps systems and listeners, in a jump of %i',
    (jump) => {
      const { clock, loop, run, load } = setUp();
      const log = [];
      const note = (what) => () => log.push(what);
      const targets = [clock, clock.child().child()].map((each) => {
        const target = { x: 0, y: 0, z: 0 };
        spring(each, target, { z: 1 }, { duration: 100 });
        each.after(60, note('plain'));
        each.wait(60).then(note('wait'));
        each.every(60, note('repeat'), { fireOnCancel: true });
        each.after(73, note('undo'), { undo: nothing });
        new Timeline(each).tween(target, { y: 64 }, { duration: 64 }).call(note('cue')).play();
        spawn(each, function* () {
          const refund = each.after(60, note('refund'), { fireOnCancel: true });
          try {
            yield tween(each, target, { x: 128 }, { duration: 128, onComplete: note('tween') });
            log.push('coroutine');
          } finally {
            refund.cancel();
            each.after(1, note('set in finally'));
            each.timeScale = 3;
            log.push('finally');
          }
        });
        return target;
      });
      loop.addSystem({ hz: 10, update: () => log.push(loop.realClock.now) });
      let advances = 0;
      clock.onAdvance(() => advances++);
      run(50);
      clock.step(0.5);
      for (const target of targets) Object.assign(target, { x: -1, y: -1, z: -1 });
      load(saveClock(new GameClock({ start: jump })));
      run(200);
      expect([log, advances, clock.now]).toEqual([['finally', 'finally', 99.5, 199.5], 25, jump + 200]);
      expect(targets).toEqual(Array(2).fill({ x: -1, y: -1, z: -1 }));
    },
  );

  test('forgets undo history', () => {
    const { clock, run, load, log } = setUp();
    clock.after(10, nothing, { undo: () => log.push('undone') });
    run(20);
    load(throughJson(clock));
    clock.rewind(20);
    expect(log).toEqual([]);
  });

  test("leaves a save's holds behind, and keeps those of the target", () => {
    const [from, to, held] = [setUp(), setUp(), setUp()];
    const root = new GameClock();
    const room = root.child({ name: 'room' });
    root.advance(10);
    room.hold();
    root.advance(500);
    from.load(throughJson(root));
    from.run(10);
    expect(from.clock.children.get('room').now).toBe(20);
    const hold = held.clock.hold();
    to.run(30);
    held.load(throughJson(to.clock));
    held.run(50);
    hold.dispose();
    held.run(10);
    expect(held.clock.now).toBe(40);
  });

  test("keeps a system's hz and enabled, and its place in a tie while its record waits", () => {
    const [from, to, faster] = [setUp(), setUp(), setUp()];
    from.loop.addSystem({ name: 'ai', hz: 10, update: nothing });
    from.clock.every(100, from.say('timer'));
    from.run(130);
    const saved = throughJson(from.clock);

    to.load(saved);
    to.run(100);
    const late = to.loop.addSystem({ name: 'ai', hz: 10, update: () => to.log.push(`ai ${to.clock.now}`) });
    to.run(70);
    expect([to.log, late.steps]).toEqual([['timer 200', 'ai 300', 'timer 300'], 2]);

    const system = faster.loop.addSystem({
      name: 'ai',
      hz: 20,
      update: () => faster.log.push(faster.clock.now),
    });
    system.enabled = false;
    faster.load(saved);
    expect([system.hz, system.enabled, system.steps]).toEqual([20, false, 1]);
    system.enabled = true;
    faster.run(30);
    expect(faster.log).toEqual([150]);
  });

  test('shares nothing with the save, which can be loaded again', () => {
    const { clock, say, run, load, log } = setUp();
    clock.after(10, say(['a']));
    const saved = throughJson(clock);
    for (const next of ['b', 'c']) {
      load(saved);
      saved.clock.entries[0].data[0] = next;
      run(10);
    }
    expect(log).toEqual(['a 10', 'b 10']);
  });

  test('opens the stored save of version 1', () => {
    const { loop, log, actions } = openVersion1();
    loadClock(loop.clock, version1(), { actions });
    expect([loop.clock.now, loop.clock.timers.get('fireball').progress]).toEqual([1250, 0.25]);
    loop.clock.timers.get('shield').resume();
    for (let time = 0; time <= 2000; time += 100) loop.tick(time);
    loop.clock.dispose();
    expect(log).toEqual([
      'shield at 1450',
      'step 3 at 1500',
      'step 4 at 2000',
      'poison at 2000',
      'step 5 at 2500',
      'spawn at 1600',
      'step 6 at 3000',
      'poison at 3000',
      'end cancelled at 1850',
    ]);
  });
});
