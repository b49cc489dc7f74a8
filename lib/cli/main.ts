#!/usr/bin/env node
import { messageOf } from '../checks/errors.js';
import { type Flags, HELP, parseFlags, UsageError } from './flags.js';
import { checkWritable, write } from './outputs.js';

async function run(flags: Flags): Promise<void> {
  // Imported here, so that a bad TICKWRIGHT_ setting is reported like any other mistake.
  const { backend } = await import('../clock/global-clock.js');
  const { race } = await import('./contenders.js');
  const { formatBackend, formatResults } = await import('./report.js');
  const { mergeTraces } = await import('../profile/trace.js');
  const { fps, seconds, json, html, trace } = flags;
  if (html) checkWritable('--html', html);
  if (trace) checkWritable('--trace', trace);

  if (!json)
    console.log(`${formatBackend(backend)}pacing   ${Number(fps.toFixed(4))} fps, ${seconds} s each\n`);
  const { results, profilers } = await race(flags);
  process.stdout.write(
    json ? `${JSON.stringify({ backend, fps, seconds, results }, null, 2)}\n` : formatResults(results),
  );
  if (html) write(html, profilers.tickwright.toHtml());
  if (trace) write(trace, mergeTraces(Object.values(profilers).map((profiler) => profiler.toTrace())));
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  const flags = parseFlags(process.argv.slice(2));
  if (flags.help) process.stdout.write(HELP);
  else await run(flags);
} catch (error) {
  const usage = error instanceof UsageError;
  console.error(`tickwright: ${messageOf(error)}${usage ? ' (see --help)' : ''}`);
  process.exitCode = usage ? 2 : 1;
}
