import { badType, checkFiniteNonNegative, checkOptions, checkPositive } from '../../checks/arguments.js';
import { globalClock } from '../../clock/global-clock.js';
import { checkSource, type TimeSource } from '../../clock/time-source.js';
import { checkBytes, copyOf } from '../bytes.js';
import { Random } from '../determinism/random.js';
import type { Transport } from './transport.js';

/** Options of a `MemoryNetwork`. Times are in milliseconds. By default it is perfect. */
export interface MemoryNetworkOptions {
  /** The least time a message takes, one way. Default 0. */
  latency?: number;
  /** A message takes up to this much longer, but never overtakes another. Default 0. */
  jitter?: number;
  /** The mean time between stalls, in each direction of each connection. Default `Infinity`. */
  stallEvery?: number;
  /** How long a stall holds messages back. Default 500. */
  stallFor?: number;
  /** The mean time a connection lasts. What is under way when it breaks is lost. Default `Infinity`. */
  disconnectEvery?: number;
  /** The same seed gives the same mishaps. Default 0. */
  seed?: number;
  /** Default `globalClock`. */
  source?: TimeSource;
}

/** One direction of a connection. An undefined message is the close. */
interface Pipe {
  readonly queue: { due: number; message: Uint8Array | undefined }[];
  stallsAt: number;
  /** Whether the receiving end has closed. */
  closed: boolean;
  onMessage?: (message: Uint8Array) => void;
  onClose?: () => void;
}

/** Connections inside one process: for a player who hosts the room, and for tests on a bad network. */
export class MemoryNetwork {
  readonly #conditions: Required<Omit<MemoryNetworkOptions, 'seed' | 'source'>>;
  readonly #source: TimeSource;
  readonly #random: Random;
  readonly #connections = new Set<{ pipes: Pipe[]; breaksAt: number }>();

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: MemoryNetworkOptions = {}) {
    checkOptions(options, [
      'latency',
      'jitter',
      'stallEvery',
      'stallFor',
      'disconnectEvery',
      'seed',
      'source',
    ]);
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

  /** Hands `server` one end of a new connection, and returns the other. Throws a `TypeError` if it has no `accept`. */
  connect(server: { accept(transport: Transport): void }): Transport {
    if (typeof server?.accept !== 'function') badType('server', 'a LockstepServer', server);
    const { stallEvery, disconnectEvery } = this.#conditions;
    const [up, down] = [0, 1].map(
      (): Pipe => ({ queue: [], stallsAt: this.#someTime(stallEvery), closed: false }),
    );
    server.accept(this.#end(up, down));
    this.#connections.add({ pipes: [up, down], breaksAt: this.#someTime(disconnectEvery) });
    return this.#end(down, up);
  }

  /** Delivers the messages that are due. Call it once a frame. */
  update(): void {
    const now = this.#source.now();
    for (const connection of this.#connections) {
      const { pipes, breaksAt } = connection;
      for (const pipe of pipes) {
        if (now >= breaksAt) hangUp(pipe);
        while (pipe.onMessage && !pipe.closed && pipe.queue.length > 0 && pipe.queue[0].due <= now) {
          const message = pipe.queue.shift()?.message;
          if (message) pipe.onMessage(message);
          else hangUp(pipe);
        }
      }
      if (pipes[0].closed && pipes[1].closed) this.#connections.delete(connection);
    }
  }

  #end(incoming: Pipe, outgoing: Pipe): Transport {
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
    if (now >= pipe.stallsAt + stallFor) pipe.stallsAt = this.#someTime(stallEvery);
    return (now >= pipe.stallsAt ? pipe.stallsAt + stallFor : now) + latency + jitter * this.#share();
  }

  #someTime(mean: number): number {
    return this.#source.now() + 2 * mean * this.#share();
  }

  /** Above 0 and below 1. */
  #share(): number {
    return (this.#random.nextUint32() + 0.5) / 2 ** 32;
  }
}

function hangUp(pipe: Pipe): void {
  if (pipe.closed) return;
  pipe.closed = true;
  pipe.onClose?.();
}
