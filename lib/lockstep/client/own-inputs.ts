import { FILLED, type FrameShape, SENT, seatOffset } from '../determinism/frame.js';

/** Mirrors the server's queue for this player: the inputs sent but not yet seen in a frame, and where they will land. */
export class OwnInputs {
  readonly #at: number;
  readonly #pending: { tick: number; readonly data: Uint8Array }[] = [];

  constructor(shape: FrameShape, player: number) {
    this.#at = seatOffset(shape, player);
  }

  /** The first tick that no pending input will take. */
  get nextFree(): number {
    return (this.#pending.at(-1)?.tick ?? -1) + 1;
  }

  add(tick: number, data: Uint8Array): void {
    this.#pending.push({ tick, data });
  }

  /** Takes note of a frame from the server. If an input missed it, that one and those behind it move up. */
  settle(tick: number, frame: Uint8Array): void {
    if (frame[this.#at] === SENT) this.#pending.shift();
    let free = tick + 1;
    for (const input of this.#pending) {
      input.tick = Math.max(input.tick, free);
      free = input.tick + 1;
    }
  }

  /** Turns this player's part of the frame before `tick` into what the server is expected to make it. */
  predict(tick: number, frame: Uint8Array): void {
    const input = this.#pending.find((pending) => pending.tick === tick);
    frame[this.#at] = input ? SENT : FILLED;
    if (input) frame.set(input.data, this.#at + 1);
  }
}
