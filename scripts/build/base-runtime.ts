// Finds the Node binary that an executable is made from.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { OperationError } from '../../foundation/errors.ts';
import { copyAtomically, ROOT } from './files.ts';

export type Architecture = 'x64' | 'arm64';

/** npm installs only the host's runtime; another is fetched from the registry once, and checked against the lockfile. */
export function baseRuntime(architecture: Architecture, workFolder: string): string {
  const name = `node-linux-${architecture}`;
  const installed = join(ROOT, 'node_modules', name, 'bin/node');
  if (existsSync(installed)) return installed;

  const lockfile = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'));
  const { version, integrity } = lockfile.packages[`node_modules/${name}`];
  const cached = join(ROOT, 'node_modules/.cache/picket', `${name}-${version}`);
  if (existsSync(cached)) return cached;

  execFileSync('npm', ['pack', `${name}@${version}`, '--loglevel=error', '--pack-destination', workFolder], {
    cwd: ROOT,
  });
  const tarball = join(workFolder, `${name}-${version}.tgz`);
  if (`sha512-${createHash('sha512').update(readFileSync(tarball)).digest('base64')}` !== integrity) {
    throw new OperationError(`${name}@${version} does not match its hash in package-lock.json. Use --node PATH.`);
  }
  execFileSync('tar', ['-xzf', tarball, '-C', workFolder, 'package/bin/node']);
  copyAtomically(join(workFolder, 'package/bin/node'), cached);
  return cached;
}
