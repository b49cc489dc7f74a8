const MAX_DEPTH = 100;
const MAX_DESCENDANTS = 10_000;

/** The clock that holds an entry. */
interface EntryOwner {
  readonly now: number;
  armAt(entry: number, deadline: number): void;
}

/** All the zero delays that descend from one timer. */
interface Chain {
  /** How many of them were allowed to fire in this move. */
  admitted: number;
  /** Those that are held back, oldest first. */
  waiting: Map<number, EntryOwner> | undefined;
}

/** The place of one zero delay in its chain. */
interface Link {
  readonly depth: number;
  readonly chain: Chain;
}

/**
 * A zero delay that a timer's callback sets fires in the same move, so a callback that keeps setting them would
 * hang the game. This class counts them, and holds back those past the limits until the next move.
 */
export class ZeroDelays {
  /** Whether any entry is being counted or held back. */
  active = false;

  private readonly links = new Map<number, Link>();
  private readonly heldBack = new Map<number, Chain>();
  private readonly waitingChains = new Set<Chain>();
  /** The link of the timer that is firing. */
  private firingLink: Link | undefined = undefined;

  /** Notes that `entry` is about to fire. */
  noteFiring(entry: number): void {
    this.firingLink = this.active ? this.links.get(entry) : undefined;
    if (this.firingLink !== undefined) this.links.delete(entry);
  }

  /** Returns whether `entry`, which the firing timer has just set, may fire in this move. If not, it is held back. */
  admit(entry: number, owner: EntryOwner): boolean {
    this.active = true;
    this.firingLink ??= { depth: 0, chain: { admitted: 0, waiting: undefined } };
    const { depth, chain } = this.firingLink;
    if (depth < MAX_DEPTH && chain.admitted++ < MAX_DESCENDANTS) {
      this.links.set(entry, { depth: depth + 1, chain });
      return true;
    }
    chain.waiting ??= new Map();
    chain.waiting.set(entry, owner);
    this.heldBack.set(entry, chain);
    this.waitingChains.add(chain);
    return false;
  }

  /** Keeps the entry that has just fired, and will fire again in this move, at its place in its chain. */
  keepLink(entry: number): void {
    if (this.firingLink !== undefined && !this.links.has(entry)) this.links.set(entry, this.firingLink);
  }

  holdsBack(entry: number): boolean {
    return this.heldBack.has(entry);
  }

  forget(entry: number): void {
    this.links.delete(entry);
    this.heldBack.get(entry)?.waiting?.delete(entry);
    this.heldBack.delete(entry);
  }

  /**
   * Makes the entries that were held back due now, so that they fire in the next move. They stay in their chain and
   * share its limit. With a limit for each entry, a callback that sets two zero delays would hang that move.
   */
  releaseHeldBack(): void {
    this.firingLink = undefined;
    for (const chain of this.waitingChains) {
      const link = { depth: 0, chain };
      let allowance = MAX_DESCENDANTS;
      for (const [entry, owner] of chain.waiting ?? []) {
        owner.armAt(entry, owner.now);
        this.links.set(entry, link);
        if (--allowance === 0) break;
      }
      chain.admitted = 0;
      if (!chain.waiting?.size) this.waitingChains.delete(chain);
    }
    this.active = this.links.size > 0 || this.heldBack.size > 0;
  }
}
