// The .txt files beside this test list the current API, so that every change to it shows in a review.
// `--update` rewrites them.
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import { entryPoints } from '../support/entry-points.js';

const files = entryPoints.map(({ types }) => types);
const program = ts.createProgram(files, {
  module: ts.ModuleKind.NodeNext,
  types: [],
});
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });

const resolve = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
const exportsOf = (file) =>
  checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
const print = (node) =>
  printer
    .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
    .replace(/^ +#private;\n|^(export )?(declare )?/gm, '');

/** Whether the symbol is declared at the top level of one of our files. */
function isOurs({ declarations: [declaration] = [] }) {
  if (!declaration || declaration.getSourceFile().fileName.includes('node_modules')) return false;
  const statement = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
  return ts.isSourceFile(statement.parent ?? statement);
}

/** The exports, and then the types of ours that they name but that no entry point exports. */
function surfaceOf(file) {
  const exported = new Set(files.flatMap(exportsOf).map(resolve));
  const symbols = new Set(
    exportsOf(file)
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map(resolve),
  );
  const visit = (node) => {
    const symbol = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
    if (symbol && isOurs(resolve(symbol)) && !exported.has(resolve(symbol))) symbols.add(resolve(symbol));
    ts.forEachChild(node, visit);
  };
  const parts = [];
  for (const symbol of symbols) {
    symbol.declarations.forEach(visit);
    parts.push(
      `// ${exported.has(symbol) ? 'export' : 'unnamed'} ${symbol.name}\n${symbol.declarations.map(print).join('\n')}\n`,
    );
  }
  return parts.join('\n');
}

/** The types of ours that the exports name, but that no entry point exports. A conditional type may use helpers. */
function hiddenTypesOf(file) {
  const exported = new Set(files.flatMap(exportsOf).map(resolve));
  const hidden = new Set();
  const visit = (node) => {
    if (ts.isConditionalTypeNode(node) || ts.isTypeQueryNode(node)) return;
    const symbol = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
    if (symbol && isOurs(resolve(symbol)) && !exported.has(resolve(symbol))) hidden.add(symbol.name);
    ts.forEachChild(node, visit);
  };
  for (const symbol of exportsOf(file)) resolve(symbol).declarations.forEach(visit);
  return [...hidden];
}

describe.each(entryPoints)('$specifier', ({ name, types: file }) => {
  test('has the exports and types that are listed', async () => {
    await expect(surfaceOf(file)).toMatchFileSnapshot(`${name}.txt`);
  });

  test('exports every type that its signatures use', () => {
    expect(hiddenTypesOf(file)).toEqual([]);
  });

  test('has no `any`, and a doc comment on every export', () => {
    expect(surfaceOf(file)).not.toMatch(/\bany\b(?![(<])/);
    const bare = exportsOf(file).filter(
      (symbol) => resolve(symbol).getDocumentationComment(checker).length === 0,
    );
    expect(bare.map((symbol) => symbol.name)).toEqual([]);
  });
});
