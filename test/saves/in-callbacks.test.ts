import { describe, expect, test } from 'vitest';
import { action, GameClock, GameLoop, loadClock, saveClock, spawn } from '../../lib/index.js';

function setUp(options) {
  const clock = new GameClock(options);
  const log = [];
  const saves = [];
  const say = action('say', (text, { clock }) => log.push(`${text} ${+clock.now.toFixed(6)}`));
  const save = () => saves.push(JSON.stringify(saveClock(clock)));
  const autosave = action('autosave', save);
  const load = (text) => loadClock(clock, JSON.parse(text), { actions: [say, autosave] });
  return { clock, log, saves, say, save, autosave, load };
}

describe('a save inside a callback', () => {
  test('holds what is due at that instant and has not yet fired', () => {
    const [game, loaded] = [setUp(), setUp()];
    game.clock.after(100, game.say('before'));
    game.clock.every(100, game.autosave());
    game.clock.child({ name: 'room', timeScale: 0.7 }).after(70, game.say('child'));
    game.clock.after(100, game.say('after'));
    game.clock.advance(150);
    loaded.load(game.saves[0]);
    expect(loaded.clock.now).toBe(100);
    loaded.clock.advance(50);
    expect([loaded.log, loaded.saves]).toEqual([['child 70', 'after 100'], []]);
    expect(saveClock(loaded.clock)).toEqual(saveClock(game.clock));
  });

  test('works in onError, in the middle of a ramp', () => {
    const [game, loaded] = [setUp({ onError: () => game.save() }), setUp()];
    game.clock.scaleTo(3, 1000);
    game.clock.after(400, () => Promise.x());
    game.clock.every(400, game.say('tick'));
    game.clock.advance(1200);
    const saved = JSON.parse(game.saves[0]);
    loaded.load(game.saves[0]);
    loaded.clock.advance(1200 - saved.base.now);
    expect([loaded.log, loaded.log.length]).toEqual([game.log, 6]);
  });

  test('of a repeat that skips does not bring back the fires that it reported as missed', () => {
    const [game, loaded] = [setUp(), setUp()];
    game.clock.every(10, game.say('tick'), { whenLate: 'skip' });
    game.clock.after(10, game.save);
    game.clock.advance(55);
    loaded.load(game.saves[0]);
    loaded.clock.advance(45);
    for (const { clock } of [game, loaded]) clock.advance(10);
    expect([game.log, loaded.log]).toEqual([['tick 10', 'tick 60'], ['tick 60']]);
  });

  test("of a system goes on with the system's next step", () => {
    const [from, to] = [new GameLoop(), new GameLoop()];
    let saved = null;
    from.addSystem({ name: 'ai', hz: 100, update: () => (saved ??= saveClock(from.realClock)) });
    for (const time of [0, 35]) from.tick(time);
    const log = [];
    const system = to.addSystem({
      name: 'ai',
      hz: 100,
      update: () => log.push([system.steps, to.clock.now]),
    });
    loadClock(to.realClock, saved);
    for (const time of [0, 15]) to.tick(time);
    expect(log).toEqual([[2, 20]]);
  });

  test('refuses to lose the coroutine that asks for it', () => {
    const { clock, save } = setUp();
    spawn(clock, function* () {
      yield 5;
      save();
    });
    expect(() => clock.advance(5)).toThrow('has a coroutine');
  });
});

describe('the set-up', () => {
  const open = (...names) => {
    const loop = new GameLoop();
    for (const name of names) loop.clock.child({ name });
    const reload = (other) => loadClock(loop.clock, JSON.parse(JSON.stringify(saveClock(other.clock))));
    return { loop, clock: loop.clock, reload, names: () => [...loop.clock.children.keys()].sort() };
  };

  test('of a newer version keeps its new child, and one that was dead at the save stays dead', () => {
    const old = open('world', 'tutorial');
    old.clock.step(500);
    old.clock.children.get('tutorial').dispose();
    const game = open('world', 'tutorial', 'weather');
    const rain = game.loop.addSystem({ clock: game.clock.children.get('weather'), hz: 10, update() {} });
    for (let count = 0; count < 2; count++) {
      game.reload(old);
      expect(game.names()).toEqual(['weather', 'world']);
      game.clock.step(200);
      game.clock.child({ name: 'boss' });
    }
    expect(rain.steps).toBe(4);

    game.clock.children.get('weather').dispose();
    const next = open('world', 'tutorial', 'weather');
    next.reload(game);
    expect(next.names()).toEqual(['boss', 'world']);
  });

  test('does not include a child that is made after a save or a load, before time has passed', () => {
    const { clock, names } = open('world');
    const saved = saveClock(clock);
    for (let count = 0; count < 2; count++) {
      clock.child({ name: 'bullet' });
      loadClock(clock, saved);
      expect([names(), saveClock(clock)]).toEqual([['world'], saved]);
    }
  });

  test('does not include the children of a clock that was made again after the save', () => {
    const { clock } = open('enemy');
    const saved = saveClock(clock);
    clock.children.get('enemy').dispose();
    const shield = clock.child({ name: 'enemy' }).child({ name: 'shield' });
    loadClock(clock, saved);
    expect([shield.disposed, saveClock(clock)]).toEqual([true, saved]);
  });

  test('is not known to a save of version 1, which disposes each child that it lacks', () => {
    const { clock, names } = open('tutorial');
    loadClock(clock, { ...saveClock(new GameClock()), version: 1 });
    expect(names()).toEqual([]);
  });
});
