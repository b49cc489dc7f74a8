import { checkBetween, checkInteger, copyOptions } from '../../checks/arguments.js';
import { globalClock } from '../../clock/global-clock.js';
import { checkSource, type TimeSource } from '../../clock/time-source.js';
import { checkBytes, copyOf } from '../bytes.js';
import { checkCallbacks } from '../callback-queue.js';
import type { CloseReason, Desync } from '../protocol/messages.js';
import { checkRoomConfig, DEFAULT_LIMITS, MAX_HZ, type RoomConfig } from '../protocol/room-config.js';
import type { Transport } from '../transport/transport.js';

/** Options of a `LockstepServer`. Times are in milliseconds. Listeners run at the end of `update()`. */
export interface LockstepServerOptions {
  /** The number of seats, from 1 to 64. */
  players: number;
  /** The size of one player's input, in bytes. `players × inputSize` may be at most 1024. */
  inputSize: number;
  /** Ticks per second, a whole number up to 240. Default 15. */
  hz?: number;
  /** The match starts when this many players are connected. Others may join later. Default `players`. */
  minPlayers?: number;
  /** The most spectators at one time, from 0 to 1024. Default 16. */
  maxSpectators?: number;
  /**
   * A saved state that every client loads first, for example to share a map or a seed. Default: each client
   * starts from its own simulation's state.
   */
  initialState?: Uint8Array;
  /** The time between the snapshots that late joiners load, from 1000 to 60,000. Default 10,000. */
  snapshotInterval?: number;
  /**
   * The largest snapshot, in bytes, up to 16 MiB. Default 1 MiB. While the state is larger, the match goes on
   * with no new snapshot. Each player's client reports that once, to its `onError` or else to the console.
   */
  maxSnapshotSize?: number;
  /**
   * A connection is closed when it has been silent for this long, or is this far behind in reading. From 1000
   * (2000 at 1 Hz) to 120,000. Default 10,000.
   */
  timeout?: number;
  /** How long a seat is kept for a player who lost the connection, up to a day. Default 30,000. */
  leaveAfter?: number;
  /** Where the server reads the time. Default `globalClock`. */
  source?: TimeSource;
  /**
   * Receives a replay in chunks. Append them to one file. `dispose()` writes the last chunk. Default: no
   * replay.
   */
  record?: (chunk: Uint8Array) => void;
  /**
   * Called when a player takes a seat. `transport` is the one passed to `accept`, so it identifies the
   * player.
   */
  onJoin?: (player: number, transport: Transport) => void;
  /** Called when a player gives up a seat, is removed, or has been disconnected for `leaveAfter`. */
  onLeave?: (player: number) => void;
  /** Called when a connection closes. `player` is undefined if the connection had no seat. */
  onDisconnect?: (player: number | undefined, reason: CloseReason) => void;
  /**
   * Called when the players' checksums differ. Each desynced player is reported once, and is not compared
   * again until they resume their seat with a new client, or those who disagreed with them have gone.
   */
  onDesync?: (desync: Desync) => void;
  /** Receives the errors that `record` and the listeners throw. Default: rethrow them. */
  onError?: (error: unknown) => void;
}

const LISTENERS = ['record', 'onJoin', 'onLeave', 'onDisconnect', 'onDesync', 'onError'] as const;
const LIMITS = ['minPlayers', 'maxSpectators', 'maxSnapshotSize', 'timeout', 'leaveAfter'] as const;
const OTHERS = ['players', 'inputSize', 'hz', 'initialState', 'snapshotInterval', 'source'] as const;

/** The options after checking, with the defaults filled in. */
export type ServerSettings = LockstepServerOptions &
  RoomConfig &
  Required<Pick<LockstepServerOptions, 'minPlayers' | 'maxSpectators' | 'source'>>;

export function checkServerOptions(given: LockstepServerOptions): ServerSettings {
  const options = copyOptions(given, [...OTHERS, ...LIMITS, ...LISTENERS]);
  checkCallbacks(options, LISTENERS);
  const { players, hz = 15, minPlayers = players, maxSpectators = 16, initialState } = options;
  const { snapshotInterval = 10_000, maxSnapshotSize = 2 ** 20, source = globalClock } = options;
  const { timeout = DEFAULT_LIMITS.timeout, leaveAfter = DEFAULT_LIMITS.leaveAfter } = options;
  checkBetween('snapshotInterval', snapshotInterval, 1000, 60_000);
  const snapshotTicks = Math.round((snapshotInterval * checkInteger('hz', hz, 1, MAX_HZ)) / 1000);
  const config = checkRoomConfig({ ...options, hz, snapshotTicks, maxSnapshotSize, timeout, leaveAfter });
  if (initialState !== undefined) {
    checkInteger('initialState.length', checkBytes('initialState', initialState).length, 0, maxSnapshotSize);
  }
  return {
    ...options,
    ...config,
    minPlayers: checkInteger('minPlayers', minPlayers, 1, players),
    maxSpectators: checkInteger('maxSpectators', maxSpectators, 0, 1024),
    initialState: initialState && copyOf(initialState),
    source: checkSource(source),
  };
}
