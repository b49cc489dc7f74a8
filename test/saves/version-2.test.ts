import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { action, GameClock, loadClock, saveClock } from '../../lib/index.js';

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
  const [tutorial, weather] = ['tutorial', 'weather'].map((name) => clock.child({ name }));
  loadClock(clock, JSON.parse(text, reviver), { actions: [say] });
  const room = clock.children.get('room');
  expect([tutorial.disposed, weather.disposed, room.effects.get('aim').remaining]).toEqual([
    true,
    false,
    600,
  ]);
  expect(JSON.stringify(saveClock(clock).clock.entries.slice(1))).toBe(
    JSON.stringify(JSON.parse(text).clock.entries),
  );
  clock.advance(800);
  expect(log).toEqual(['tie at 400', 'income at 800', 'door at 1100', 'income at 1200']);
});
