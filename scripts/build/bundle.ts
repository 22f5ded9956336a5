// Joins the program, its libraries and its assets into one CommonJS file.
import { brotliCompressSync } from 'node:zlib';
import { build } from 'esbuild';
import { ASSET_FOLDERS, listAssets, readAsset } from '../../agent/assets.ts';
import { RUNTIME } from '../../agent/updates/manifest.ts';
import { ROOT } from './files.ts';
import { replaceModules } from './replacements.ts';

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
    // `release pack` reads this, since it runs nothing.
    banner: { js: `/* Picket runtime: ${RUNTIME} */` },
    legalComments: 'eof',
    define: {
      BUNDLED_ASSETS: JSON.stringify(packAssets()),
      'import.meta.dirname': '__dirname',
    },
    plugins: [replaceModules],
  });
  return toAscii(outputFiles[0].text);
}

function packAssets(): Record<string, string> {
  const paths = Object.keys(ASSET_FOLDERS).flatMap((folder) => listAssets(folder).map((name) => `${folder}/${name}`));
  return Object.fromEntries(paths.map((path) => [path, brotliCompressSync(readAsset(path)).toString('base64')]));
}

/**
 * V8 keeps the source in memory, at two bytes a character if any one character needs two.
 * esbuild escapes strings and names, but not regular expressions or licence comments.
 */
function toAscii(code: string): string {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
