import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bundlers, copyPackage, scratchFolder } from '../support/bundle.js';
import { entryPoints } from '../support/entry-points.js';
import { runNode } from '../support/run-node.js';

const NODE_ONLY = ['tickwright/workers'];
const forPages = entryPoints.map(({ specifier }) => specifier).filter((name) => !NODE_ONLY.includes(name));

const project = scratchFolder();
const addon = join(copyPackage(project, 'build/Release/tickwright.node'), 'build/Release/tickwright.node');

describe.each(Object.entries(bundlers))('%s', (_, bundle) => {
  const using = (names, from = 'tickwright') =>
    bundle(
      project,
      `import ${names} from '${from}'; console.log(${names.split(' ').at(-1) === 'all' ? 'all' : names})`,
    );

  test.each(forPages)("a page's bundle of %s has nothing of Node's", async (entry) => {
    expect(await using('* as all', entry)).not.toMatch(/["'`]node:|dlopen|TICKWRIGHT_|\beval\(|new Function/);
  });

  test('unused parts are shaken out', async () => {
    const marks = {
      wheel: 'advanceTo cannot',
      clock: 'Only a root',
      sleeps: 'may not block',
      loop: 'already running',
      profiler: 'traceEvents',
      saves: 'tickwright-clock',
      motion: 'has no end value',
    };
    const parts = async (names) => {
      const text = await using(names);
      return Object.keys(marks).filter((part) => text.includes(marks[part]));
    };
    expect(await parts('* as all')).toEqual(Object.keys(marks));
    expect(await parts('{ TimerWheel }')).toEqual(['wheel']);
    expect(await parts('{ GameClock }')).toEqual(['clock']);
    expect(await parts('{ FrameLimiter }')).toEqual(['sleeps']);
    expect(await parts('{ GameLoop }')).toEqual(['clock', 'sleeps', 'loop']);
    expect(await parts('{ saveClock, loadClock }')).toEqual(['clock', 'saves']);
  });

  /** Bundles a program for Node, and returns a function that runs it. */
  async function bundleForNode(options) {
    const code =
      "import { backend, sleep } from 'tickwright'; await sleep(1); console.log(JSON.stringify(backend))";
    writeFileSync(join(project, 'bundle.mjs'), await bundle(project, code, { node: true, ...options }));
    return (env) => {
      const { stdout, stderr } = runNode([join(project, 'bundle.mjs')], { TICKWRIGHT_BACKEND: '', ...env });
      return { ...JSON.parse(stdout), stderr };
    };
  }

  test('for Node it is native when external', async () => {
    expect((await bundleForNode({ external: true }))({})).toMatchObject({ kind: 'native', stderr: '' });
  });

  test('for Node it otherwise falls back with one warning, unless a setting says what to do', async () => {
    const run = await bundleForNode({});
    const { kind, reason, stderr } = run({});
    expect(kind).toBe('js');
    expect(reason).toMatch(/external, or set TICKWRIGHT_ADDON/);
    expect(stderr.match(/Warning: .*/g)).toEqual([`Warning: ${reason}`]);
    expect(run({ TICKWRIGHT_ADDON: addon })).toMatchObject({ kind: 'native', stderr: '' });
    expect(run({ TICKWRIGHT_BACKEND: 'js' })).toMatchObject({ kind: 'js', stderr: '' });
  });
});
