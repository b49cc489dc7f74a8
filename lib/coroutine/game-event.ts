import { visitAll } from '../checks/error-collector.js';

type Receiver = (value: unknown) => void;

let receiversOf: (event: GameEvent<never>) => Set<Receiver>;

/**
 * Something that happens in a game, which coroutines can wait for with no polling. The `yield` gives the emitted value.
 * Values that are emitted before a coroutine can resume are kept for it, if its next `yield` waits for the event again.
 *
 * @example
 * const died = new GameEvent<string>();
 * spawn(clock, function* () {
 *   console.log(`${yield died} died at ${clock.now}`);
 * });
 * clock.after(250, () => died.emit('the boss'));
 */
export class GameEvent<Value = void> {
  readonly #receivers = new Set<Receiver>();

  static {
    receiversOf = (event: GameEvent<never>): Set<Receiver> => event.#receivers;
  }

  /**
   * Resumes each coroutine that waits for this event, at the present game time, once the running callback has returned.
   * With none waiting, it does nothing. It throws only what the `finally` blocks of a `race`'s losers throw, with no `onError`.
   */
  emit(value: Value): void {
    if (this.#receivers.size > 0) visitAll([...this.#receivers], (receive) => receive(value));
  }
}

/** One coroutine's interest in one event. */
interface Interest {
  readonly receive: Receiver;
  readonly waits: Set<Receiver>;
  /** What was emitted after the coroutine's wait had ended, and before it could resume. Oldest first. */
  readonly missed: unknown[];
  /** Whether the coroutine's latest step has yielded the event. */
  renewed: boolean;
}

/**
 * The events that a coroutine waits for. A bomb may kill three enemies before the coroutine can resume. So those emits are
 * kept for as long as each next wait includes the event, and a loop of `yield died` counts all three.
 */
export class EventInbox {
  readonly #interests = new Map<GameEvent<never>, Interest>();

  constructor(private readonly isResuming: () => boolean) {}

  /** Keeps what was missed of `event` for one more wait. */
  renew(event: GameEvent<never>): Interest {
    const interest = this.#interests.get(event) ?? this.#subscribe(event);
    interest.renewed = true;
    return interest;
  }

  /** Calls `done` with the next value, maybe at once. Returns a function that stops the wait. */
  wait(event: GameEvent<never>, done: Receiver): () => void {
    const { waits, missed } = this.renew(event);
    if (missed.length > 0) done(missed.shift());
    else waits.add(done);
    return (): void => void waits.delete(done);
  }

  /** Call it after each step, and when the coroutine ends. It lets go of the events that were not renewed. */
  sweep(active: boolean): void {
    for (const [event, interest] of this.#interests) {
      if (!(interest.renewed && active)) {
        receiversOf(event).delete(interest.receive);
        this.#interests.delete(event);
      }
      interest.renewed = false;
    }
  }

  #subscribe(event: GameEvent<never>): Interest {
    const waits = new Set<Receiver>();
    const missed: unknown[] = [];
    const receive = (value: unknown): void => {
      if (this.isResuming()) missed.push(value);
      else for (const done of [...waits]) if (waits.delete(done)) done(value);
    };
    const interest = { receive, waits, missed, renewed: true };
    this.#interests.set(event, interest);
    receiversOf(event).add(receive);
    return interest;
  }
}
