import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { beforeAll, describe, expect, test } from 'vitest';
import { root } from '../support/run-node.js';

const fixture = (name) => join(root, 'test/fixtures', name).replaceAll('\\', '/');
const blocks = [
  ...readFileSync(join(root, 'docs/guides/coroutines.md'), 'utf8').matchAll(/^```([jt]s)\n(.*?)^```/gms),
];

/** Programs that exist only here. */
const sources = new Map([
  [fixture('first-example.ts'), blocks[0][2]],
  [fixture('results.ts'), blocks.find(([, language]) => language === 'ts')[2]],
  [
    fixture('typo.ts'),
    `import { Vector3 } from 'three';
    import { GameClock, tween } from 'tickwright';
    tween(new GameClock(), new Vector3(), { xx: 1 }, { duration: 1 });`,
  ],
  [
    fixture('spring-options.ts'),
    `import { GameClock, type Spring, type SpringOptions, spring } from 'tickwright';
    type Point = { x: number };
    export const move = <Target extends Point, Options extends SpringOptions>(target: Target, options: Options) =>
      spring(new GameClock(), target, { x: 1 }, options);
    export const alias: (clock: GameClock, target: Point, goal: Point, options: SpringOptions) => Spring<Point> = spring;
    export const options: Parameters<typeof spring>[3] = { duration: 1 };`,
  ],
]);

describe('the published types', { tags: 'heavy' }, () => {
  let program: ts.Program;
  const errorsIn = (name) =>
    ts
      .getPreEmitDiagnostics(program, program.getSourceFile(fixture(name)))
      .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'));

  beforeAll(() => {
    const options = { strict: true, skipLibCheck: true, module: ts.ModuleKind.NodeNext, types: [] };
    const host = ts.createCompilerHost(options);
    host.readFile = (name) => sources.get(name) ?? ts.sys.readFile(name);
    program = ts.createProgram([fixture('motion-types.ts'), ...sources.keys()], options, host);
  }, 120_000);

  test("accept only what fits a target's properties, and only what can be waited for", () => {
    expect(errorsIn('motion-types.ts')).toEqual([]);
  });

  test('accept plain SpringOptions in a wrapper around spring', () => {
    expect(errorsIn('spring-options.ts')).toEqual([]);
  });

  test('name a mistyped property', () => {
    expect(errorsIn('typo.ts')).toEqual([expect.stringContaining("'xx' does not exist")]);
  });

  test.each(['first-example.ts', 'results.ts'])("compile the manual's %s", (name) => {
    expect(errorsIn(name)).toEqual([]);
  });
});
