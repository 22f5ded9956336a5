import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../build/files.ts';
import { CRASHING_RELEASE, GOOD_RELEASE, type Release } from './steps.ts';

/** Builds what a technician would carry to the gateway, and returns its folder: the package, a key and two releases. */
export function makePayload(workFolder: string, givenDeb?: string): string {
  const payload = join(workFolder, 'payload');
  mkdirSync(payload);
  const run = (command: string, ...args: string[]) => execFileSync(command, args, { cwd: workFolder, stdio: 'pipe' });
  const picket = join(workFolder, 'picket');
  run(process.execPath, join(ROOT, 'scripts/build/build.ts'), '--out', picket);

  if (!givenDeb) run(process.execPath, join(ROOT, 'scripts/build/deb.ts'), '--executable', picket, '--out', workFolder);
  const [builtDeb] = readdirSync(workFolder).filter((name) => name.endsWith('.deb'));
  copyFileSync(givenDeb ?? join(workFolder, builtDeb), join(payload, 'picket.deb'));

  run(picket, 'release', 'keygen', '--out', 'release');
  copyFileSync(join(workFolder, 'release.pub'), join(payload, 'release.pub'));
  const pack = ({ file, version }: Release, bundle: string) =>
    run(
      picket,
      'release',
      'pack',
      '--key',
      'release.key',
      '--version',
      version,
      '--bundle',
      bundle,
      '--out',
      join(payload, file),
    );
  writeFileSync(join(workFolder, 'crashing.cjs'), 'process.exit(1);\n');
  pack(GOOD_RELEASE, 'picket.cjs');
  pack(CRASHING_RELEASE, 'crashing.cjs');
  return payload;
}
