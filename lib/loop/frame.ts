/**
 * One frame, as a `FrameLimiter` returns it and as the listeners of a `GameLoop` get it. Times are in milliseconds,
 * on the time base of whatever makes the frames: the source's when they are waited for, `performance.now()` on
 * animation frames, and the caller's under `poll` and `tick`.
 */
export interface Frame {
  /** Counts from 0. */
  readonly index: number;
  /** When the frame should start or, under `pace: 'end'`, when its result should leave. */
  readonly deadline: number;
  /** When the frame began. */
  readonly time: number;
  /**
   * The moment that the frame shows. That is `deadline` if the frame was on time or under `pace: 'end'`, and otherwise
   * `time`. It never goes back.
   */
  readonly timestamp: number;
  /**
   * How far the game moves in this frame. It is 0 in the first. For a limiter it is the distance between two frames'
   * `time`, or under `pace: 'end'` their `deadline`. For a loop it is the distance between their `timestamp`, smoothed
   * and without `dropped`.
   */
  readonly delta: number;
  /** How much later than planned the frame began. */
  readonly late: number;
  /** How many deadlines have passed with no frame since the last one, apart from those that the swap interval leaves out. */
  readonly missed: number;
  /** Time that `loop.clock` loses in this frame: to a hitch or a gap and, from `onFrameEnd` on, to overload. It is 0 for a limiter. */
  readonly dropped: number;
  /** How long the frame's work took, with any steps that ran since the last frame. It is 0 until a loop's `onFrameEnd`, or a limiter's `endFrame`. */
  readonly work: number;
}

/** A frame as the limiter and the loop see it. They fill it in as the frame goes on. */
export type FrameRecord = { -readonly [Field in keyof Frame]: Frame[Field] };

/** The limiter then numbers the frame. A frame that began early has a `late` of 0. */
export function newFrame(
  deadline: number,
  time: number,
  timestamp: number,
  delta: number,
  late: number,
  missed: number,
): FrameRecord {
  return { index: 0, deadline, time, timestamp, delta, late: Math.max(late, 0), missed, dropped: 0, work: 0 };
}
