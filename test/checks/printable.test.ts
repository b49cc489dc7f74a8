import { expect, test } from 'vitest';
import { messageOf, printable, show } from '../../lib/checks/arguments.js';
import { GameClock, GameLoop, History, tween } from '../../lib/index.js';

const CONTROLS = '061c 200e 200f 202a 202b 202c 202d 202e 2066 2067 2068 2069 001b 007f 009b 2028 2029'.split(
  ' ',
);

test.each(CONTROLS)('U+%s is escaped', (hex) => {
  const text = `a${String.fromCharCode(Number.parseInt(hex, 16))}b`;
  const escaped = `a\\u${hex}b`;
  expect(printable(text)).toBe(escaped);
  expect(show(text)).toBe(`"${escaped}"`);
  expect(show(Symbol(text))).toBe(`Symbol(${escaped})`);
  expect(messageOf(new Error(`${text}\r\nnext`))).toBe(`${escaped}\nnext`);
});

test('right-to-left letters and joined emoji stay as they are', () => {
  const text = 'שלום مرحبا 👩‍🚀';
  expect(show(text)).toBe(`"${text}"`);
});

const name = 'evil\u202egnp.exe';

function useDisposedClock() {
  const room = new GameClock().child({ name });
  room.dispose();
  room.after(1, () => {});
}

test.each([
  ['an option', () => new GameLoop({ [name]: 1 })],
  ['a clock', useDisposedClock],
  ["a tween's property", () => tween(new GameClock(), {}, { [name]: 1 }, { duration: 1 })],
  ['a recorded property', () => new History(1).record(0, { [name]: new WeakMap() })],
])('an error escapes the name of %s', (_, fail) => {
  expect(fail).toThrow('evil\\u202egnp.exe');
});
