import { checkInteger, checkOptions } from '../../checks/arguments.js';
import { copyOf, sameBytes } from '../bytes.js';
import { checkCallbacks } from '../callbacks.js';
import { ABSENT, checkShape, FILLED, FrameView, frameSize, SENT, seatOffset } from './frame.js';
import { Random } from './random.js';
import { checkInput, checkSimulation, type Simulation, saveState } from './simulation.js';

/** One tick in this many changes a seat's presence, and one in this many has its input filled in. */
const MISHAP_ODDS = 32;

/** Options of `syncTest`. */
export interface SyncTestOptions {
  /** The game, in its first state. */
  simulation: Simulation;
  /** The number of seats, as for the server. */
  players: number;
  /** The bytes in an input, as for the server. */
  inputSize: number;
  /** How many ticks to play. Default 1000. */
  ticks?: number;
  /** How many ticks to go back after each one, from 1 to 128. Default 8. */
  rollbackWindow?: number;
  /** A player's input. Default: random bytes. */
  input?: (player: number, tick: number) => Uint8Array;
  /** Seeds the random inputs, and when players join, leave or are late. Default 0. */
  seed?: number;
}

/**
 * Catches a game that is not deterministic, on one machine: after every tick it loads an earlier state and
 * runs the same ticks again. Throws an `Error` that names the first tick and byte that come out differently,
 * and a `TypeError` or `RangeError` for a bad option.
 */
export function syncTest(options: SyncTestOptions): void {
  checkOptions(options, ['simulation', 'players', 'inputSize', 'ticks', 'rollbackWindow', 'input', 'seed']);
  const { simulation, ticks = 1000, rollbackWindow = 8 } = options;
  checkSimulation(simulation);
  checkInteger('ticks', ticks, 1, 2 ** 32 - 1);
  checkInteger('rollbackWindow', rollbackWindow, 1, 128);
  checkCallbacks(options, ['input']);
  const view = new FrameView(checkShape(options));
  const nextFrame = inventFrames(options);
  const recent: { tick: number; frame: Uint8Array; before: Uint8Array; after: Uint8Array }[] = [];

  let before = saveState(simulation);
  for (let tick = 0; tick < ticks; tick++) {
    const frame = nextFrame(tick);
    simulation.step(view.show(frame), tick);
    const after = saveState(simulation, before);
    if (recent.push({ tick, frame, before, after }) > rollbackWindow) recent.shift();
    before = after;

    simulation.load(copyOf(recent[0].before));
    for (const first of recent) {
      simulation.step(view.show(first.frame), first.tick);
      compare(first.tick, first.after, saveState(simulation));
    }
  }
}

function inventFrames(options: SyncTestOptions): (tick: number) => Uint8Array {
  const { players, inputSize, seed = 0 } = options;
  const random = new Random(seed);
  const { input = () => Uint8Array.from({ length: inputSize }, () => random.int(0, 255)) } = options;
  const frame = new Uint8Array(frameSize(options));
  return (tick) => {
    for (let player = 0; player < players; player++) {
      const at = seatOffset(options, player);
      const wasPresent = tick === 0 || frame[at] !== ABSENT;
      const roll = random.int(1, MISHAP_ODDS);
      // Absences are kept short, so that most ticks have everyone.
      if (wasPresent ? roll === 1 : roll > MISHAP_ODDS / 4) frame.fill(ABSENT, at, at + 1 + inputSize);
      else if (roll === 2) frame[at] = FILLED;
      else frame.set([SENT, ...checkInput(input(player, tick), inputSize)], at);
    }
    return copyOf(frame);
  };
}

function compare(tick: number, first: Uint8Array, again: Uint8Array): void {
  if (sameBytes(first, again)) return;
  let at = 0;
  while (first[at] === again[at]) at++;
  throw new Error(
    `The simulation is not deterministic: tick ${tick} gave another state when run again, from byte ${at} on. ` +
      'Does step() read a clock, Math.random or something that save() and load() leave out?',
  );
}
