import type { ClockNode } from './node.js';

const MAX_DEPTH = 100;
const MAX_DESCENDANTS = 10_000;

interface Link {
  readonly depth: number;
  /** Shared by all that descend from one timer. */
  readonly family: { size: number };
}

/** Follows the zero delays that callbacks set, and holds back those of a chain that would never end. */
export class ZeroDelays {
  /** Whether any entry is being followed or held back. */
  active = false;

  readonly #links = new Map<number, Link>();
  readonly #heldBack = new Map<number, ClockNode>();
  /** The link of the timer that is firing. */
  #current: Link | undefined;

  /** Notes that `entry` is about to fire. */
  enter(entry: number): void {
    this.#current = this.active ? this.#links.get(entry) : undefined;
  }

  /** Says whether `entry`, just set by the firing timer, may fire in this advance. If not, it is held back. */
  admit(entry: number, node: ClockNode): boolean {
    this.active = true;
    this.#current ??= { depth: 0, family: { size: 0 } };
    const { depth, family } = this.#current;
    const admitted = depth < MAX_DEPTH && family.size++ < MAX_DESCENDANTS;
    if (admitted) this.#links.set(entry, { depth: depth + 1, family });
    else this.#heldBack.set(entry, node);
    return admitted;
  }

  holdsBack(entry: number): boolean {
    return this.#heldBack.has(entry);
  }

  forget(entry: number): void {
    this.#links.delete(entry);
    this.#heldBack.delete(entry);
  }

  /** Ends the advance. What was held back becomes due now, and so fires in the next. */
  release(): void {
    this.active = false;
    this.#current = undefined;
    for (const [entry, node] of this.#heldBack) node.armAt(entry, node.now);
    this.#heldBack.clear();
    this.#links.clear();
  }
}
