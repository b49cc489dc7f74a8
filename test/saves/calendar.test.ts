import { expect, test } from 'vitest';
import { action, GameClock, GameLoop, loadClock, saveClock } from '../../lib/index.js';

const [MINUTE, HOUR] = [60_000, 3_600_000];
const START = Date.parse('2030-01-01');

/** A process that starts `time` after `START`. */
function open(time, ready = true) {
  const loop = new GameLoop();
  const source = { ready, now: () => START + time };
  const calendar = loop.follow(source);
  const log = [];
  const say = action('say', (text, { timer }) => log.push([text, calendar.now - START, timer.missed]));
  loop.tick(time);
  const pass = (ms) => {
    time += ms;
    loop.tick(time);
  };
  const load = (from) => loadClock(calendar, JSON.parse(JSON.stringify(saveClock(from))), { actions: [say] });
  return { source, calendar, log, say, pass, load };
}

test.each(['a suspend', 'a restart'])(
  "income after %s of three hours is 180 payments under 'burst'",
  (gap) => {
    const first = open(0);
    first.calendar.every(MINUTE, first.say('income'), { whenLate: 'burst' });
    first.calendar.every(MINUTE, first.say('report'));
    const game = gap === 'a suspend' ? first : open(3 * HOUR);
    if (game !== first) game.load(first.calendar);
    game.pass(game === first ? 3 * HOUR : 0);
    const of = (name) => game.log.filter(([text]) => text === name);
    expect(of('income')).toEqual(
      Array.from({ length: 180 }, (_, index) => ['income', (index + 1) * MINUTE, 0]),
    );
    expect(of('report')).toEqual([['report', MINUTE, 179]]);
  },
);

test.each([true, false])(
  'overdue timers fire in order, and the others keep their deadlines (ready: %s)',
  (ready) => {
    const first = open(0);
    first.calendar.after(5 * HOUR, first.say('later'));
    first.calendar.at(START + 2 * HOUR, first.say('second'));
    first.calendar.child({ name: 'farm', timeScale: 2 }).after(2 * HOUR, first.say('first'));
    const { source, calendar, log, pass, load } = open(3 * HOUR, ready);
    load(first.calendar);
    expect(log).toEqual([]);
    source.ready = true;
    pass(16);
    expect([log.length, calendar.now]).toEqual([2, START + 3 * HOUR + 16]);
    pass(2 * HOUR);
    expect(log).toEqual([
      ['first', HOUR, 0],
      ['second', 2 * HOUR, 0],
      ['later', 5 * HOUR, 0],
    ]);
  },
);

test('between a load and the next frame, timers count from the present', () => {
  const first = open(0);
  first.calendar.after(5 * HOUR, null, { key: 'season' });
  first.calendar.child({ name: 'farm', timeScale: 2 });
  const { calendar, log, say, pass, load } = open(3 * HOUR);
  load(first.calendar);
  calendar.after(MINUTE, say('own'));
  calendar.children.get('farm').after(MINUTE, say('child'));
  expect(calendar.timers.get('season').remaining).toBe(2 * HOUR);
  pass(0);
  expect([log, calendar.timers.get('season').remaining]).toEqual([[], 2 * HOUR]);
  pass(MINUTE);
  expect(log).toEqual([
    ['child', 3 * HOUR + MINUTE / 2, 0],
    ['own', 3 * HOUR + MINUTE, 0],
  ]);
});

test("it follows its source whatever the save's time, pause and speed", () => {
  const other = new GameClock({ start: START + HOUR, timeScale: 3 });
  other.after(HOUR, null, { key: 'door' });
  other.scaleBy(0);
  other.pause();
  const { calendar, pass, load } = open(0);
  load(other);
  pass(16);
  pass(16);
  expect([calendar.now, calendar.timers.get('door').remaining]).toEqual([START + 32, 2 * HOUR - 32]);
});
