import { CommanderError } from 'commander';
import { InputError, messageOf, OperationError } from '../foundation/errors.ts';
import { systemReason } from '../foundation/files.ts';
import { createProgram } from './cli/program.ts';

const FAILED = 1;
const BAD_INPUT = 2;

/** Prints an error and returns its exit code. Only a bug gets a stack trace. */
function report(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_INPUT;
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(String(code))) {
    console.error('The database is damaged. Start the agent ("picket run"): it sets the file aside and salvages it.');
    return FAILED;
  }
  const isExpected = error instanceof InputError || error instanceof OperationError;
  const isFromSystem = syscall !== undefined || String(code).startsWith('SQLITE_');
  console.error(isExpected || isFromSystem ? messageOf(error) : error);
  return error instanceof InputError ? BAD_INPUT : FAILED;
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has seen enough.
  if (error.code === 'EPIPE') process.exit(0);
  process.exit(report(new OperationError(`Cannot write the output: ${systemReason(error)}.`)));
});
// A closed or full log must not stop the agent.
process.stderr.on('error', () => {});

createProgram()
  .parseAsync(process.argv)
  .catch((error: unknown) => {
    const code = report(error);
    process.stdout.write('', () => process.stderr.write('', () => process.exit(code)));
  });
