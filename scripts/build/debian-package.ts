// Wraps an executable, with the files that `picket install` would write, in a Debian package.
import { execFileSync } from 'node:child_process';
import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import {
  BOOT_LINK,
  CONFIG,
  type Entry,
  FIRST_STEPS,
  FORGET_SCRIPT,
  STOP_SCRIPT,
  serviceEntries,
  setUpScript,
} from '../../agent/service/layout.ts';
import { fileDigest, place } from '../../agent/service/place.ts';
import { VERSION } from '../../agent/version.ts';
import manifest from '../../package.json' with { type: 'json' };
import type { Architecture } from './base-runtime.ts';
import { copyAtomically } from './files.ts';

const DEBIAN_ARCHITECTURE: Record<Architecture, string> = { x64: 'amd64', arm64: 'arm64' };
/** Debian sorts a pre-release before its release only when it is written with a tilde. */
const DEBIAN_VERSION = VERSION.replace('-', '~');
/** The date of every file, so that one source gives one package: 2020-01-01, in seconds. */
const FILE_DATE = '1577836800';

export interface PackagePlan {
  executable: string;
  architecture: Architecture;
  workFolder: string;
  outFolder: string;
}

/** Returns the package's file name. */
export async function makePackage({ executable, architecture, workFolder, outFolder }: PackagePlan): Promise<string> {
  const name = `picket_${DEBIAN_VERSION}_${DEBIAN_ARCHITECTURE[architecture]}.deb`;
  const tree = join(workFolder, architecture);
  const entries = serviceEntries(executable);
  for (const entry of entries) await place(tree, entry);
  for (const entry of await controlEntries(tree, entries, architecture)) await place(tree, entry);

  const built = join(workFolder, name);
  execFileSync('dpkg-deb', ['--root-owner-group', '-Zzstd', '-z9', '--build', tree, built], {
    env: { SOURCE_DATE_EPOCH: FILE_DATE, ...process.env },
    stdio: 'pipe',
  });
  mkdirSync(outFolder, { recursive: true });
  copyAtomically(built, join(outFolder, name));
  return name;
}

async function controlEntries(tree: string, entries: Entry[], architecture: Architecture): Promise<Entry[]> {
  const files = entries.filter((entry) => !('linkTo' in entry));
  const bytes = files.reduce((sum, { path }) => sum + statSync(join(tree, path)).size, 0);
  const sums = files
    .filter((file) => !file.isSetting)
    .map(async ({ path }) => `${await fileDigest('md5', join(tree, path))}  ${path.slice(1)}`);
  const settings = files.filter((file) => file.isSetting).map((file) => file.path);
  return [
    controlFile('control', [
      'Package: picket',
      `Version: ${DEBIAN_VERSION}`,
      `Architecture: ${DEBIAN_ARCHITECTURE[architecture]}`,
      'Maintainer: The Picket project',
      `Installed-Size: ${Math.ceil(bytes / 1024)}`,
      'Depends: libc6 (>= 2.34), libgcc-s1, libstdc++6, systemd',
      'Section: net',
      'Priority: optional',
      'Description: monitoring agent for field gateways',
      ` ${manifest.description}`,
    ]),
    controlFile('conffiles', settings),
    controlFile('md5sums', await Promise.all(sums)),
    script('postinst', [
      'case "$1" in configure | abort-remove) ;; *) exit 0 ;; esac',
      'if [ "$1" = configure ] && [ -z "$2" ]; then first_install=yes; else first_install=no; fi',
      setUpScript().trimEnd(),
      `if [ ! -e ${CONFIG} ]; then`,
      ...['Picket waits for a configuration. Next:', ...FIRST_STEPS].map((line) => `  echo '${line}'`),
      'fi',
    ]),
    // During an upgrade the old agent polls until postinst restarts it.
    script('prerm', ['[ "$1" = remove ] || exit 0', STOP_SCRIPT]),
    script('postrm', [
      '# The data, picket.yaml and the user that owns the data stay, even on a purge.',
      `if [ "$1" = purge ]; then rm -f ${BOOT_LINK}; fi`,
      FORGET_SCRIPT,
    ]),
  ];
}

function controlFile(name: string, lines: string[], mode = 0o644): Entry {
  return { path: `/DEBIAN/${name}`, contents: Buffer.from(`${lines.join('\n')}\n`), mode };
}

function script(name: string, lines: string[]): Entry {
  return controlFile(name, ['#!/bin/sh', 'set -e', ...lines], 0o755);
}
