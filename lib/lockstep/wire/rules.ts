// The settings of a room, which its clients are told, and the limits that both sides derive from them.
import { checkInteger } from '../../checks/arguments.js';
import { checkShape, type FrameShape } from '../determinism/frame.js';

/** The longest message to the server. It is small, so that a socket can refuse more before buffering it. */
export const MAX_MESSAGE_SIZE = 4096;
/** Every part of an upload but the last is this long, which leaves room for a host's own framing. */
export const UPLOAD_PART_SIZE = 4000;
/** Bytes a millisecond at which a player uploads: slow enough that inputs do not queue behind a snapshot. */
export const UPLOAD_RATE = 250;
export const TOKEN_SIZE = 16;
export const DEFAULT_TIMEOUT = 10_000;
export const DEFAULT_LEAVE_AFTER = 30_000;
export const MIN_TIMEOUT = 1000;
export const MAX_TIMEOUT = 120_000;
export const MAX_LEAVE_AFTER = 86_400_000;
export const MAX_HZ = 240;
export const MAX_INPUT_DELAY = 30;

export interface Rules extends FrameShape {
  readonly hz: number;
  readonly snapshotTicks: number;
  readonly maxSnapshotSize: number;
  readonly timeout: number;
  readonly leaveAfter: number;
}

export function checkRules(rules: Rules): Rules {
  return {
    ...checkShape(rules),
    hz: checkInteger('hz', rules.hz, 1, MAX_HZ),
    snapshotTicks: checkInteger('snapshotTicks', rules.snapshotTicks, 1, 60 * MAX_HZ),
    maxSnapshotSize: checkInteger('maxSnapshotSize', rules.maxSnapshotSize, 1, 2 ** 24),
    timeout: checkInteger('timeout', rules.timeout, MIN_TIMEOUT, MAX_TIMEOUT),
    leaveAfter: checkInteger('leaveAfter', rules.leaveAfter, 0, MAX_LEAVE_AFTER),
  };
}

/** How many ticks past the room's an input may be meant for, and so how many may be waiting. */
export function maxLead({ hz }: Rules): number {
  return 2 * hz + MAX_INPUT_DELAY;
}

/**
 * How many ticks a room keeps: enough to bridge a minute without a majority, and two failed uploads. A snapshot
 * must serve until the next is in, which is two uploads after its own tick, so large ones need more.
 */
export function historyTicks({ hz, snapshotTicks, maxSnapshotSize }: Rules): number {
  const uploadSeconds = Math.ceil(maxSnapshotSize / UPLOAD_RATE / 1000);
  return Math.max(60, 3 * uploadSeconds) * hz + 3 * snapshotTicks;
}
