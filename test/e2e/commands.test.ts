import { expect, test } from 'vitest';
import { configFile } from '../rigs/agent-parts.ts';
import { freePort, picket, startPicket, until } from '../rigs/picket.ts';

const deadSite = async () =>
  configFile(`gateway: { id: ps-014, dataDir: ${'long-'.repeat(30)} }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1, port: ${await freePort()} } }
devices:
  pump1: { bus: plc, every: 100ms, silentAfter: 300ms, points: { on: { table: coil, address: 0 } } }
uplinks:
  office: { type: mqtt, url: "mqtt://user:hunter2@127.0.0.1:${await freePort()}" }
`);

test('status, events and export show a dead device while the agent runs and after it has stopped', async () => {
  const config = await deadSite();
  const output = async (...args) => (await picket([...args, '-c', config])).stdout;
  const agent = startPicket(['run', '-c', config]);
  await until(async () => (await output('events')).includes('pump1 has given no reading'));

  const live = await output('status', '--json');
  expect(JSON.parse(live)).toMatchObject({
    running: true,
    alarms: [{ monitor: 'silent:pump1' }],
    uplinks: [{ backlog: 1 }],
  });
  expect(await picket(['run', '-c', config])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Another agent'),
  });

  agent.kill('SIGTERM');
  expect(await agent.exited).toMatchObject({ code: 0, stdout: '' });
  expect(live + agent.stderr + (await output('check'))).not.toContain('hunter2');
  expect(await output('status')).toMatch(/not running[\s\S]*silent:pump1[\s\S]*1 event waiting/);
  expect(JSON.parse(await output('events', '--json'))).toMatchObject({
    gateway: 'ps-014',
    seq: 1,
    type: 'alarm.raised',
  });
  const [frame] = (await output('export', '--format', 'jsonl')).split('\n');
  expect(JSON.parse(frame)).toMatchObject({ device: 'pump1', values: { on: null }, quality: { on: 'no-link' } });
});

test.each([[['check', '-c', 'absent.yaml']], [['export', '--format', 'xml']], [['nonsense']], [[]]])(
  'picket %j exits 2 with a message and no stack trace',
  async (args) => {
    const { code, stdout, stderr } = await picket(args);
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toMatch(/\w/);
    expect(stderr).not.toMatch(/\n\s+at /);
  },
);

test('an operator acknowledges, shelves and starts maintenance, and all of it outlasts a kill', async () => {
  const config = await deadSite();
  const run = (...args) => picket([...args, '-c', config]);
  const status = async () => JSON.parse((await run('status', '--json')).stdout);
  expect(await run('ack', '--all')).toMatchObject({ code: 1, stderr: expect.stringContaining('No agent is running') });
  const agent = startPicket(['run', '-c', config]);
  await until(async () => (await status()).running && (await status()).alarms.length === 1);

  expect(await run('ack', 'silent:pump1', '--by', 'day shift')).toMatchObject({ code: 0 });
  expect(await run('shelve', 'silent:pump1', '--for', '8h')).toMatchObject({ code: 0 });
  expect(await run('maintenance', '--for', '4h', '--reason', 'new seal')).toMatchObject({ code: 0 });
  expect(await run('maintenance', 'pump2', '--for', '4h')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"pump1"'),
  });
  await until(async () => (await status()).seq === 4);
  agent.kill('SIGKILL');
  await agent.exited;

  startPicket(['run', '-c', config]);
  await until(async () => (await status()).running);
  expect(await status()).toMatchObject({
    alarms: [{ acknowledged: { by: 'day shift' } }],
    silences: [{ kind: 'shelf' }, { kind: 'maintenance', reason: 'new seal' }],
  });
});
