import { createRequire } from 'node:module';
import { InputError, messageOf, OperationError } from '../foundation/errors.ts';
import { systemReason } from '../foundation/files.ts';
import { handover } from './updates/handover.ts';

const FAILED = 1;
const BAD_INPUT = 2;

/** Prints an error and returns its exit code. Only a bug gets a stack trace. */
function report(error: unknown): number {
  const { code, syscall, exitCode } = error as NodeJS.ErrnoException & { exitCode?: number };
  // Commander has printed its own message.
  if (String(code).startsWith('commander.')) return exitCode === 0 ? 0 : BAD_INPUT;
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(String(code))) {
    console.error('The database is damaged. Start the agent ("picket run"): it sets the file aside and salvages it.');
    return FAILED;
  }
  const isExpected = error instanceof InputError || error instanceof OperationError;
  const isFromSystem = syscall !== undefined || String(code).startsWith('SQLITE_');
  console.error(isExpected || isFromSystem ? messageOf(error) : error);
  return error instanceof InputError ? BAD_INPUT : FAILED;
}

let isLeaving = false;

/** `process.exit()` can deadlock with a compile that V8 has under way, so the program first gets a chance to run out. */
function leave(code: () => number): void {
  if (isLeaving) return;
  isLeaving = true;
  process.exitCode = code();
  process.stdout.write('', () => setTimeout(() => process.exit(), 500).unref());
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has seen enough.
  leave(() =>
    error.code === 'EPIPE' ? 0 : report(new OperationError(`Cannot write the output: ${systemReason(error)}.`)),
  );
});
// A closed or full log must not stop the agent.
process.stderr.on('error', () => {});

// A code-only release runs in this executable's runtime. It comes here too, and must then not load itself again.
const LOADED = Symbol.for('picket.bundle');
const bundle = handover()?.bundle;
if (bundle && !(LOADED in globalThis)) {
  Object.assign(globalThis, { [LOADED]: bundle });
  createRequire(bundle)(bundle);
} else {
  import('./cli/program.ts')
    .then(({ createProgram }) => createProgram().parseAsync(process.argv))
    .catch((error: unknown) => leave(() => report(error)));
}
