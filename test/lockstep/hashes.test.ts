import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { checksum } from '../../lib/lockstep/index.js';
import { sha256 } from '../../lib/lockstep/wire/sha256.js';

test.each([
  ['', 0x02cc5d05],
  ['a', 0x550d7456],
  ['abc', 0x32d153ff],
  ['Nobody inspects the spammish repetition', 0xe2293b2f],
])('the checksum of %j is its XXH32, at any alignment', (text, expected) => {
  expect(checksum(Buffer.from(text))).toBe(expected);
  expect(checksum(new TextEncoder().encode(`x${text}`).subarray(1))).toBe(expected);
});

test('checksum takes only bytes', () => {
  expect(() => checksum(new Int32Array(1))).toThrow(/state must be a Uint8Array/);
});

test("sha256 agrees with Node's, on each side of every block's edge", () => {
  for (const length of [...Array(200).keys(), 70_000]) {
    const bytes = Uint8Array.from({ length }, (_, at) => at * 151 + length);
    expect(Buffer.from(sha256(bytes)).toString('hex')).toBe(createHash('sha256').update(bytes).digest('hex'));
  }
});
