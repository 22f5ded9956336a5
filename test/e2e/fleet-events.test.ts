import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { responderOf } from '../../drivers/simulator/modbus/responder.ts';
import { serveModbusTcp } from '../../drivers/simulator/modbus/tcp-server.ts';
import { unitOf } from '../../drivers/simulator/modbus/unit.ts';
import { startMosquitto } from '../rigs/mosquitto.ts';
import { picket, scratchFolder, startPicket, until } from '../rigs/picket.ts';

const parsed = (lines) =>
  lines
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

test('events that a killed broker had acknowledged and lost are recovered, once and in order', async () => {
  let level = 1;
  const unit = unitOf([{ table: 'holding', address: 0, value: () => level }]);
  const instrument = await serveModbusTcp(responderOf(new Map([[1, unit]])));
  onTestFinished(instrument.close);
  const broker = await startMosquitto();
  onTestFinished(() => broker.close());
  const folder = scratchFolder();
  const config = join(folder, 'picket.yaml');
  writeFileSync(
    config,
    `gateway: { id: ps-1, dataDir: data }
web: false
buses:
  plc: { type: modbus-tcp, host: 127.0.0.1, port: ${instrument.port} }
devices:
  radar: { bus: plc, every: 50ms, timeout: 20s, points: { level: { table: holding, address: 0 } } }
monitors:
  high-level: { kind: limit, inputs: [radar.level], above: 4 }
uplinks:
  office: { type: mqtt, url: "${broker.url}" }
`,
  );
  // A subscriber with a lasting session, saved by a clean restart, shows what the broker alone would deliver.
  const lasting = { clientId: 'lasting', reconnectPeriod: 0 };
  await broker.subscribe('picket/+/events', lasting);
  await broker.restart();
  const witness = await broker.subscribe('picket/+/events', { reconnectPeriod: 0 });
  const alarms = (events) => events.filter(({ type }) => type.startsWith('alarm.'));
  const moveLevel = async (to) => {
    const before = alarms(witness.json('events')).length;
    level = to;
    await until(() => alarms(witness.json('events')).length > before);
  };
  const state = join(folder, 'events.json');
  const follow = () => startPicket(['fleet', 'events', '--url', broker.url, '--json', '--state', state]);

  const first = follow();
  await until(() => first.stderr.includes('Following'));
  startPicket(['run', '-c', config]);
  await moveLevel(5);
  await until(() => alarms(parsed(first.stdout)).length === 1);
  first.kill('SIGTERM');
  expect((await first.exited).code).toBe(0);

  await moveLevel(1);
  await moveLevel(5);
  await until(async () => {
    const { stdout } = await picket(['status', '-c', config, '--json']);
    return JSON.parse(stdout).uplinks[0].backlog === 0;
  });
  await broker.stop('SIGKILL');
  await broker.start();
  const afterCrash = await broker.subscribe('picket/+/events', lasting);

  // Nothing more happens at the site, so only its status can reveal the loss.
  const second = follow();
  await until(() => alarms(parsed(second.stdout)).length === 2);
  expect(alarms(afterCrash.json('events'))).toEqual([]);
  level = 1;
  await until(() => alarms(parsed(second.stdout)).length === 3);
  const journal = parsed((await picket(['events', '-c', config, '--json'])).stdout);
  await until(() => parsed(first.stdout + second.stdout).length >= journal.length);
  expect(parsed(first.stdout + second.stdout)).toEqual(journal);
  await until(() => readFileSync(state, 'utf8').includes(`"seq":${journal.length},`));

  const past = await picket(['fleet', 'events', '--url', broker.url, '--json', '--last', '3']);
  expect(parsed(past.stdout)).toEqual(journal.slice(-3));
});

test('a file that is not a saved place is refused and left alone', async () => {
  const broker = await startMosquitto();
  onTestFinished(() => broker.close());
  const state = join(scratchFolder(), 'picket.yaml');
  writeFileSync(state, 'gateway: { id: a }\n');
  const { code, stderr } = await picket(['fleet', 'events', '--url', broker.url, '--state', state]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('is not a state file')]);
  expect(readFileSync(state, 'utf8')).toBe('gateway: { id: a }\n');
});
