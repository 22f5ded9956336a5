import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectAsync } from 'mqtt';
import { expect, onTestFinished, test } from 'vitest';
import { writeKeyPair } from '../../agent/updates/keys.ts';
import { MINUTE } from '../../foundation/duration.ts';
import { fill, signal } from '../../scripts/bench/filled-store.ts';
import { startMosquitto } from '../rigs/mosquitto.ts';
import { picket, scratchFolder, startPicket, until } from '../rigs/picket.ts';
import { startPymodbus } from '../rigs/pymodbus.ts';
import { startRelay } from '../rigs/relay.ts';

async function setUp(brokerConfig = '') {
  const broker = await startMosquitto(brokerConfig);
  onTestFinished(() => broker.close());
  const plc = await startPymodbus([{ table: 'holding', address: 0, value: 9 }]);
  onTestFinished(() => plc.stop());
  const cwd = scratchFolder();
  const env = { PICKET_URL: broker.url };
  function write(id: string, { uplink = `url: "${broker.url}"`, updates = '{}' } = {}) {
    const text = `gateway: { id: ${id}, dataDir: ${id} }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1, port: ${plc.port} } }
devices: { radar: { bus: plc, unitId: 1, every: 200ms, points: { level: { table: holding, address: 0, type: uint16 } } } }
monitors: { high: { kind: limit, inputs: [radar.level], above: 4 } }
uplinks: { office: { type: mqtt, ${uplink} } }
updates: ${updates}`;
    writeFileSync(join(cwd, `${id}.yaml`), text);
  }
  async function run(id: string) {
    const events = await broker.subscribe(`picket/${id}/+`);
    const agent = startPicket(['run', '-c', `${id}.yaml`], { cwd });
    await until(
      () => events.json('events').some(({ type }) => type === 'alarm.raised') && events.json('status').length,
    );
    return agent;
  }
  const office = (line: string) => startPicket(['fleet', ...line.split(' ')], { cwd, env });
  return { broker, cwd, write, run, office, fleet: (line: string) => office(line).exited };
}

test('signed orders act once on each site named, and others are refused', async () => {
  const { broker, cwd, write, run, fleet } = await setUp();
  for (const name of ['release', 'ana', 'stranger']) writeKeyPair(join(cwd, name));
  write('ps-1', { updates: '{ trustedKeys: [release.pub], operatorKeys: [ana.pub] }' });
  write('ps-2', { updates: '{ trustedKeys: [release.pub] }' });
  const heard = await broker.subscribe();
  const [, second] = await Promise.all([run('ps-1'), run('ps-2')]);
  const events = (type: string) => heard.json('events').filter((event) => event.type === type);

  const acked = await fleet('ack ps-* high --key release.key --by bo');
  expect(acked.stdout.trim().split('\n').sort()).toEqual(['ps-1: Acknowledged high.', 'ps-2: Acknowledged high.']);
  await until(() => events('order.done').length === 2);
  expect(events('alarm.acknowledged')).toMatchObject([{ by: 'bo' }, { by: 'bo' }]);
  expect(events('order.done')[0].message).toMatch(/"ack" by bo with key [0-9a-f]{16}/);

  const [shelved, stranger, untimed] = await Promise.all([
    fleet('shelve ps-1 high --for 8h --reason wipers --key release.key'),
    fleet('maintenance ps-1 --for 1h --key stranger.key'),
    fleet('maintenance ps-1 --key release.key'),
  ]);
  expect(shelved).toMatchObject({ code: 0, stdout: expect.stringContaining('lasts until') });
  expect(stranger).toMatchObject({ code: 1, stderr: expect.stringContaining('matches no key') });
  expect(untimed).toMatchObject({ code: 2, stderr: expect.stringContaining('--for') });

  const client = await connectAsync(broker.url);
  onTestFinished(() => client.endAsync(true));
  const shelve = await until(() => heard.json('commands').find(({ text }) => text?.includes('wipers')));
  for (const id of ['ps-1', 'ps-2']) client.publish(`picket/${id}/commands`, JSON.stringify({ ...shelve, id }));
  await until(() => heard.json('replies').filter(({ id }) => id?.startsWith('ps-')).length === 2);
  await until(() => events('order.refused').some(({ message }) => message.includes('another gateway')));

  second.kill();
  await second.exited;
  const partly = await fleet('maintenance ps-1,ps-2 --for 1h --key ana.key');
  expect(partly).toMatchObject({ code: 1, stdout: expect.stringContaining('ps-1: ') });
  expect(partly.stderr).toContain('Not confirmed at 1 of 2 sites: ps-2');
  await until(() => events('maintenance.started').length === 1);
  expect(events('shelf.started')).toMatchObject([{ gateway: 'ps-1', reason: 'wipers' }]);
});

test('fetch gives what export gives, through a small broker limit and a restart, or leaves no file', async () => {
  const { broker, cwd, write, run, office, fleet } = await setUp('max_packet_size 30000');
  const relay = await startRelay(broker.port);
  write('ps-1', { uplink: `url: "mqtt://127.0.0.1:${relay.port}"` });
  write('ps-2', { uplink: `url: "${broker.url}", budget: 30KB` });
  for (const id of ['ps-1', 'ps-2']) await fill(join(cwd, `${id}.yaml`), 3 * MINUTE, (at, n) => signal(at, n, 0.01));
  const [agent] = await Promise.all([run('ps-1'), run('ps-2')]);
  const range = '--from 2026-01-01 --to 2026-01-01';
  const exported = async (options: string) =>
    (await picket(`export -c ps-1.yaml ${options}`.split(' '), { cwd })).stdout;

  const replies = await broker.subscribe('picket/ps-1/replies');
  relay.bytesPerSecond = 50_000;
  const fetching = fleet(`fetch ps-1 ${range} --out all.csv`);
  const overBudget = fleet(`fetch ps-2 ${range} --wait 0s --out costly.csv`);
  await until(() => replies.json('replies').some(({ result }) => result?.data));
  agent.kill('SIGKILL');
  await agent.exited;
  expect(readdirSync(cwd)).not.toContain('all.csv');
  relay.bytesPerSecond = Infinity;
  startPicket(['run', '-c', 'ps-1.yaml'], { cwd });
  expect(await fetching).toMatchObject({ code: 0, stdout: '', stderr: expect.stringContaining('Wrote all.csv') });
  expect(readFileSync(join(cwd, 'all.csv'), 'utf8')).toBe(await exported(range));
  expect(await overBudget).toMatchObject({ code: 1, stderr: expect.stringContaining('budget is spent') });

  const summary = `${range} --points d1,d2.p3 --summary 1m`;
  await fleet(`fetch ps-1 ${summary} --out summary.csv`);
  expect(readFileSync(join(cwd, 'summary.csv'), 'utf8')).toBe(await exported(summary));

  const waiting = office('fetch ps-2 --wait 2d --out later.csv');
  await until(() => waiting.stderr.includes('budget'));
  waiting.kill('SIGINT');
  await waiting.exited;
  expect(readdirSync(cwd).filter((name) => name.includes('.csv'))).toEqual(['all.csv', 'summary.csv']);
});
