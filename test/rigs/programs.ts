// Peer programs that some tests need. A test without its peer is skipped, except in CI, where it fails.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { TestContext } from 'vitest';

/** Debian puts servers in /usr/sbin, which is not on an ordinary user's PATH. */
function programPath(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** For `describe.skipIf(!hasProgram('socat'))`. The name `pymodbus` means Debian's Python module. */
export function hasProgram(name: string): boolean {
  if (isInstalled(name)) return true;
  if (process.env.CI === 'true')
    throw new Error(`${name} is not installed, and CI may not skip the tests that use it.`);
  process.stderr.write(`Skipping the tests that need ${name}: it is not installed (see docs/building.md).\n`);
  return false;
}

/** For the first line of a test: `test('...', (context) => { needPrograms(context, 'socat'); ... })`. */
export function needPrograms(context: TestContext, ...names: string[]): void {
  for (const name of names) context.skip(!hasProgram(name), `${name} is not installed`);
}

function isInstalled(name: string): boolean {
  if (name !== 'pymodbus') return programPath(name) !== undefined;
  return spawnSync('/usr/bin/python3', ['-c', 'import pymodbus.server, serial_asyncio']).status === 0;
}
