// Data files that ship with the program, named by their path in the repository.
import { globSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { OperationError } from '../foundation/errors.ts';

/** Defined by the build, and absent when running from source: each asset's path, and its deflated bytes in base64. */
declare const BUNDLED_ASSETS: Record<string, string> | undefined;

/** The folders that ship, each with the pattern of its files. */
export const ASSET_FOLDERS: Record<string, string> = {
  'models/pretrained': '*.model',
  'drivers/profiles': '*.yaml',
};

const bundled = typeof BUNDLED_ASSETS === 'undefined' ? undefined : BUNDLED_ASSETS;
const sourceRoot = join(import.meta.dirname, '..');

/** The sorted file names in a folder such as `models/pretrained`. */
export function listAssets(folder: string): string[] {
  if (!Object.hasOwn(ASSET_FOLDERS, folder)) return [];
  if (!bundled) return globSync(ASSET_FOLDERS[folder], { cwd: join(sourceRoot, folder) }).sort();
  return Object.keys(bundled)
    .filter((path) => dirname(path) === folder)
    .map((path) => basename(path));
}

export function readAsset(path: string): Buffer {
  if (!listAssets(dirname(path)).includes(basename(path))) {
    throw new OperationError(`${path} is not among the files that ship with Picket.`);
  }
  return bundled ? inflateSync(Buffer.from(bundled[path], 'base64')) : readFileSync(join(sourceRoot, path));
}
