import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { brokerOf } from '../../../agent/fleet/office/broker.ts';
import { BrokerStore } from '../../../agent/fleet/rollout/broker-store.ts';
import { releaseReport } from '../../../agent/remote/release-report.ts';
import { WaitingReleases } from '../../../agent/remote/waiting-releases.ts';
import { changeState, readState } from '../../../agent/updates/state.ts';
import { decodePointer, encodePointer } from '../../../agent/updates/transport/pointer.ts';
import { Session } from '../../../agent/uplinks/mqtt/session.ts';
import { scratchFolder, until } from '../../rigs/picket.ts';
import { startDesk } from '../../rigs/release-desk.ts';

vi.setConfig({ testTimeout: 40_000 });

async function setUp() {
  const desk = await startDesk();
  const dataDir = scratchFolder();
  const site = { gateway: 'ps-1', dataDir, folder: join(dataDir, 'updates'), keys: [desk.publicKey] } as never;
  const reports: string[] = [];
  /** The chunks asked for, as `version/index`. */
  const asked: string[] = [];

  /** A start of the agent. Resolves, once the pointer has arrived, with the way to stop it. */
  async function start(patience = 20_000, firstRetry?: number) {
    const updates = { site, report: (_type, message) => void reports.push(message) };
    const waiting = new WaitingReleases({
      route: 'waiting',
      updates,
      eventsSent: async () => {},
      patience,
      firstRetry,
    });
    const session = new Session(brokerOf({ url: desk.broker.url }), undefined, { opened() {}, moved() {}, ended() {} });
    onTestFinished(() => session.close());
    await until(() => session.isOpen);
    await new Promise((resolve) => {
      void session.subscribe('picket/ps-1/commands', (payload) => resolve(waiting.receive(payload, session)));
      const subscribe = session.subscribe.bind(session);
      session.subscribe = (topic, listener) => {
        asked.push(topic.replace(/.*\/([\d.]+)-\w+/, '$1'));
        return subscribe(topic, listener);
      };
    });
    return async () => {
      await session.roundTrip();
      await waiting.pause();
      session.close();
    };
  }
  const leave = async (parcel) => (await new BrokerStore(desk.office).read()).leave('ps-1', parcel);
  return { ...desk, site, reports, asked, start, leave, staged: () => readState(site).staged };
}

test('a lost chunk is reported once, and the download resumes there when the office stores it again', async () => {
  const { parcel, leave, office, start, reports, asked, staged } = await setUp();
  const release = parcel('1.0.0', 'model', 60_000);
  await leave(release);
  await office.publish({ topic: `picket-releases/${release.id}/2`, payload: '', retain: true });
  const stop = await start(50);
  await until(() => reports.length > 0 && asked.includes('1.0.0/2'));
  await stop();
  await start(1);
  await until(() => asked.length === 4);
  expect(reports).toEqual([expect.stringMatching(/has lost or withholds/)]);
  await leave(release);
  await until(() => staged().length > 0);
  expect(asked.filter((chunk) => /[01]$/.test(chunk))).toEqual(['1.0.0/0', '1.0.0/1']);
});

test('releases are taken in order, a trial at a time, and one that was refused or failed is not fetched again', async () => {
  const { parcel, leave, start, reports, asked, staged, site } = await setUp();
  const [model, config] = [parcel('1.0.0'), parcel('1.0.1', 'config')];
  for (const release of [parcel('9.0.0', 'model', 60_000, { gateways: ['ps-2'] }), model, config]) await leave(release);
  const stop = await start();
  await until(() => staged().length > 0);
  await stop();
  await (await start())();
  expect(staged()).toEqual([model.id]);
  changeState(site, (state) => Object.assign(state, { staged: [], failed: [{ version: '1.0.0', reason: 'it hung' }] }));
  await start();
  await until(() => staged()[0] === config.id);
  expect(asked).toEqual(['9.0.0/0', '1.0.0/0', '1.0.1/0']);
  expect(reports).toEqual([expect.stringMatching(/9\.0\.0 is addressed to ps-2/)]);
});

test('a damaged chunk stages nothing, and another push mends it', async () => {
  const { parcel, leave, office, start, reports, staged } = await setUp();
  const release = parcel('1.0.0', 'model', 40_000);
  await leave(release);
  await office.publish({ topic: `picket-releases/${release.id}/1`, payload: Buffer.alloc(16_384), retain: true });
  await start();
  await until(() => reports.length > 0);
  expect(staged()).toEqual([]);
  await leave(release);
  await until(() => staged().length > 0);
});

test('a release signed with another key is reported as failed, until a sound one of that version is taken', async () => {
  const { parcel, leave, start, staged, site } = await setUp();
  const failed = () => releaseReport(site, join(site.dataDir, 'picket.yaml')).failed;
  await leave((await startDesk()).parcel('1.0.0'));
  await start();
  expect(await until(failed)).toEqual({ '1.0.0': expect.stringMatching(/^refused: Its signature matches no trusted/) });
  await leave(parcel('1.0.0'));
  await until(() => staged().length > 0);
  expect(failed()).toBeUndefined();
});

test('a pointer cannot have the configuration in use, or an earlier one, reported as failed', async () => {
  const { parcel, leave, start, staged, site, reports } = await setUp();
  await leave(parcel('1.0.1', 'config'));
  const stop = await start();
  await until(() => staged().length > 0);
  await stop();
  changeState(site, (state) => Object.assign(state, { active: state.staged, staged: [] }));
  await leave((await startDesk()).parcel('1.0.1'));
  await start();
  await until(() => reports.some((report) => report.includes('signature')));
  expect(releaseReport(site, join(site.dataDir, 'picket.yaml'))).toMatchObject({ config: '1.0.1', failed: undefined });
});

test('a fault that passes is reported once, and the release is then taken on the same connection', async () => {
  const { parcel, leave, start, reports, staged, site } = await setUp();
  const release = parcel('1.0.0');
  await leave(release);
  mkdirSync(site.folder, { recursive: true });
  const obstacle = join(site.folder, 'releases');
  writeFileSync(obstacle, '');
  await start(20_000, 100);
  await until(() => reports.length > 0);
  expect(staged()).toEqual([]);
  rmSync(obstacle);
  await until(() => staged()[0] === release.id);
  expect(reports).toHaveLength(1);
});

test('a pointer can name no path or topic but a release id', () => {
  const id = fc.oneof(fc.string(), fc.constantFrom('../../state.json', '1.0.0-0123456789ab/#', '1.0.0-0123456789ab\n'));
  const property = fc.property(id, (release) => {
    const waiting = [{ release, size: 1, shared: true, slots: [], posted: 1 }];
    return decodePointer(Buffer.from(JSON.stringify({ waiting }))) === undefined;
  });
  fc.assert(property, { seed: 1 });
});

test('a flood of pointers costs a bounded number of chunks and of journal rows', async () => {
  const { site, reports } = await setUp();
  const updates = { site, report: (_type, message) => void reports.push(message) };
  const waiting = new WaitingReleases({ route: 'flood', updates, eventsSent: async () => {}, patience: 0 });
  const subscribe = vi.fn(async () => ({ kind: 'acknowledged' }));
  const session = { subscribe, unsubscribe() {} } as never;
  for (let posted = 0; posted < 100; posted++) {
    const pointer = encodePointer([{ release: '1.0.0-0123456789ab', size: 1e6, shared: true, slots: [], posted }]);
    waiting.receive(Buffer.from(pointer), session);
    await sleep(5);
  }
  await waiting.pause();
  expect(subscribe.mock.calls.length).toBeLessThanOrEqual(30);
  expect(reports.length).toBeGreaterThan(0);
  expect(reports.length).toBeLessThanOrEqual(10);
});
