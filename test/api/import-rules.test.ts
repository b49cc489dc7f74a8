// The structure of lib/, which docs/development.md describes. Imports of types count like any other import.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import ts from 'typescript';
import { parseAst } from 'vite';
import { expect, test } from 'vitest';

/** The most files that may import each other in a circle. */
const MAX_CIRCLE = 3;

/** Only the files that match `from` may import the files that match `target`. */
const IMPORT_RULES = [
  {
    what: "the files that set a clock's time",
    target: /^game-clock\/(moves|local-time|time-map)\.ts$/,
    from: /^(game-clock|saves)\//,
  },
  { what: 'the addon', target: /^platform\/(addon|native)\.ts$/, from: /^platform\// },
  { what: "Node's timers", target: /^(node:)?(timers|perf_hooks)\b/, from: /^platform\// },
];

/** Only the files that match `from` may use a name that matches `name`. A property's name starts with a dot. */
const NAME_RULES = [
  { what: 'the addon', name: /^\.dlopen$/, from: /^platform\// },
  {
    what: "the runtime's clocks",
    name: /^(performance|Date|\.performance|\.hrtime|\.uptime)$/,
    from: /^platform\//,
  },
  {
    what: "the runtime's timers",
    name: /^\.?((set|clear)(Timeout|Interval|Immediate)|(request|cancel)AnimationFrame)$/,
    from: /^platform\//,
  },
];

const root = join(import.meta.dirname, '../..');

/** The folders of lib/ in the order of the docs. A folder may import from those before it. */
const folders = Array.from(
  readFileSync(join(root, 'docs/development.md'), 'utf8').matchAll(/^ {2}([\w-]+)\/ /gm),
  (match) => match[1],
);

function readSource(path: string) {
  const imports = new Set();
  const names = new Set();
  const addImport = (specifier) =>
    imports.add(
      specifier.startsWith('.')
        ? posix.join(posix.dirname(path), specifier).replace(/\.js$/, '.ts')
        : specifier,
    );
  const visit = (node, role) => {
    if (typeof node.source?.value === 'string') addImport(node.source.value);
    if (node.callee?.property?.name === 'getBuiltinModule') addImport(node.arguments[0].value);
    if (node.type === 'Identifier' && role !== 'key')
      names.add(role === 'property' ? `.${node.name}` : node.name);
    for (const [childRole, children] of Object.entries(node)) {
      for (const child of [children].flat()) if (child?.type) visit(child, childRole);
    }
  };
  visit(parseAst(readFileSync(join(root, 'lib', path), 'utf8'), { lang: 'ts' }));
  return { path, imports: [...imports], names: [...names] };
}

const sources = readdirSync(join(root, 'lib'), { recursive: true })
  .filter((path) => path.endsWith('.ts'))
  .map((path) => readSource(path.replaceAll('\\', '/')));
const byPath = new Map(sources.map((source) => [source.path, source]));

/** Every file that `path` imports, directly or through other files, and `path` itself. */
function reachableFrom(path) {
  const found = new Set([path]);
  for (const each of found) for (const target of byPath.get(each)?.imports ?? []) found.add(target);
  return found;
}

/** Lists the uses of `pattern` in the `imports` or `names` of the files that do not match `allowed`. */
function usesOutside(allowed, field, pattern) {
  return sources
    .filter(({ path }) => !allowed.test(path))
    .flatMap((source) =>
      source[field].filter((used) => pattern.test(used)).map((used) => `${source.path}: ${used}`),
    );
}

test('the docs list every folder of lib/', () => {
  const existing = new Set(sources.map(({ path }) => path.split('/')[0]));
  expect(existing).toEqual(new Set([...folders, 'index.ts']));
});

test('a folder imports only from the folders above it', () => {
  const rankOf = (path) => (path === 'index.ts' ? folders.length : folders.indexOf(path.split('/')[0]));
  const upward = sources.flatMap(({ path, imports }) =>
    imports.filter((target) => rankOf(target) > rankOf(path)).map((target) => `${path}: ${target}`),
  );
  expect(upward).toEqual([]);
});

test(`no more than ${MAX_CIRCLE} files import each other in a circle`, () => {
  const reach = new Map(sources.map(({ path }) => [path, reachableFrom(path)]));
  const circles = sources
    .map(({ path }) => [...reach.get(path)].filter((other) => reach.get(other)?.has(path)).sort())
    .filter((circle) => circle.length > MAX_CIRCLE);
  expect([...new Set(circles.map((circle) => circle.join(', ')))]).toEqual([]);
});

test.each(IMPORT_RULES)('only $from imports $what', ({ target, from }) => {
  expect(usesOutside(from, 'imports', target)).toEqual([]);
});

test.each(NAME_RULES)('only $from uses $what', ({ name, from }) => {
  expect(usesOutside(from, 'names', name)).toEqual([]);
});

test("only game-clock and saves touch a clock's queue, pool or time map", () => {
  const inner = /^(LocalTime|TimeMap|EntryPool|TimerQueue|ZeroDelays)$/;
  const outside = sources.filter(
    ({ path, imports }) =>
      !/^(game-clock|saves)\//.test(path) && imports.some((each) => each.startsWith('game-clock/')),
  );
  const files = outside.map(({ path }) => join(root, 'lib', path));
  const program = ts.createProgram(files, {
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ESNext,
    types: [],
  });
  const checker = program.getTypeChecker();
  const typesOf = (node) => {
    const type = checker.getTypeAtLocation(node);
    return (type.isUnion() ? type.types : [type]).map((each) => each.symbol?.name ?? '');
  };
  const found = [];
  const visit = (node) => {
    const reads =
      ts.isPropertyAccessExpression(node) ||
      ts.isElementAccessExpression(node) ||
      ts.isBindingElement(node) ||
      ts.isCallExpression(node);
    const touches = reads && typesOf(node).some((name) => inner.test(name));
    if (touches) found.push(`${node.getSourceFile().fileName}: ${node.getText()}`);
    ts.forEachChild(node, visit);
  };
  for (const file of files) visit(program.getSourceFile(file));
  expect(found).toEqual([]);
  // The same search does find them inside game-clock.
  visit(program.getSourceFile(join(root, 'lib/game-clock/moves.ts')));
  expect(found).not.toEqual([]);
});
