import { fixed, Random } from 'tickwright/lockstep';
import { nanosEach, takeTurns } from '../support/measure.js';

const COUNT = 4096;
const PASSES = 200;

/** Nanoseconds for one Q16.16 multiplication. */
export function measureMultiply(): Record<'fixed' | 'bigint' | 'bigint64', number> {
  const random = new Random(1);
  const operands = (): Int32Array =>
    Int32Array.from({ length: COUNT }, () => random.int(-(2 ** 23), 2 ** 23));
  const [a, b, products] = [operands(), operands(), new Int32Array(COUNT)];
  const [wideA, wideB] = [a, b].map((values) => BigInt64Array.from(values, BigInt));
  const wideProducts = new BigInt64Array(COUNT);
  const time = (pass: () => void) => (): number =>
    nanosEach(COUNT * PASSES, () => {
      for (let round = 0; round < PASSES; round++) pass();
    });

  const results = takeTurns(9, {
    fixed: time(() => {
      for (let at = 0; at < COUNT; at++) products[at] = fixed.mul(a[at], b[at]);
    }),
    bigint: time(() => {
      for (let at = 0; at < COUNT; at++) products[at] = Number((BigInt(a[at]) * BigInt(b[at])) >> 16n);
    }),
    // BigInt's best case: values that never leave 64-bit arrays, which V8 can keep in registers.
    bigint64: time(() => {
      for (let at = 0; at < COUNT; at++) wideProducts[at] = BigInt.asIntN(64, wideA[at] * wideB[at]) >> 16n;
    }),
  });
  if (
    products.some(
      (product, at) => product !== fixed.mul(a[at], b[at]) || product !== Number(wideProducts[at]),
    )
  ) {
    throw new Error('The contenders disagree');
  }
  return results;
}
