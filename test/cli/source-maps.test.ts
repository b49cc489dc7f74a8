import { cpSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { transformSync } from 'esbuild';
import fc from 'fast-check';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { applyFolderMaps } from '../../lib/cli/folder-maps.js';
import type { Capture } from '../../lib/profile/capture-format.js';
import { sourcePath } from '../../lib/profile/source-maps/map-files.js';
import { scratchFolder } from '../support/bundle.js';
import { EXPECTED, labelsOf, minifiedProject, minifiers, watchInNode } from '../support/minified.js';
import { root, runNode } from '../support/run-node.js';

const scratch = scratchFolder();
const OLD_CAPTURE = join(root, 'test/profile/fixtures/version-1.capture');
const report = (...args) => runNode(['dist/cli/main.js', 'report', ...args]);

function folderOf(files) {
  const folder = mkdtempSync(join(scratch, 'maps-'));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents as string);
  }
  return folder;
}

function mapWith(capture, files) {
  const warn = vi.spyOn(console, 'error').mockImplementation(() => {});
  const mapped = applyFolderMaps(capture, folderOf(files));
  const warnings = warn.mock.calls.flat();
  warn.mockRestore();
  return { mapped, labels: labelsOf(mapped.functions), warnings };
}

const edited = (map, fields) => JSON.stringify({ ...JSON.parse(map), ...fields });
const bare = (map) => edited(map, { sourcesContent: undefined });

describe.each(Object.keys(minifiers))('minified by %s', (name) => {
  const project = minifiedProject(join(scratch, `${name} é`));
  const built = (folder) =>
    ['game.js', 'game.js.map'].map((file) => readFileSync(join(folder, 'dist', file), 'utf8'));
  let capture: Capture, script: string, map: string, otherScript: string, otherMap: string;
  const at = (url) => ({
    ...capture,
    functions: capture.functions.map((it) => ({ ...it, url: it.url.endsWith('game.js') ? url : '' })),
  });
  const game = () => at('https://example.test/game.js');

  beforeAll(async () => {
    await minifiers[name](project);
    [script, map] = built(project);
    ({ capture } = watchInNode(project));
    const other = join(scratch, `${name}-other`);
    cpSync(join(project, 'src'), join(other, 'src'), { recursive: true });
    const source = readFileSync(join(other, 'src/ai.js'), 'utf8');
    writeFileSync(join(other, 'src/ai.js'), `globalThis.added = Math.random() * 12345;\n${source}`);
    await minifiers[name](other);
    [otherScript, otherMap] = built(other);
  });

  test('every kind of function gets its own name, file and line', () => {
    const inline = `//# sourceMappingURL=data:application/json;charset=utf-8;base64,${Buffer.from(map).toString('base64')}`;
    const unlinked = script.replace(/\/\/# source.*/, '');
    const crlf = JSON.parse(map).sourcesContent.map((text) => text.replaceAll('\n', '\r\n'));
    for (const files of [
      { 'game.js': script, 'game.js.map': map },
      { 'deep/er/game.js.map': map },
      { 'game.js': unlinked + inline },
      { 'game.js': unlinked, 'maps/game.js.map': map },
      { 'game.js': `${unlinked}//# sourceMappingURL=m/a%20b.json?v=2`, 'm/a b.json': map },
      { 'game.js': `\uFEFF${script.replaceAll('\n', '\r\n')}`, 'game.js.map': `\uFEFF${map}\r\n` },
      { 'game.js.map': Buffer.from(`\uFEFF${map}`, 'utf16le') },
      { 'game.js.map': edited(map, { sourcesContent: crlf }) },
      { 'game.js.map': `{"version":3,"sections":[{"offset":{"line":0,"column":0},"map":${map}}]}` },
      { 'a/game.js.map': otherMap, 'b/game.js.map': map, 'c/game.js.map': map },
    ])
      expect(mapWith(game(), files)).toMatchObject({ labels: EXPECTED, warnings: [] });
  });

  test("without sourcesContent a function has its own name or none, and never another's", () => {
    const { labels, warnings } = mapWith(game(), { 'game.js': script, 'game.js.map': bare(map) });
    const named = labels.filter((label) => !label.startsWith('('));
    expect(EXPECTED).toEqual(expect.arrayContaining(named));
    expect(named.length).toBeGreaterThanOrEqual(name === 'esbuild' ? 19 : 14);
    const places = (list) => list.map((label) => label.split(' ').at(-1)).sort();
    expect(places(labels)).toEqual(places(EXPECTED));
    expect(warnings).toEqual([]);
  });

  test.each([
    ['app://bundle/assets/my%20game.js?v=3#top', 'my game.js.map'],
    ['C:\\Games\\100% fun\\game%20.js', 'game%20.js.map'],
    ['file:///C:/Games/resources/app.asar/game.js', 'game.js.map'],
  ])('it finds the map of %s', (url, file) => {
    expect(mapWith(at(url), { [file]: map })).toMatchObject({ labels: EXPECTED, warnings: [] });
  });

  test('of two maps that both fit, the folders decide, or else it warns', () => {
    const files = { 'main/game.js.map': edited(map, { sources: ['a', 'b'] }), 'page/game.js.map': map };
    expect(mapWith(at('/app/page/game.js'), files).labels).toEqual(EXPECTED);
    expect(mapWith(game(), files)).toMatchObject({
      labels: [],
      warnings: [expect.stringContaining('could be')],
    });
  });

  test('a missing, stale or damaged map gives one warning and the plain names', () => {
    for (const [problem, files] of [
      ['is not under', {}],
      ['is not under', { 'game.js': script }],
      ['another build', { 'game.js.map': otherMap }],
      ['another build', { 'game.js': script, 'game.js.map': otherMap }],
      ['another build', { 'game.js': script, 'game.js.map': bare(otherMap) }],
      ['another build', { 'game.js': otherScript, 'game.js.map': otherMap }],
      ['another build', { 'game.js.map': edited(map, { mappings: '' }) }],
      ['no sourcesContent', { 'game.js.map': bare(map) }],
      ['is damaged', { 'game.js': '//# sourceMappingURL=data:application/json;base64,e30' }],
      ...['', 'null', '[]', '<html>', map.slice(0, 500), edited(map, { mappings: 'A!' })].map((text) => [
        'is damaged',
        { 'game.js.map': text },
      ]),
    ]) {
      const { mapped, warnings } = mapWith(game(), files);
      expect(warnings).toEqual([expect.stringContaining(problem as string)]);
      expect(mapped).toEqual(game());
    }
  });

  test('no change to the mappings makes it throw, or give a line below 1', () => {
    const { mappings } = JSON.parse(map);
    fc.assert(
      fc.property(fc.nat(mappings.length), fc.stringMatching(/^[A-Za-z,;/]{1,9}$/), (cut, text) => {
        const changed = edited(map, { mappings: mappings.slice(0, cut) + text + mappings.slice(cut + 1) });
        const { mapped } = mapWith(game(), { 'game.js': script, 'game.js.map': changed });
        expect(mapped.functions.filter((it) => it.mapped && !(it.line >= 1 && it.column >= 1))).toEqual([]);
      }),
      { numRuns: 30 },
    );
  });

  test('copies of a function become one, and a mapped capture stays as it is', () => {
    const { functions } = game();
    const copies = functions.map((it) => ({ ...it, url: it.url && '/b/game.js' }));
    const shift = (frame) => ({
      ...frame,
      samples: frame.samples.map((it) => ({ ...it, stack: it.stack.map((id) => id + functions.length) })),
    });
    const twice = { ...capture, functions: [...functions, ...copies], slowest: capture.slowest.map(shift) };
    const { mapped, labels } = mapWith(twice, { 'game.js.map': map });
    expect(labels).toEqual(EXPECTED);
    expect(mapped.slowest).toEqual(mapWith(game(), { 'game.js.map': map }).mapped.slowest);
    expect(mapWith(mapped, { 'game.js.map': map, 'ai.js.map': map })).toMatchObject({ mapped, warnings: [] });
  });

  test('the table, the page and the trace show the originals, as text', () => {
    const hostile = '</script><img src=x>\u001b[2J';
    const names = JSON.parse(map).names.map((word) => (word === 'walkNodes' ? hostile : word));
    const folder = folderOf({
      'capture.json': JSON.stringify(game()),
      'good/game.js.map': map,
      'bad/game.js': script,
      'bad/game.js.map': edited(bare(map), { names }),
    });
    const [file, html, trace] = ['capture.json', 'page.html', 'trace.json'].map((it) => join(folder, it));
    const good = report(file, '--source-maps', join(folder, 'good'), '--html', html, '--trace', trace);
    expect(good.stdout).toContain('spin (src/main.js:3) ← findPath ← loadLevel');
    expect(readFileSync(html, 'utf8')).toContain('findPath (src/ai.js:3)');
    expect(readFileSync(trace, 'utf8')).toContain('"url":"src/ai.js","line":3');
    const bad = report(file, '--source-maps', join(folder, 'bad'), '--html', html);
    expect(bad.stdout).toContain('<img src=x>\\u001b[2J');
    expect(readFileSync(html, 'utf8')).toContain('img src=x');
    expect(readFileSync(html, 'utf8')).not.toContain('</script><img');
  });

  test('--enable-source-maps needs no flag, and warns once of a damaged map', () => {
    const mapped = watchInNode(project, '--enable-source-maps');
    expect(labelsOf(mapped.report.slowest[0].functions)).toEqual(EXPECTED);
    expect(mapped.table).toContain('spin (src/main.js:3)');
    expect(mapped.stderr).not.toContain('game.js');
    writeFileSync(join(project, 'dist/game.js.map'), '{');
    const plain = watchInNode(project, '--enable-source-maps');
    expect(labelsOf(plain.capture.functions)).toEqual([]);
    expect(plain.stderr.match(/game\.js\.map is damaged/g)).toHaveLength(1);
  });
});

test.each([
  ['export const own: Handler<A, B> = (MARK: A): B => 1;', 'own'],
  ['export const own: (a: A) => void = async <T>(MARK: T) => 1;', 'own'],
  ['export function own<T extends A<B>>(MARK: T): T { return 1; }', 'own'],
  ['export default async function* own(MARK) { yield 1; }', 'own'],
  ['export default function (MARK) { return 1; }', '(anonymous)'],
  ['export class A { private static async *own<T>(MARK: T): B { yield 1; } }', 'own'],
  ['export class A { set own(MARK: T) { f(); } }', 'set own'],
  ['export class A { private readonly own?: B = (MARK) => 1; }', 'own'],
  [
    'export class Own<T> extends B<T> implements C { a = /[{]/; b = `}`; constructor(MARK) { super(); } }',
    'Own',
  ],
  ['export const Own = class extends B { constructor(MARK) { super(); } };', 'Own'],
  ['export function f(a: A, own = (MARK) => 1) { return own; }', 'own'],
  ['export const a = b ? other : (MARK) => 1;', '(anonymous)'],
  ['export const other = wrap(function (MARK) { return 1; });', '(anonymous)'],
  ['export const other = function (MARK) { return {}; }(1);', '(anonymous)'],
  ['export const other = (a) => (MARK) => 1;', '(anonymous)'],
  ['export const own = /* other = */ MARK => 1;', 'own'],
  ['a.prototype.own = function (MARK) { return 1; };', 'own'],
])('%s is named %s', (source, name) => {
  const options = { loader: 'ts', minifyWhitespace: true, sourcemap: true, sourcefile: 'src/a.ts' } as const;
  const { code, map } = transformSync(source, options);
  const column = code.search(/(async )?MARK=>|\(MARK/) + 1;
  const capture = { functions: [{ name: 'xyz', url: '/a.js', line: 1, column }], frames: [], slowest: [] };
  expect(mapWith(capture, { 'a.js.map': map }).labels).toEqual([`${name} (src/a.ts:1)`]);
});

test.each([
  ['../../src/ai.ts', 'src/ai.ts'],
  ['..\\src\\ai.ts', 'src/ai.ts'],
  ['webpack://game/./src/ai.ts?5d1c', 'src/ai.ts'],
  ['file:///app/src/my%20ai.ts', 'src/my ai.ts'],
  ['/app/src/100%.ts', 'src/100%.ts'],
])('the source %s is shown as %s', (source, shown) => {
  expect(sourcePath(source, '/app/dist/game.js')).toBe(shown);
});

/** A capture whose functions begin where `code` has each of `marks`. */
function captureOf(code, ...marks) {
  const functions = marks.map(([name, mark]) => {
    const lines = code.slice(0, code.search(mark)).split('\n');
    return { name, url: '/game.js', line: lines.length, column: lines.at(-1).length + 1 };
  });
  return { functions, frames: [], slowest: [] };
}

const minify = (source, sourcefile, options = {}) =>
  transformSync(source, { loader: 'ts', minifyWhitespace: true, sourcemap: true, sourcefile, ...options });

describe('a compiler and then a bundler, each with its own map', () => {
  const source = `interface Node {\n  cost: number;\n}\n\ntype Path = Node[];\nexport function findPath(MARK: Path) {\n  return MARK;\n}\n`;
  const compiled = transformSync(source, { loader: 'ts', sourcemap: true, sourcefile: '../src/ai.ts' });
  const linked = `${compiled.code}//# sourceMappingURL=ai.js.map\n`;
  const bundle = (text) => minify(text, '../js/ai.js', { loader: 'js', sourcemap: 'external' });
  const { code, map } = bundle(compiled.code);
  const outer = (content) => edited(map, { sourcesContent: [content] });
  const capture = captureOf(code, ['findPath', /\(MARK/]);
  const inline = (json) => `${compiled.code}//# sourceMappingURL=data:application/json;base64,${btoa(json)}`;

  test.each([
    ['both have their sources', { 'dist/game.js.map': outer(linked), 'js/ai.js.map': compiled.map }],
    ["the compiler's has none", { 'dist/game.js.map': outer(linked), 'js/ai.js.map': bare(compiled.map) }],
    ["the compiler's is inline", { 'dist/game.js.map': outer(inline(compiled.map)) }],
    [
      'neither has any',
      {
        'dist/game.js': code,
        'dist/game.js.map': bare(map),
        'js/ai.js': linked,
        'js/ai.js.map': bare(compiled.map),
      },
    ],
  ])('it reaches the first source when %s', (_, files) => {
    expect(mapWith(capture, files)).toMatchObject({ labels: ['findPath (src/ai.ts:6)'], warnings: [] });
  });

  test('it stops at a damaged map with one warning, and ends a chain that is a circle', () => {
    const files = { 'dist/game.js.map': outer(linked), 'js/ai.js.map': '{' };
    const { mapped, warnings } = mapWith(capture, files);
    expect(mapped.functions).toMatchObject([{ name: 'findPath', url: 'js/ai.js', line: 1 }]);
    expect(warnings).toEqual([expect.stringMatching(/leads only to js\/ai.js.*is damaged/)]);
    const same = transformSync(compiled.code, { sourcemap: true }).map;
    const to = (name) => edited(same, { sources: [name], sourcesContent: [linked.replace('ai.js', name)] });
    const circle = mapWith(capture, { ...files, 'js/ai.js.map': to('b.js'), 'js/b.js.map': to('ai.js') });
    expect(circle.mapped.functions).toMatchObject([{ name: 'findPath', line: 1 }]);
  });
});

test('two sections of an index map each have their own source of the same name', () => {
  const parts = ['function first(A) {}', '\n\nfunction second(B) {}'].map((it) => minify(it, 'src/index.ts'));
  const sections = parts.map(({ map }, line) => ({ offset: { line, column: 0 }, map: JSON.parse(map) }));
  const capture = captureOf(parts.map(({ code }) => code).join(''), ['first', /\(A/], ['second', /\(B/]);
  expect(mapWith(capture, { 'game.js.map': JSON.stringify({ version: 3, sections }) }).labels).toEqual([
    'first (src/index.ts:1)',
    'second (src/index.ts:3)',
  ]);
});

test('with no script, a map of a build whose code has moved gives a warning and no wrong name', () => {
  const source = 'export function walk(a) { return a + 1; }\nexport function think(b) { return b + 2; }';
  const { code, map } = minify(source, 'src/ai.ts', { minify: true, format: 'esm' });
  const [walk, think] = Array.from(code.matchAll(/\(/g), ({ index }) => index + 1);
  for (let column = 2; column < code.length; column++) {
    // At these two, the other build has a function too, and nothing tells them apart.
    if (column === walk || column === think) continue;
    const capture = { functions: [{ name: 'q', url: '/game.js', line: 1, column }], frames: [], slowest: [] };
    expect(mapWith(capture, { 'game.js.map': map }), `column ${column}`).toMatchObject({
      mapped: capture,
      warnings: [expect.stringContaining('another build')],
    });
  }
});

test.each([
  ['src/a.tsx', 'const a = <b>{1}</b>;\nexport const own = (MARK: A) => <i />;', 'tsx'],
  ['src/a.ts', 'export class A { @bound(1)\n  own(MARK) {} }', 'ts'],
  ['src/a.ts', "export const a = {\n  'own'(MARK) {} };", 'ts'],
  ['src/a.ts', 'enum A { B }\nexport function own(MARK = <A>1 satisfies A) {}', 'ts'],
])('it reads %s: %s', (file, source, loader) => {
  const { code, map } = minify(source, file, { loader });
  const capture = captureOf(code, ['own', /MARK=>|\(MARK/]);
  expect(mapWith(capture, { 'game.js.map': map }).labels).toEqual([`own (${file}:2)`]);
});

test('it reads the script of a Vue or Svelte component', () => {
  const script = '\nexport function own(MARK: A) {}\n';
  const { code, map } = minify(script, 'src/a.vue');
  const sourcesContent = [`<script lang="ts" generic="A extends B<C>">${script}</script>\n<p>It's {a}</p>`];
  const files = { 'game.js.map': edited(map, { sourcesContent }) };
  expect(mapWith(captureOf(code, ['own', /\(MARK/]), files).labels).toEqual(['own (src/a.vue:2)']);
});

test.each([
  ['many mappings', { sources: ['a'], mappings: 'AAAA,'.repeat(1_000_000) }],
  ['many lines', { sources: ['a'], mappings: ';'.repeat(5_000_000) }],
  ['a long source', { sources: ['a'], mappings: 'AAAA', sourcesContent: ['a,'.repeat(2_000_000)] }],
  [
    'a far section',
    { sections: [{ offset: { line: 2e9, column: 0 }, map: { version: 3, sources: [], mappings: '' } }] },
  ],
])('a map with %s gets one warning, and does not fill the heap', (_, fields) => {
  const capture = JSON.parse(readFileSync(OLD_CAPTURE, 'utf8'));
  capture.functions = capture.functions.map((it) => ({ ...it, url: '/game.js', line: 1, column: 2 }));
  const folder = folderOf({
    'capture.json': JSON.stringify(capture),
    'game.js.map': JSON.stringify({ version: 3, ...fields }),
  });
  const args = ['report', join(folder, 'capture.json'), '--source-maps', folder];
  const { status, stderr } = runNode(['--max-old-space-size=64', 'dist/cli/main.js', ...args]);
  expect([status, stderr]).toEqual([0, expect.stringMatching(/^tickwright: warning: .* is too large.*\n$/)]);
});

test('under a loader that puts each module on one line, as tsx does, a hitch has its real line', () => {
  const source =
    'type Ms = number;\n\nexports.save = function save(ms: Ms) {\n  for (const end = Date.now() + ms; Date.now() < end; );\n};';
  const file = join(folderOf({ 'game.cts': source }), 'game.cts');
  const { code } = minify(source, file, { sourcemap: 'inline', sourcesContent: false, keepNames: true });
  const program = `
    import { createRequire } from 'node:module';
    import { Profiler } from 'tickwright';
    import { watchHitches } from 'tickwright/hitches';
    const require = createRequire(import.meta.url);
    const isLoaded = () => Object.keys(require.cache).some((path) => /acorn|trace-mapping/.test(path));
    process.setSourceMapsEnabled(true);
    require.extensions['.cts'] = (module, path) => module._compile(${JSON.stringify(code)}, path);
    const profiler = new Profiler();
    await watchHitches(profiler);
    profiler.report();
    profiler.frame();
    require(${JSON.stringify(file)}).save(200);
    profiler.frame();
    console.log(isLoaded(), profiler.toTable().includes('save (game.cts:3)'), isLoaded());`;
  expect(runNode(['--input-type=module', '-e', program]).stdout).toBe('false true true\n');
});

test('a capture without columns opens with one warning, and a missing folder is refused', () => {
  const { status, stdout, stderr } = report(OLD_CAPTURE, '--source-maps', folderOf({}));
  expect([status, stdout]).toEqual([0, report(OLD_CAPTURE).stdout]);
  expect(stderr).toMatch(/^tickwright: warning: the capture has no columns.*\n$/);
  expect(report(OLD_CAPTURE, '--source-maps', 'no-such-folder')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('cannot read the folder "no-such-folder": ENOENT'),
  });
});
