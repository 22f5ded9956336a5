// The page's and the report's files, minified, under the paths that they have in the sources.
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { build, transform } from 'esbuild';
import { readAsset } from '../../agent/assets.ts';
import { ROOT } from './files.ts';

const PAGE = 'agent/web/page';
const OWN_FILES = ['agent/charts/*.{ts,css}', 'agent/web/*.html', `${PAGE}/**/*.{html,css,svg}`];
const LIBRARY_FILES = ['uplot/dist/uPlot.iife.min.js', 'uplot/dist/uPlot.min.css'];
const IMPORT = /^import [^;]+;/gm;

const textOf = (path: string): string => readAsset(path).toString();

export async function browserFiles(): Promise<[path: string, text: string][]> {
  const own = globSync(OWN_FILES, { cwd: ROOT }).sort();
  const entries = own
    .filter((path) => path.endsWith('.html'))
    .flatMap((path) => [...textOf(path).matchAll(/src="(.+?\.ts)"/g)].map(([, script]) => join(PAGE, script)));
  const files = await Promise.all([
    ...LIBRARY_FILES.map((path) => [path, textOf(path)]),
    ...entries.map(async (path) => [path, await joinModules(path)]),
    ...own.map(async (path) => [path, await minify(path)]),
  ]);
  return files as [string, string][];
}

/** One module, with Preact in it. The charts stay apart, since the report uses them too. */
async function joinModules(entry: string): Promise<string> {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    outdir: PAGE,
    bundle: true,
    write: false,
    format: 'esm',
    target: 'es2022',
    minify: true,
    external: ['uplot', './agent/charts/*'],
  });
  return outputFiles[0].text;
}

/** The report joins modules by dropping their import lines, so those lines and the names in them are kept. */
async function minify(path: string): Promise<string> {
  const text = textOf(path);
  if (path.endsWith('.css')) return (await transform(text, { loader: 'css', minify: true })).code;
  if (!path.endsWith('.ts')) return text;
  const { code } = await transform(text.replace(IMPORT, ''), { minify: true });
  return [...(text.match(IMPORT) ?? []), code].join('\n');
}
