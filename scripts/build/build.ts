// `npm run build`: one executable, and beside it the bundle that it holds.
import { existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { InputError, messageOf } from '../../foundation/errors.ts';
import { type Architecture, baseRuntime } from './base-runtime.ts';
import { bundle, MAIN } from './bundle.ts';
import { makeExecutable } from './executable.ts';
import { copyAtomically, ROOT, writeAtomically } from './files.ts';
import { updateKernels } from './kernels.ts';

interface BuildOptions {
  arch?: Architecture;
  node?: string;
  out?: string;
  entry: string;
}

async function build({ arch, node, out, entry }: BuildOptions, workFolder: string): Promise<void> {
  if (node && !existsSync(node)) throw new InputError(`--node ${node}: there is no such file.`);
  const architecture = arch ?? (process.arch as Architecture);
  const executablePath = out ?? join(ROOT, 'dist', arch ? `picket-linux-${arch}` : 'picket');
  const bundlePath = out ? `${out}.cjs` : join(ROOT, 'dist/picket.cjs');

  await updateKernels();
  const code = await bundle(entry);
  const runtime = node ?? baseRuntime(architecture, workFolder);
  const executable = makeExecutable({ code, architecture, runtime, workFolder });
  writeAtomically(bundlePath, code);
  copyAtomically(executable, executablePath);
  console.log(`${executablePath}  ${(statSync(executable).size / 1e6).toFixed(0)} MB`);
  console.log(`${bundlePath}  ${(code.length / 1e3).toFixed(0)} KB`);
}

/** npm runs scripts from the repository's root; a path that the user typed is relative to where they typed it. */
function typedPath(path: string): string {
  return resolve(process.env.INIT_CWD ?? '.', path);
}

const options = new Command('npm run build --')
  .addOption(new Option('--arch <name>', "the gateway's processor (default: this machine's)").choices(['x64', 'arm64']))
  .option('--node <path>', 'the Node binary to build on, in place of the one from npm', typedPath)
  .option('--out <path>', 'where to write the executable; the bundle goes to <path>.cjs', typedPath)
  .option('--entry <path>', 'the program to build, relative to the repository', MAIN)
  .parse()
  .opts<BuildOptions>();

const workFolder = mkdtempSync(join(tmpdir(), 'picket-build-'));
try {
  await build(options, workFolder);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = error instanceof InputError ? 2 : 1;
} finally {
  rmSync(workFolder, { recursive: true });
}
