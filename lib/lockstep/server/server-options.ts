import { checkBetween, checkInteger, checkOptions } from '../../checks/arguments.js';
import { globalClock } from '../../clock/global-clock.js';
import { checkSource, type TimeSource } from '../../clock/time-source.js';
import { checkBytes, copyOf } from '../bytes.js';
import { checkCallbacks } from '../callbacks.js';
import type { Transport } from '../transport/transport.js';
import type { CloseReason, Desync } from '../wire/messages.js';
import {
  checkRules,
  DEFAULT_LEAVE_AFTER,
  DEFAULT_TIMEOUT,
  MAX_HZ,
  MAX_LEAVE_AFTER,
  MAX_TIMEOUT,
  MIN_TIMEOUT,
  type Rules,
} from '../wire/rules.js';

/** Options of a `LockstepServer`. Times are in milliseconds. Listeners run at the end of `update()`. */
export interface LockstepServerOptions {
  /** The number of seats, from 1 to 64. */
  players: number;
  /** The bytes in one player's input. `players × inputSize` may be at most 1024. */
  inputSize: number;
  /** Ticks per second, a whole number up to 240. Default 15. */
  hz?: number;
  /** The match starts once this many players are connected; others may join late. Default `players`. */
  minPlayers?: number;
  /** Up to 1024. Default 16. */
  maxSpectators?: number;
  /** A saved state that every client loads first, to share a map or a seed. Default: each starts as it is. */
  initialState?: Uint8Array;
  /** The time between snapshots, from 1000 to 60,000. Default 10,000. */
  snapshotInterval?: number;
  /** The most bytes in a saved state, up to 16 MiB. Default 1 MiB. */
  maxSnapshotSize?: number;
  /** A connection is closed once it is this long silent, or behind in reading. From 1000 (2000 at 1 Hz) to 120,000. Default 10,000. */
  timeout?: number;
  /** How long a seat waits for a player who lost the connection, up to a day. Default 30,000. */
  leaveAfter?: number;
  /** Default `globalClock`. */
  source?: TimeSource;
  /** Gets a replay in chunks, which joined together are the file. `dispose()` writes the last. */
  record?: (chunk: Uint8Array) => void;
  /** A player took a seat. `transport` is the one given to `accept`, and so tells who it is. */
  onJoin?: (player: number, transport: Transport) => void;
  /** A player gave up a seat, was removed, or was gone for `leaveAfter`. */
  onLeave?: (player: number) => void;
  /** A connection closed. `player` is undefined if it had no seat. */
  onDisconnect?: (player: number | undefined, reason: CloseReason) => void;
  /** Players' checksums differ. A player is named once, and then no longer compared. */
  onDesync?: (desync: Desync) => void;
  /** Gets the errors that `record` and the listeners throw. Without it they are rethrown. */
  onError?: (error: unknown) => void;
}

const LISTENERS = ['record', 'onJoin', 'onLeave', 'onDisconnect', 'onDesync', 'onError'] as const;
const KEYS = [
  'players',
  'inputSize',
  'hz',
  'minPlayers',
  'maxSpectators',
  'initialState',
  'snapshotInterval',
  'maxSnapshotSize',
  'timeout',
  'leaveAfter',
  'source',
] as const;

/** The options, checked and with defaults filled in. */
export interface ServerSettings
  extends Pick<LockstepServerOptions, (typeof LISTENERS)[number] | 'initialState'> {
  readonly rules: Rules;
  readonly minPlayers: number;
  readonly maxSpectators: number;
  readonly source: TimeSource;
}

export function checkServerOptions(options: LockstepServerOptions): ServerSettings {
  checkCallbacks(checkOptions(options, [...KEYS, ...LISTENERS]), LISTENERS);
  const { players, inputSize, hz = 15, minPlayers = players, maxSpectators = 16, initialState } = options;
  const { snapshotInterval = 10_000, maxSnapshotSize = 2 ** 20, source = globalClock } = options;
  const { timeout = DEFAULT_TIMEOUT, leaveAfter = DEFAULT_LEAVE_AFTER } = options;
  checkBetween('snapshotInterval', snapshotInterval, 1000, 60_000);
  const snapshotTicks = Math.round((snapshotInterval * checkInteger('hz', hz, 1, MAX_HZ)) / 1000);
  // A hidden window answers only when a tick wakes it, so the timeout must span two.
  const minTimeout = Math.max(MIN_TIMEOUT, 2000 / hz);
  const rules = checkRules({
    players,
    inputSize,
    hz,
    snapshotTicks,
    maxSnapshotSize,
    // Clients are told whole milliseconds.
    timeout: Math.ceil(checkBetween('timeout', timeout, minTimeout, MAX_TIMEOUT)),
    leaveAfter: Math.ceil(checkBetween('leaveAfter', leaveAfter, 0, MAX_LEAVE_AFTER)),
  });
  if (initialState !== undefined) {
    checkInteger('initialState.length', checkBytes('initialState', initialState).length, 0, maxSnapshotSize);
  }
  return {
    ...options,
    rules,
    minPlayers: checkInteger('minPlayers', minPlayers, 1, players),
    maxSpectators: checkInteger('maxSpectators', maxSpectators, 0, 1024),
    initialState: initialState && copyOf(initialState),
    source: checkSource(source),
  };
}
