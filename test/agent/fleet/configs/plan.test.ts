import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lastPushOf, recordSent, reviewLedger, targetsOf } from '../../../../agent/fleet/configs/history.ts';
import { readRecord } from '../../../../agent/fleet/configs/ledger.ts';
import { planConfigs } from '../../../../agent/fleet/configs/plan.ts';
import { renderConfigs } from '../../../../agent/fleet/configs/render.ts';
import { describePlans } from '../../../../agent/fleet/configs/wording.ts';
import { writeConfigs } from '../../../../agent/fleet/configs/write-files.ts';
import { scratchFolder } from '../../../rigs/picket.ts';

/** The example's sites, installed from rendered files, and all offline. */
async function offlineFleet({ render = true } = {}) {
  const folder = scratchFolder();
  cpSync(join(import.meta.dirname, '../../../../examples/fleet'), folder, { recursive: true });
  const files = { template: join(folder, 'station.yaml'), values: join(folder, 'sites.csv') };
  if (render) await writeConfigs({ ...files, out: join(folder, 'out') });
  const configs = await renderConfigs(files);
  const sites = new Map(configs.map(({ id, fingerprint }) => [id, { installedConfig: fingerprint, edited: false }]));
  const change = (from, to) => writeFileSync(files.values, readFileSync(files.values, 'utf8').replaceAll(from, to));
  return { files, sites, change, plan: (more) => planConfigs(undefined, sites, { ...files, ...more }) };
}

test('offline sites show their differences from the ledger, grouped', async () => {
  const { change, plan } = await offlineFleet();
  change('4.2', '4.0');
  expect(describePlans(await plan())).toEqual([
    '2 sites to change: ps-01, 007',
    '  monitors.high-level.above: 4.2 -> 4.0',
    '2 sites unchanged: ps-02, ps-03',
  ]);
});

test('a value that is changed back overtakes the release that still waits', async () => {
  const { files, change, plan } = await offlineFleet();
  change('4.2', '4.0');
  recordSent(files.template, (await plan())[0], '0.0.1');
  expect((await plan())[0]).toMatchObject({ state: 'due', waiting: '0.0.1' });
  change('4.0', '4.2');
  expect((await plan())[0]).toMatchObject({ state: 'due', waiting: undefined, differences: [] });
});

test.each([
  [{ installedConfig: 'e'.repeat(16), edited: true }, /edited at the site.*cannot be shown: it is offline/],
  [{ installedConfig: 'e'.repeat(16) }, /hand-written and has never been seen/],
  [{ online: true }, /does not report local edits/],
])('a site that reports %j is skipped until it is named in --overwrite', async (report, note) => {
  const { sites, plan } = await offlineFleet();
  sites.set('ps-01', report);
  const [first] = await plan();
  expect(first.state).toBe('blocked');
  expect(first.notes.join(' ')).toMatch(note);
  expect((await plan({ overwrite: ['ps-01'] }))[0]).toMatchObject({
    state: 'due',
    installedConfig: report.installedConfig,
  });
});

test('without a ledger it says that differences cannot be shown', async () => {
  const { change, plan } = await offlineFleet({ render: false });
  change('3.85', '3.9');
  const [first, second] = await plan();
  expect(first.state).toBe('unchanged');
  expect(second).toMatchObject({ state: 'due', notes: [expect.stringMatching(/cannot be shown.*offline/)] });
});

test('a revert undoes the last push where it went, and a second one goes no further back', async () => {
  const { files, plan } = await offlineFleet();
  const [first, second] = await plan();
  for (const site of [first, second]) recordSent(files.template, site, '0.0.1');
  recordSent(files.template, { ...first, replaces: '0.0.1' }, '0.0.2');
  const targets = (to) => [
    ...targetsOf(new Map(['ps-01', 'ps-02'].map((id) => [id, readRecord(files.template, id)])), to),
  ];
  expect(targets()).toEqual([['ps-01', '0.0.1']]);
  recordSent(files.template, { ...first, replaces: '0.0.2', restores: '0.0.1' }, '0.0.3');
  expect(targets()).toEqual([['ps-01', '0.0.1']]);
  expect(targets('0.0.2').flat()).toEqual(['ps-01', '0.0.2', 'ps-02', '0.0.1']);
  expect(() => targets('9.0.0')).toThrow(/never sent/);
});

test('a rolled-back release stays out of the history after the report has forgotten it', async () => {
  const { files, sites, plan } = await offlineFleet();
  const [first, second] = await plan();
  for (const site of [first, second]) recordSent(files.template, site, '0.0.1');
  recordSent(files.template, first, '0.0.2');
  reviewLedger(files.template, new Map([['ps-01', { failed: { '0.0.1': 'it exited', '0.0.2': 'refused: edited' } }]]));
  const records = reviewLedger(files.template, sites);
  expect(lastPushOf(records)).toBe('0.0.1');
  expect(Object.fromEntries(targetsOf(records, '0.0.1'))).toMatchObject({ 'ps-01': 'installed', 'ps-02': '0.0.1' });
  expect((await plan())[0]).toMatchObject({ state: 'unchanged', notes: [] });
});

test('a model that is new to a site is pointed out, unless a release has supplied it', async () => {
  const { files, sites, plan } = await offlineFleet();
  const template = readFileSync(files.template, 'utf8');
  writeFileSync(
    files.template,
    template.replace(/^monitors:\n/m, '$&  odd: { inputs: [radar.level], model: a.model }\n'),
  );
  sites.get('ps-02').models = { 'a.model': '0.0.1' };
  const [first, second] = await plan();
  expect(first.notes).toEqual([expect.stringMatching(/a\.model is new.*--model/)]);
  expect(second.notes).toEqual([]);
});
