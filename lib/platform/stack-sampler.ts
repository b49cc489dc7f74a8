// What the two ways of sampling the call stack have in common. Both sample all the time, and hand over their samples
// only when they are asked. Times are in milliseconds.

/** Chromium allows no less. In Node, less would cost a loop that is mostly idle too much CPU time. */
export const SAMPLE_INTERVAL = 10;

/** A function. The line and the column count from 1, and are 0 if they are unknown. Native code has no URL. */
export interface Call {
  readonly name: string;
  readonly url: string;
  readonly line: number;
  readonly column: number;
}

export interface StackSample {
  readonly time: number;
  /** Outermost call first. Empty if no script was running. Undefined in a garbage collection, which hides the stack. */
  readStack(): readonly Call[] | undefined;
}

/** Gets the samples that were taken since its last call and up to `end`, oldest first. */
export type OnSamples = (samples: readonly StackSample[], end: number) => void;

export interface StackSampler {
  /** If true, `collect` delivers before it returns, and must be called now and then to free the samples' memory. */
  readonly isSynchronous: boolean;
  /** Asks for the samples so far. The sampling goes on. */
  collect(): void;
  /** Resolves when the last samples have been delivered. It never rejects. Call it only once. */
  stop(): Promise<void>;
}

/**
 * Starts sampling, with times on the clock `now`. Samples from before `neededFrom()` may be left out. Throws an error
 * that says why if sampling is not possible.
 */
export type StartSampler = (
  now: () => number,
  onSamples: OnSamples,
  neededFrom: () => number,
) => StackSampler;
