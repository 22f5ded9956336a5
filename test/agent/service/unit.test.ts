import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readAsset } from '../../../agent/assets.ts';
import { CONFIG, EXECUTABLE } from '../../../agent/service/layout.ts';
import { scratchFolder } from '../../rigs/picket.ts';

const unit = readAsset('systemd/picket.service').toString();

function analyze(...args: string[]) {
  const path = join(scratchFolder(), 'picket.service');
  // The verifier wants the program to exist.
  writeFileSync(path, unit.replace(EXECUTABLE, '/bin/true'));
  return spawnSync('systemd-analyze', [...args, path], { encoding: 'utf8' });
}

test('systemd accepts the unit without a remark', () => {
  expect(analyze('verify')).toMatchObject({ status: 0, stdout: '', stderr: '' });
});

test('the exposure is at most 2.5', () => {
  const { stdout } = analyze('security', '--offline=true');
  expect(Number(/Overall exposure level .*: ([\d.]+)/.exec(stdout)?.[1])).toBeLessThanOrEqual(2.5);
});

test('the unit runs what is installed, and waits for a configuration', () => {
  expect(unit).toContain(`\nExecStart=${EXECUTABLE} run -c ${CONFIG}\n`);
  expect(unit).toContain(`\nConditionPathExists=${CONFIG}\n`);
});

test('no setting limits the service to the devices that were known at its start', () => {
  expect(unit).not.toMatch(/^(PrivateDevices|DeviceAllow|DevicePolicy|ProtectClock)=/m);
});
