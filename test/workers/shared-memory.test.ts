import { expect, test } from 'vitest';
import { reportNewBuffers, reportResult, sharedBuffersIn } from '../../lib/workers/shared-memory.js';
import { runModule } from '../support/run-node.js';
import { ints } from './rig.js';

test('shared memory is found at any place, and counts once', () => {
  const [a, b, c] = [ints(1), ints(2), ints(4)];
  const value = {
    list: [a, a.subarray(0)],
    map: new Map([[b, new Set([c.buffer])]]),
    own: new Uint8Array(99),
  };
  value.circle = value;
  expect([1, 2].map(() => reportNewBuffers(sharedBuffersIn(value)))).toEqual([28, 0]);
  const given = ints(8);
  expect(reportResult({ given, made: ints(1) }, [given])).toBe(4);
});

// 1,000 arrays are 2,000 MB. The bound leaves room for the threads, and for collections that come late.
test.for([
  ['arguments', 1, `await pool.submit('use', make())`],
  ['arguments', 0, `await pool.submit('use', make())`],
  ['results', 1, `await pool.submit('make')`],
  ['the data of forks', 1, `pool.parallelFor('use', 64, { array: make() })`],
])(
  'fresh shared arrays in %s are freed, with %i threads',
  { tags: ['heavy', 'limits'] },
  ([, threads, call]) => {
    const program = `import { JobPool } from 'tickwright/workers';
    const make = () => new Uint8Array(new SharedArrayBuffer(2 ** 21)).fill(1);
    const module = 'data:text/javascript,export function use() {} export const make = ' + make;
    const pool = await JobPool.create({ module, threads: ${threads} });
    const before = process.memoryUsage.rss();
    let peak = 0;
    for (let count = 0; count < 1000; count++) {
      ${call};
      peak = Math.max(peak, process.memoryUsage.rss() - before);
    }
    console.log(String(peak / 2 ** 20));`;
    expect(Number(runModule(program))).toBeLessThan(600);
  },
);
