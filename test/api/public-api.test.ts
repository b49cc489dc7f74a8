// What is in the .txt files here has been released. Lines may be added; none may change or go.
import { join } from 'node:path';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import { root } from '../support/run-node.js';

const ENTRIES = { tickwright: 'dist', lockstep: 'dist/lockstep', workers: 'dist/workers' };
const fileOf = (folder) => join(root, folder, 'index.d.ts');

const program = ts.createProgram(Object.values(ENTRIES).map(fileOf), {
  module: ts.ModuleKind.NodeNext,
  types: [],
});
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });

const resolve = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
const exportsOf = (folder) =>
  checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(fileOf(folder))));
const print = (node) =>
  printer
    .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
    .replace(/^ +#private;\n|^(export )?(declare )?/gm, '');

/** The exports, and then the types of ours that they name but that no entry point exports. */
function surfaceOf(folder) {
  const exported = new Set(Object.values(ENTRIES).flatMap(exportsOf).map(resolve));
  const symbols = new Set(
    exportsOf(folder)
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map(resolve),
  );
  const visit = (node) => {
    const symbol = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
    const declaration = symbol && resolve(symbol).declarations?.[0];
    const topLevel = declaration && ts.isSourceFile(declaration.parent ?? declaration);
    if (
      topLevel &&
      !declaration.getSourceFile().fileName.includes('node_modules') &&
      !exported.has(resolve(symbol))
    )
      symbols.add(resolve(symbol));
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

describe.each(Object.entries(ENTRIES))('%s', (name, folder) => {
  test('has the exports and types that were released', async () => {
    await expect(surfaceOf(folder)).toMatchFileSnapshot(`${name}.txt`);
  });

  test('has no `any`, and a doc comment on every export', () => {
    expect(surfaceOf(folder)).not.toMatch(/\bany\b(?![(<])/);
    const bare = exportsOf(folder).filter(
      (symbol) => resolve(symbol).getDocumentationComment(checker).length === 0,
    );
    expect(bare.map((symbol) => symbol.name)).toEqual([]);
  });
});
