import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '../..');

/** The text of each Markdown file in a folder, at any depth, by its path in that folder. */
export function readPages(folder: string) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => path.endsWith('.md'));
  return paths.sort().map((path) => [path.replaceAll('\\', '/'), readFileSync(join(folder, path), 'utf8')]);
}

/** The text of the README and of each page of the docs, by its path in the checkout. */
export const pages = new Map([
  ['README.md', readFileSync(join(root, 'README.md'), 'utf8')],
  ...readPages(join(root, 'docs')).map(([path, text]) => [`docs/${path}`, text]),
]);
