// An input frame holds all inputs of one tick as bytes. For each seat in order, it has a status byte and then
// that seat's input. In lockstep, `frame` in a name means an input frame, and not a frame that is drawn.
import { checkInteger } from '../../checks/arguments.js';
import type { PlayerInput } from './simulation.js';

/** A status: the seat is empty. */
export const ABSENT = 0;
/** A status: the player sent this input. */
export const SENT = 1;
/** A status: no input arrived in time, so the previous input is repeated. */
export const FILLED = 2;

const MAX_PLAYERS = 64;
const MAX_INPUT_BYTES = 1024;

/** The settings that determine the layout of an input frame. */
export interface FrameShape {
  readonly players: number;
  readonly inputSize: number;
}

export function checkShape({ players, inputSize }: FrameShape): FrameShape {
  checkInteger('players', players, 1, MAX_PLAYERS);
  checkInteger('inputSize', inputSize, 1, Math.floor(MAX_INPUT_BYTES / players));
  return { players, inputSize };
}

/** The offset of a seat's status byte. The seat's input follows that byte. */
export function seatOffset({ inputSize }: FrameShape, player: number): number {
  return player * (1 + inputSize);
}

export function frameSize(shape: FrameShape): number {
  return seatOffset(shape, shape.players);
}

/** Whether `bytes` holds a whole number of input frames, all with valid statuses. */
export function areFrames(shape: FrameShape, bytes: Uint8Array): boolean {
  for (let at = 0; at < bytes.length; at += 1 + shape.inputSize) if (bytes[at] > FILLED) return false;
  return bytes.length % frameSize(shape) === 0;
}

/**
 * Returns a function that turns an input frame into the `inputs` of `Simulation.step`. It reuses the same objects
 * for every tick, and copies the bytes, so that a game cannot damage a stored frame.
 */
export function frameViewer(shape: FrameShape): (frame: Uint8Array) => readonly PlayerInput[] {
  const bytes = new Uint8Array(frameSize(shape));
  const inputs = Array.from({ length: shape.players }, (_, player) => {
    const data = bytes.subarray(seatOffset(shape, player) + 1, seatOffset(shape, player + 1));
    // A game that replaced `data` would never see that player's input again.
    return Object.defineProperty({ present: false, filled: false, data }, 'data', { writable: false });
  });
  return (frame) => {
    bytes.set(frame);
    for (let player = 0; player < inputs.length; player++) {
      const status = frame[seatOffset(shape, player)];
      inputs[player].present = status !== ABSENT;
      inputs[player].filled = status === FILLED;
    }
    return inputs;
  };
}
