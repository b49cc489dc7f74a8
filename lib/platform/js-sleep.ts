// Carries out waits without the addon. All times are in milliseconds.
import { attempt } from '../checks/error-collector.js';
import type { Alarm, SleepPlatform } from './platform.js';
import { Stage, Wait } from './wait.js';

/** The shortest nap. A shorter one would use more CPU time than a spin of the same length. */
const MIN_NAP = 0.03;
/** A longer nap is taken half at a time, because macOS may end a sleep late by a share of its length. */
const MAX_NAP = 2;
/** A nap that has to block the event loop is cut into pieces of this length, and I/O gets a turn after each. */
const NAP_PIECE = 0.25;
/** After this many equal readings the clock counts as standing still, and a spin on it might never end. */
const MAX_STILL_READS = 100_000;

/** Calls one function from the event loop, at most once in each turn of the loop. */
export interface EventLoopTimer {
  /** Delays are rounded down to a multiple of this, but to no less. 0 if they are not rounded. */
  readonly step: number;
  /** Expires at about `time`, in place of any earlier setting. `ref` says whether that keeps the process alive. */
  set(time: number, ref: boolean): void;
  /** Expires as soon as I/O and timers have had a turn. */
  soon(): void;
  cancel(): void;
}

/** The clock and the timers of a runtime. */
export interface Timers {
  readonly now: () => number;
  /** Blocks the thread until about `time`. Undefined where a thread may not block. */
  readonly sleep: ((time: number) => void) | undefined;
  readonly startTimer: (expire: () => void) => EventLoopTimer;
  /** Reads the clock until it reaches `time`, and returns the last reading. Only a simulation needs its own. */
  readonly spin?: (time: number) => number;
}

/** The part of a `SleepPlatform` that carries out waits. */
export function jsSleeps(
  timers: Timers,
  blockingWait: Float64Array = new Float64Array(Wait.Length),
  alarmWait: Float64Array = new Float64Array(Wait.Length),
): Omit<SleepPlatform, 'timer' | 'now'> {
  const { now, sleep } = timers;
  const block =
    sleep &&
    ((): void => {
      const deadline = blockingWait[Wait.Deadline];
      for (let time = now(); ; time = now()) {
        const until = nextSleep(blockingWait, time, 0);
        if (until === undefined && spin(timers, blockingWait, time) >= deadline) return;
        sleep(until ?? deadline);
      }
    });
  return {
    blockingWait,
    alarmWait,
    block,
    finishesSpins: false,
    startAlarm: (ring) => startAlarm(timers, alarmWait, ring),
  };
}

/**
 * The timers of a runtime. `later` takes a task, and returns a function that queues it unless it is queued already. A timeout
 * expires through such a task. So I/O gets a turn between any two expiries, and a page does not clamp the timeouts to 4 ms.
 */
export function runtimeTimers(
  now: () => number,
  { setTimeout, clearTimeout }: Pick<typeof globalThis, 'setTimeout' | 'clearTimeout'>,
  later: (task: () => void) => () => void,
): Timers {
  const startTimer = (expire: () => void): EventLoopTimer => {
    const soon = later(expire);
    let timeout: NodeJS.Timeout | undefined;
    const set = (time: number, ref: boolean): void => {
      clearTimeout(timeout);
      timeout = setTimeout(soon, Math.max(1, Math.floor(time - now())));
      if (!ref) timeout.unref?.(); // A page's timeout is a number.
    };
    return { step: 1, set, soon, cancel: (): void => clearTimeout(timeout) };
  };
  return { now, sleep: atomicsSleep(now), startTimer };
}

/** A blocking sleep on `Atomics.wait`, or undefined where that is forbidden, as on a page's main thread. */
function atomicsSleep(now: () => number): Timers['sleep'] {
  return attempt(() => {
    const cell = new Int32Array(new SharedArrayBuffer(4));
    Atomics.wait(cell, 0, 1, 0);
    return (time: number): void => void Atomics.wait(cell, 0, 0, time - now());
  });
}

function startAlarm(timers: Timers, wait: Float64Array, ring: () => void): Alarm {
  const { now, sleep } = timers;
  let state: 'off' | 'referenced' | 'unreferenced' = 'off';

  /** Whether the next sleep is a nap that is too short for the event loop's timer, and so has to block the thread. */
  const napBlocks = (): boolean => timer.step > 0 && wait[Wait.Stage] === Stage.Napping;

  const startSleep = (time: number, until: number): void => {
    const ref = state === 'referenced';
    if (!napBlocks()) timer.set(until, ref);
    // A chain of calls to `soon` would keep the process alive.
    else if (time < wait[Wait.HoldFrom] || !ref) timer.set(wait[Wait.HoldFrom], ref);
    else timer.soon();
  };

  const timer = timers.startTimer((): void => {
    if (state === 'off') return;
    const time = now();
    const until = nextSleep(wait, time, timer.step);
    if (until === undefined) end();
    else if (napBlocks() && time >= wait[Wait.HoldFrom]) napOnePiece(time, until);
    else startSleep(time, until);
  });

  const napOnePiece = (time: number, until: number): void => {
    // The last piece may be longer, so that no turn of the event loop comes just before the deadline.
    const last = until - time < 1.5 * NAP_PIECE;
    sleep?.(last ? until : time + NAP_PIECE);
    wait[Wait.Held] += now() - time;
    if (last) end();
    else timer.soon();
  };

  const end = (): void => {
    cancel();
    ring();
  };

  const cancel = (): void => {
    state = 'off';
    timer.cancel();
  };

  return {
    set(ref: boolean): void {
      state = ref ? 'referenced' : 'unreferenced';
      const time = now();
      const until = nextSleep(wait, time, 0);
      if (until !== undefined) startSleep(time, until);
      else if (ref) timer.soon();
      else timer.set(time, false);
    },
    cancel,
    finish(): number {
      const time = now();
      return nextSleep(wait, time, timer.step) === undefined ? spin(timers, wait, time) : time;
    },
  };
}

/**
 * When the next sleep of `wait` should end, or undefined if only the spin is left. `step` is how early the timer may
 * end the long sleep. `Wait::NextSleep` in native/wait.h does the same.
 */
function nextSleep(wait: Float64Array, time: number, step: number): number | undefined {
  if (wait[Wait.Stage] === Stage.LongSleep) {
    if (time < wait[Wait.WakeAt] - MIN_NAP - 2 * step) return wait[Wait.WakeAt];
    wait[Wait.Stage] = Stage.Woken;
    wait[Wait.WokeAt] = time;
  }
  const napUntil = wait[Wait.NapUntil];
  if (napUntil > wait[Wait.WakeAt] && time < napUntil - MIN_NAP) {
    wait[Wait.Stage] = Stage.Napping;
    return napUntil - time > MAX_NAP ? (time + napUntil) / 2 : napUntil;
  }
  return time < wait[Wait.HoldFrom] ? wait[Wait.HoldFrom] : undefined;
}

/** Spins from `time` to the deadline, and returns the last reading. It gives up if the clock stands still. */
function spin(timers: Timers, wait: Float64Array, time: number): number {
  const { now } = timers;
  const deadline = wait[Wait.Deadline];
  if (wait[Wait.Stage] === Stage.Napping) wait[Wait.Stage] = Stage.Napped;
  wait[Wait.SpunAt] = time;
  if (time >= deadline) return time;
  let reading = time;
  for (let read = 0; read < MAX_STILL_READS && reading === time; read++) reading = now();
  if (reading === time) return time;
  wait[Wait.Held] += deadline - time;
  if (timers.spin) return timers.spin(deadline);
  while (reading < deadline) reading = now();
  return reading;
}
