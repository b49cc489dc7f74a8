import { type Span, SpanRing } from './span-ring.js';
import type { ZoneStack } from './zone-stack.js';

/** How many ended spans are kept, and how many running ones are listed. */
const MAX_ASYNC_SPANS = 10_000;

/** Work that {@link Profiler.beginAsync} is timing. Ending it twice is harmless. */
export interface AsyncSpan extends Disposable {
  /** Ends the span, and records it. */
  end(): void;
  /** The same as `end`. */
  dispose(): void;
}

/** The latest async spans that have ended, and the oldest that are still running. */
export class AsyncSpans {
  readonly running = new Set<Omit<Span, 'end'>>();
  ended: SpanRing | undefined;

  constructor(private readonly stack: ZoneStack) {}

  /** Returns the function that ends the span. Call that only once. */
  begin(name: string, start: number): () => void {
    const span = { name, start };
    if (this.running.size < MAX_ASYNC_SPANS) this.running.add(span);
    return (): void => {
      this.running.delete(span);
      if (!this.stack.enabled) return;
      this.ended ??= new SpanRing(MAX_ASYNC_SPANS);
      this.ended.push(name, start, this.stack.now());
    };
  }
}
