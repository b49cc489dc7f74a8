// The browser's JS Self-Profiling API, which samples the call stack all the time and hands over the samples when
// it is stopped.
import { type Call, SAMPLE_INTERVAL, type StackSample, type StartSampler } from './stack-sampler.js';

/** Five minutes of samples. A restart takes several milliseconds, so it should be rare. */
const MAX_SAMPLES = 30_000;

interface BrowserTrace {
  readonly resources: readonly string[];
  readonly frames: readonly { name: string; resourceId?: number; line?: number; column?: number }[];
  readonly stacks: readonly { frameId: number; parentId?: number }[];
  readonly samples: readonly { timestamp: number; stackId?: number }[];
}

interface BrowserProfiler extends EventTarget {
  stop(): Promise<BrowserTrace>;
}

export const startSelfProfiling: StartSampler = (now, onSamples) => {
  let delivered = Promise.resolve();
  const collect = (goOn: boolean): void => {
    const stop = stopProfiler;
    // The next profiler starts first. Otherwise V8 would have to list all compiled code again.
    if (goOn) stopProfiler = startProfiler(now, () => collect(true));
    const end = now();
    // A browser that refuses to hand over its samples leaves these hitches without functions.
    const samples = stop().catch((): StackSample[] => []);
    delivered = delivered.then(async () => onSamples(await samples, end));
  };
  let stopProfiler = startProfiler(now, () => collect(true));
  return {
    isSynchronous: false,
    collect: (): void => collect(true),
    stop(): Promise<void> {
      collect(false);
      return delivered;
    },
  };
};

/** Returns a function that stops the profiler and returns its samples. */
function startProfiler(now: () => number, onFull: () => void): () => Promise<StackSample[]> {
  const { Profiler } = globalThis as { Profiler?: new (options: object) => BrowserProfiler };
  if (typeof Profiler?.prototype?.stop !== 'function')
    throw new Error('there is no JS Self-Profiling API here; use a page in Electron, Chrome or Edge');
  let profiler: BrowserProfiler;
  try {
    profiler = new Profiler({ sampleInterval: SAMPLE_INTERVAL, maxBufferSize: MAX_SAMPLES });
  } catch (cause) {
    throw new Error(
      'this page may not profile itself; serve it with the HTTP header "Document-Policy: js-profiling, js-profiling-mode=eager"',
      { cause },
    );
  }
  profiler.addEventListener('samplebufferfull', onFull);
  return async (): Promise<StackSample[]> => {
    profiler.removeEventListener('samplebufferfull', onFull);
    const trace = await profiler.stop();
    const offset = now() - performance.now();
    return trace.samples.map(({ timestamp, stackId }) => ({
      time: timestamp + offset,
      readStack: () => stackOf(trace, stackId),
    }));
  };
}

function stackOf({ resources, frames, stacks }: BrowserTrace, innermost: number | undefined): Call[] {
  const stack = [];
  for (let id = innermost; id !== undefined; id = stacks[id].parentId) {
    const { name, resourceId, line = 0, column = 0 } = frames[stacks[id].frameId];
    stack.push({ name, url: resourceId === undefined ? '' : resources[resourceId], line, column });
  }
  return stack.reverse();
}
