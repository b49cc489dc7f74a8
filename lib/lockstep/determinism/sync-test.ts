import { checkInteger, checkOptions } from '../../checks/arguments.js';
import { copyOf, sameBytes } from '../bytes.js';
import { checkCallbacks } from '../callback-queue.js';
import { ABSENT, checkShape, FILLED, frameSize, frameViewer, SENT, seatOffset } from './input-frame.js';
import { Random } from './random.js';
import { checkInput, checkSimulation, type Simulation, saveState } from './simulation.js';

/** A player leaves on one tick in this many, and is late on one tick in this many. */
const EVENT_ODDS = 32;

/** Options of `syncTest`. */
export interface SyncTestOptions {
  /** The game, in its initial state. */
  simulation: Simulation;
  /** The number of seats, as for the server. */
  players: number;
  /** The size of one player's input in bytes, as for the server. */
  inputSize: number;
  /** How many ticks to play. Default 1000. */
  ticks?: number;
  /** How many ticks to roll back after each tick, from 1 to 128. Default 8. */
  rollbackWindow?: number;
  /** Returns a player's input for a tick. Default: random bytes. */
  input?: (player: number, tick: number) => Uint8Array;
  /** Seeds the random inputs, and the ticks on which players join, leave or are late. Default 0. */
  seed?: number;
}

/**
 * Tests on one machine whether a game is deterministic. After every tick, it loads an earlier state and runs
 * the same ticks again. Throws an `Error` that names the first tick and byte that differ, and a `TypeError`
 * or `RangeError` for a bad option.
 *
 * @example
 * syncTest({ simulation: game, players: 2, inputSize: 1 });
 */
export function syncTest(options: SyncTestOptions): void {
  checkOptions(options, ['simulation', 'players', 'inputSize', 'ticks', 'rollbackWindow', 'input', 'seed']);
  const { simulation, ticks = 1000, rollbackWindow = 8 } = options;
  checkSimulation(simulation);
  checkInteger('ticks', ticks, 1, 2 ** 32 - 1);
  checkInteger('rollbackWindow', rollbackWindow, 1, 128);
  checkCallbacks(options, ['input']);
  const inputsOf = frameViewer(checkShape(options));
  const nextFrame = randomFrames(options);
  const recent: { tick: number; frame: Uint8Array; before: Uint8Array; after: Uint8Array }[] = [];

  let before = saveState(simulation);
  for (let tick = 0; tick < ticks; tick++) {
    const frame = nextFrame(tick);
    simulation.step(inputsOf(frame), tick);
    const after = saveState(simulation, before);
    if (recent.push({ tick, frame, before, after }) > rollbackWindow) recent.shift();
    before = after;

    simulation.load(copyOf(recent[0].before));
    for (const first of recent) {
      simulation.step(inputsOf(first.frame), first.tick);
      compare(first.tick, first.after, saveState(simulation));
    }
  }
}

function randomFrames(options: SyncTestOptions): (tick: number) => Uint8Array {
  const { players, inputSize, seed = 0 } = options;
  const random = new Random(seed);
  const { input = () => Uint8Array.from({ length: inputSize }, () => random.int(0, 255)) } = options;
  const frame = new Uint8Array(frameSize(options));
  return (tick) => {
    for (let player = 0; player < players; player++) {
      const at = seatOffset(options, player);
      const wasPresent = tick === 0 || frame[at] !== ABSENT;
      const roll = random.int(1, EVENT_ODDS);
      // Players return quickly, so that most ticks have every player.
      if (wasPresent ? roll === 1 : roll > EVENT_ODDS / 4) frame.fill(ABSENT, at, at + 1 + inputSize);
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
