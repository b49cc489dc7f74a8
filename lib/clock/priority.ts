import { platform } from '../platform/current.js';
import type { Grant } from '../platform/platform.js';

/** The answer to `raisePriority()`. The priority lasts until this is disposed, by `dispose()` or `using`. */
export interface RaisedPriority extends Disposable {
  /** Whether the OS agreed. */
  readonly granted: boolean;
  /** What was granted or, if nothing was, what would allow it. It is for people, and its wording may change. */
  readonly description: string;
  /** Gives up this request. The last one to be disposed puts back what the thread had before. */
  dispose(): void;
}

/** The granted requests that have not been disposed. */
const held = new Set<RaisedPriority>();

/**
 * Asks the OS to run the calling thread ahead of others: under a real-time policy on Linux, at the priority
 * "highest" on Windows, and in the user-interactive class on macOS. Threads and processes that it starts do not
 * inherit this. Linux gives a negative nice value instead where real time is refused, or where `RLIMIT_RTTIME`
 * would kill the process for one long frame. A refusal does not throw: `granted` is false.
 *
 * @example
 * using priority = raisePriority();
 * if (!priority.granted) console.warn(priority.description);
 * await loop.run();
 */
export function raisePriority(): RaisedPriority {
  const [earlier] = held;
  const { granted, description }: Grant = earlier ??
    platform.osScheduler?.raisePriority() ?? {
      granted: false,
      description: `it needs the addon, but ${platform.backend.reason}`,
    };
  const dispose = (): void => {
    if (held.delete(request) && held.size === 0) platform.osScheduler?.lowerPriority();
  };
  const request: RaisedPriority = Object.freeze({ granted, description, dispose, [Symbol.dispose]: dispose });
  if (granted) held.add(request);
  return request;
}
