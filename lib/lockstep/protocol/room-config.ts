// The settings that a room sends to its clients, and the limits that both sides compute from them.
import { checkBetween, checkInteger } from '../../checks/arguments.js';
import { checkShape, type FrameShape } from '../determinism/input-frame.js';

/**
 * The longest message to the server, in bytes. It is small, so that a socket can refuse a longer one without
 * buffering it.
 */
export const MAX_MESSAGE_SIZE = 4096;
/**
 * The bytes in each part of an upload but the last. This leaves space for a host, such as Colyseus, to add a
 * header.
 */
export const UPLOAD_PART_SIZE = 4000;
/**
 * The speed of an upload, in bytes per millisecond. It is low, so that inputs do not queue behind a snapshot.
 */
export const UPLOAD_RATE = 250;
export const TOKEN_SIZE = 16;
export const DEFAULT_LIMITS = { timeout: 10_000, leaveAfter: 30_000 };
export const MAX_HZ = 240;
export const MAX_INPUT_DELAY = 30;

/** The settings in a welcome. `LockstepServerOptions` describes them. */
export interface RoomConfig extends FrameShape {
  readonly hz: number;
  /** The ticks between snapshots. */
  readonly snapshotTicks: number;
  readonly maxSnapshotSize: number;
  readonly timeout: number;
  readonly leaveAfter: number;
}

export function checkRoomConfig(config: RoomConfig): RoomConfig {
  const hz = checkInteger('hz', config.hz, 1, MAX_HZ);
  // A hidden window answers only when a tick wakes it, so the timeout must be at least two ticks long.
  const minTimeout = Math.max(1000, 2000 / hz);
  return {
    ...checkShape(config),
    hz,
    snapshotTicks: checkInteger('snapshotTicks', config.snapshotTicks, 1, 60 * MAX_HZ),
    maxSnapshotSize: checkInteger('maxSnapshotSize', config.maxSnapshotSize, 1, 2 ** 24),
    // The welcome carries whole milliseconds.
    timeout: Math.ceil(checkBetween('timeout', config.timeout, minTimeout, 120_000)),
    leaveAfter: Math.ceil(checkBetween('leaveAfter', config.leaveAfter, 0, 86_400_000)),
  };
}

/** How many ticks ahead of the room an input may be. This is also the most inputs that a seat may queue. */
export function maxInputLead({ hz }: RoomConfig): number {
  return 2 * hz + MAX_INPUT_DELAY;
}

/**
 * How many input frames a room keeps: enough for a minute with no majority, plus two failed uploads. Large
 * snapshots need more than the minute, because a snapshot must stay usable until the next has arrived, which
 * is two upload times after its own tick.
 */
export function historyTicks({ hz, snapshotTicks, maxSnapshotSize }: RoomConfig): number {
  const uploadSeconds = Math.ceil(maxSnapshotSize / UPLOAD_RATE / 1000);
  return Math.max(60, 3 * uploadSeconds) * hz + 3 * snapshotTicks;
}
