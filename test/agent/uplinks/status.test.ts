import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { StatusReporter } from '../../../agent/uplinks/mqtt/status.ts';
import { startUplink } from '../../../agent/uplinks/start.ts';
import { HOUR, MINUTE, SECOND } from '../../../foundation/duration.ts';
import { quietLog } from '../../rigs/agent-parts.ts';
import { openOffice } from '../../rigs/fleet.ts';
import { memoryJournal } from '../../rigs/memory-journal.ts';
import { startMosquitto } from '../../rigs/mosquitto.ts';
import { scratchFolder, until } from '../../rigs/picket.ts';

async function reporting(start = {}) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const site = { problems: [], releases: {}, alarms: [], seq: 0, delivered: 0, sent: [], ...start };
  const reporter = new StatusReporter({
    presence: () => ({ journal: 'j', seq: site.seq, alarms: site.alarms }),
    condition: () => ({
      problems: site.problems,
      releases: site.releases,
      backlog: { events: site.seq - site.delivered },
    }),
    delivered: () => site.delivered,
    heartbeat: HOUR,
    onReported() {},
    log: quietLog,
  });
  await reporter.use(async (payload) => {
    site.sent.push(JSON.parse(payload));
    return { kind: 'acknowledged' };
  });
  return Object.assign(site, { reporter });
}

test('a quiet gateway reports once for each heartbeat', async () => {
  const site = await reporting();
  await vi.advanceTimersByTimeAsync(3 * HOUR + MINUTE);
  expect(site.sent).toHaveLength(4);
});

test('a flapping device costs few reports, delays no trial, and its last state is told', async () => {
  const site = await reporting();
  for (let flap = 0; flap <= 720; flap++) {
    site.problems = flap % 2 ? [] : ['radar not answering'];
    await vi.advanceTimersByTimeAsync(5 * SECOND);
  }
  expect(site.sent.length).toBeLessThan(15);
  site.releases = { trial: '2.0.0' };
  await vi.advanceTimersByTimeAsync(SECOND);
  expect(site.sent.at(-1).trial).toBe('2.0.0');
  site.problems = [];
  await vi.advanceTimersByTimeAsync(16 * MINUTE);
  expect(site.sent.at(-1).problems).toEqual([]);
});

test.each([
  ['a problem is told within 5 s', {}, { problems: ['radar not answering'] }, 5],
  ['a trial is told within 1 s', { releases: { active: '1.0.0' } }, { releases: { trial: '2.0.0' } }, 1],
])('after a quiet hour %s', async (_, start, change, seconds) => {
  const site = await reporting(start);
  await vi.advanceTimersByTimeAsync(HOUR + MINUTE);
  Object.assign(site, change);
  await vi.advanceTimersByTimeAsync(seconds * SECOND);
  expect(site.sent.at(-1)).toMatchObject(change.releases ?? change);
});

test('a backlog is told until it has drained, and an event on its way is none', async () => {
  const site = await reporting({ seq: 50 });
  site.delivered = 50;
  await vi.advanceTimersByTimeAsync(5 * SECOND);
  Object.assign(site, { seq: 51, alarms: [{ monitor: 'high' }] });
  await site.reporter.refresh();
  site.delivered = 51;
  await vi.advanceTimersByTimeAsync(MINUTE);
  site.seq = site.delivered = 52;
  await vi.advanceTimersByTimeAsync(5 * SECOND);
  expect(site.sent.map(({ seq, backlog }) => `${seq}:${backlog.events}`)).toEqual(['50:50', '50:0', '51:0', '52:0']);
});

async function linked(config) {
  const broker = await startMosquitto(config);
  onTestFinished(() => broker.close());
  const journal = memoryJournal();
  const link = { name: 'office', type: 'mqtt', host: '127.0.0.1', port: broker.port, protocol: '5' };
  const uplink = await startUplink({ ...link, keepalive: MINUTE, timeout: MINUTE, heartbeat: HOUR }, journal.parts);
  onTestFinished(() => uplink.stop());
  return { broker, journal };
}

test('with updates off, permissions that leave out commands and replies cause no complaint', async () => {
  const acl = join(scratchFolder(), 'acl');
  writeFileSync(acl, 'topic picket/ps-1/status\ntopic picket/ps-1/events\n');
  const { journal } = await linked(`acl_file ${acl}`);
  for (let seq = 1; seq <= 5; seq++) {
    journal.alarms = [{ monitor: `m${seq}` }];
    journal.append();
    await until(() => journal.cursor === seq);
  }
  expect(journal.logged).toEqual([expect.stringContaining('Connected')]);
});

test('a gateway stops listening to a flood, and its events go on', async () => {
  const { broker, journal } = await linked('');
  const office = await openOffice({ url: broker.url });
  await office.ask('ps-1', 'ping');
  for (let count = 0; count < 60; count++)
    await office.publish({ topic: 'picket/ps-1/commands', payload: Buffer.alloc(200_000) });
  await until(() => journal.logged.some((line) => line.includes('is flooded')));
  journal.append();
  await until(() => journal.cursor === 1);
  await expect(office.ask('ps-1', 'ping', {}, { timeout: 300 })).rejects.toThrow('no answer');
});
