// A replay is a header followed by records. Nothing is changed after it has been written, so a file that a
// crash cut off is still valid up to the cut. Every later release must be able to read the files of a
// released version.

import { checkInteger, messageOf } from '../../checks/arguments.js';
import { readUint } from '../bytes.js';
import { xxh32 } from '../determinism/checksum.js';
import { areFrames, checkShape, type FrameShape, frameSize } from '../determinism/input-frame.js';
import { pack, unpack } from '../protocol/codec.js';
import type { Desync } from '../protocol/messages.js';
import { MAX_HZ, type RoomConfig } from '../protocol/room-config.js';

const MAGIC = [0x89, 0x54, 0x57, 0x52, 0x45, 0x50, 0x0d, 0x0a];
const REPLAY_VERSION = 1;

/** The fields after `MAGIC`. `rest` starts with the initial state. */
const HEADER = {
  version: 2,
  hz: 1,
  players: 1,
  inputSize: 2,
  hasState: 1,
  stateSize: 4,
  rest: 'rest',
} as const;
const HEADER_SIZE = 19;

/** The next tick's input frame. */
const FRAME_RECORD = 1;
/**
 * An earlier tick's number, and the checksum on which the players agreed for it.
 *
 * A tick with a desync has several of these records. All but the last hold the number of a desynced player in
 * place of the checksum.
 */
const CHECKSUM_RECORD = 2;
/** The checksum that is recorded for a desync with no majority. No game is expected to match it. */
const NO_MAJORITY = 0xffff_ffff;
/**
 * The last record. It holds the seal, which is a hash of the file: XXH32 of the header and then of each
 * record, each seeded with the hash so far.
 */
const END_RECORD = 3;

/** Writes a replay in chunks, and keeps none of it in memory. */
export class ReplayWriter {
  private seal = 0;

  constructor(
    config: RoomConfig,
    state: Uint8Array | undefined,
    private readonly write: (chunk: Uint8Array) => void,
  ) {
    const rest = state ?? new Uint8Array(0);
    const header = {
      ...config,
      version: REPLAY_VERSION,
      hasState: state ? 1 : 0,
      stateSize: rest.length,
      rest,
    };
    this.emit(pack(MAGIC, HEADER, header));
  }

  frame(frame: Uint8Array): void {
    this.emit(pack([FRAME_RECORD], { frame: 'rest' }, { frame }));
  }

  /** Records the result of comparing a tick. The parameters are those of `ComparisonListener`. */
  comparison(tick: number, checksum: number | undefined, desynced: readonly number[]): void {
    if (checksum === undefined && desynced.length === 0) return;
    for (const value of [...desynced, checksum ?? NO_MAJORITY]) {
      this.emit(pack([CHECKSUM_RECORD], { tick: 4, value: 4 }, { tick, value }));
    }
  }

  end(): void {
    this.emit(pack([END_RECORD], { seal: 4 }, { seal: this.seal }));
  }

  private emit(chunk: Uint8Array): void {
    this.seal = xxh32(chunk, this.seal);
    this.write(chunk);
  }
}

export interface ParsedReplay extends FrameShape {
  readonly hz: number;
  readonly state: Uint8Array | undefined;
  readonly bytes: Uint8Array;
  /** The offset in the file of each tick's input frame. */
  readonly frameOffsets: number[];
  /** Each tick's checksum. Undefined if the players did not agree on one. */
  readonly checksums: (number | undefined)[];
  readonly desyncs: readonly Desync[];
  readonly truncated: boolean;
}

/** Throws an `Error` if the file is not a replay, is damaged, or has a newer version. */
export function parseReplay(bytes: Uint8Array): ParsedReplay {
  const header = parseHeader(bytes);
  const sizes: Record<number, number | undefined> = {
    [FRAME_RECORD]: frameSize(header),
    [CHECKSUM_RECORD]: 8,
    [END_RECORD]: 4,
  };
  const frameOffsets: number[] = [];
  const checksums: (number | undefined)[] = [];
  const desynced = new Map<number, number[]>();
  let truncated = true;
  // After a crash, a file system may leave zeros in place of the last bytes that were written.
  let zerosFrom = bytes.length;
  while (bytes[zerosFrom - 1] === 0) zerosFrom--;
  let at = HEADER_SIZE + (header.state?.length ?? 0);
  let seal = xxh32(bytes.subarray(0, at), 0);

  while (at < zerosFrom) {
    const kind = bytes[at];
    const end = at + 1 + (sizes[kind] ?? damaged(`byte ${at} starts no known record`));
    if (end > bytes.length) break;
    const sealed = kind === END_RECORD && readUint(bytes, at + 1, 4) === seal;
    // A record that reaches into the zeros may have lost its end. But inputs are often zero, so an input
    // frame counts if the file ends exactly with it.
    if (end > zerosFrom && !sealed && !(kind === FRAME_RECORD && end === bytes.length)) break;
    if (kind === FRAME_RECORD) {
      if (!areFrames(header, bytes.subarray(at + 1, end))) damaged(`the frame at byte ${at} is not valid`);
      frameOffsets.push(at + 1);
      checksums.push(undefined);
    } else if (kind === CHECKSUM_RECORD) {
      const tick = readUint(bytes, at + 1, 4);
      if (tick >= checksums.length)
        damaged(`the checksum at byte ${at} is for a tick that has no inputs yet`);
      const player = checksums[tick];
      if (player !== undefined) {
        const players = desynced.get(tick) ?? [];
        if (player >= header.players || players.includes(player))
          damaged(`the desync at byte ${at} is not valid`);
        desynced.set(tick, [...players, player]);
      }
      checksums[tick] = readUint(bytes, at + 5, 4);
    } else {
      if (!sealed) damaged('its contents do not match the hash (seal) at its end');
      if (end < zerosFrom) damaged(`it goes on after its end at byte ${end}`);
      truncated = false;
    }
    seal = xxh32(bytes.subarray(at, end), seal);
    at = end;
  }
  const desyncs = [...desynced].map(([tick, players]) =>
    Object.freeze({ tick, players: Object.freeze(players) }),
  );
  return { ...header, bytes, frameOffsets, checksums, desyncs: Object.freeze(desyncs), truncated };
}

function parseHeader(bytes: Uint8Array): Pick<ParsedReplay, keyof FrameShape | 'hz' | 'state'> {
  if (MAGIC.some((byte, at) => bytes[at] !== byte)) throw new Error('This is not a tickwright replay');
  const version = readUint(bytes, MAGIC.length, HEADER.version);
  if (version > REPLAY_VERSION) {
    const known = `this tickwright reads up to ${REPLAY_VERSION}`;
    throw new Error(`This replay has format version ${version}, and ${known}; upgrade it`);
  }
  const header = unpack(bytes, MAGIC.length, HEADER);
  if (!header || header.rest.length < header.stateSize) {
    throw new Error('This replay is cut off before its first tick');
  }
  try {
    checkInteger('version', version, 1);
    checkInteger('hasState', header.hasState, header.stateSize > 0 ? 1 : 0, 1);
    const state = header.hasState ? header.rest.subarray(0, header.stateSize) : undefined;
    return { ...checkShape(header), hz: checkInteger('hz', header.hz, 1, MAX_HZ), state };
  } catch (error) {
    return damaged(messageOf(error));
  }
}

function damaged(how: string): never {
  throw new Error(`This replay is damaged: ${how}`);
}
