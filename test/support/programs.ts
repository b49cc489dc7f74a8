import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/**
 * The first of these programs that is on the PATH. A test that needs one is skipped without it, except
 * under REQUIRE_PROGRAMS, which CI sets.
 */
export function findProgram(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (found === undefined && process.env.REQUIRE_PROGRAMS) throw new Error(`${names[0]} is not on the PATH`);
  return found;
}
