// `npm run deb`: a Debian package for each architecture, and their checksums.
import { execFileSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { fileDigest } from '../../agent/service/place.ts';
import { InputError, messageOf } from '../../foundation/errors.ts';
import type { Architecture } from './base-runtime.ts';
import { makePackage } from './debian-package.ts';
import { ROOT, writeAtomically } from './files.ts';

interface DebOptions {
  arch?: Architecture;
  executable?: string;
  out?: string;
}

const ARCHITECTURES: Architecture[] = ['arm64', 'x64'];
const ELF_ARCHITECTURE: Record<number, Architecture | undefined> = { 62: 'x64', 183: 'arm64' };

async function buildPackages({ arch, executable, out }: DebOptions, workFolder: string): Promise<void> {
  const outFolder = out ?? join(ROOT, 'dist');
  const executables = executable
    ? [executable]
    : (arch ? [arch] : ARCHITECTURES).map((each) => build(each, workFolder));
  let sums = '';
  for (const path of executables) {
    const name = await makePackage({ executable: path, architecture: architectureOf(path), workFolder, outFolder });
    const made = join(outFolder, name);
    sums += `${await fileDigest('sha256', made)}  ${name}\n`;
    console.log(`${made}  ${(statSync(made).size / 1e6).toFixed(0)} MB`);
  }
  writeAtomically(join(outFolder, 'SHA256SUMS'), sums);
  console.log(join(outFolder, 'SHA256SUMS'));
}

function build(architecture: Architecture, workFolder: string): string {
  const path = join(workFolder, `picket-${architecture}`);
  execFileSync(process.execPath, [join(import.meta.dirname, 'build.ts'), '--arch', architecture, '--out', path], {
    stdio: 'pipe',
  });
  return path;
}

function architectureOf(executable: string): Architecture {
  const header = Buffer.alloc(20);
  const descriptor = openSync(executable, 'r');
  readSync(descriptor, header);
  closeSync(descriptor);
  const architecture = header.toString('latin1', 1, 4) === 'ELF' && ELF_ARCHITECTURE[header.readUInt16LE(18)];
  if (!architecture) throw new InputError(`${executable} is not a Linux x64 or arm64 program.`);
  return architecture;
}

/** npm runs scripts from the repository's root; a path that the user typed is relative to where they typed it. */
function typedPath(path: string): string {
  return resolve(process.env.INIT_CWD ?? '.', path);
}

const options = new Command('npm run deb --')
  .addOption(new Option('--arch <name>', 'only this processor').choices(ARCHITECTURES).conflicts('executable'))
  .option('--executable <path>', 'package this executable instead of building one', typedPath)
  .option('--out <folder>', 'where to write the packages and SHA256SUMS (default: dist)', typedPath)
  .parse()
  .opts<DebOptions>();

const workFolder = mkdtempSync(join(tmpdir(), 'picket-deb-'));
try {
  await buildPackages(options, workFolder);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = error instanceof InputError ? 2 : 1;
} finally {
  rmSync(workFolder, { recursive: true });
}
