// Joins the program, its libraries and its assets into one CommonJS file.
import { brotliCompressSync } from 'node:zlib';
import { minify } from '@swc/core';
import { build } from 'esbuild';
import { ASSET_FOLDERS, listAssets, type PackedFolder, readAsset } from '../../agent/assets.ts';
import { RUNTIME } from '../../agent/updates/manifest.ts';
import { browserFiles } from './browser-files.ts';
import { ROOT } from './files.ts';
import { wrapInPlainFunctions } from './module-wrappers.ts';
import { replaceModules } from './replacements.ts';

export const MAIN = 'agent/main.ts';

/** `entry` is relative to the repository. */
export async function bundle(entry: string): Promise<string> {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    bundle: true,
    write: false,
    platform: 'node',
    format: 'cjs',
    target: 'node24',
    minify: true,
    legalComments: 'eof',
    define: {
      BUNDLED_ASSETS: JSON.stringify(packAssets()),
      BROWSER_FILES: JSON.stringify(pack(await browserFiles())),
      'import.meta.dirname': '__dirname',
    },
    plugins: [replaceModules({ isWholeProgram: entry === MAIN })],
  });
  // SWC reuses names between scopes, which saves 4% after Brotli. It only renames: it rewrites no logic.
  const { code } = await minify(wrapInPlainFunctions(toAscii(outputFiles[0].text)), {
    compress: false,
    mangle: { toplevel: true },
    ecma: 2022,
    format: { comments: 'some' },
  });
  // `release pack` reads the first line, since it runs nothing.
  return toAscii(`/* Picket runtime: ${RUNTIME} */\n${code}`);
}

function pack(contents: [name: string, content: string | Buffer][]): PackedFolder {
  const files: PackedFolder['files'] = {};
  let bytes = Buffer.alloc(0);
  for (const [name, content] of contents) {
    const start = bytes.length;
    bytes = Buffer.concat([bytes, Buffer.from(content)]);
    files[name] = [start, bytes.length];
  }
  return { files, packed: brotliCompressSync(bytes).toString('base64') };
}

function packAssets(): Record<string, PackedFolder> {
  const packFolder = (folder: string): PackedFolder =>
    pack(listAssets(folder).map((name) => [name, readAsset(`${folder}/${name}`)]));
  return Object.fromEntries(Object.keys(ASSET_FOLDERS).map((folder) => [folder, packFolder(folder)]));
}

/**
 * V8 keeps the source in memory, at two bytes a character if any one character needs two.
 * esbuild escapes strings and names, but not regular expressions or licence comments.
 */
function toAscii(code: string): string {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
