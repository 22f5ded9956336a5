import { join } from 'node:path';
import { isSea } from 'node:sea';

/** What to spawn to run this same program with `args`. The child is the program itself, so any signal reaches it. */
export function selfCommand(args: string[]): [file: string, args: string[]] {
  if (isSea()) return [process.execPath, args];
  const entry = join(import.meta.dirname, '../bin/from-source.js');
  return [process.execPath, ['--disable-warning=ExperimentalWarning', entry, ...args]];
}
