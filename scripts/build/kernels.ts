// `npm run kernels`: compiles the AssemblyScript SIMD kernels into a module that the models import.
import { createHash } from 'node:crypto';
import { existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, writeAtomically } from './files.ts';

const SOURCES = join(ROOT, 'models/kernels/assembly');
const COMPILER_FLAGS = ['-O3', '--runtime', 'stub', '--enable', 'simd', '--noAssert', '--use', 'abort='];

export const KERNELS_MODULE = join(ROOT, 'models/kernels/wasm.generated.ts');

/** Changes with anything that could change the compiled kernels. */
export function kernelsFingerprint(): string {
  const { dependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const hash = createHash('sha256').update(JSON.stringify([dependencies.assemblyscript, COMPILER_FLAGS]));
  for (const file of globSync('**/*.ts', { cwd: SOURCES }).sort()) {
    hash.update(file).update(readFileSync(join(SOURCES, file)));
  }
  return hash.digest('hex').slice(0, 16);
}

/** The text of a module that exports `KERNELS_BASE64`; it is valid both as TypeScript and as JavaScript. */
export async function compileKernels(): Promise<string> {
  const header = currentHeader();
  const { main } = await import('assemblyscript/asc');
  let wasm = '';
  const entries = globSync('*.ts', { cwd: SOURCES }).sort();
  const { error, stderr } = await main([...entries, '--baseDir', SOURCES, '-o', 'kernels.wasm', ...COMPILER_FLAGS], {
    writeFile(_name, contents) {
      wasm = Buffer.from(contents).toString('base64');
    },
  });
  if (error) throw new Error(`The kernels in ${SOURCES} do not compile: ${error.message}\n${stderr}`);
  return `${header}export const KERNELS_BASE64 = '${wasm}';\n`;
}

export async function updateKernels(): Promise<void> {
  if (existsSync(KERNELS_MODULE) && readFileSync(KERNELS_MODULE, 'utf8').startsWith(currentHeader())) return;
  writeAtomically(KERNELS_MODULE, await compileKernels());
}

function currentHeader(): string {
  return `// Written by \`npm run kernels\` from sources ${kernelsFingerprint()}. Do not edit.\n`;
}

if (import.meta.main) await updateKernels();
