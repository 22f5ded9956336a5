import { createHash } from 'node:crypto';
import {
  chmodSync,
  copyFileSync,
  createReadStream,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { flush } from '../flush.ts';
import type { Entry } from './layout.ts';

export type Placement = 'wrote' | 'kept' | 'unchanged';

/** Puts an entry under `root`. A power cut leaves the old file or the new one, and a running program keeps its own. */
export async function place(root: string, entry: Entry): Promise<Placement> {
  const path = join(root, entry.path);
  if (entry.isSetting && isPresent(path)) return 'kept';
  if (await matches(path, entry)) return 'unchanged';

  makeFolder(dirname(path));
  const partial = `${path}.part`;
  rmSync(partial, { force: true });
  try {
    if ('linkTo' in entry) symlinkSync(entry.linkTo, partial);
    else {
      if ('copyOf' in entry) copyFileSync(entry.copyOf, partial);
      else writeFileSync(partial, entry.contents);
      chmodSync(partial, entry.mode);
      flush(partial);
    }
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
  flush(dirname(path));
  return 'wrote';
}

/** True also for a link that leads nowhere, as links in a staged tree do. */
export function isPresent(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** The service must be able to enter it, whatever the installer's umask. */
function makeFolder(folder: string): void {
  if (existsSync(folder)) return;
  makeFolder(dirname(folder));
  mkdirSync(folder);
  chmodSync(folder, 0o755);
}

async function matches(path: string, entry: Entry): Promise<boolean> {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return false;
  if ('linkTo' in entry) return stats.isSymbolicLink() && readlinkSync(path) === entry.linkTo;
  if (!stats.isFile() || (stats.mode & 0o777) !== entry.mode) return false;
  if ('contents' in entry) return readFileSync(path).equals(entry.contents);
  return (await fileDigest('sha256', path)) === (await fileDigest('sha256', entry.copyOf));
}

export async function fileDigest(algorithm: 'sha256' | 'md5', path: string): Promise<string> {
  const hash = createHash(algorithm);
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}
