import type { Recorder } from './recorder.js';
import type { Span } from './span-ring.js';

/** What one thread did, as plain data that survives `postMessage`. Times are those of `now()`. */
export interface ThreadTimeline {
  /** Labels the thread's track. */
  readonly name: string;
  /** They must nest. Of two with the same start and end, the later in the list is the outer. */
  readonly spans: readonly Span[];
  readonly frames?: readonly { index: number; start: number; end: number; missed: number }[];
  readonly collections?: readonly Span[];
  /** How many spans were lost to overflow. */
  readonly dropped?: number;
}

/** The window and the frame under way, after the slowest frames that the window has left behind. */
export function readTimeline(name: string, recorder: Recorder): Required<ThreadTimeline> {
  const { frames, slowest, stack, firstSpan } = recorder;
  const recent = recorder.collections();
  const window = frames.all();
  const overwrittenUpTo = firstSpan + stack.spans.lostSince(firstSpan);
  const older = slowest.kept.filter(({ frame }) => frame.index < frames.first);
  const rescued = slowest.kept.flatMap(({ frame, spans }) => {
    const firstCopied = frame.endSpan - spans.next;
    return spans.read(0, Math.min(overwrittenUpTo - firstCopied, spans.next));
  });
  const since = window.length > 0 ? window[0].start : -Infinity;
  return {
    name,
    spans: rescued.concat(stack.spans.read(firstSpan)),
    frames: [...older.map(({ frame }) => frame).sort((a, b) => a.index - b.index), ...window],
    collections: [
      ...older.flatMap((kept) => kept.collections),
      ...recent.filter(({ start }) => start >= since),
    ],
    dropped: overwrittenUpTo - firstSpan,
  };
}
