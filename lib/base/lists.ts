export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index];
  return total;
}

/** A copy in ascending order. */
export function sorted(values: ArrayLike<number>): Float64Array {
  return new Float64Array(values).sort();
}

/** The first of the items with the highest value. The list must not be empty. */
export function highest<Item>(items: readonly Item[], measure: (item: Item) => number): Item {
  return items.reduce((best, item) => (measure(item) > measure(best) ? item : best));
}

/** Does what `Map.groupBy` does, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group === undefined) groups.set(keyOf(item), [item]);
    else group.push(item);
  }
  return groups;
}

/** Returns a function that gives an item's index in `list`, which starts empty. It appends an item whose key is new. */
export function indexer<Item>(list: Item[], keyOf: (item: Item) => string): (item: Item) => number {
  const indexes = new Map<string, number>();
  return (item) => indexes.get(keyOf(item)) ?? indexes.set(keyOf(item), list.push(item) - 1).size - 1;
}
