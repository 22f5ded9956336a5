// An installed package may be read-only, so it compiles the kernels at its first run and keeps them in the user's cache.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { registerHooks } from 'node:module';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { writeAtomically } from './files.ts';
import { compileKernels, KERNELS_MODULE, kernelsFingerprint } from './kernels.ts';

/** Makes imports of the generated kernels module work although its file does not exist. */
export async function provideKernels(): Promise<void> {
  const url = `data:text/javascript,${encodeURIComponent(await cachedKernels())}`;
  const suffix = `/${basename(KERNELS_MODULE)}`;
  registerHooks({
    resolve: (specifier, context, nextResolve) =>
      specifier.endsWith(suffix) ? { url, shortCircuit: true } : nextResolve(specifier, context),
  });
}

async function cachedKernels(): Promise<string> {
  const cacheFolder = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const path = join(cacheFolder, 'picket', `kernels-${kernelsFingerprint()}.js`);
  if (existsSync(path) && statSync(path).uid === process.geteuid?.()) return readFileSync(path, 'utf8');
  const source = await compileKernels();
  try {
    writeAtomically(path, source);
  } catch {
    // A user with no writable home compiles them at each start.
  }
  return source;
}
