import { sum } from '../base/lists.js';
import type { Call, StackSample } from '../platform/stack-sampler.js';
import type { Sample } from '../profile/samples.js';
import { durationOf, type Interval } from '../profile/span-ring.js';

/** A shorter time outside the frame's waits, in milliseconds, is only the library's own code. */
const MIN_PIECE = 1;

/**
 * Notes which times were hitches, and keeps the samples that fall inside them. It reads no clock. Time is divided
 * into phases: a frame's work, or the time between two frames. A phase that ends over `after` ms late is a hitch.
 */
export class HitchFinder {
  /** The hitches whose samples have not come yet, oldest first. */
  #hitches: Hitch[] = [];
  /** The samples of the current phase, which may still become a hitch. */
  #held: StackSample[] = [];
  /** The finished parts of the current phase. A blocking wait for a frame is left out, and so divides a phase. */
  readonly #pieces: Hitch[] = [];
  /** When the current piece began. `Infinity` during such a wait, and while no frame is expected. */
  #start = Infinity;
  #due = Infinity;
  #betweenFrames = false;

  constructor(private readonly after: number) {}

  /** When the latest hitch ended, or undefined if no hitch is waiting for its samples. */
  get lastHitchEnd(): number | undefined {
    return this.#hitches.at(-1)?.end;
  }

  /** No sample from before this time can belong to a hitch. */
  get neededFrom(): number {
    return (this.#hitches[0] ?? this.#pieces[0])?.start ?? this.#start;
  }

  /** Ends a phase and begins the next, which is late from `due` on. With `Infinity`, no phase begins. */
  nextPhase(time: number, due: number, betweenFrames: boolean): void {
    if (time - this.#due > this.after) this.#noteHitch(time);
    else if (this.#pieces.length > 0) this.#pieces.length = 0;
    this.#due = due;
    this.#betweenFrames = betweenFrames;
    this.resume(time);
  }

  /** Leaves out the time from `time` until `resume`. */
  pause(time: number): void {
    // Between frames, a piece that is too short to be a hitch by itself is not why the next frame came late.
    if (time - this.#start > (this.#betweenFrames ? this.after : MIN_PIECE))
      this.#pieces.push({ start: this.#start, end: time, betweenFrames: this.#betweenFrames });
    this.#start = Infinity;
  }

  resume(time: number): void {
    this.#start = this.#due === Infinity ? Infinity : time;
  }

  /** Takes the next samples, which reach up to `end`. Returns the samples of the hitches that have ended by then. */
  addSamples(samples: readonly StackSample[], end: number): Sample[] {
    // A phase may never end, so one that is already late does not hold its samples back.
    if (end - this.#due > this.after) {
      const start = this.#start;
      this.#noteHitch(end);
      this.#start = Math.max(start, end);
    }
    const all = this.#held.concat(samples);
    const ended = this.#hitches.filter((hitch) => hitch.end <= end);
    this.#hitches = this.#hitches.filter((hitch) => hitch.end > end);
    this.#held = all.filter(({ time }) => time >= this.neededFrom);
    return ended.flatMap((hitch) => samplesIn(hitch, all, this.after));
  }

  #noteHitch(time: number): void {
    this.pause(time);
    for (const piece of this.#pieces.splice(0)) this.#hitches.push(piece);
  }
}

/**
 * The runtime goes on sampling through a blocking call. So if it took no sample for this many milliseconds, the whole
 * process was stopped or suspended, and that time belongs to no function.
 */
const MAX_SILENCE = 250;
/** A longer hitch keeps only this many samples, evenly spread. */
const MAX_SAMPLES = 1000;

/** A part of a frame that took too long. */
interface Hitch extends Interval {
  /** Whether it lies between the work of two frames. */
  readonly betweenFrames: boolean;
}

/** Returns the program's call stacks during a hitch. A sample stands for the time until the next one. */
export function samplesIn(hitch: Hitch, all: readonly StackSample[], after: number): Sample[] {
  const inside = all.filter(({ time }) => time >= hitch.start && time < hitch.end);
  const stride = Math.ceil(inside.length / MAX_SAMPLES);
  const stretches: Sample[][] = [];
  let stack: readonly Call[] | undefined;
  let start = inside[0]?.time - hitch.start > MAX_SILENCE ? inside[0].time : hitch.start;
  let lastEnd = NaN;
  for (let at = 0; at < inside.length; at += stride) {
    const end = inside[at + stride]?.time ?? hitch.end;
    // A garbage collection counts toward the calls that it interrupted. At the start, the next sample shows them.
    stack = inside[at].readStack() ?? stack;
    if (end - inside[at].time > MAX_SILENCE * stride) stack = undefined;
    else if (stack === undefined) continue;
    if (stack !== undefined && stack.length > 0) {
      if (start !== lastEnd) stretches.push([]);
      stretches[stretches.length - 1].push({ start, end, stack: programCalls(stack) });
      lastEnd = end;
    }
    start = end;
  }
  // Short callbacks run in any long pause between frames, and are not its cause. Half allows for the sampling error.
  return stretches
    .filter((stretch) => !hitch.betweenFrames || sum(stretch.map(durationOf)) > after / 2)
    .flatMap((stretch) => stretch.filter((sample) => sample.stack.length > 0));
}

/** The folder of the library's files, unless this is a bundle that happens to lie in a folder called `hitches`. */
const FOLDER = /^(.*\/)hitches\/[\w.-]+(\?.*)?$/.exec(import.meta.url ?? '')?.[1];
const INSTALLED = /\/tickwright(@[^/]+)?\/dist\/(modules\/)?$/;
const MAIN_FILE = 'tickwright-main.js';
const RUNTIME_INTERNALS = /^node:(internal|electron)/;

/**
 * Keeps the functions that the programmer knows: those of the program, its packages and Node's public modules. In a
 * bundle, the library's functions cannot be told from the program's, and stay.
 */
function programCalls(stack: readonly Call[]): Call[] {
  const isSeparate =
    FOLDER !== undefined &&
    (INSTALLED.test(FOLDER) || stack.some(({ url }) => url.startsWith(FOLDER + MAIN_FILE)));
  const isLibrary = (url: string): boolean => isSeparate && url.startsWith(FOLDER);
  return stack
    .filter(({ url }) => url !== '' && !RUNTIME_INTERNALS.test(url) && !isLibrary(url))
    .map((call) => (call.name === '' ? { ...call, name: '(anonymous)' } : call));
}
