#!/usr/bin/env node
import { createRequire } from 'node:module';
import { messageOf } from '../checks/arguments.js';
import { HELP, InputError, parseBuildFlags, parseFlags, parseReportFlags, UsageError } from './flags.js';

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  const args = process.argv.slice(2);
  const [command, ...rest] = args;
  const flags =
    command === 'report'
      ? parseReportFlags(rest)
      : command === 'build'
        ? parseBuildFlags(rest)
        : parseFlags(args);
  if (flags.help) process.stdout.write(HELP);
  else if ('build' in flags) (await import('./build.js')).build();
  else if ('files' in flags) (await import('./report-command.js')).report(flags);
  else if (flags.version) console.log(createRequire(import.meta.url)('tickwright/package.json').version);
  // Imported here, so that a bad TICKWRIGHT_ setting is reported like any other mistake.
  else await (await import('./compare.js')).compare(flags);
} catch (error) {
  const usage = error instanceof UsageError;
  console.error(`tickwright: ${messageOf(error)}${usage ? ' (see --help)' : ''}`);
  process.exitCode = error instanceof InputError ? 2 : 1;
}
