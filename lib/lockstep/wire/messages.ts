// The whole protocol. Order is part of the format, in the tables and in the list of reasons. So that any two
// versions can refuse each other, the first two bytes of `hello` and all of `bye` never change.
import { Codec, type MessageOf } from './codec.js';

export const PROTOCOL_VERSION = 1;

/** Take a free seat, or the one that has this token already. */
export const JOIN = 0;
/** Take only the seat that has this token. */
export const RESUME = 1;
export const SPECTATE = 2;
/** Stands for a spectator where a seat's number goes. */
export const NO_SEAT = 255;

const TO_SERVER = {
  /** `have` is how many ticks the client holds already. */
  hello: { version: 1, role: 1, have: 4, token: 'rest' },
  /** It names no seat: a connection can only speak for its own. */
  input: { tick: 4, data: 'rest' },
  /** How many ticks have been read, and the checksums of confirmed ticks from `firstTick` on. */
  ping: { received: 4, firstTick: 4, checksums: 'rest' },
  /** Describes the state after `ticks` ticks. */
  vouch: { ticks: 4, size: 4, digest: 'rest' },
  /** The next part of the state that was asked for. An empty part declines. */
  upload: { part: 'rest' },
  leave: {},
} as const;

const TO_CLIENT = {
  bye: { reason: 1 },
  /** Frames follow from tick `from`, for which `state` is the snapshot if `hasState`. The room is at `live`. */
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
  /** The next ticks. Before the start it comes empty, to prompt a ping. */
  frames: { frames: 'rest' },
  /** The room's time when the ping came, in ticks and 65536ths of one. 0 before the start. */
  pong: { ticks: 4, fraction: 2 },
  /** Asks for the state that was vouched for. */
  fetch: { ticks: 4 },
  desync: { tick: 4, players: 'rest' },
} as const;

export type ClientMessage = MessageOf<typeof TO_SERVER>;
export type ServerMessage = MessageOf<typeof TO_CLIENT>;
export type Message<Type> = Extract<ClientMessage | ServerMessage, { type: Type }>;

export const toServer = /* @__PURE__ */ new Codec(TO_SERVER);
export const toClient = /* @__PURE__ */ new Codec(TO_CLIENT);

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

/** Why a connection or a client closed. Later releases may add reasons. */
export type CloseReason = (typeof CLOSE_REASONS)[number];

/** Players' states have come apart. */
export interface Desync {
  /** The first tick whose step gave them different checksums. */
  readonly tick: number;
  /** Those who differ from the majority or, if there is none, all who were compared. */
  readonly players: readonly number[];
}
