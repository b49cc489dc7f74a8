import { checksum, fixed, Random } from '../../../lib/lockstep/index.js';

/** A checksum of 20,000 results of each function. */
export function fingerprints() {
  const random = new Random(7);
  const any = () => random.nextUint32() >> random.int(0, 24);
  const small = () => any() >> 8;
  const calls = {
    mul: () => fixed.mul(small(), small()),
    div: () => fixed.div(small(), (any() & 0xffffff) + 512),
    sqrt: () => fixed.sqrt(any() >>> 1),
    hypot: () => fixed.hypot(any() >> 1, any() >> 1),
    lerp: () => fixed.lerp(any(), any(), random.int(0, fixed.ONE)),
    sin: () => fixed.sin(any()),
    cos: () => fixed.cos(any()),
    atan2: () => fixed.atan2(any(), any()),
  };
  const sumOf = (call) => checksum(new Uint8Array(Int32Array.from({ length: 20_000 }, call).buffer));
  return Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, sumOf(call)]));
}
