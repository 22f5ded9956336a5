import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** npm runs scripts in the project's root, but paths are typed where the user stands. */
export const typedPath = (...parts: string[]): string => resolve(process.env.INIT_CWD ?? '.', ...parts);

export function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

/** The one that the user named, or else a new build, which lasts as long as this process. */
export function executableToMeasure(typed?: string): string {
  if (typed !== undefined) {
    const path = typedPath(typed);
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) return path;
    refuse(`There is no executable at ${path}. Run "npm run build", or name none to measure a new build.`);
  }
  const folder = mkdtempSync(join(tmpdir(), 'picket-build-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const path = join(folder, 'picket');
  const build = [join(import.meta.dirname, '../build/build.ts'), '--out', path];
  if (spawnSync(process.execPath, build, { stdio: ['ignore', 'ignore', 'inherit'] }).status !== 0) process.exit(1);
  return path;
}
