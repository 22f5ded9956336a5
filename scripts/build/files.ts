import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

/** A build or a test that runs at the same moment sees the old file or the new one, never a part. */
export function writeAtomically(path: string, contents: string | Uint8Array, mode = 0o644): void {
  const partial = `${path}.${process.pid}.part`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(partial, contents, { mode, flush: true });
  renameSync(partial, path);
}
