import { readFileSync } from 'node:fs';
import { decodeText } from '../base/decode-text.js';
import {
  checkBoolean,
  checkFinite,
  checkFiniteNonNegative,
  checkString,
  messageOf,
  show,
} from '../checks/arguments.js';
import { type Check, COUNT, is, listOf, objectOf, optional, orNull } from '../checks/shapes.js';
import { CAPTURE_VERSION, type Capture } from '../profile/capture-format.js';
import { InputError } from './flags.js';
import { codeOf } from './outputs.js';

const SAVED = 'JSON.stringify(profiler.capture())';

/** Reads a capture from a JSON file. Throws an `InputError` that names the file and what is wrong with it. */
export function readCapture(file: string): Capture {
  const fail = (problem: string): never => {
    // `show` would cut the end off a long path, and the end is what tells two captures apart.
    throw new InputError(`${show(file.length > 55 ? `…${file.slice(-55)}` : file)} ${problem}`);
  };
  let text: string | undefined;
  let json: (Capture & { traceEvents?: unknown }) | null = null;
  try {
    text = decodeText(readFileSync(file));
    json = JSON.parse(text);
  } catch (error) {
    if (codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA') fail('is not text in UTF-8 or UTF-16');
    if (text === undefined) fail(`cannot be read: ${codeOf(error)}`);
    if (text?.trim() === '') fail('is empty');
    fail(`is not valid JSON; it should hold only ${SAVED}, and may be cut short`);
  }
  if (json?.traceEvents !== undefined) fail(`is a trace, not a capture; save ${SAVED}`);
  if (json?.format !== 'tickwright-capture') return fail(`is not a capture; save ${SAVED}`);
  const { version } = json;
  if (typeof version === 'number' && version > CAPTURE_VERSION)
    fail(
      `is a capture of version ${version}; update tickwright, which reads up to version ${CAPTURE_VERSION}`,
    );
  try {
    checkCapture(json);
  } catch (error) {
    fail(`is damaged: ${messageOf(error)}`);
  }
  return json;
}

function indexInto(name: string, list: readonly unknown[]): Check {
  return is(`an index into ${name}`, (value) => typeof value === 'number' && value in list);
}

function intervalWith(fields: Record<string, Check>): Check {
  const check = objectOf({ start: checkFinite, end: checkFinite, ...fields });
  return (path, value) => {
    check(path, value);
    const { start, end } = value as { start: number; end: number };
    if (end < start) throw new Error(`${path} ends before it starts`);
  };
}

/** Unknown fields are ignored, because a later release may add some. */
function checkCapture(capture: Capture): void {
  objectOf({
    version: is(String(CAPTURE_VERSION), (value) => value === CAPTURE_VERSION),
    names: listOf(checkString),
    functions: listOf(
      objectOf({
        name: checkString,
        url: checkString,
        line: COUNT,
        column: optional(COUNT),
        mapped: optional(checkBoolean),
      }),
    ),
  })('capture', capture);
  const name = indexInto('names', capture.names);
  const spans: Check = (path, value) => {
    listOf(name, checkFinite, checkFinite)(path, value);
    const reversed = (value as number[]).findIndex((end, at, list) => at % 3 === 2 && end < list[at - 1]);
    if (reversed >= 0) throw new Error(`${path}[${reversed}] is an end before its start`);
  };
  const frame = intervalWith({
    index: COUNT,
    missed: COUNT,
    partial: checkBoolean,
    gap: optional(checkBoolean),
    clocks: optional(listOf(name, checkFiniteNonNegative)),
    work: checkFiniteNonNegative,
    cpu: orNull(checkFiniteNonNegative),
    // Rounding can take a self time a little below 0.
    zones: listOf(name, COUNT, checkFiniteNonNegative, checkFinite),
    counters: listOf(name, checkFinite),
    spans,
    droppedSpans: COUNT,
    collections: spans,
    samples: listOf(intervalWith({ stack: listOf(indexInto('functions', capture.functions)) })),
  });
  objectOf({
    name: checkString,
    timeOrigin: orNull(checkFinite),
    clockDrift: checkFinite,
    zones: listOf(name),
    counters: listOf(name),
    frames: listOf(frame),
    slowest: listOf(frame),
    spans,
    collections: spans,
    droppedSpans: COUNT,
    async: optional(spans),
    running: optional(spans),
    clocks: optional(listOf(name)),
    threads: listOf(objectOf({ name: checkString, spans })),
  })('capture', capture);
  const misplaced = capture.frames.findIndex(({ index }, at) => index !== capture.frames[0].index + at);
  if (misplaced >= 0) throw new Error(`frames[${misplaced}] does not follow the frame before it`);
  const last = capture.frames.at(-1)?.index ?? -1;
  if (capture.slowest.some(({ index }) => index > last))
    throw new Error('slowest has a frame from after the window');
}
