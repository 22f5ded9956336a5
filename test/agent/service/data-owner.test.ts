import { chownSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder, startProgram } from '../../rigs/picket.ts';

const MODULE = join(import.meta.dirname, '../../../agent/service/data-owner.ts');

test.runIf(process.geteuid?.() === 0)(
  "what root writes in the service's data folder belongs to the service",
  async () => {
    const cwd = scratchFolder();
    chownSync(cwd, 4321, 8765);
    const script = `require(process.argv[1]).becomeOwnerOf('.'); require('node:fs').mkdirSync('updates');`;
    expect((await startProgram(process.execPath, ['-e', script, MODULE], { cwd }).exited).code).toBe(0);
    expect(statSync(join(cwd, 'updates'))).toMatchObject({ uid: 4321, gid: 8765 });
  },
);
