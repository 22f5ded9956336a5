import { expect, test, vi } from 'vitest';
import { BrokerStore } from '../../../../agent/fleet/rollout/broker-store.ts';
import { parcelOf } from '../../../../agent/fleet/rollout/parcel.ts';
import { rollOut } from '../../../../agent/fleet/rollout/roll-out.ts';
import { nextFreeVersion } from '../../../../agent/fleet/rollout/template-push.ts';
import { Ground } from '../../../../agent/updates/refusal.ts';
import { decode, encode } from '../../../../agent/updates/transport/messages.ts';
import { openOffice } from '../../../rigs/fleet.ts';
import { startDesk } from '../../../rigs/release-desk.ts';

vi.setConfig({ testTimeout: 40_000 });

const AWAY = { online: false };
const OLD = { heartbeat: undefined, arch: undefined };

/** Simulated gateways s1, s2 and so on, which answer an offer at once, and tell how the trial ends in an event. */
async function simulate(reports: object[]) {
  const desk = await startDesk();
  const usual = { online: true, version: '0.1.0', heartbeat: 1000, arch: 'x64' };
  // biome-ignore lint/suspicious/noExplicitAny: reports carry the simulation's own fields
  const sites = new Map<string, any>(reports.map((report, index) => [`s${index + 1}`, { ...usual, ...report }]));
  const offered = new Set<string>();
  const field = await openOffice({ url: desk.broker.url });
  await field.subscribe('picket/+/commands', async (payload, topic) => {
    const id = topic.split('/')[1];
    const offer = decode(payload);
    if (offer?.kind !== 'offer') return;
    offered.add(id);
    const { refusal, ground = 0, fate = 'confirmed' } = sites.get(id);
    const reply = encode(refusal ? 'refused' : 'staged', offer.transfer, ground, refusal ?? '1.0.0');
    await field.attempt({ topic: `picket/${id}/replies`, payload: reply });
    if (fate === 'silent') Object.assign(sites.get(id), { online: false, trial: '1.0.0' });
    else if (!refusal) {
      const event = { type: `update.${fate}`, message: 'Release 1.0.0 was rolled back: it hung' };
      await field.attempt({ topic: `picket/${id}/events`, payload: JSON.stringify(event) });
    }
  });
  const lines: string[] = [];
  const release = desk.parcel('1.0.0');
  async function push(options = {}, parcel = release) {
    const parcels = new Map([...sites.keys()].map((id) => [id, parcel]));
    const result = await rollOut(desk.office, parcels, { sites, say: (line) => lines.push(line), ...options });
    return { ...result, states: Object.values(result.sites).map(({ state }) => state) };
  }
  return { ...desk, sites, offered, lines, release, push };
}

test('waves widen, and offline sites share one copy of a release that holds no configuration', async () => {
  const { push, lines, retained, release } = await simulate([...Array(20).fill({}), AWAY, AWAY]);
  expect((await push()).states).toEqual([...Array(20).fill('confirmed'), 'waiting', 'waiting']);
  expect(lines.filter((line) => /^(First|Widening)/.test(line))).toEqual([
    'First: s1, s2, s3.',
    'Widening to 12 more sites.',
    'Widening to 5 more sites.',
  ]);
  expect(await retained('picket-releases/+/0')).toEqual([`picket-releases/${release.id}/0`]);
  expect(await retained('picket/#')).toEqual(['picket/s21/commands', 'picket/s22/commands']);
});

test('a rollback in a later wave halts, and withdraws what an earlier run left for offline sites', async () => {
  const { push, office, release, offered, retained } = await simulate([
    {},
    { fate: 'rolled-back' },
    {},
    {},
    {},
    {},
    AWAY,
  ]);
  await (await new BrokerStore(office).read()).leave('s7', release);
  expect((await push({ first: 1 })).halted).toBe('Halted: release 1.0.0 failed at s2: it hung.');
  expect(offered.has('s6')).toBe(false);
  expect(await retained('#')).toEqual([]);
});

test('a first site that goes silent halts this run and the next', async () => {
  const { push, offered } = await simulate([{ fate: 'silent' }, {}]);
  for (const _run of [1, 2]) expect((await push({ first: 1, timeout: 2000 })).states).toEqual(['failed', 'held']);
  expect([...offered]).toEqual(['s1']);
});

test('a refusal halts, unless the release is only unsuited to the site', async () => {
  const unsuited = { ...OLD, refusal: 'Release 1.0.0 is for the architecture x64, and this gateway is arm64.' };
  const { push } = await simulate([unsuited, { refusal: 'Its signature matches no trusted key.' }, {}]);
  expect(await push({ first: 1 })).toMatchObject({
    halted: expect.stringContaining('s2: Its signature matches no trusted key.'),
    states: ['skipped', 'failed', 'held'],
  });
});

test('the ground that a gateway states counts, whatever its words', async () => {
  const grounds = [Ground.active, Ground.unsuited, Ground.edited, Ground.faulty];
  const { push } = await simulate(grounds.map((ground) => ({ ground, refusal: 'Release 1.0.0 is already active.' })));
  expect((await push({ first: 1 })).states).toEqual(['current', 'skipped', 'blocked', 'failed']);
});

test('a version that a site refused can be left for it again', async () => {
  const { push, retained } = await simulate([
    { ...AWAY, failed: { '1.0.0': 'refused: Its signature matches no key.' } },
  ]);
  expect((await push()).states).toEqual(['waiting']);
  expect(await retained('picket/#')).toEqual(['picket/s1/commands']);
});

test('sites that have it, cannot take it, or cannot catch up are listed, and are no failures', async () => {
  const has = (version) => ({ models: { 'pump.model': version } });
  const { push, offered } = await simulate([has('1.0.0'), has('2.0.0'), { arch: undefined }, { ...OLD, ...AWAY }, OLD]);
  expect(await push()).toMatchObject({
    halted: undefined,
    states: ['current', 'skipped', 'skipped', 'held', 'confirmed'],
  });
  expect([...offered]).toEqual(['s5']);
});

test('with nobody online to prove a release, only the first sites are pointed to it, however often it is pushed', async () => {
  const { push, sites } = await simulate([AWAY, AWAY, AWAY]);
  for (const _run of [1, 2]) expect((await push({ first: 1 })).states).toEqual(['waiting', 'held', 'held']);
  sites.get('s1').models = { 'pump.model': '1.0.0' };
  expect((await push({ first: 1 })).states).toEqual(['current', 'waiting', 'waiting']);
});

test('a newer configuration replaces one that waits, behind a model, and under its own site', async () => {
  const { push, office, parcel, release, retained } = await simulate([AWAY]);
  const [older, newer] = [parcel('1.0.1', 'config'), parcel('1.0.2', 'config')];
  for (const one of [older, release, newer]) await push({}, one);
  const store = await new BrokerStore(office).read();
  expect(store.waitingFor('s1').map((waiting) => waiting.release)).toEqual([release.id, newer.id]);
  expect(await retained('picket/+/commands/+/0')).toEqual([`picket/s1/commands/${newer.id}/0`]);
});

test('--first cannot name an offline site', async () => {
  const { push, offered } = await simulate([{}, AWAY]);
  await expect(push({ first: ['s2'] })).rejects.toThrow(/s2, which is offline/);
  expect(offered.size).toBe(0);
});

test('a file that is no release, or is cut short, is refused at the office', async () => {
  const { bytes } = (await startDesk()).parcel('1.0.0');
  expect(() => parcelOf(Buffer.from('gateway: {}'))).toThrow(/not a Picket release/);
  expect(() => parcelOf(bytes.subarray(0, -1))).toThrow(/cut short/);
});

test('the next free version is above those in use, and avoids any that a site has barred', () => {
  const site = { gateway: 's1', online: true, version: '1.0.11', failed: { '1.0.12': 'it hung' } };
  expect(nextFreeVersion([undefined], [site])).toBe('0.0.1');
  expect(nextFreeVersion(['1.0.9', '1.0.10'], [site])).toBe('1.0.13');
});

test('a site that was stopped in the middle of a trial proves nothing, though its last report has the new version', async () => {
  const stopped = { ...AWAY, version: '1.0.0', staged: ['1.0.0'] };
  const { push, release, offered } = await simulate([stopped, {}, AWAY]);
  const { states } = await push({ first: ['s1'], timeout: 200 }, { ...release, slots: ['code'] });
  expect(states).toEqual(['failed', 'held', 'held']);
  expect([...offered]).toEqual([]);
});
