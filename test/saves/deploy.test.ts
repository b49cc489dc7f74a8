import { describe, expect, test } from 'vitest';
import { action, GameClock, GameLoop, loadClock, saveClock } from '../../lib/index.js';

const textOf = (clock) => JSON.stringify(saveClock(clock));

function game() {
  const log = [];
  const logged = (name) =>
    action(name, (data, { clock, cancelled }) => log.push([name, data, cancelled || clock.now]));
  return { log, clock: new GameClock(), dot: logged('dot'), poison: logged('poison'), heal: logged('heal') };
}

/** A save at 50 ms by a version that still has `dot`. */
function oldSave() {
  const { clock, dot, heal } = game();
  clock.after(100, heal(1));
  clock.every(100, dot({ damage: 2 }), { key: 'burn', times: 2, fireOnCancel: true });
  clock.after(100, heal());
  clock.after(100, null, { key: 'cooldown' });
  clock
    .child({ name: 'room' })
    .after(70, dot({ damage: 3 }), { key: 'sting' })
    .pause();
  clock.advance(50);
  return JSON.parse(textOf(clock));
}

describe('migrate', () => {
  test('sees each timer with an action once, in children too, with frozen data', () => {
    const { clock, dot, heal } = game();
    const seen = [];
    loadClock(clock, oldSave(), { actions: [dot, heal], migrate: (timer) => void seen.push(timer) });
    expect(seen).toEqual([
      { action: 'heal', data: 1 },
      { action: 'dot', data: { damage: 2 }, key: 'burn' },
      { action: 'heal' },
      { action: 'dot', data: { damage: 3 }, key: 'sting' },
    ]);
    expect(Object.isFrozen(seen[1].data)).toBe(true);
    expect(saveClock(clock)).toEqual(oldSave());
  });

  test('changes only the action and data, and those are saved next', () => {
    const { clock, log, poison, heal } = game();
    const saved = oldSave();
    const migrate = ({ action, data }) => (action === 'dot' ? poison({ amount: data.damage }) : undefined);
    loadClock(clock, saved, { actions: [heal], migrate });
    expect(saved).toEqual(oldSave());
    expect(textOf(clock)).toBe(
      JSON.stringify(saved).replaceAll('"dot"', '"poison"').replaceAll('damage', 'amount'),
    );
    clock.advance(1000);
    expect(log).toEqual([
      ['heal', 1, 100],
      ['poison', { amount: 2 }, 100],
      ['heal', undefined, 100],
      ['poison', { amount: 2 }, 200],
    ]);
  });

  test('drops a timer with no fireOnCancel call', () => {
    const { clock, log } = game();
    loadClock(clock, oldSave(), { migrate: () => false });
    expect([...clock.timers.keys(), ...clock.children.get('room').timers.keys()]).toEqual(['cooldown']);
    clock.advance(1000);
    clock.dispose();
    expect(log).toEqual([]);
  });

  const cause = new Error('no such spell');
  const fail = () => {
    throw cause;
  };
  const rubbish = [null, true, 0, 'poison', {}, action('uncalled', () => {}), Promise.resolve(false)];
  test.each([
    [fail, /migrate threw for the action "dot": no such spell/],
    [() => undefined, /the action "dot" is unknown/],
    ...rubbish.map((result) => [() => result, /the result of migrate must be/]),
  ])('changes nothing if it fails on the last timer: %#', (last, message) => {
    const { clock, log, heal } = game();
    const timer = clock.child({ name: 'old' }).after(5, heal(), { fireOnCancel: true });
    const before = textOf(clock);
    const load = () =>
      loadClock(clock, oldSave(), { migrate: ({ key }) => (key === 'sting' ? last() : heal()) });
    expect(load).toThrow(message);
    expect(load).toThrow('at clock.entries[4].clock.entries[0]');
    if (last === fail) expect(load).toThrow(expect.objectContaining({ cause }));
    expect([textOf(clock), timer.active, log]).toEqual([before, true, []]);
  });

  test('must be a function, and must not dispose the clock', () => {
    const { clock } = game();
    expect(() => loadClock(clock, oldSave(), { migrate: {} })).toThrow(/migrate must be a function/);
    expect(() => loadClock(clock, oldSave(), { migrate: () => clock.dispose() ?? false })).toThrow(
      /disposed/,
    );
  });
});

test('a timer gives the name and frozen data of its action, after a load and after its end too', () => {
  const { clock, dot, heal } = game();
  loadClock(clock, oldSave(), { actions: [dot, heal] });
  const timers = [clock.timers.get('burn'), clock.after(1, dot({ damage: 2 }))];
  const others = [clock.after(1, () => {}), clock.every(1, () => {}), clock.after(1, null)];
  for (const ms of [0, 1000]) {
    clock.advance(ms);
    for (const { action, data } of timers)
      expect([action, data, Object.isFrozen(data)]).toEqual(['dot', { damage: 2 }, true]);
    for (const { action, data } of others) expect([action, data]).toEqual([undefined, undefined]);
  }
  expect(clock.after(1, heal())).toMatchObject({ action: 'heal', data: undefined });
});

describe('dispose', () => {
  test('with fireOnCancel: false covers children and timers bound to the signal, but not other clocks', async () => {
    const { clock, log, heal } = game();
    const room = clock.child();
    const { signal } = room;
    const timers = [room, room.child({ name: 'a' }), room.child().child()].flatMap((each) => [
      each.after(5, heal(), { fireOnCancel: true }),
      each.every(5, () => log.push('repeat'), { fireOnCancel: true }),
      each.after(5, heal(), { fireOnCancel: true, signal }),
    ]);
    clock.after(5, heal('outside'), { fireOnCancel: true, signal });
    const waiting = room.wait(5, { signal });
    room.dispose({ fireOnCancel: false });
    expect(timers.filter((timer) => timer.active)).toEqual([]);
    expect(log).toEqual([['heal', 'outside', true]]);
    await expect(waiting).rejects.toMatchObject({ name: 'AbortError' });
  });

  test.each([undefined, {}, { fireOnCancel: true }])('makes the fireOnCancel calls with %j', (options) => {
    const { clock, log, heal } = game();
    clock.after(5, heal(), { fireOnCancel: true });
    clock.dispose(options);
    expect([clock.disposed, log]).toEqual([true, [['heal', undefined, true]]]);
  });

  test.each([null, 1, 'text', false, { fireOncancel: false }])('refuses the options %j', (options) => {
    const clock = new GameClock();
    expect(() => clock.dispose(options)).toThrow(TypeError);
    expect(clock.disposed).toBe(false);
  });

  test.each([0, 1, '', 'false'])('refuses fireOnCancel: %j, and changes nothing', (fireOnCancel) => {
    const { clock, log, heal } = game();
    const timer = clock.after(5, heal(), { fireOnCancel: true });
    expect(() => clock.dispose({ fireOnCancel })).toThrow(/fireOnCancel.*true or false/);
    expect([clock.disposed, timer.active, log]).toEqual([false, true, []]);
  });
});

test('a load that would dispose loop.clock is refused', () => {
  const loop = new GameLoop();
  expect(() => loadClock(loop.realClock, saveClock(loop.clock))).toThrow(/which the loop needs/);
  expect(loop.clock.disposed).toBe(false);
});
