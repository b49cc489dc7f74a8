/** A part of the game that a `GameLoop` updates, at a fixed rate or once a frame. */
export interface System extends Disposable {
  readonly name: string;
  /** Steps per second of its clock's time, or undefined for a per-frame system. */
  readonly hz: number | undefined;
  /** How far the next step has come, from 0 to just under 1, for drawing between steps. Per frame it is 0. */
  readonly alpha: number;
  /** How many times it has been updated. */
  readonly steps: number;
  /** While false, its steps pass unused. */
  enabled: boolean;
  /** Removes it for good. */
  dispose(): void;
}
