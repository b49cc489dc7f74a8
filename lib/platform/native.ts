import type { Addon, AddonModule } from './addon.js';
import { atomicsBlock } from './atomics-block.js';
import { timerAlarm } from './node-fallback.js';
import type { Alarm, Platform } from './platform.js';

/** The platform of Node with the addon. */
export function nativePlatform(module: AddonModule, allowTsc: boolean): Platform {
  const { setImmediate } = process.getBuiltinModule('timers');
  // On an explicit buffer: Bun moves a small array's own storage, and the addon would write to the old place.
  const reading = new Float64Array(new ArrayBuffer(8));
  const addon = module.open(reading, process.uptime() * 1000, allowTsc);
  const { read, block } = addon;
  const spareBlock = atomicsBlock();
  return {
    backend: { kind: 'native', counter: addon.counter, frequency: addon.frequency },
    now(): number {
      read();
      return reading[0];
    },
    nowNs: addon.readNanos,
    readCounter: addon.readCounter,
    // Here and for the alarm: a process that is out of handles still sleeps, only less precisely.
    block: (ms: number): void => void (block(ms) || spareBlock?.(ms)),
    startAlarm: (ring: () => void): Alarm => addonAlarm(addon, ring) ?? timerAlarm(ring),
    settle: (): Promise<void> => new Promise((resolve) => setImmediate(resolve)),
  };
}

function addonAlarm(addon: Addon, ring: () => void): Alarm | undefined {
  const { setImmediate } = process.getBuiltinModule('timers');
  // Bun and Deno only imitate libuv, and Electron runs it from Chromium's own loop.
  const { bun, deno, electron } = process.versions;
  if (!addon.startAlarm(ring, !(bun || deno || electron))) return undefined;
  let referenced = false;
  return {
    set: addon.setAlarm,
    // An unreferenced immediate would not wake a sleeping event loop.
    soon: (): void => void (referenced ? setImmediate(ring) : addon.setAlarm(0)),
    setRef(ref: boolean): void {
      referenced = ref;
      addon.refAlarm(ref);
    },
  };
}
