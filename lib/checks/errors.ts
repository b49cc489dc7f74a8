/** Throws the one error as it is, several as an `AggregateError`, and nothing if there are none. */
export function throwAll(errors: readonly unknown[]): void {
  if (errors.length === 1) throw errors[0];
  if (errors.length > 1) throw new AggregateError(errors, `${errors.length} callbacks threw`);
}

/** Gives everything caught to `handle`, and only then throws what `handle` threw. */
export function handleAll<Caught>(caught: readonly Caught[], handle: (caught: Caught) => void): void {
  const unhandled: unknown[] = [];
  for (const each of caught) {
    try {
      handle(each);
    } catch (error) {
      unhandled.push(error);
    }
  }
  throwAll(unhandled);
}

/** The message of something that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
