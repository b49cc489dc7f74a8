// Runs the recipes of docs/guides/servers.md together, with what else a server is doing.
import { expect, test } from 'vitest';
import { recipe, simulate } from '../support/manual-recipe.js';
import { runModule } from '../support/run-node.js';

const block = (heading) => recipe('servers', heading);
const between = (code, from, to) => code.slice(code.indexOf(from), code.indexOf(to));
const openRoom = between(block('A clock for each room'), 'function openRoom', "openRoom('room 1'");
const asyncUpdate = block('Async updates');
const moving = block('Moving a room');

/** Rooms a to d, each with a bet and a backup under way, a calendar, and another server to move them to. */
const server = `
  const loop = new GameLoop();
  const settled = [];
  const bet = action('bet', (_, { clock, cancelled }) => settled.push(clock.name + (cancelled ? ' refunded' : ' paid')));
  const [files, resets] = [{}, []];
  let stateOf = (name) => ({ name });
  const database = {
    async put(name, text, { signal }) {
      await source.sleepUntil(now() + 100);
      signal.throwIfAborted();
      if (!name.endsWith('backup')) files[name] = text;
    },
  };
  Date.now = () => Date.parse('2030-01-01T23:00Z') + now();
  AbortSignal.timeout = (ms) => {
    const controller = new AbortController();
    source.sleepUntil(now() + ms).then(() => controller.abort(new Error('timed out')));
    return controller.signal;
  };
  const [savedCalendar, resetQuests] = [undefined, () => resets.push(calendar.now)];
  ${block('A daily reset')}
  ${openRoom}
  ${between(moving, 'async function move', 'const bet')}
  ${between(moving, 'const there', 'const here')}
  const slowTarget = { ...target, offer: (name, saved) => target.offer(name, saved).then(() => source.sleepUntil(now() + 500)) };
  for (const name of 'abcd') {
    openRoom(name, () => {});
    const room = loop.clock.children.get(name);
    room.after(2000, bet(), { fireOnCancel: true });
    ${asyncUpdate}
  }
  const rooms = Object.fromEntries(loop.clock.children);`;

function shutDown(meanwhile, stop = "process.emit('SIGTERM')", loadingTime = 0) {
  return simulate(`${server}
    const [moves, errors] = [[], []];
    console.error = (error) => errors.push(error.message);
    const loadRooms = () => source.sleepUntil(${loadingTime});
    const done = (async () => { ${block('Shutting down')} })();
    await source.advanceAsync(300);
    ${meanwhile};
    ${stop};
    await source.advanceAsync(11_000);
    await done;
    const { calendar: calendarText, ...roomFiles } = files;
    const restarted = new GameLoop();
    loadClock(restarted.follow({ now: () => Date.now() + DAY }), JSON.parse(calendarText).clock, {
      actions: [action('reset', () => resets.push('after the restart'))],
    });
    restarted.tick(0);
    if (resets.join() !== 'after the restart') errors.push('resets: ' + resets);
    for (const [name, text] of Object.entries(roomFiles)) {
      const room = new GameClock({ name });
      loadClock(room, JSON.parse(text).clock, { actions: [bet] });
      room.advance(5000);
    }
    there.advance(5000);
    return { saved: Object.keys(roomFiles).join(''), settled: settled.sort(), errors };`);
}
const allPaid = ['a paid', 'b paid', 'c paid', 'd paid'];

test("shutting down saves every room, through a database that has the room's signal", () => {
  expect(shutDown('')).toEqual({ saved: 'abcd', settled: allPaid, errors: [] });
});

test('a signal while the rooms are loading stops the server, and loses nothing', () => {
  expect(shutDown('', undefined, 500)).toEqual({ saved: 'abcd', settled: allPaid, errors: [] });
});

test.each([
  [700, ['a paid', ...allPaid], []],
  [60_000, allPaid, ['timed out']],
])('shutting down with an action that waits %i ms for the database', (ms, settled, errors) => {
  const slowAction = `
    rooms.a.after(0, action('slow', async () => { await source.sleepUntil(now() + ${ms}); rooms.a.after(10, bet()); })());
    await source.advanceAsync(50)`;
  expect(shutDown(slowAction)).toEqual({ saved: 'abcd', settled, errors });
});

test('a room that cannot be saved or stored costs no other', () => {
  const faults = `
    stateOf = (name) => { if (name === 'a') throw new Error('state'); };
    const works = database.put;
    database.put = (name, ...rest) => (name === 'b' ? Promise.reject(new Error('disk')) : works(name, ...rest))`;
  expect(shutDown(faults)).toEqual({ saved: 'cd', settled: ['c paid', 'd paid'], errors: ['state', 'disk'] });
});

test('the rooms are saved when an error ends the run', () => {
  const crash = "loop.onFrameEnd(() => { throw new Error('bug'); })";
  expect(shutDown('', crash)).toEqual({ saved: 'abcd', settled: allPaid, errors: ['bug'] });
});

test('a room that is moving at shutdown runs in one place', () => {
  expect(shutDown('moves.push(move(rooms.a, slowTarget))')).toEqual({
    saved: 'bcd',
    settled: allPaid,
    errors: [],
  });
});

test('a room whose move fails at shutdown is saved', () => {
  const lostAnswer = `moves.push(move(rooms.a, { ...target, offer: (...args) => slowTarget.offer(...args).then(() => Promise.reject(new Error('timeout'))) }))`;
  expect(shutDown(lostAnswer)).toEqual({ saved: 'abcd', settled: allPaid, errors: [] });
});

test('a room that closes during its move is not started elsewhere', () => {
  const { settled } = shutDown('moves.push(move(rooms.a, slowTarget)); rooms.a.dispose()');
  expect(settled).toEqual(['a refunded', ...allPaid.slice(1)]);
});

test('stepping a room moves no other, even during its backup', () => {
  const result = simulate(`${server} rooms.a.step(60_000); return [settled, rooms.b.now];`);
  expect(result).toEqual([['a paid'], 0]);
});

test('packets leave evenly through uneven work and a pause, and a stall loses none', () => {
  const sent = simulate(`
    const sent = [];
    let count = 0;
    const encode = () => count++;
    const send = (packet) => sent.push({ packet, time: now() });
    ${block('Sending evenly')}
    loop.addSystem({ update: () => source.advance([8, 2, 7, 3][count % 4]) });
    loop.run();
    await source.advanceAsync(1000);
    loop.clock.pause();
    await source.advanceAsync(1000);
    source.advance(130);
    await source.advanceAsync(8000);
    loop.dispose();
    return sent;`);
  const gaps = (packets) =>
    new Set(packets.slice(1).map(({ time }, i) => Math.round(time - packets[i].time)));
  expect([gaps(sent.slice(2, 95)), gaps(sent.slice(115))]).toEqual([new Set([20]), new Set([20])]);
  expect(sent.at(-1).time - sent[2].time).toBeCloseTo(20 * (sent.at(-1).packet - 2));
});

test.each([
  ['start', 240],
  ['end', 240],
  ['start', 3000],
])("the metrics show a blocking handler under pace '%s': %i ms", (pace, stall) => {
  const longest = simulate(`
    const loop = new GameLoop({ fps: 30, pace: '${pace}' });
    let longest = 0;
    const histograms = { work: { observe() {} }, interval: { observe: (ms) => (longest = Math.max(longest, ms)) } };
    ${block('Metrics')}
    loop.run();
    await source.advanceAsync(1010);
    source.advance(${stall});
    await source.advanceAsync(200);
    loop.dispose();
    return longest;`);
  expect(Math.abs(longest - stall)).toBeLessThan(1000 / 30 + 10);
});

test('the busy time counts a handler that the work time leaves out', () => {
  const printed = runModule(`
    import { GameLoop } from 'tickwright';
    const loop = new GameLoop({ fps: 30 });
    const histograms = { work: { observe() {} }, interval: { observe() {} } };
    ${block('Metrics')}
    setTimeout(() => {
      const before = counters();
      for (const end = performance.now() + 240; performance.now() < end; );
      console.log(counters().busyTime - before.busyTime >= 239, counters().workTime === before.workTime);
      loop.stop();
    }, 50);
    await loop.run();`);
  expect(printed).toBe('true true');
});

test('at 110% load, game time slows and frames stay short', () => {
  const { longest, slowed } = simulate(`
    const loop = new GameLoop();
    ${openRoom}
    for (let room = 0; room < 100; room++) openRoom('room ' + room, () => source.advance(0.55));
    let longest = 0;
    loop.onFrameEnd(({ work }) => {
      longest = Math.max(longest, work);
      if (now() > 20_000) loop.stop();
    });
    loop.runSync();
    return { longest, slowed: loop.stats.droppedTime > 0 };`);
  expect([longest < 120, slowed]).toEqual([true, true]);
});

test('the daily reset comes once through a pause, days of downtime and a clock that is set back', () => {
  const resets = simulate(`
    const resets = [];
    let day, savedCalendar;
    Date.now = () => day * 86_400_000;
    const resetQuests = () => void resets.push(day);
    for (const days of [[1.2, 1.9], [4.5, 3.9, 4.1], [3.8, 4.2, 5], [5.5]]) {
      day = days[0];
      const loop = new GameLoop();
      ${block('A daily reset')}
      loop.clock.pause();
      loop.run();
      for (day of days) await source.advanceAsync(200);
      savedCalendar = saveClock(calendar);
      loop.dispose();
    }
    return resets;`);
  expect(resets).toEqual([4.5, 5]);
});
