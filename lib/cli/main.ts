#!/usr/bin/env node
import { createRequire } from 'node:module';
import { messageOf } from '../checks/arguments.js';
import { HELP, InputError, parse, parseFlags, UsageError } from './flags.js';

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  const args = process.argv.slice(2);
  const [command, ...rest] = args;
  // The commands are imported here, so that a bad TICKWRIGHT_ setting is reported like any other mistake.
  if (args.includes('--help') || args.includes('-h')) process.stdout.write(HELP);
  else if (args.includes('--version'))
    console.log(createRequire(import.meta.url)('tickwright/package.json').version);
  else if (command === 'report') (await import('./report-command.js')).report(rest);
  else if (command === 'build') {
    parse(rest);
    (await import('./build.js')).build();
  } else await (await import('./compare.js')).compare(parseFlags(args));
} catch (error) {
  const usage = error instanceof UsageError;
  console.error(`tickwright: ${messageOf(error)}${usage ? ' (see --help)' : ''}`);
  process.exitCode = error instanceof InputError ? 2 : 1;
}
