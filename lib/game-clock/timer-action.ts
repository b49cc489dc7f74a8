/** The parts of a `TimerAction`. */
export interface ActionCall {
  readonly name: string;
  /** `clock` and `timer` are the public objects, whose types the core does not know. */
  readonly callback: (data: never, context: { clock: never; timer: never; cancelled: boolean }) => unknown;
  /** Frozen JSON data, or undefined. */
  readonly data: unknown;
}

/** The parts of a `TimerAction`. Undefined for any other value. */
export let callOf: (value: unknown) => ActionCall | undefined;

/** An action together with its data. Pass it to `after` or `every` in place of a callback, as often as you like. */
export class TimerAction {
  readonly #call: ActionCall;

  static {
    callOf = (value: unknown): ActionCall | undefined =>
      typeof value === 'object' && value !== null && #call in value ? value.#call : undefined;
  }

  /** @internal */
  constructor(call: ActionCall) {
    this.#call = call;
  }
}
