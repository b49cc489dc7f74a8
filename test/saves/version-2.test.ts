import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { action, GameClock, loadClock, motion, saveClock, spring, Timeline, tween } from '../../lib/index.js';

// Never change this file: every release must open it. It was saved in the middle of a tie.
const text = readFileSync(new URL('./fixtures/version-2.save', import.meta.url), 'utf8');
const reverseFields = (_, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;

test.each([
  ['as it was written', undefined],
  ['with its fields in another order', reverseFields],
])('the stored save of version 2 opens %s', (_, reviver) => {
  const clock = new GameClock();
  const log = [];
  const say = action('say', (word) => log.push(`${word} at ${clock.now}`));
  const box = { x: 0, y: 0, z: 0 };
  const motions = [
    motion('tween', (_, { clock }) => tween(clock, box, { x: 100 }, { duration: 1600 })),
    motion('spring', (_, { clock }) => spring(clock, box, { y: 100 }, { duration: 1000 })),
    motion('timeline', (_, { clock }) => new Timeline(clock).tween(box, { z: 100 }, { duration: 2400 })),
  ];
  const [tutorial, weather] = ['tutorial', 'weather'].map((name) => clock.child({ name }));
  loadClock(clock, JSON.parse(text, reviver), { actions: [say, ...motions] });
  const room = clock.children.get('room');
  expect([tutorial.disposed, weather.disposed, room.effects.get('aim').remaining]).toEqual([
    true,
    false,
    600,
  ]);
  const [entries, stored] = [saveClock(clock).clock.entries.slice(1), JSON.parse(text).clock.entries];
  expect(entries).toEqual(stored);
  expect(JSON.stringify(entries[0])).toBe(JSON.stringify(stored[0]));
  clock.advance(800);
  expect(log).toEqual(['tie at 400', 'income at 800', 'door at 1100', 'income at 1200']);
  // A spring with no bounce is at 1 - (1 + wt) * exp(-wt) of its way.
  const angle = 2 * Math.PI * 1.2;
  expect(box).toEqual({ x: 75, y: expect.closeTo(100 * (1 - (1 + angle) * Math.exp(-angle)), 3), z: 50 });
});
