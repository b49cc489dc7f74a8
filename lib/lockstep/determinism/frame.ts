// A frame is one tick's inputs as bytes: for each seat in order, a status and then its input.
import { checkInteger } from '../../checks/arguments.js';
import type { PlayerInput } from './simulation.js';

export const ABSENT = 0;
export const SENT = 1;
export const FILLED = 2;

const MAX_PLAYERS = 64;
const MAX_INPUT_BYTES = 1024;

/** What fixes the layout of a frame. */
export interface FrameShape {
  readonly players: number;
  readonly inputSize: number;
}

export function checkShape({ players, inputSize }: FrameShape): FrameShape {
  checkInteger('players', players, 1, MAX_PLAYERS);
  checkInteger('inputSize', inputSize, 1, Math.floor(MAX_INPUT_BYTES / players));
  return { players, inputSize };
}

/** Where a seat's status is. Its input follows. */
export function seatOffset({ inputSize }: FrameShape, player: number): number {
  return player * (1 + inputSize);
}

export function frameSize(shape: FrameShape): number {
  return seatOffset(shape, shape.players);
}

/** Whether `bytes` are a whole number of frames with known statuses. */
export function areFrames(shape: FrameShape, bytes: Uint8Array): boolean {
  for (let at = 0; at < bytes.length; at += 1 + shape.inputSize) if (bytes[at] > FILLED) return false;
  return bytes.length % frameSize(shape) === 0;
}

/** Shows frames to a simulation. It reuses its objects, and shows a copy, so a game cannot damage a frame. */
export class FrameView {
  readonly #shape: FrameShape;
  readonly #bytes: Uint8Array;
  readonly #inputs: { present: boolean; filled: boolean; readonly data: Uint8Array }[];

  constructor(shape: FrameShape) {
    this.#shape = shape;
    this.#bytes = new Uint8Array(frameSize(shape));
    this.#inputs = Array.from({ length: shape.players }, (_, player) => ({
      present: false,
      filled: false,
      data: this.#bytes.subarray(seatOffset(shape, player) + 1, seatOffset(shape, player + 1)),
    }));
  }

  show(frame: Uint8Array): readonly PlayerInput[] {
    this.#bytes.set(frame);
    for (let player = 0; player < this.#shape.players; player++) {
      const status = frame[seatOffset(this.#shape, player)];
      this.#inputs[player].present = status !== ABSENT;
      this.#inputs[player].filled = status === FILLED;
    }
    return this.#inputs;
  }
}
