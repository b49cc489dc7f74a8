import { badType } from '../checks/arguments.js';

/** A `Uint8Array` of any realm, which a `Buffer` is too. */
export function checkBytes(name: string, value: Uint8Array): Uint8Array {
  const valid = ArrayBuffer.isView(value) && value[Symbol.toStringTag] === 'Uint8Array';
  return valid ? value : badType(name, 'a Uint8Array', value);
}

/** A copy at the start of a buffer of its own. `slice` would not do: a `Buffer`'s shares its memory. */
export function copyOf(bytes: Uint8Array): Uint8Array {
  return new Uint8Array(bytes);
}

/** Takes as long wherever they differ, so it is fit for secrets. */
export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  let difference = a.length ^ b.length;
  for (let at = 0; at < a.length; at++) difference |= a[at] ^ b[at];
  return difference === 0;
}

/** An unsigned little-endian integer of 1 to 4 bytes. */
export function readUint(bytes: Uint8Array, at: number, size: number): number {
  let value = 0;
  for (let index = 0; index < size; index++) value |= bytes[at + index] << (8 * index);
  return value >>> 0;
}

export function writeUint(bytes: Uint8Array, at: number, size: number, value: number): void {
  for (let index = 0; index < size; index++) bytes[at + index] = value >>> (8 * index);
}

export function rotateLeft(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}
