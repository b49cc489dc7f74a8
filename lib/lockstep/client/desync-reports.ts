import { copyOf } from '../bytes.js';
import type { Desync } from '../protocol/messages.js';

/** The room compares a tick within 5 s. The rest is for a report that is delayed. */
const KEEP_SECONDS = 10;
const MAX_KEPT_BYTES = 64 * 2 ** 20;

/**
 * Adds this client's state to the room's desync reports. It keeps the real states of recent ticks, because
 * running a tick again may not repeat the fault.
 */
export class DesyncReports {
  /** The states after the last confirmed ticks. The newest is that of tick `confirmed - 1`. */
  private states: Uint8Array[] = [];
  private bytes = 0;
  private confirmed = 0;
  /** The reports about ticks that this client has not confirmed yet, in tick order. */
  private readonly waiting: Desync[] = [];

  constructor(
    private readonly hz: number,
    private readonly deliver: (desync: Desync) => void,
  ) {}

  receive(desync: Desync): void {
    this.waiting.push(desync);
    this.deliverBefore(this.confirmed);
  }

  confirm(tick: number, state: Uint8Array): void {
    if (tick !== this.confirmed) {
      this.states = [];
      this.bytes = 0;
    }
    this.confirmed = tick + 1;
    this.states.push(state);
    this.bytes += state.length;
    this.deliverBefore(this.confirmed);
    while (this.states.length > KEEP_SECONDS * this.hz || this.bytes > MAX_KEPT_BYTES) {
      this.bytes -= (this.states.shift() as Uint8Array).length;
    }
  }

  /** Delivers the reports that are still waiting, without a state, and frees the states. */
  close(): void {
    this.states = [];
    this.deliverBefore(Infinity);
  }

  private deliverBefore(end: number): void {
    while (this.waiting.length > 0 && this.waiting[0].tick < end) {
      const desync = this.waiting.shift() as Desync;
      const state: Uint8Array | undefined = this.states[desync.tick - this.confirmed + this.states.length];
      this.deliver({ ...desync, state: state && copyOf(state) });
    }
  }
}
