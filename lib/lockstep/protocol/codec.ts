// Turns records of numbers into bytes and back. Messages and replays both use it.
import { readUint, writeUint } from '../bytes.js';

/**
 * The fields of a record, in order. Each has the size of an unsigned little-endian integer in bytes, or `'rest'`
 * for a last field with all remaining bytes.
 */
type Fields = Record<string, 1 | 2 | 4 | 'rest'>;
type Values<F extends Fields> = { [Name in keyof F]: F[Name] extends 'rest' ? Uint8Array : number };

/** Returns the bytes of `prefix`, followed by those of the fields. */
export function pack<const F extends Fields>(prefix: number[], fields: F, values: Values<F>): Uint8Array {
  let length = prefix.length;
  for (const name in fields) length += sizeOf(fields[name], values[name]);
  const bytes = new Uint8Array(length);
  let at = 0;
  for (const byte of prefix) bytes[at++] = byte;
  for (const name in fields) {
    const value: number | Uint8Array = values[name];
    const size = sizeOf(fields[name], value);
    if (typeof value === 'number') writeUint(bytes, at, size, value);
    else bytes.set(value, at);
    at += size;
  }
  return bytes;
}

/** Reads the fields from `at` to the end, or returns undefined for a wrong length. A `'rest'` is a view of `bytes`. */
export function unpack<F extends Fields>(bytes: Uint8Array, at: number, fields: F): Values<F> | undefined {
  const values: Record<string, unknown> = {};
  for (const name in fields) {
    const field: Fields[string] = fields[name];
    const value = field === 'rest' ? bytes.subarray(at) : readUint(bytes, at, field);
    values[name] = value;
    at += sizeOf(field, value);
  }
  return at === bytes.length ? (values as Values<F>) : undefined;
}

function sizeOf(field: Fields[string], value: unknown): number {
  return field === 'rest' ? (value as Uint8Array).length : field;
}

/** Any message of a table. */
export type MessageOf<T extends Record<string, Fields>> = {
  [Type in keyof T]: { type: Type } & Values<T[Type]>;
}[keyof T];

/** `table` has the fields of each type of message. A type's index in the table is the message's first byte. */
export class Codec<T extends Record<string, Fields>> {
  private readonly types = Object.keys(this.table);

  constructor(private readonly table: T) {}

  encode(message: MessageOf<T>): Uint8Array {
    return pack([this.types.indexOf(message.type as string)], this.table[message.type], message);
  }

  /** Returns undefined for an unknown type or a wrong length. */
  decode(bytes: Uint8Array): MessageOf<T> | undefined {
    const type = this.types[bytes[0]];
    const fields = type === undefined ? undefined : unpack(bytes, 1, this.table[type]);
    return fields && (Object.assign(fields, { type }) as MessageOf<T>);
  }
}
