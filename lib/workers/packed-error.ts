import { show } from '../checks/arguments.js';
import { messageOf } from '../checks/errors.js';

const BUILT_IN = [Error, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

/** Something thrown, fit to be posted. Cloning an error would lose its `code` and a subclass's name, or fail. */
export type PackedError =
  | { readonly value: unknown }
  | { readonly kind: number; readonly fields: [key: string, value: unknown, enumerable: boolean][] };

export function packError(thrown: unknown): PackedError {
  if (!(thrown instanceof Error)) return { value: copyOf(thrown) };
  const shown = Object.keys(thrown);
  const keys = new Set(['name', 'message', 'stack', ...Object.getOwnPropertyNames(thrown)]);
  return {
    kind: BUILT_IN.findLastIndex((type) => thrown instanceof type),
    fields: [...keys].map((key) => [key, copyOf(Reflect.get(thrown, key)), shown.includes(key)]),
  };
}

export function unpackError(packed: PackedError): unknown {
  if ('value' in packed) return packed.value;
  const error = new BUILT_IN[packed.kind]();
  for (const [key, value, enumerable] of packed.fields) {
    Object.defineProperty(error, key, { value, enumerable, writable: true, configurable: true });
  }
  return error;
}

/** The error for work that a thread took with it. */
export function deathError(during: string, cause: unknown): Error {
  return new Error(`A thread died ${during}: ${messageOf(cause)}`, { cause });
}

function copyOf(value: unknown): unknown {
  try {
    return structuredClone(value);
  } catch {
    return show(value);
  }
}
