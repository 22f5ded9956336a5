import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { levelSite } from '../rigs/level-site.ts';
import { startMosquitto } from '../rigs/mosquitto.ts';
import { jsonLines, picket, startPicket, until } from '../rigs/picket.ts';
import { startRelay } from '../rigs/relay.ts';

/** A level that crosses its limit every fifth poll, sent through a relay to a real broker. */
async function site(telemetry) {
  let polls = 0;
  const level = () => (Math.floor(polls++ / 5) % 2 === 0 ? 1 : 5);
  const broker = await startMosquitto();
  onTestFinished(() => broker.close());
  const office = await broker.subscribe();
  const relay = await startRelay(broker.port);
  const config = await levelSite(
    level,
    `uplinks:
  office: { type: mqtt, url: "mqtt://127.0.0.1:${relay.port}", timeout: 1s, telemetry: ${telemetry}, batch: 200ms }`,
  );
  const lines = (...args) => jsonLines([...args, '-c', config]);
  return { broker, office, relay, config, lines };
}

const once = (items, key) => [...new Map(items.map((item) => [item[key], item])).values()];

/** Everything that is stored by now reaches the office, in order. */
async function expectNothingLost({ office, lines }) {
  const events = await lines('events', '--json');
  const frames = await lines('export', '--format', 'jsonl');
  const rows = () => {
    const all = office.json('telemetry').flatMap(({ series }) => series);
    const rowsOf = ({ seq, time, offsets, values }) =>
      seq.map((seq, row) => ({ seq, time: Date.parse(time) + offsets[row], level: values.level[row] }));
    return once(all.flatMap(rowsOf), 'seq');
  };
  await until(() => once(office.json('events'), 'id').length >= events.length && rows().length >= frames.length);
  expect(events.length).toBeGreaterThan(2);
  expect(once(office.json('events'), 'id').slice(0, events.length)).toEqual(events);
  const stored = frames.map(({ time, values }) => ({ time: Date.parse(time), level: values.level }));
  expect(rows().slice(0, frames.length)).toMatchObject(stored);
}

test('a link that silently swallows packets loses no event and no reading', async () => {
  const { office, relay, config, lines } = await site('raw');
  const agent = startPicket(['run', '-c', config]);
  await until(() => office.json('telemetry').length > 0);
  relay.silent = true;
  await until(() => agent.stderr.includes('gave no answer') && relay.swallowed > 600);
  await until(async () => (await lines('events', '--json')).length > 2);
  relay.silent = false;
  await expectNothingLost({ office, lines });
});

test('an ACL that denies publishing loses no event and no reading', async () => {
  const { broker, office, config, lines } = await site('raw');
  const acl = join(broker.folder, 'acl');
  writeFileSync(acl, 'topic read picket/#\n');
  await broker.restart(`acl_file ${acl}`);
  const agent = startPicket(['run', '-c', config]);
  await until(() => agent.stderr.includes('Events are refused') && agent.stderr.includes('Telemetry is refused'));
  await until(async () => (await lines('events', '--json')).length > 2);
  expect(office.json('events')).toEqual([]);
  await broker.restart('');
  await expectNothingLost({ office, lines });
});

test('summaries count each stored reading once, across a kill', async () => {
  const { office, config, lines } = await site('1s');
  const windows = () => once(office.json('telemetry'), 'id');
  const first = startPicket(['run', '-c', config]);
  await until(() => windows().length >= 2);
  first.kill('SIGKILL');
  await first.exited;
  const killed = Date.now();
  startPicket(['run', '-c', config]);
  const { to } = await until(() => windows().find(({ from }) => Date.parse(from) > killed));
  const stored = (await lines('export', '--format', 'jsonl')).filter(({ time }) => time < to);
  const counts = windows().flatMap((window) => (window.to <= to ? window.points[0].count : []));
  expect(counts.reduce((sum, count) => sum + count)).toBe(stored.length);
});

test('check estimates the monthly cost', async () => {
  const { config } = await site('15m');
  expect((await picket(['check', '-c', config])).stdout).toMatch(/office +mqtt +about [\d.]+ MB a month/);
});
