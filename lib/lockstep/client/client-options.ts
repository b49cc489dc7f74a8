import {
  badType,
  checkBoolean,
  checkFunction,
  checkInteger,
  checkOptions,
  checkPositive,
} from '../../checks/arguments.js';
import { globalClock } from '../../clock/global-clock.js';
import { checkSource, type TimeSource } from '../../clock/time-source.js';
import { checkCallbacks } from '../callbacks.js';
import { checkSimulation, type Simulation } from '../determinism/simulation.js';
import type { Transport } from '../transport/transport.js';
import type { CloseReason, Desync } from '../wire/messages.js';
import { MAX_INPUT_DELAY } from '../wire/rules.js';

/** A tick that has run with everyone's real inputs, and will never be rolled back. */
export interface ConfirmedTick {
  readonly tick: number;
  /** What `save()` gave after it. The simulation itself may be further on. Do not change it. */
  readonly state: Uint8Array;
  /** The checksum of `state`. */
  readonly checksum: number;
}

/** Options of a `LockstepClient`. The simulation and every listener run only inside `update()` and `dispose()`. */
export interface LockstepClientOptions {
  /** The game, in its first state. */
  simulation: Simulation;
  /** Opens a connection to the room. It is called again for each reconnect. A promise that rejects is retried. */
  connect: () => Transport | Promise<Transport>;
  /**
   * The player's input, of the room's `inputSize`, meant for `tick`. Each result is applied once, in order.
   * After a hiccup it is not called for a few ticks, so keep a press until it has been read.
   */
  input?: (tick: number) => Uint8Array;
  /** Watches without a seat, and has no `input` or `token`. Default false. */
  spectator?: boolean;
  /** An earlier client's `token`, to go on in its seat. Default: take a free seat. */
  token?: string;
  /** The least ticks from reading an input to showing it, up to 30. More means fewer rollbacks. Default 1. */
  inputDelay?: number;
  /** The most ticks to predict, up to 128. 0 is pure lockstep. Default 8. */
  rollbackWindow?: number;
  /** The milliseconds an `update()` may spend on ticks it is behind with. Default 8. */
  catchUpBudget?: number;
  /** Default `globalClock`. */
  source?: TimeSource;
  /** Hears of each confirmed tick once, in order. Ticks that a snapshot jumps over are left out. */
  onConfirmed?: (confirmed: ConfirmedTick) => void;
  /** Players' checksums differ, not necessarily this one's. */
  onDesync?: (desync: Desync) => void;
  /** The client has closed for good. `cause` is what `connect` was rejected with, if its last try ended so. */
  onClose?: (reason: CloseReason, cause: unknown) => void;
  /** Gets the errors that the simulation, effects and the other callbacks throw. Without it they are rethrown. */
  onError?: (error: unknown) => void;
}

const LISTENERS = ['onConfirmed', 'onDesync', 'onClose', 'onError'] as const;
const DEFAULTED = ['spectator', 'inputDelay', 'rollbackWindow', 'catchUpBudget', 'source'] as const;

/** The options, checked and with defaults filled in. */
export type ClientSettings = LockstepClientOptions &
  Required<Pick<LockstepClientOptions, (typeof DEFAULTED)[number]>>;

export function checkClientOptions(options: LockstepClientOptions): ClientSettings {
  checkOptions(options, ['simulation', 'connect', 'input', 'token', ...DEFAULTED, ...LISTENERS]);
  const { input, token, spectator = false, source = globalClock } = options;
  const { inputDelay = 1, rollbackWindow = 8, catchUpBudget = 8 } = options;
  checkSimulation(options.simulation);
  checkFunction('connect', options.connect);
  checkCallbacks(options, LISTENERS);
  if (!checkBoolean('spectator', spectator)) checkFunction('input', input);
  else if (input !== undefined) badType('input', 'left out for a spectator', input);
  else if (token !== undefined) throw new TypeError('token must be left out for a spectator');
  // The message leaves the value out, as it may be a secret with a slip in it.
  if (token !== undefined && (typeof token !== 'string' || !/^[0-9a-f]{32}$/.test(token))) {
    throw new TypeError("token must be an earlier client's token: 32 hexadecimal digits");
  }
  return {
    ...options,
    spectator,
    inputDelay: checkInteger('inputDelay', inputDelay, 0, MAX_INPUT_DELAY),
    rollbackWindow: checkInteger('rollbackWindow', rollbackWindow, 0, 128),
    catchUpBudget: checkPositive('catchUpBudget', catchUpBudget),
    source: checkSource(source),
  };
}
