// V8's sampling profiler, inside this thread. It opens no port, and runs no JavaScript to take a sample.

import type { Profiler } from 'node:inspector';
import { attempt } from '../checks/error-collector.js';
import {
  type Call,
  type OnSamples,
  SAMPLE_INTERVAL,
  type StackSample,
  type StartSampler,
} from './stack-sampler.js';

/** V8 makes up a node with this name. No function of a script has the script id 0. */
const COLLECTOR = { functionName: '(garbage collector)', scriptId: '0' };

/** A profile that is running. It began between the times `before` and `after`. */
interface Running {
  readonly stop: () => Profiler.Profile | undefined;
  readonly before: number;
  readonly after: number;
}

/** All samplers of a thread share one profiler, because each profiler has a thread and sends its own signals. */
let shared: ThreadProfiler | undefined;

export const startV8Profiler: StartSampler = (now, onSamples, neededFrom) => {
  shared ??= new ThreadProfiler(now);
  const profiler = shared;
  profiler.listeners.set(onSamples, neededFrom);
  return {
    isSynchronous: true,
    collect: (): void => profiler.collect(true),
    async stop(): Promise<void> {
      const isLast = profiler.listeners.size === 1;
      if (isLast) shared = undefined;
      profiler.collect(!isLast);
      profiler.listeners.delete(onSamples);
    },
  };
};

/** A way to run profiles that overlap. */
interface Profiles {
  /** Starts a profile, and returns the function that ends it. That gives nothing if the profile was lost. */
  start(): () => Profiler.Profile | undefined;
  close?(): void;
}

// V8 walks the whole heap whenever a profile starts while none is running. So each profile starts before the previous
// one ends.
class ThreadProfiler {
  readonly listeners = new Map<OnSamples, () => number>();

  readonly #profiles = privateProfiles() ?? consoleProfiles();
  #running: Running;

  constructor(private readonly now: () => number) {
    this.#running = this.#begin();
    // The first collection is the slowest, so it happens now and not between two frames.
    this.collect(true);
  }

  collect(goOn: boolean): void {
    const running = this.#running;
    if (goOn) this.#running = this.#begin();
    const end = this.now();
    const profile = running.stop();
    if (!goOn) this.#profiles.close?.();
    // Converting a whole minute of samples would take longer than a frame's idle time.
    const from = Math.min(...Array.from(this.listeners.values(), (neededFrom) => neededFrom()));
    const samples = profile === undefined ? [] : samplesOf(profile, running, from, end);
    for (const listener of this.listeners.keys()) listener(samples, end);
  }

  #begin(): Running {
    const before = this.now();
    return { stop: this.#profiles.start(), before, after: this.now() };
  }
}

/** The name and the URL of a function in the JSON of a profile. V8 writes both without escaping them. */
const UNESCAPED = /(?<="functionName":").*?(?=","lineNumber":)|(?<=,"url":").*?(?="\}[,}])/gs;
/** Text that needs no escapes, or that a later V8 has escaped. */
const ESCAPED = /^(?:[^"\\\p{Cc}]|\\["\\])*$/u;

/** The profiles of `v8.startCpuProfile`, which no inspector session hears of. */
function privateProfiles(): Profiles | undefined {
  const { startCpuProfile } = process.getBuiltinModule('v8') as {
    startCpuProfile?(options: { sampleInterval: number }): { stop(): string };
  };
  // Where it takes no options, as in Node 24, it samples every millisecond.
  if (!startCpuProfile?.length) return undefined;
  const repair = (text: string): string => (ESCAPED.test(text) ? text : JSON.stringify(text).slice(1, -1));
  return {
    start() {
      const handle = startCpuProfile({ sampleInterval: SAMPLE_INTERVAL });
      return () => attempt(() => JSON.parse(handle.stop().replace(UNESCAPED, repair)));
    },
  };
}

/** The console's profiles, which are the inspector's only ones that may overlap. Every session gets each of them. */
function consoleProfiles(): Profiles {
  // Some versions of Node end the process if we try without permission.
  if (process.permission?.has('inspector') === false)
    throw new Error(
      "Node's permission model forbids the inspector; add --allow-inspector if this Node has that flag",
    );
  const { Session, console } = process.getBuiltinModule('inspector');
  const session = new Session();
  // Another copy of this library may run profiles too.
  const prefix = `tickwright ${Math.random().toString(36).slice(2)}`;
  let count = 0;
  /** Calls `action`, and returns the parameters of the event that it caused, if it caused that. */
  const heard = (event: string, action: () => void): { profile?: Profiler.Profile } | undefined => {
    let params: object | undefined;
    session.once(`Profiler.${event}`, (message) => ({ params } = message));
    action();
    session.removeAllListeners();
    return params;
  };
  const startFirst = (title: string): void => {
    try {
      session.post('Profiler.enable');
      session.post('Profiler.setSamplingInterval', { interval: SAMPLE_INTERVAL * 1000 });
      if (!heard('consoleProfileStarted', () => console.profile(title))) throw new Error('no profile began');
    } catch (cause) {
      session.disconnect();
      throw new Error("this runtime does not offer V8's profiler", { cause });
    }
  };
  session.connect();
  return {
    start() {
      // V8 keeps every title that it has seen, so two take turns.
      const title = `${prefix} ${count % 2}`;
      if (count++ === 0) startFirst(title);
      else console.profile(title);
      // There is no result if the program's own `console.profileEnd()` has ended this profile.
      return () => heard('consoleProfileFinished', () => console.profileEnd(title))?.profile;
    },
    close: (): void => session.disconnect(),
  };
}

function samplesOf(
  profile: Profiler.Profile,
  { before, after }: Running,
  from: number,
  end: number,
): StackSample[] {
  const { startTime, endTime, samples = [], timeDeltas = [] } = profile;
  // V8 counts microseconds on a clock of its own. Our readings came just before its two, so the later result is nearer.
  let time = Math.max(before, end - (endTime - startTime) / 1000);
  // Only our clock has counted a suspend. The samples from before it cannot be told from those after it.
  if (time > after + 10 * SAMPLE_INTERVAL) return [];
  const stackOf = stackReader(profile.nodes);
  const result: StackSample[] = [];
  samples.forEach((id, at) => {
    time += timeDeltas[at] / 1000;
    // Starting a profile takes a sample, which shows only the code that started it.
    if (time > after && time >= from) result.push({ time, readStack: () => stackOf(id) });
  });
  return result.sort((a, b) => a.time - b.time);
}

/** Most profiles hold no hitch, so nothing is built until a stack is asked for. */
function stackReader(nodes: readonly Profiler.ProfileNode[]): (id: number) => Call[] | undefined {
  const byId = new Map<number, Profiler.ProfileNode>();
  const parents = new Map<number, Profiler.ProfileNode>();
  return (id: number): Call[] | undefined => {
    if (byId.size === 0) {
      for (const node of nodes) {
        byId.set(node.id, node);
        for (const child of node.children ?? []) parents.set(child, node);
      }
    }
    const stack: Call[] = [];
    for (let node = byId.get(id); node !== undefined; node = parents.get(node.id)) {
      const { functionName, scriptId, url, lineNumber, columnNumber } = node.callFrame;
      if (String(scriptId) !== COLLECTOR.scriptId)
        stack.push({ name: functionName, url, line: lineNumber + 1, column: columnNumber + 1 });
      else if (functionName === COLLECTOR.functionName) return undefined;
    }
    return stack.reverse();
  };
}
