import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const root = join(import.meta.dirname, '../..');
const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** The entry points in package.json, such as `{ name: 'lockstep', specifier: 'tickwright/lockstep' }`. */
export const entryPoints = Object.keys(exports)
  .filter((path) => exports[path].types)
  .map((path) => {
    const specifier = `tickwright${path.slice(1)}`;
    return { name: basename(specifier), specifier, types: join(root, exports[path].types.default) };
  });
