import { type Addon, type AddonModule, Cell } from './addon.js';
import { jsSleeps } from './js-sleep.js';
import { nodeTimers, settle, singleImmediate } from './node-fallback.js';
import type { Alarm, Platform } from './platform.js';
import { LINUX_TIMER, MACOS_TIMER, type TimerTraits, Wait, WINDOWS_TIMER } from './wait.js';

const TIMERS: Partial<Record<NodeJS.Platform, TimerTraits>> = { linux: LINUX_TIMER, win32: WINDOWS_TIMER };

/** The platform of Node with the addon. `hints` is an index into `HINT_SETTINGS`. */
export function nativePlatform(module: AddonModule, allowTsc: boolean, hints: number): Platform {
  // On an explicit buffer: Bun moves a small array's own storage, and the addon would write to the old place.
  const cells = new Float64Array(
    new ArrayBuffer((Cell.Waits + 2 * Wait.Length) * Float64Array.BYTES_PER_ELEMENT),
  );
  const addon = module.open(cells, process.uptime() * 1000, allowTsc, hints);
  const { read, readCpuTime, block } = addon;
  const now = (): number => {
    read();
    return cells[Cell.Now];
  };
  const blockingWait = cells.subarray(Cell.Waits, Cell.Waits + Wait.Length);
  const alarmWait = cells.subarray(Cell.Waits + Wait.Length);
  // A process that has run out of handles still sleeps, only less precisely.
  const spare = jsSleeps(nodeTimers(now), blockingWait, alarmWait);
  return {
    backend: { kind: 'native', counter: addon.counter, frequency: addon.frequency },
    timer: TIMERS[process.platform] ?? MACOS_TIMER,
    now,
    nowNs: addon.readNanos,
    readCounter: addon.readCounter,
    threadCpuTime(): number {
      readCpuTime();
      return cells[Cell.CpuTime];
    },
    blockingWait,
    alarmWait,
    block(): void {
      if (!block()) spare.block?.();
    },
    spinUntil(time: number): void {
      // The last blocking wait has no sleep left, so with a later deadline it only spins. The planner still needs `SpunAt`.
      const spunAt = blockingWait[Wait.SpunAt];
      blockingWait[Wait.Deadline] = time;
      if (!block()) while (now() < time);
      blockingWait[Wait.SpunAt] = spunAt;
    },
    startAlarm: (ring: () => void): Alarm =>
      loopAlarm(addon, cells, ring) ?? threadAlarm(addon, cells, alarmWait, ring) ?? spare.startAlarm(ring),
    osScheduler: addon,
    settle,
  };
}

/** A timer that libuv polls itself. Undefined unless this is Node or Electron on Linux. */
function loopAlarm(addon: Addon, cells: Float64Array, ring: () => void): Alarm | undefined {
  const { bun, deno, electron } = process.versions;
  if (bun || deno) return undefined; // They only imitate libuv.
  return addon.startLoopAlarm(ring, electron !== undefined) ? startedAlarm(addon, cells) : undefined;
}

/**
 * A thread that waits for a timer and then wakes the event loop. Undefined if the OS refuses the timer or the thread.
 *
 * It rings from an immediate, because Node runs up to 1,000 calls from another thread in one turn.
 */
function threadAlarm(
  addon: Addon,
  cells: Float64Array,
  wait: Float64Array,
  ring: () => void,
): Alarm | undefined {
  const queueRing = singleImmediate(ring);
  // By the time this immediate runs, the code that set the alarm has returned.
  const queueWait = singleImmediate(addon.beforeWaiting);
  const wake = (): void => {
    queueRing();
    queueWait(); // The ring will set the alarm again. Queued now, this needs no turn of its own.
  };
  if (!addon.startThreadAlarm(wake)) return undefined;
  const alarm = startedAlarm(addon, cells);
  const set = (ref: boolean): void => {
    const sleepsUntil = Math.max(wait[Wait.NapUntil], wait[Wait.HoldFrom]);
    // A wait with no sleep left needs no thread. But a chain of immediates would keep the process alive.
    if (ref && sleepsUntil <= cells[Cell.Now]) {
      alarm.cancel();
      wake();
    } else {
      alarm.set(ref);
      queueWait();
    }
  };
  return { ...alarm, set };
}

function startedAlarm(addon: Addon, cells: Float64Array): Alarm {
  const { setAlarm, setUnreferencedAlarm, cancelAlarm, finishAlarm } = addon;
  return {
    set: (ref: boolean): void => (ref ? setAlarm() : setUnreferencedAlarm()),
    cancel: cancelAlarm,
    finish(): number {
      finishAlarm();
      return cells[Cell.Now];
    },
  };
}
