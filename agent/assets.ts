// Data files that ship with the program, named by their path in the repository or, for a library's, by its import path.
import { globSync, readFileSync } from 'node:fs';
import { createRequire, stripTypeScriptTypes } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { OperationError } from '../foundation/errors.ts';

/** Defined by the build, and absent when running from source: each asset's path, and its Brotli-compressed bytes in base64. */
declare const BUNDLED_ASSETS: Record<string, string> | undefined;

/** The folders that ship, each with the pattern of its files. */
export const ASSET_FOLDERS: Record<string, string> = {
  'models/pretrained': '*.model',
  'drivers/profiles': '*.yaml',
  'agent/charts': '*.{ts,css}',
  'uplot/dist': 'uPlot.{iife.min.js,min.css}',
  systemd: '*',
};

const bundled = typeof BUNDLED_ASSETS === 'undefined' ? undefined : BUNDLED_ASSETS;
const sourceRoot = join(import.meta.dirname, '..');

/** npm may put a library beside the package as well as inside it. */
function sourceFolder(folder: string): string {
  if (folder !== 'uplot/dist') return join(sourceRoot, folder);
  return dirname(createRequire(join(sourceRoot, 'package.json')).resolve('uplot'));
}

/** The sorted file names in a folder such as `models/pretrained`. */
export function listAssets(folder: string): string[] {
  if (!Object.hasOwn(ASSET_FOLDERS, folder)) return [];
  if (!bundled) return globSync(ASSET_FOLDERS[folder], { cwd: sourceFolder(folder) }).sort();
  return Object.keys(bundled)
    .filter((path) => dirname(path) === folder)
    .map((path) => basename(path));
}

/** A TypeScript asset is for a browser, and comes as JavaScript. */
export function readAsset(path: string): Buffer {
  if (!listAssets(dirname(path)).includes(basename(path))) {
    throw new OperationError(`${path} is not among the files that ship with Picket.`);
  }
  if (bundled) return brotliDecompressSync(Buffer.from(bundled[path], 'base64'));
  const source = readFileSync(join(sourceFolder(dirname(path)), basename(path)));
  return path.endsWith('.ts') ? Buffer.from(stripTypeScriptTypes(source.toString())) : source;
}
