import { checkFiniteNonNegative, checkMethods, checkOptions, checkPositive } from '../../checks/arguments.js';
import { globalClock } from '../../clock/global-clock.js';
import { checkSource, type TimeSource } from '../../clock/time-source.js';
import { checkBytes, copyOf } from '../bytes.js';
import { Random } from '../determinism/random.js';
import type { Transport } from './transport.js';

/**
 * Options of a `MemoryNetwork`. Times are in milliseconds. By default there is no delay and nothing fails.
 */
export interface MemoryNetworkOptions {
  /** The shortest time that a message takes, one way. Default 0. */
  latency?: number;
  /** The most random delay that is added to `latency`. Messages still arrive in order. Default 0. */
  jitter?: number;
  /** The mean time between stalls, in each direction of each connection. Default `Infinity`. */
  stallEvery?: number;
  /** How long a stall holds messages back. Default 500. */
  stallFor?: number;
  /**
   * The mean time until a connection breaks. Messages that are in transit then are lost. Default `Infinity`.
   */
  disconnectEvery?: number;
  /** Seeds the jitter, stalls and disconnects, so that a run can be repeated. Default 0. */
  seed?: number;
  /** Where the network reads the time. Default `globalClock`. */
  source?: TimeSource;
}

const CONDITIONS = ['latency', 'jitter', 'stallEvery', 'stallFor', 'disconnectEvery'] as const;

/** One direction of a connection. An undefined message in the queue means that the sender has closed. */
interface Pipe {
  readonly queue: { due: number; message: Uint8Array | undefined }[];
  stallsAt: number;
  /** Whether the receiving end has closed. */
  closed: boolean;
  onMessage?: (message: Uint8Array) => void;
  onClose?: () => void;
}

/**
 * Makes connections inside one process. Use it for a player who hosts the room, or to test on a simulated bad
 * network.
 *
 * @example
 * const network = new MemoryNetwork({ latency: 80, jitter: 40 });
 * const client = new LockstepClient({ simulation: game, input, connect: () => network.connect(server) });
 * loop.addSystem({ update: () => network.update() });
 */
export class MemoryNetwork {
  readonly #conditions: Record<(typeof CONDITIONS)[number], number>;
  readonly #source: TimeSource;
  readonly #random: Random;
  /** When the connection of each open pipe breaks. */
  readonly #breaksAt = new Map<Pipe, number>();

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: MemoryNetworkOptions = {}) {
    checkOptions(options, [...CONDITIONS, 'seed', 'source']);
    const { latency = 0, jitter = 0, stallEvery = Infinity, stallFor = 500 } = options;
    const { disconnectEvery = Infinity, seed = 0, source = globalClock } = options;
    this.#conditions = {
      latency: checkFiniteNonNegative('latency', latency),
      jitter: checkFiniteNonNegative('jitter', jitter),
      stallEvery: checkPositive('stallEvery', stallEvery),
      stallFor: checkFiniteNonNegative('stallFor', stallFor),
      disconnectEvery: checkPositive('disconnectEvery', disconnectEvery),
    };
    this.#source = checkSource(source);
    this.#random = new Random(seed);
  }

  /**
   * Makes a connection, passes one end to `server.accept`, and returns the other end. Throws a `TypeError` if
   * `server` has no `accept`.
   */
  connect(server: { accept(transport: Transport): void }): Transport {
    checkMethods('server', server, ['accept'], 'a LockstepServer');
    const { stallEvery, disconnectEvery } = this.#conditions;
    const [up, down] = [0, 1].map(
      (): Pipe => ({ queue: [], stallsAt: this.#randomDeadline(stallEvery), closed: false }),
    );
    server.accept(this.#makeEnd(up, down));
    const breaksAt = this.#randomDeadline(disconnectEvery);
    this.#breaksAt.set(up, breaksAt).set(down, breaksAt);
    return this.#makeEnd(down, up);
  }

  /** Delivers the messages that are due. Call it once a frame. */
  update(): void {
    const now = this.#source.now();
    for (const [pipe, breaksAt] of this.#breaksAt) {
      if (now >= breaksAt) closePipe(pipe);
      while (pipe.onMessage && !pipe.closed && pipe.queue.length > 0 && pipe.queue[0].due <= now) {
        const message = pipe.queue.shift()?.message;
        if (message) pipe.onMessage(message);
        else closePipe(pipe);
      }
      if (pipe.closed) this.#breaksAt.delete(pipe);
    }
  }

  #makeEnd(incoming: Pipe, outgoing: Pipe): Transport {
    const post = (message: Uint8Array | undefined): void => {
      if (!incoming.closed && !outgoing.closed)
        outgoing.queue.push({ due: this.#arrival(outgoing), message });
    };
    return {
      get bufferedAmount(): number {
        return outgoing.queue.reduce((sum, { message }) => sum + (message?.length ?? 0), 0);
      },
      send: (message) => post(copyOf(checkBytes('message', message))),
      close(): void {
        post(undefined);
        incoming.closed = true;
      },
      listen(onMessage: (message: Uint8Array) => void, onClose: () => void): void {
        incoming.onMessage = onMessage;
        incoming.onClose = onClose;
      },
    };
  }

  #arrival(pipe: Pipe): number {
    const { latency, jitter, stallEvery, stallFor } = this.#conditions;
    const now = this.#source.now();
    if (now >= pipe.stallsAt + stallFor) pipe.stallsAt = this.#randomDeadline(stallEvery);
    return (
      (now >= pipe.stallsAt ? pipe.stallsAt + stallFor : now) + latency + jitter * this.#randomFraction()
    );
  }

  #randomDeadline(mean: number): number {
    return this.#source.now() + 2 * mean * this.#randomFraction();
  }

  /** A random number above 0 and below 1. */
  #randomFraction(): number {
    return (this.#random.nextUint32() + 0.5) / 2 ** 32;
  }
}

function closePipe(pipe: Pipe): void {
  if (pipe.closed) return;
  pipe.closed = true;
  pipe.onClose?.();
}
