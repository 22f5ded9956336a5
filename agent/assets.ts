// Data files that ship with the program, named by their path in the repository or, for a library's, by its import path.
import { existsSync, globSync, readFileSync } from 'node:fs';
import { createRequire, stripTypeScriptTypes } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { OperationError } from '../foundation/errors.ts';

/** Files compress better together. */
export interface PackedFolder {
  /** Each file's start and end in the unpacked bytes. */
  readonly files: Record<string, [start: number, end: number]>;
  /** Brotli, in base64. */
  readonly packed: string;
}

/** Defined by the build, and absent when running from source: by folder. */
declare const BUNDLED_ASSETS: Record<string, PackedFolder> | undefined;
/** Likewise the browser's files, by path. */
declare const BROWSER_FILES: PackedFolder | undefined;

/** The folders that ship, each with the pattern of its files. */
export const ASSET_FOLDERS: Record<string, string> = {
  'models/pretrained': '*.model',
  'drivers/profiles': '*.yaml',
  systemd: '*',
};

const bundled = typeof BUNDLED_ASSETS === 'undefined' ? undefined : BUNDLED_ASSETS;
const sourceRoot = join(import.meta.dirname, '..');

/** What a browser may ask of the sources. The page's modules import from anywhere in them. */
const BROWSER_PATH = /^(agent|drivers|foundation|models|uplot|preact)(\/[\w-]+)+(\.[a-z]+)*\.(ts|m?js|css|svg|html)$/;

function unpack({ files, packed }: PackedFolder, name: string): Buffer {
  return Buffer.from(brotliDecompressSync(Buffer.from(packed, 'base64')).subarray(...files[name]));
}

/** The sorted file names in a folder such as `models/pretrained`. */
export function listAssets(folder: string): string[] {
  if (!Object.hasOwn(ASSET_FOLDERS, folder)) return [];
  if (!bundled) return globSync(ASSET_FOLDERS[folder], { cwd: join(sourceRoot, folder) }).sort();
  return Object.keys(bundled[folder].files);
}

export function readAsset(path: string): Buffer {
  if (!listAssets(dirname(path)).includes(basename(path))) {
    const text = readBrowserFile(path);
    if (text !== undefined) return Buffer.from(text);
    throw new OperationError(`${path} is not among the files that ship with Picket.`);
  }
  return bundled ? unpack(bundled[dirname(path)], basename(path)) : readFileSync(join(sourceRoot, path));
}

/** Undefined if there is no such file. TypeScript comes as JavaScript. */
export function readBrowserFile(path: string): string | undefined {
  if (typeof BROWSER_FILES !== 'undefined') {
    return Object.hasOwn(BROWSER_FILES.files, path) ? unpack(BROWSER_FILES, path).toString() : undefined;
  }
  const file = BROWSER_PATH.test(path) && sourceFile(path);
  if (!file || !existsSync(file)) return undefined;
  const source = readFileSync(file, 'utf8');
  return path.endsWith('.ts') ? stripTypes(source) : source;
}

/** npm may put a library beside the package as well as inside it. */
function sourceFile(path: string): string {
  const [, library, rest] = /^(uplot|preact)\/(.*)/.exec(path) ?? [];
  if (!library) return join(sourceRoot, path);
  return join(dirname(createRequire(join(sourceRoot, 'package.json')).resolve(`${library}/package.json`)), rest);
}

/** Node warns that this is experimental, which is no concern of the user's. */
function stripTypes(source: string): string {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return stripTypeScriptTypes(source);
  } finally {
    process.emitWarning = emitWarning;
  }
}
