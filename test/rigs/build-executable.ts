// Vitest's global setup for test/e2e: builds one private executable for the run, unless PICKET_EXECUTABLE names one.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { TestProject } from 'vitest/node';
import { ROOT } from '../../scripts/build/files.ts';

declare module 'vitest' {
  interface ProvidedContext {
    executable: string | undefined;
  }
}

export default function setup(project: TestProject) {
  if (process.env.PICKET_EXECUTABLE) {
    project.provide('executable', resolve(process.env.PICKET_EXECUTABLE));
    return () => {};
  }
  const folder = mkdtempSync(join(tmpdir(), 'picket-e2e-'));
  const executable = join(folder, 'picket');
  execFileSync(process.execPath, [join(ROOT, 'scripts/build/build.ts'), '--out', executable]);
  project.provide('executable', executable);
  return () => rmSync(folder, { recursive: true });
}
