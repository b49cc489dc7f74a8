/** A game whose state is a hash of every input it has seen. */
export class Mixer {
  hash = 1;
  ticks = 0;
  loads = 0;
  last = new Uint8Array(0);
  onStep = (_inputs, _tick) => {};

  constructor(readonly padding = 0) {}

  step(inputs, tick) {
    if (tick !== this.ticks++) throw new Error(`Tick ${tick} is out of order`);
    this.last = Uint8Array.from(inputs.flatMap(({ present, filled, data }) => [+present, +filled, data[0]]));
    for (const byte of this.last) this.hash = (Math.imul(this.hash, 31) + byte) | 0;
    this.onStep(inputs, tick);
  }

  save() {
    const state = new Uint8Array(8 + this.padding).fill(this.ticks);
    state.set(new Uint8Array(Int32Array.of(this.hash, this.ticks).buffer));
    return state;
  }

  load(state) {
    [this.hash, this.ticks] = new Int32Array(state.buffer, 0, 2);
    this.loads++;
  }
}
