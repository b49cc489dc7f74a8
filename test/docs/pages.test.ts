import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { pages } from '../support/pages.js';

const root = join(import.meta.dirname, '../..');
const read = (path) => readFileSync(join(root, path), 'utf8');
const withoutCode = (text) => text.replace(/^```.*?^```/gms, '');
const withoutTargets = (text) => text.replace(/\]\([^)]*\)/g, ']');

/** The anchors that GitHub gives to a page's headings. A repeated one gets a number. */
function anchorsOf(text) {
  const anchors = new Set();
  for (const [, heading] of withoutCode(text).matchAll(/^#+ (.*)/gm)) {
    const words = withoutTargets(heading).toLowerCase();
    const slug = words.replace(/[^\p{L}\p{N}_ -]/gu, '').replaceAll(' ', '-');
    let anchor = slug;
    for (let count = 1; anchors.has(anchor); count++) anchor = `${slug}-${count}`;
    anchors.add(anchor);
  }
  return anchors;
}

function brokenLinks(page, text) {
  const links = Array.from(withoutCode(text).matchAll(/\]\((?!https?:)([^)]+)\)/g), (match) => match[1]);
  return links.filter((link) => {
    const [file, anchor] = link.split('#');
    const target = file === '' ? page : posix.join(posix.dirname(page), file);
    if (!existsSync(join(root, target))) return true;
    return anchor !== undefined && !anchorsOf(read(target)).has(anchor);
  });
}

test('every link leads to a file, and to a heading in it', () => {
  const all = [...pages, ['CHANGELOG.md', read('CHANGELOG.md')]];
  expect(all.flatMap(([page, text]) => brokenLinks(page, text).map((link) => `${page}: ${link}`))).toEqual(
    [],
  );
  expect(brokenLinks('README.md', '[a](#none) [b](none.md) [c](LICENSE) [d](#tickwright)')).toEqual([
    '#none',
    'none.md',
  ]);
});

test('the guides have at most 15,000 words of prose', () => {
  const guides = [...pages].filter(([page]) => page.startsWith('docs/guides/'));
  const words = guides.flatMap(([, text]) => withoutTargets(withoutCode(text)).split(/\s+/));
  expect(words.filter((word) => /[\p{L}\p{N}_]/u.test(word)).length).toBeLessThanOrEqual(15_000);
});
