import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/bundle.js';
import { entryPoints } from '../support/entry-points.js';
import { readPages } from '../support/pages.js';
import { root, runNode } from '../support/run-node.js';

const folder = scratchFolder();
const result = runNode(['scripts/reference.js', '--out', folder], { NO_COLOR: '1' });

test('every export and member has a doc comment, and no comment has a broken link', () => {
  expect(result.stdout + result.stderr).toBe('');
  expect(result.status).toBe(0);
});

test('the API reference is up to date (if not, run `npm run docs`)', () => {
  const fresh = new Map(readPages(folder));
  const stored = new Map(readPages(join(root, 'docs/reference/api')));
  const paths = [...new Set([...fresh.keys(), ...stored.keys()])];
  expect(paths.filter((path) => fresh.get(path) !== stored.get(path))).toEqual([]);
});

test.each(entryPoints)('the index lists every value that $specifier exports', async ({ name, specifier }) => {
  const index = new Map(readPages(folder)).get('README.md');
  for (const each of Object.keys(await import(specifier))) expect(index).toContain(`[\`${each}\`](${name}/`);
});
