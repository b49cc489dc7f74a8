import {
  badType,
  checkBoolean,
  checkFunction,
  checkInteger,
  checkPositive,
  copyOptions,
} from '../../checks/arguments.js';
import { globalClock } from '../../clock/global-clock.js';
import { checkSource, type TimeSource } from '../../clock/time-source.js';
import { checkCallbacks } from '../callback-queue.js';
import { checkSimulation, type Simulation } from '../determinism/simulation.js';
import type { CloseReason, Desync } from '../protocol/messages.js';
import { MAX_INPUT_DELAY } from '../protocol/room-config.js';
import type { Transport } from '../transport/transport.js';

/** A tick that has run with the inputs that the server sent for it. It will never be rolled back. */
export interface ConfirmedTick {
  /** The tick's number, counted from 0. */
  readonly tick: number;
  /**
   * What `save()` returned after this tick. The simulation may already be at a later tick. Do not change the
   * bytes.
   */
  readonly state: Uint8Array;
  /** The checksum of `state`. */
  readonly checksum: number;
}

/**
 * Options of a `LockstepClient`. The simulation and the listeners run only inside `update()` and `dispose()`.
 */
export interface LockstepClientOptions {
  /** The game, in its initial state. */
  simulation: Simulation;
  /**
   * Opens a connection to the room. The client calls it again for each reconnect, and when its promise
   * rejects. It gives up after the room's `timeout + leaveAfter`.
   */
  connect: () => Transport | Promise<Transport>;
  /**
   * Returns the player's input for `tick`, as the room's `inputSize` bytes. Required, except for a spectator.
   * Each result is applied once, in order, unless it is in transit when a connection breaks. A late input gets
   * the next free tick, and the client then skips as many calls. It also makes no calls during a pause, or while
   * its inputs are more than 400 ms overdue. So remember a key press until it has been read.
   */
  input?: (tick: number) => Uint8Array;
  /** Whether to watch with no seat. A spectator has no `input` or `token`, and never predicts. Default false. */
  spectator?: boolean;
  /** The `token` of an earlier client, to continue in that client's seat. Default: take a free seat. */
  token?: string;
  /**
   * The fewest ticks between reading an input and showing it, from 0 to 30. A longer delay means fewer
   * rollbacks. Default 1.
   */
  inputDelay?: number;
  /**
   * The most ticks to predict, from 0 to 128. With 0 the client never predicts, which is pure lockstep. Any
   * part of the round trip that this window and `inputDelay` do not hide becomes extra input delay. Default 8.
   */
  rollbackWindow?: number;
  /** How many milliseconds one `update()` may spend on overdue ticks. A rollback always finishes. Default 8. */
  catchUpBudget?: number;
  /** Where the client reads the time. Default `globalClock`. */
  source?: TimeSource;
  /**
   * Called once for each confirmed tick, in order. It is not called for ticks that are skipped by loading a
   * snapshot.
   */
  onConfirmed?: (confirmed: ConfirmedTick) => void;
  /**
   * Called before a wrong prediction makes the game load an earlier state. It may return a function, which is
   * called when the game is back at the same tick. A view can compare the two moments to smooth the jump.
   * Neither function may change the simulation.
   */
  onRollback?: (() => () => void) | (() => void);
  /**
   * Called when the players' checksums differ. This client may not be the one that is wrong. To provide
   * `state`, a client with this listener keeps its states of the last 10 s, up to 64 MiB.
   */
  onDesync?: (desync: Desync) => void;
  /**
   * Called when the client has closed and will not reconnect. If its last attempt to connect failed because
   * `connect` rejected, `cause` is that rejection.
   */
  onClose?: (reason: CloseReason, cause: unknown) => void;
  /** Receives the errors that the simulation, effects and other callbacks throw. Default: rethrow them. */
  onError?: (error: unknown) => void;
}

const LISTENERS = ['onConfirmed', 'onRollback', 'onDesync', 'onClose', 'onError'] as const;
const DEFAULTED = ['spectator', 'inputDelay', 'rollbackWindow', 'catchUpBudget', 'source'] as const;

/** The options after checking, with the defaults filled in. */
export type ClientSettings = LockstepClientOptions &
  Required<Pick<LockstepClientOptions, (typeof DEFAULTED)[number]>>;

export function checkInputDelay(ticks: number): number {
  return checkInteger('inputDelay', ticks, 0, MAX_INPUT_DELAY);
}

export function checkClientOptions(given: LockstepClientOptions): ClientSettings {
  const options = copyOptions(given, ['simulation', 'connect', 'input', 'token', ...DEFAULTED, ...LISTENERS]);
  const { input, token, spectator = false, source = globalClock } = options;
  const { inputDelay = 1, rollbackWindow = 8, catchUpBudget = 8 } = options;
  checkSimulation(options.simulation);
  checkFunction('connect', options.connect);
  checkCallbacks(options, LISTENERS);
  checkInteger('rollbackWindow', rollbackWindow, 0, 128);
  if (!checkBoolean('spectator', spectator)) checkFunction('input', input);
  else if (input !== undefined) badType('input', 'left out for a spectator', input);
  else if (token !== undefined) throw new TypeError('token must be left out for a spectator');
  // The message does not show the value, because it may be a real token with a typing mistake.
  if (token !== undefined && (typeof token !== 'string' || !/^[0-9a-f]{32}$/.test(token))) {
    throw new TypeError("token must be an earlier client's token: 32 hexadecimal digits");
  }
  return {
    ...options,
    spectator,
    inputDelay: checkInputDelay(inputDelay),
    rollbackWindow: spectator ? 0 : rollbackWindow,
    catchUpBudget: checkPositive('catchUpBudget', catchUpBudget),
    source: checkSource(source),
  };
}
