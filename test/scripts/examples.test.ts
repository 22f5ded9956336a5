import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../scripts/build/files.ts';

const folder = join(ROOT, 'examples');

test.each(readdirSync(folder).filter((name) => name.endsWith('.yaml')))('`picket check` accepts %s', (name) => {
  const command = [join(ROOT, 'agent/main.ts'), 'check', '-c', join(folder, name)];
  expect(execFileSync(process.execPath, command, { encoding: 'utf8' })).toContain(`${name} is valid`);
});
