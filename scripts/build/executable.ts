// Puts a bundle and the native addons inside a copy of Node, as a single executable application (SEA).
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AddonName } from '../../agent/native-addons.ts';
import { InputError } from '../../foundation/errors.ts';
import type { Architecture } from './base-runtime.ts';
import { ROOT } from './files.ts';

const SEA_FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';
const RUNTIME_FLAGS = ['--optimize-for-size'];
const ELF_MACHINE: Record<Architecture, number> = { x64: 62, arm64: 183 };
const SERIAL_PREBUILD: Record<Architecture, string> = { x64: 'glibc', arm64: 'armv8.glibc' };

export interface ExecutablePlan {
  code: string;
  architecture: Architecture;
  /** Path of the Node binary to build on. */
  runtime: string;
  workFolder: string;
}

/** Returns the path of the executable, inside the work folder. */
export function makeExecutable(plan: ExecutablePlan): string {
  checkRuntime(plan);
  const executable = join(plan.workFolder, 'picket');
  copyFileSync(plan.runtime, executable);
  chmodSync(executable, 0o755);
  const postject = join(ROOT, 'node_modules/postject/dist/cli.js');
  // Its ELF library warns about Node's harmless note sections, so its errors are shown only on failure.
  execFileSync(process.execPath, [postject, executable, 'NODE_SEA_BLOB', makeBlob(plan), '--sentinel-fuse', SEA_FUSE], {
    stdio: 'pipe',
  });
  return executable;
}

function makeBlob({ code, architecture, runtime, workFolder }: ExecutablePlan): string {
  const isNative = process.platform === 'linux' && architecture === process.arch;
  // Names are relative, so that no path of the build machine ends up in the executable.
  const config = {
    main: 'picket.cjs',
    output: 'picket.blob',
    disableExperimentalSEAWarning: true,
    // V8 accepts a code cache only from the same binary, run with the same flags.
    useCodeCache: isNative,
    execArgv: RUNTIME_FLAGS,
    execArgvExtension: 'none',
    assets: addonFiles(architecture),
  };
  writeFileSync(join(workFolder, config.main), code);
  writeFileSync(join(workFolder, 'sea.json'), JSON.stringify(config));
  // With a random seed, the code cache would differ from one build to the next.
  const flags = [...RUNTIME_FLAGS, '--random-seed=1', '--experimental-sea-config', 'sea.json'];
  execFileSync(isNative ? runtime : process.execPath, flags, {
    cwd: workFolder,
    env: {},
    stdio: 'pipe',
  });
  return join(workFolder, config.output);
}

function addonFiles(architecture: Architecture): Record<AddonName, string> {
  const serialPrebuilds = join(ROOT, `node_modules/@serialport/bindings-cpp/prebuilds/linux-${architecture}`);
  return {
    sqlite: join(ROOT, `node_modules/better-sqlite3/prebuilds/linux-${architecture}.node`),
    serialport: join(serialPrebuilds, `@serialport+bindings-cpp.${SERIAL_PREBUILD[architecture]}.node`),
  };
}

/** A wrong base would give an executable that fails only on the gateway. */
function checkRuntime({ runtime, architecture }: ExecutablePlan): void {
  const binary = readFileSync(runtime);
  if (binary.toString('latin1', 1, 4) !== 'ELF' || binary.readUInt16LE(18) !== ELF_MACHINE[architecture]) {
    throw new InputError(`${runtime} is not a Linux ${architecture} program. Check --node and --arch.`);
  }
  if (!binary.includes(`${process.version}\0`)) {
    throw new InputError(`${runtime} is not Node ${process.version}, the version that the build runs on.`);
  }
}
