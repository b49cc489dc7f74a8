// A replay is a header and then records, each written once and never revisited, so that a file which a crash
// cut short is still good up to the cut. Files of a released version must stay readable for good.

export const MAGIC = [0x89, 0x54, 0x57, 0x52, 0x45, 0x50, 0x0d, 0x0a];
export const REPLAY_VERSION = 1;

/** The header's fields, as offset and size. The first state follows them. */
export const HEADER = {
  version: [8, 2],
  hz: [10, 1],
  players: [11, 1],
  inputSize: [12, 2],
  hasState: [14, 1],
  stateSize: [15, 4],
} as const;
export const HEADER_SIZE = 19;

/** The next tick's frame. */
export const FRAME_RECORD = 1;
/** An earlier tick's number, and the checksum on which the players agreed for it. */
export const CHECKSUM_RECORD = 2;
/** The seal: XXH32 of the header and then of each record, each seeded with the hash so far. */
export const END_RECORD = 3;
