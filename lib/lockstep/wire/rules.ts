// The settings of a room, which its clients are told, and the limits that both sides derive from them.
import { checkInteger } from '../../checks/arguments.js';
import { checkShape, type FrameShape } from '../determinism/frame.js';

/** The longest message to the server. It is small, so that a socket can refuse more before buffering it. */
export const MAX_MESSAGE_SIZE = 4096;
/** Every part of an upload but the last is this long, which leaves room for a host's own framing. */
export const UPLOAD_PART_SIZE = 4000;
export const TOKEN_SIZE = 16;
export const DEFAULT_TIMEOUT = 10_000;
export const DEFAULT_LEAVE_AFTER = 30_000;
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
    timeout: checkInteger('timeout', rules.timeout, 1000, 120_000),
    leaveAfter: checkInteger('leaveAfter', rules.leaveAfter, 0, 86_400_000),
  };
}

/** How many ticks past the room's an input may be meant for, and so how many may be waiting. */
export function maxLead({ hz }: Rules): number {
  return 2 * hz + MAX_INPUT_DELAY;
}

/** How many ticks a room keeps: enough to bridge a minute without a majority, and two failed uploads. */
export function historyTicks({ hz, snapshotTicks }: Rules): number {
  return 60 * hz + 3 * snapshotTicks;
}
