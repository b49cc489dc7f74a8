// Which tween is moving which property, across all clocks.

/** A tween, as one that takes its properties sees it. */
export interface Claimant {
  /** Brings the target to this instant and stops writing `key`. */
  surrender(key: string): void;
  keys(): string[];
}

/** Most targets have one tween at a time, and need no map. */
const claims = new WeakMap<object, Claimant | Map<string, Claimant>>();

/** Takes a property from the tween that is moving it, if any. */
export function evict(target: object, key: string): void {
  const held = claims.get(target);
  const claimant = held instanceof Map ? held.get(key) : held;
  if (held instanceof Map) held.delete(key);
  if (claimant?.keys().includes(key)) claimant.surrender(key);
}

/** Gives a tween its properties, and then makes their former tweens surrender them. */
export function claim(target: object, claimant: Claimant): void {
  const held = claims.get(target);
  if (held === undefined) {
    claims.set(target, claimant);
    return;
  }
  const byKey = held instanceof Map ? held : new Map(held.keys().map((key) => [key, held]));
  const keys = claimant.keys();
  const losers = keys.map((key) => byKey.get(key));
  claims.set(target, byKey);
  for (const key of keys) byKey.set(key, claimant);
  // Last, as this runs callbacks, which may start yet more tweens.
  for (const [index, loser] of losers.entries()) loser?.surrender(keys[index]);
}

/** Forgets a tween that has ended, and that still lists its keys. */
export function unclaim(target: object, claimant: Claimant): void {
  const held = claims.get(target);
  if (held instanceof Map) {
    for (const key of claimant.keys()) if (held.get(key) === claimant) held.delete(key);
    if (held.size === 0) claims.delete(target);
  } else if (held === claimant) {
    claims.delete(target);
  }
}
