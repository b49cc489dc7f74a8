import { CompensatedSum } from '../clock/compensated-sum.js';
import { EntryPool } from '../wheel/pool.js';
import { type ErrorHandler, ErrorSink } from './error-sink.js';
import type { ClockNode, Payload } from './node.js';
import { Roster } from './roster.js';
import { ZeroDelays } from './zero-delays.js';

/** What all the clocks of one tree share. */
export class Tree {
  readonly pool = new EntryPool<Payload>();
  readonly errors: ErrorSink;
  readonly zeroDelays = new ZeroDelays();
  /** What shows a clock's time elsewhere, such as a tween. Runs after each advance, step and rewind. */
  readonly followers = new Roster();
  /** The `onAdvance` listeners. */
  readonly listeners = new Roster();
  /** Run, and then forgotten, when the timers of this advance or step have fired. */
  readonly afterFiring: (() => void)[] = [];

  /** The sum of all advances. */
  readonly total = new CompensatedSum(0);
  /** The time from which the root derives its own: `total`, or during a callback the moment it was due. */
  time = 0;
  /** How far `time` has moved in the latest advance. */
  moved = 0;
  /** Rises whenever any clock's time changes, so that clocks can cache theirs. */
  version = 0;
  /** Counts advances. */
  epoch = 0;
  /** How far clocks were stepped since the latest advance, and before it. The latter is part of their `delta`. */
  steppedSince: Map<ClockNode, number> | undefined = undefined;
  steppedBefore: Map<ClockNode, number> | undefined = undefined;

  /** True from the start of an advance to the end of its listeners. */
  advancing = false;
  /** True while timers fire. */
  firing = false;
  /** True while time is on the move: timers, undos and followers are running. */
  locked = false;

  constructor(onError?: ErrorHandler) {
    this.errors = new ErrorSink(onError);
  }
}
