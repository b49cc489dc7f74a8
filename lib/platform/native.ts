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
    finishesSpins: true,
    startAlarm: (ring: () => void): Alarm =>
      addonAlarm(addon, cells, alarmWait, ring) ?? spare.startAlarm(ring),
    osScheduler: addon,
    settle,
  };
}

/**
 * In Node or Electron on Linux, a timer that libuv polls itself. Elsewhere, a thread that waits for a timer and then
 * wakes the event loop. Undefined if the OS refuses the timer or the thread.
 */
function addonAlarm(
  addon: Addon,
  cells: Float64Array,
  wait: Float64Array,
  ring: () => void,
): Alarm | undefined {
  const { setAlarm, setUnreferencedAlarm, cancelAlarm, finishAlarm } = addon;
  const alarm: Alarm = {
    set: (ref: boolean): void => (ref ? setAlarm() : setUnreferencedAlarm()),
    cancel: cancelAlarm,
    finish(): number {
      finishAlarm();
      return cells[Cell.Now];
    },
  };
  // Bun and Deno only imitate libuv.
  const { bun, deno, electron } = process.versions;
  if (!bun && !deno && addon.startLoopAlarm(ring, electron !== undefined)) return alarm;

  // The thread rings from an immediate, because Node runs up to 1,000 calls from another thread in one turn.
  const queueRing = singleImmediate(ring);
  // By the time this immediate runs, the code that set the alarm has returned.
  const queueWait = singleImmediate(addon.beforeWaiting);
  const wake = (): void => {
    queueRing();
    queueWait(); // The ring will set the alarm again. Queued now, this needs no turn of its own.
  };
  if (!addon.startThreadAlarm(wake)) return undefined;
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
