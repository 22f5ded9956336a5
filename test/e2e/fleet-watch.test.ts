import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectAsync } from 'mqtt';
import { expect, onTestFinished, test } from 'vitest';
import { startReceiver } from '../agent/uplinks/webhook-receiver.ts';
import { levelSite } from '../rigs/level-site.ts';
import { startMosquitto } from '../rigs/mosquitto.ts';
import { picket, scratchFolder, startPicket, until } from '../rigs/picket.ts';

async function office(...options: string[]) {
  const broker = await startMosquitto();
  onTestFinished(() => broker.close());
  const receiver = await startReceiver();
  const env = { XDG_STATE_HOME: scratchFolder(), PICKET_WEBHOOK: receiver.url, TOKEN: 's3cret' };
  const start = () => startPicket(['fleet', 'watch', '--url', broker.url, ...options], { env });
  async function watch() {
    const watcher = start();
    await until(() => watcher.stderr.includes('Watching'));
    return watcher;
  }
  const events = () => receiver.taken.map((body) => JSON.parse(body));
  const told = () => events().map(({ gateway, monitor, type }) => `${gateway} ${monitor} ${type.slice(6)}`);
  return { broker, receiver, start, watch, events, told };
}

test("a site's alarms and its silence arrive once each, through kills of the watcher and a webhook outage", async () => {
  const { broker, receiver, start, watch, events, told } = await office('--grace', '4s');
  let level = 5;
  const config = await levelSite(() => level, `uplinks:\n  office: { type: mqtt, url: "${broker.url}" }`);
  const seen = await broker.subscribe();
  const change = async (to: number) => {
    const before = seen.json('events').length;
    level = to;
    await until(() => seen.json('events').length > before);
  };
  const agent = startPicket(['run', '-c', config]);
  await until(() => seen.json('events').length > 0);
  await change(1);
  await change(5);
  await until(() => seen.json('status').some(({ seq }) => seq === 3));

  // Of three events so far, only the alarm that stands is news.
  receiver.reply = () => 503;
  const first = await watch();
  await until(() => first.stderr.includes('HTTP 503'));
  expect(await start().exited).toMatchObject({ code: 1, stderr: expect.stringContaining('Another watcher') });
  first.kill('SIGKILL');
  expect((await first.exited).stderr).not.toContain('t0ken');
  await change(1);
  await change(5);
  receiver.reply = () => 200;
  const second = await watch();
  await until(() => told().length >= 3);
  expect(events().slice(1)).toMatchObject([{ id: seen.json('events')[3].id }, { seq: 5, clearedSince: false }]);

  agent.kill('SIGKILL');
  await until(() => told().length >= 4);
  second.kill('SIGTERM');
  expect((await second.exited).code).toBe(0);
  await watch();
  startPicket(['run', '-c', config]);
  await until(() => told().length >= 5);
  expect(told()).toEqual([
    'ps-1 high-level raised',
    'ps-1 high-level cleared',
    'ps-1 high-level raised',
    'ps-1 site.silent raised',
    'ps-1 site.silent cleared',
  ]);
  expect(events()[4].alarm).toBe(events()[3].alarm);
});

test('a lost broker is one alarm for sixty sites, and a ping finds the one that died meanwhile', async () => {
  const file = join(scratchFolder(), 'webhook.yaml');
  const body = '{"gateway": "{{gateway}}", "monitor": "{{monitor}}", "type": "{{type}}"}';
  writeFileSync(file, `headers: { Authorization: "Bearer \${TOKEN}" }\nminPriority: critical\nbody: '${body}'\n`);
  const { broker, receiver, watch, told } = await office('--grace', '4s', '--webhook-config', file);
  const sites = await connectAsync(broker.url, { reconnectPeriod: 50 });
  onTestFinished(() => void sites.end(true));
  const answered = new Set();
  let dead = '';
  sites.on('message', (topic, payload) => {
    const site = topic.split('/')[1];
    if (site === dead) return;
    const reply = JSON.stringify({ id: JSON.parse(String(payload)).id, result: {} });
    sites.publish(`picket/${site}/replies`, reply, { qos: 1 }, () => answered.add(site));
  });
  await sites.subscribeAsync('picket/+/commands');
  const report = (site: string, status?: object) =>
    sites.publishAsync(`picket/${site}/status`, status ? JSON.stringify(status) : '', { retain: true, qos: 1 });
  const online = { online: true, time: '1970-01-01T00:00:00.000Z', journal: 'j', seq: 0, alarms: [], heartbeat: 3.6e6 };
  for (let site = 0; site < 60; site++) await report(`s${site}`, online);
  await watch();
  await until(() => answered.size === 60);
  // A reboot.
  await report('s1', { online: false });
  await report('s1', online);
  // The broker keeps the order, so once this is posted the watcher has had all of the above.
  const last = { id: 'e', journal: 'j', seq: 1, time: online.time, alarm: 'a', monitor: 'level', priority: 'critical' };
  await sites.publishAsync('picket/s2/events', JSON.stringify({ ...last, type: 'alarm.acknowledged' }), { qos: 1 });
  await until(() => told().length >= 1);

  await broker.stop();
  dead = 's7';
  await until(() => told().length >= 2);
  await broker.start();
  await until(() => told().length >= 4);
  await report('s7');
  await until(() => told().length >= 5);
  expect(told()).toEqual([
    's2 level acknowledged',
    'office broker.lost raised',
    'office broker.lost cleared',
    's7 site.silent raised',
    's7 site.silent cleared',
  ]);
  expect(receiver.posts[0].headers.authorization).toBe('Bearer s3cret');
});

test('a broker that is away from the start raises the alarm too', async () => {
  const { broker, start, told } = await office('--grace', '1s');
  await broker.stop();
  start();
  await until(() => told().length > 0);
  expect(told()).toEqual(['office broker.lost raised']);
});

test.each([
  [[], 'give --webhook URL'],
  [['--webhook', 'https://me:t0ken@127.0.0.1/'], '--webhook: url must look like'],
  [['--webhook', 'http://127.0.0.1/t0ken', '--grace', '15'], 'with its unit'],
])('%j is refused with advice, and no secret', async (options, advice) => {
  const { code, stderr } = await picket(['fleet', 'watch', '--url', 'mqtt://127.0.0.1:1', ...options]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(advice)]);
  expect(stderr).not.toContain('t0ken');
});
