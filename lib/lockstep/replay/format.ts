// A replay is a header followed by records. Nothing is changed after it has been written, so a file that a
// crash cut off is still valid up to the cut. Every later release must be able to read the files of a
// released version.

import { checkInteger, messageOf } from '../../checks/arguments.js';
import { readUint, writeUint } from '../bytes.js';
import { xxh32 } from '../determinism/checksum.js';
import { areFrames, checkShape, type FrameShape, frameSize } from '../determinism/input-frame.js';
import type { Desync } from '../protocol/messages.js';
import { MAX_HZ, type RoomConfig } from '../protocol/room-config.js';

const MAGIC = [0x89, 0x54, 0x57, 0x52, 0x45, 0x50, 0x0d, 0x0a];
const REPLAY_VERSION = 1;

/** The offset and size of each field of the header. The initial state follows the header. */
const HEADER = {
  version: [8, 2],
  hz: [10, 1],
  players: [11, 1],
  inputSize: [12, 2],
  hasState: [14, 1],
  stateSize: [15, 4],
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
  readonly #write: (chunk: Uint8Array) => void;
  #seal = 0;

  constructor(config: RoomConfig, state: Uint8Array | undefined, write: (chunk: Uint8Array) => void) {
    this.#write = write;
    const values = {
      ...config,
      version: REPLAY_VERSION,
      hasState: state ? 1 : 0,
      stateSize: state?.length ?? 0,
    };
    const header = new Uint8Array(HEADER_SIZE + values.stateSize);
    header.set(MAGIC);
    for (const [name, [at, size]] of Object.entries(HEADER)) {
      writeUint(header, at, size, values[name as keyof typeof HEADER]);
    }
    header.set(state ?? [], HEADER_SIZE);
    this.#emit(header);
  }

  frame(frame: Uint8Array): void {
    const record = new Uint8Array(1 + frame.length);
    record[0] = FRAME_RECORD;
    record.set(frame, 1);
    this.#emit(record);
  }

  /** Records the result of comparing a tick. The parameters are those of `ComparisonListener`. */
  comparison(tick: number, checksum: number | undefined, desynced: readonly number[]): void {
    if (checksum === undefined && desynced.length === 0) return;
    for (const player of desynced) this.#emitWords(CHECKSUM_RECORD, [tick, player]);
    this.#emitWords(CHECKSUM_RECORD, [tick, checksum ?? NO_MAJORITY]);
  }

  end(): void {
    this.#emitWords(END_RECORD, [this.#seal]);
  }

  #emitWords(kind: number, words: number[]): void {
    const record = new Uint8Array(1 + 4 * words.length);
    record[0] = kind;
    for (const [index, word] of words.entries()) writeUint(record, 1 + 4 * index, 4, word);
    this.#emit(record);
  }

  #emit(chunk: Uint8Array): void {
    this.#seal = xxh32(chunk, this.#seal);
    this.#write(chunk);
  }
}

interface Header extends FrameShape {
  readonly hz: number;
  readonly state: Uint8Array | undefined;
}

export interface ParsedReplay extends Header {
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
  const result = (truncated: boolean): ParsedReplay => {
    const desyncs = [...desynced].map(([tick, players]) =>
      Object.freeze({ tick, players: Object.freeze(players) }),
    );
    return { ...header, frameOffsets, checksums, desyncs: Object.freeze(desyncs), truncated };
  };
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
      return result(false);
    }
    seal = xxh32(bytes.subarray(at, end), seal);
    at = end;
  }
  return result(true);
}

function parseHeader(bytes: Uint8Array): Header {
  const field = (name: keyof typeof HEADER): number => readUint(bytes, HEADER[name][0], HEADER[name][1]);
  if (MAGIC.some((byte, at) => bytes[at] !== byte)) throw new Error('This is not a tickwright replay');
  if (field('version') > REPLAY_VERSION) {
    throw new Error(
      `This replay has format version ${field('version')}, and this tickwright reads up to ${REPLAY_VERSION}; upgrade it`,
    );
  }
  const end = HEADER_SIZE + field('stateSize');
  if (bytes.length < end) throw new Error('This replay is cut off before its first tick');
  try {
    checkInteger('version', field('version'), 1);
    const hasState = checkInteger('hasState', field('hasState'), end > HEADER_SIZE ? 1 : 0, 1) === 1;
    return {
      ...checkShape({ players: field('players'), inputSize: field('inputSize') }),
      hz: checkInteger('hz', field('hz'), 1, MAX_HZ),
      state: hasState ? bytes.subarray(HEADER_SIZE, end) : undefined,
    };
  } catch (error) {
    return damaged(messageOf(error));
  }
}

function damaged(how: string): never {
  throw new Error(`This replay is damaged: ${how}`);
}
