import type { ClockNode } from './node.js';

const MAX_DEPTH = 100;
const MAX_DESCENDANTS = 10_000;

/** All that descend from one timer. */
interface Family {
  admitted: number;
  /** Its entries that are held back, oldest first. */
  waiting: Map<number, ClockNode> | undefined;
}

interface Link {
  readonly depth: number;
  readonly family: Family;
}

/** Follows the zero delays that callbacks set, and holds back those of a chain that would never end. */
export class ZeroDelays {
  /** Whether any entry is being followed or held back. */
  active = false;

  readonly #links = new Map<number, Link>();
  readonly #heldBack = new Map<number, Family>();
  readonly #waitingFamilies = new Set<Family>();
  /** The link of the timer that is firing. */
  #current: Link | undefined;

  /** Notes that `entry` is about to fire. */
  enter(entry: number): void {
    this.#current = this.active ? this.#links.get(entry) : undefined;
    if (this.#current !== undefined) this.#links.delete(entry);
  }

  /** Says whether `entry`, just set by the firing timer, may fire in this advance. If not, it is held back. */
  admit(entry: number, node: ClockNode): boolean {
    this.active = true;
    this.#current ??= { depth: 0, family: { admitted: 0, waiting: undefined } };
    const { depth, family } = this.#current;
    if (depth < MAX_DEPTH && family.admitted++ < MAX_DESCENDANTS) {
      this.#links.set(entry, { depth: depth + 1, family });
      return true;
    }
    family.waiting ??= new Map();
    family.waiting.set(entry, node);
    this.#heldBack.set(entry, family);
    this.#waitingFamilies.add(family);
    return false;
  }

  holdsBack(entry: number): boolean {
    return this.#heldBack.has(entry);
  }

  forget(entry: number): void {
    this.#links.delete(entry);
    this.#heldBack.get(entry)?.waiting?.delete(entry);
    this.#heldBack.delete(entry);
  }

  /**
   * Ends the advance. What was held back becomes due now, and so fires in the next. It stays one family, with
   * one allowance per advance: with one each, a chain that forks would hang that advance instead.
   */
  release(): void {
    this.#current = undefined;
    for (const family of this.#waitingFamilies) {
      const link = { depth: 0, family };
      let allowance = MAX_DESCENDANTS;
      for (const [entry, node] of family.waiting ?? []) {
        node.armAt(entry, node.now);
        this.#links.set(entry, link);
        if (--allowance === 0) break;
      }
      family.admitted = 0;
      if (!family.waiting?.size) this.#waitingFamilies.delete(family);
    }
    this.active = this.#links.size > 0 || this.#heldBack.size > 0;
  }
}
