import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { revertToInstalled } from '../../../agent/remote/config-orders.ts';
import { releaseReport } from '../../../agent/remote/release-report.ts';
import { editWatch } from '../../../agent/updates/edit-watch.ts';
import { readPrivateKey, writeKeyPair } from '../../../agent/updates/keys.ts';
import { packPart, signRelease } from '../../../agent/updates/pack.ts';
import { loadUpdateSite } from '../../../agent/updates/site.ts';
import { stageRelease } from '../../../agent/updates/staging.ts';
import { changeState } from '../../../agent/updates/state.ts';
import { scratchFolder } from '../../rigs/picket.ts';

const CONFIG = `gateway: { id: a }
updates: { trustedKeys: [release.pub] }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1 } }
devices: { pump: { bus: plc, points: { current: { table: holding, address: 0 } } } }
uplinks: { office: { type: mqtt, url: "mqtt://127.0.0.1:1883" } }
`;

function gateway(installed = CONFIG) {
  const folder = scratchFolder();
  const file = join(folder, 'picket.yaml');
  writeKeyPair(join(folder, 'release'));
  writeFileSync(file, installed);
  const site = loadUpdateSite(file);
  const report = () => releaseReport(site, file);
  async function activate({ parts = [], installedConfig = undefined } = {}) {
    const all = [packPart('config', Buffer.from(CONFIG)), ...parts];
    const key = readPrivateKey(join(folder, 'release.key'));
    writeFileSync(join(folder, 'next'), signRelease(all, { version: '0.0.1', installedConfig }, key));
    await stageRelease(join(folder, 'next'), site);
    changeState(site, (state) => Object.assign(state, { active: state.staged, staged: [] }));
  }
  const revert = (installedConfig = report().installedConfig) => revertToInstalled(site, { installedConfig });
  return { site, file, report, activate, revert };
}

test('a refusal for an edit is reported, and does not bar that version', async () => {
  const { report, activate } = gateway();
  await expect(activate({ installedConfig: 'f'.repeat(16) })).rejects.toThrow(/edited at the site/);
  expect(report().failed['0.0.1']).toMatch(/^refused:/);
  await activate({ installedConfig: report().installedConfig });
  expect(report()).toMatchObject({ config: '0.0.1', failed: undefined, edited: false });
});

test('under a release packed by hand, an edit is journalled once, and a comment never', async () => {
  const { site, file, report, activate } = gateway();
  await activate();
  const events = [];
  const look = () => editWatch(site, (type) => events.push(type))();
  look();
  writeFileSync(file, `# Checked in May\n${CONFIG}`.replaceAll('\n', '\r\n'));
  look();
  expect([events, report().edited]).toEqual([[], false]);
  writeFileSync(file, CONFIG.replace('address: 0', 'address: 1'));
  look();
  look();
  expect([events, report().edited]).toEqual([['config.edited'], true]);
});

test('a reverted release is not taken again', async () => {
  const { report, activate, revert } = gateway();
  await activate();
  expect(() => revert('f'.repeat(16))).toThrow(/was edited/);
  expect(revert()).toMatch(/0\.0\.1 was reverted/);
  expect(report().config).toBeUndefined();
  await expect(activate()).rejects.toThrow(/the office reverted it/);
});

test.each([
  [/has mistakes/, CONFIG.replace('bus: plc', 'bus: none'), []],
  [/reaches the broker another way/, CONFIG.replace('1883', '1884'), []],
  [/also supplies pump.model/, CONFIG, [packPart('model', Buffer.from('x'), 'pump.model')]],
])('a revert that would cost something is refused: %s', async (reason, installed, parts) => {
  const { report, activate, revert } = gateway(installed);
  await activate({ parts });
  expect(revert).toThrow(reason);
  expect(report().config).toBe('0.0.1');
});
