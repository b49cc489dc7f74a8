// Every message of the protocol. The order of the tables and of the close reasons is part of the format. The
// first two bytes of `hello` and all of `bye` never change, so that any two versions can refuse each other.
import { Codec, type MessageOf } from './codec.js';

export const PROTOCOL_VERSION = 1;

/** A role in `hello`: take the seat that already has this token, or else a free seat. */
export const JOIN = 0;
/** A role in `hello`: take the seat that has this token, and no other. */
export const RESUME = 1;
/** A role in `hello`: watch without a seat. */
export const SPECTATE = 2;
/** The `player` in a spectator's welcome. */
export const NO_SEAT = 255;

const TO_SERVER = {
  /** `have` is how many ticks the client holds already. */
  hello: { version: 1, role: 1, have: 4, token: 'rest' },
  /** An input has no seat number, so a connection cannot send input for another player. */
  input: { tick: 4, data: 'rest' },
  /** How many ticks the client has read, and the checksums of its confirmed ticks from `firstTick` on. */
  ping: { received: 4, firstTick: 4, checksums: 'rest' },
  /** The size and SHA-256 digest of the player's state after `ticks` ticks. */
  vouch: { ticks: 4, size: 4, digest: 'rest' },
  /** The next part of the state that `fetch` asked for. An empty part declines the request. */
  upload: { part: 'rest' },
  leave: {},
} as const;

const TO_CLIENT = {
  bye: { reason: 1 },
  /**
   * The room is at tick `live`. Input frames follow from tick `from`. If `hasState` is 1, `state` is the
   * snapshot at `from`.
   */
  welcome: {
    match: 4,
    player: 1,
    hz: 1,
    players: 1,
    inputSize: 2,
    snapshotTicks: 2,
    maxSnapshotSize: 4,
    timeout: 4,
    leaveAfter: 4,
    live: 4,
    from: 4,
    hasState: 1,
    state: 'rest',
  },
  /**
   * The input frames of the next ticks. It is sent empty before the match starts and while it is paused.
   * That tells the client to wait, and makes it ping.
   */
  frames: { frames: 'rest' },
  /**
   * The room's time when the ping arrived, in ticks and 65536ths of a tick. It is 0 while the room makes no ticks.
   */
  pong: { ticks: 4, fraction: 2 },
  /** Asks the client to upload the state that its `vouch` described. */
  fetch: { ticks: 4 },
  desync: { tick: 4, players: 'rest' },
} as const;

export type ClientMessage = MessageOf<typeof TO_SERVER>;
export type ServerMessage = MessageOf<typeof TO_CLIENT>;
export type Message<Type> = Extract<ClientMessage | ServerMessage, { type: Type }>;

export const toServer = /* @__PURE__ */ new Codec(TO_SERVER);
export const toClient = /* @__PURE__ */ new Codec(TO_CLIENT);

/** A reason's index is its code in `bye`. */
export const CLOSE_REASONS = [
  'version',
  'ended',
  'left',
  'removed',
  'replaced',
  'full',
  'bad-token',
  'no-snapshot',
  'malformed',
  'oversized',
  'far-future',
  'flood',
  'bad-snapshot',
  'slow-reader',
  'timeout',
  'disconnected',
  'error',
] as const;

/**
 * Why a connection or a client closed. docs/reference/lockstep-formats.md explains each. Releases may add more.
 * @useDeclaredType
 */
export type CloseReason = (typeof CLOSE_REASONS)[number];

/** A report that the players' states are no longer the same. */
export interface Desync {
  /** The first tick after which their checksums differed. */
  readonly tick: number;
  /** The players who differ from the majority. If there is no majority, all players who were compared. */
  readonly players: readonly number[];
  /**
   * Only in a client's `onDesync`: a copy of what that client's `save()` returned after `tick`. Undefined if
   * the client did not run the tick, or no longer keeps its state.
   */
  readonly state?: Uint8Array;
}
