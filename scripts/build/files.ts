import { copyFileSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

export function writeAtomically(path: string, contents: string | Uint8Array): void {
  replace(path, (partial) => writeFileSync(partial, contents, { mode: 0o644, flush: true }));
}

/**
 * Keeps the file's mode. An executable must be copied, not saved in one large write: Linux caches such a write in
 * huge blocks and maps each one whole, which adds about 35 MiB to the resident size of the running program.
 */
export function copyAtomically(source: string, path: string): void {
  replace(path, (partial) => copyFileSync(source, partial));
}

/** A build or a test that runs at the same moment sees the old file or the new one, never a part. */
function replace(path: string, fill: (partial: string) => void): void {
  const partial = `${path}.${process.pid}.part`;
  mkdirSync(dirname(path), { recursive: true });
  fill(partial);
  renameSync(partial, path);
}
