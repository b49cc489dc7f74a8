import { fixed, Random } from '../../../lib/lockstep/index.js';

/** Uses the generator and every fixed-point function. The stored replay depends on it: do not change it. */
export class Orbit {
  world = new Int32Array(7);
  random = new Random(0);

  step(inputs) {
    for (const { present, filled, data } of inputs) {
      if (!present) continue;
      const [x, y, turn] = this.world;
      const angle = fixed.atan2(y, x) + data[0] * 999 + this.random.int(0, filled ? 9 : 9999);
      const radius = fixed.lerp(fixed.sqrt(fixed.hypot(x, y)), fixed.from(40), 20_000);
      const position = [fixed.cos(angle), fixed.sin(angle)].map((share) => fixed.mul(share, radius));
      this.world.set([...position, turn ^ fixed.div(angle, radius)]);
    }
  }

  save() {
    this.world.set(this.random.state, 3);
    return new Uint8Array(this.world.slice().buffer);
  }

  load(state) {
    this.world = new Int32Array(state.buffer);
    this.random.state = new Uint32Array(state.buffer, 12);
  }
}
