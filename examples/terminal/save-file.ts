import { readFileSync, renameSync, writeFileSync } from 'node:fs';

/**
 * Writes `data` as JSON, so that a crash at any moment leaves either the last save or this one. The text goes into
 * another file and reaches the disk first. Renaming then replaces the old file in one step.
 */
export function writeSaveFile(path: string, data: unknown): void {
  const temporary = `${path}.tmp`;
  writeFileSync(temporary, JSON.stringify(data), { flush: true });
  renameSync(temporary, path);
}

/** Throws if the file cannot be read or is not JSON. */
export function readSaveFile(path: string): unknown {
  // Unlike `readFileSync`, a `TextDecoder` drops the byte order mark that some editors add.
  return JSON.parse(new TextDecoder().decode(readFileSync(path)));
}
