// Memory depends on the machine, but what an agent loads does not.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { KIND_NAMES, kindNamed } from '../../models/detectors/kinds.ts';
import { ROOT } from '../../scripts/build/files.ts';
import { replaceModules } from '../../scripts/build/replacements.ts';

const { metafile } = await build({
  absWorkingDir: ROOT,
  entryPoints: ['agent/main.ts'],
  bundle: true,
  write: false,
  metafile: true,
  platform: 'node',
  logLevel: 'error',
  plugins: [replaceModules()],
});

/** Our own modules and the packages that they import, short of what is loaded on demand. */
function loadedWith(...entries) {
  const loaded = new Set(entries);
  for (const file of loaded) {
    if (file.includes('node_modules/')) continue;
    for (const { path, kind, external } of metafile.inputs[file].imports) {
      if (kind === 'import-statement' && !external) loaded.add(path);
    }
  }
  return [...loaded];
}

const packagesIn = (files) => [...new Set(files.flatMap((file) => /node_modules\/([^/]+)/.exec(file)?.[1] ?? []))];
const plainAgent = loadedWith('agent/main.ts', 'agent/cli/program.ts', 'agent/run-agent.ts');

test('a plain agent loads no detector, page, workbench or office code, and few libraries', () => {
  const unwanted = /^(models\/(detectors\/.+|kernels|neural)|agent\/(workbench|report|fleet|export|web\/history))\//;
  expect(plainAgent.filter((file) => unwanted.test(file) || file === 'agent/web/server.ts')).toEqual([]);
  expect(packagesIn(plainAgent).sort()).toEqual([
    'better-sqlite3',
    'commander',
    'fastest-levenshtein',
    'modbus-serial',
    'yaml',
    'zod',
  ]);
});

test("a plain agent does not bring in ICU's tables", () => {
  const sources = plainAgent.filter((file) => file.endsWith('.ts'));
  const users = sources.filter((file) =>
    /\.(localeCompare|toLocale\w+)\(|\bIntl\./.test(readFileSync(join(ROOT, file), 'utf8')),
  );
  // Only when it compares the versions of releases.
  expect(users.filter((file) => file !== 'agent/updates/manifest.ts')).toEqual([]);
});

test('an executable that hands over to a code-only release loads no library of its own', () => {
  expect(packagesIn(loadedWith('agent/main.ts'))).toEqual([]);
});

test('each kind of detector is listed under its own name', () => {
  expect(KIND_NAMES.map((name) => kindNamed(name).name)).toEqual(KIND_NAMES);
});
