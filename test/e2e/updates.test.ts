import { existsSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, inject, onTestFinished, test } from 'vitest';
import { serveNoise } from '../../scripts/bench/noisy-site.ts';
import { startMosquitto } from '../rigs/mosquitto.ts';
import { freePort, picket, scratchFolder, startPicket, until } from '../rigs/picket.ts';
import { needPrograms } from '../rigs/programs.ts';

/** A gateway with a device, a standing alarm and, given a broker's URL, an uplink; and an office with a key. */
async function site(broker = undefined) {
  const cwd = scratchFolder();
  const instrument = await serveNoise();
  onTestFinished(instrument.close);
  const run = (...args) => picket(args, { cwd });
  const write = (name, content) => writeFileSync(join(cwd, name), content) ?? name;
  const configText = (url = broker, limit = 1) => `gateway: { id: ps-1 }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1, port: ${instrument.port} } }
devices: { well: { bus: plc, every: 100ms, points: { level: { table: holding, address: 0, type: float32 } } } }
monitors: { high: { kind: limit, inputs: [well.level], above: ${limit} } }
${url ? `uplinks: { office: { type: mqtt, url: "${url}" } }` : ''}
updates: { trustedKeys: [office.pub], trial: 1s }
`;
  write('picket.yaml', configText());
  await run('release', 'keygen', '--out', 'office');
  const json = async (...args) => JSON.parse((await run(...args, '--json')).stdout || '{}');
  const lines = async (...args) => (await run(...args)).stdout.split('\n').filter(Boolean);
  const self = {
    cwd,
    run,
    write,
    configText,
    status: () => json('status'),
    updates: () => json('update', 'status'),
    events: async () => (await lines('events', '--json')).map((line) => JSON.parse(line)),
    readings: () => lines('export'),
    async pack(version, ...args) {
      const key = args.includes('--key') ? [] : ['--key', 'office.key'];
      expect(
        await run('release', 'pack', ...key, '--version', version, '--out', `${version}.release`, ...args),
      ).toMatchObject({ code: 0 });
      return `${version}.release`;
    },
    apply: async (version, ...args) => run('update', 'apply', await self.pack(version, ...args)),
    async start(isWell = (status) => status.alarms.length === 1) {
      const agent = startPicket(['run'], { cwd });
      await self.running(isWell);
      return agent;
    },
    running: (isWell = () => true) => until(() => self.status().then((status) => status.running && isWell(status))),
    settled: (isSo) =>
      until(() => self.updates().then((state) => !state.trial && !state.staged && isSo(state)), { timeout: 45_000 }),
  };
  return self;
}

const realBundle = () => `${inject('executable')}.cjs`;
const childrenOf = (pid) => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8');

test('code, then config, are updated under one pid with the alarm intact, and an operator rolls back', async () => {
  const gateway = await site();
  const agent = await gateway.start();
  const [alarm] = (await gateway.status()).alarms;
  expect(await gateway.apply('1.0.0', '--bundle', realBundle())).toMatchObject({ code: 0 });
  expect(readFileSync(join(gateway.cwd, '1.0.0.release')).length).toBeLessThan(500_000);
  await gateway.settled(({ active }) => active === '1.0.0');
  await gateway.running(({ version }) => version === '1.0.0' && childrenOf(agent.pid) === '');
  expect((await gateway.status()).alarms).toEqual([alarm]);

  await gateway.apply('0.2.0', '--config', gateway.write('new.yaml', gateway.configText(undefined, 999)));
  await gateway.settled(({ code, config }) => code === '1.0.0' && config === '0.2.0');
  await gateway.running(({ alarms }) => alarms.length === 0 && childrenOf(agent.pid) === '');

  expect(await gateway.run('update', 'rollback')).toMatchObject({ code: 0 });
  await gateway.running(({ alarms, version }) => alarms.length === 1 && version === '1.0.0');
  expect(await gateway.updates()).toMatchObject({ active: '1.0.0', failed: ['0.2.0'] });
  agent.kill('SIGTERM');
  expect((await agent.exited).code).toBe(0);
  expect((await gateway.events()).map(({ type }) => type)).toEqual(
    expect.arrayContaining(['update.started', 'update.confirmed', 'update.rolled-back']),
  );
}, 90_000);

test('a whole executable takes over, and the installed one returns when it is damaged', async () => {
  const gateway = await site();
  expect(await gateway.apply('2.0.0', '--binary', inject('executable'))).toMatchObject({ code: 0 });
  const agent = await gateway.start();
  await gateway.settled(({ active }) => active === '2.0.0');
  const released = await until(() => /.*releases.*/.exec(readlinkSync(`/proc/${agent.pid}/exe`))?.[0]);
  await gateway.running(({ version }) => version === '2.0.0');
  agent.kill('SIGTERM');
  await agent.exited;
  writeFileSync(released, 'x', { flag: 'r+' });
  await gateway.start(({ version }) => version !== '2.0.0');
  await until(async () => (await gateway.events()).some(({ message }) => message.includes('no longer verifies')));
}, 90_000);

test.for([
  ['crashes', /exited with code 3/, (gateway) => ['--bundle', gateway.write('bad.cjs', 'process.exitCode = 3')]],
  [
    'has a typo',
    /Did you mean "float32"/,
    (gateway) => ['--config', gateway.write('bad.yaml', gateway.configText().replace('float32', 'flaot32'))],
  ],
  ['hangs', /hung/, (gateway) => ['--bundle', gateway.write('bad.cjs', 'for (;;);')]],
  [
    'breaks the uplink',
    /uplink "office"/,
    (gateway, port) => ['--config', gateway.write('bad.yaml', gateway.configText(`mqtt://127.0.0.1:${port}`))],
  ],
])(
  'a release that %s rolls back unattended, and the office hears why',
  { timeout: 90_000 },
  async ([, reason, parts], context) => {
    needPrograms(context, 'mosquitto');
    const broker = await startMosquitto();
    onTestFinished(() => broker.close());
    const office = await broker.subscribe();
    const gateway = await site(broker.url);
    await gateway.start(({ uplinks, alarms }) => uplinks[0].connected && alarms.length === 1);
    expect(await gateway.apply('1.0.0', ...parts(gateway, await freePort()))).toMatchObject({ code: 0 });
    await gateway.settled(({ failed }) => failed.includes('1.0.0'));
    const report = await until(() => office.json('events').find(({ type }) => type === 'update.rolled-back'));
    expect(report.message).toMatch(reason);
    await gateway.running(({ alarms }) => alarms.length === 1);
    expect(await gateway.run('update', 'apply', '1.0.0.release')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('already failed'),
    });
  },
);

test('an unwanted release is refused with the reason, and nothing of it is unpacked', async () => {
  const gateway = await site();
  const code = ['--bundle', gateway.write('code.cjs', '// Some code.\n'.repeat(50))];
  const sound = readFileSync(join(gateway.cwd, await gateway.pack('3.0.0', ...code)));
  const flipped = (at) =>
    gateway.write(
      `flipped${at}`,
      sound.map((byte, index) => (index === at ? byte ^ 1 : byte)),
    );
  const foreign = Buffer.alloc(64, 0);
  foreign.write('\x7fELF');
  foreign.writeUInt16LE(process.arch === 'x64' ? 183 : 62, 18);
  await gateway.run('release', 'keygen', '--out', 'stranger');
  for (const [file, reason] of [
    ['code.cjs', /not a signed/],
    [flipped(30), /altered/],
    [flipped(sound.length - 2), /altered/],
    [gateway.write('short', sound.subarray(0, -1)), /cut short/],
    [await gateway.pack('3.0.1', ...code, '--key', 'stranger.key'), /no trusted key/],
    [await gateway.pack('0.0.1', ...code), /older/],
    [await gateway.pack('3.0.2', '--binary', gateway.write('foreign', foreign)), /architecture/],
    [await gateway.pack('3.0.3', ...code, '--gateway', 'ps-2'), /addressed to ps-2/],
    [await gateway.pack('3.0.4', '--bundle', gateway.write('old.cjs', '/* Picket runtime: node 18 */')), /runtime/],
    [await gateway.pack('3.0.5', '--revoke', 'office.pub'), /no trusted key/],
  ]) {
    expect(await gateway.run('update', 'apply', file)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(reason),
    });
  }
  const shelf = join(gateway.cwd, 'data/updates/releases');
  expect(existsSync(shelf) ? readdirSync(shelf) : []).toEqual([]);
  gateway.write('picket.yaml', gateway.configText().replace(/updates:.*/, ''));
  expect((await gateway.run('update', 'apply', '3.0.0.release')).stderr).toMatch(/Updates are off/);
}, 60_000);

test('a model is found by its file name, and a rotated key replaces the old one', async () => {
  const gateway = await site();
  gateway.write('data.csv', 'time,level\n2027-01-01 00:00:00,1\n2027-01-01 00:00:01,2\n');
  const train = (above) =>
    gateway.run('train', 'data.csv', '--kind', 'limit', '--set', `above=${above}`, '--out', 'well.model');
  await gateway.run('release', 'keygen', '--out', 'next');
  await train(1);
  const release = await gateway.pack('1.0.0', '--model', 'well.model', '--trust', 'next.pub', '--revoke', 'office.pub');
  await train(999);
  gateway.write('picket.yaml', gateway.configText().replace(/kind: limit(.*), above: 1/, 'model: well.model$1'));
  await gateway.start(({ alarms }) => alarms.length === 0);
  await gateway.run('update', 'apply', release);
  await gateway.settled(({ models }) => models['well.model'] === '1.0.0');
  await gateway.running(({ alarms }) => alarms.length === 1);
  gateway.write('export.csv', (await gateway.readings()).join('\n'));
  expect((await gateway.run('detect', 'export.csv', '--monitor', 'high')).stdout).toMatch(/raised/);
  expect(await gateway.apply('1.0.1', '--model', 'well.model')).toMatchObject({ code: 2 });
  expect(await gateway.apply('1.0.2', '--model', 'well.model', '--key', 'next.key')).toMatchObject({ code: 0 });
}, 60_000);

test('a kill at any step of an update leaves the old or the new version running, with all that was stored', async () => {
  const gateway = await site();
  const bundle = gateway.write(
    'code.cjs',
    `require('node:module').createRequire(${JSON.stringify(realBundle())})(${JSON.stringify(realBundle())});`,
  );
  const state = () => {
    const path = join(gateway.cwd, 'data/updates/state.json');
    return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : { staged: [], active: [] };
  };
  const isNamed = (ids, version) => ids.some((id) => id.startsWith(version));
  const steps = [
    () => true,
    (version) =>
      existsSync(join(gateway.cwd, 'data/updates/releases')) &&
      isNamed(readdirSync(join(gateway.cwd, 'data/updates/releases')), version),
    (version) => isNamed(state().staged, version),
    () => state().trial,
    () => state().trial?.pid,
    async () => state().trial && (await sleep(700, true)),
    (version) => isNamed(state().active, version),
    async (version) => isNamed(state().active, version) && (await sleep(120, true)),
  ];
  let agent = await gateway.start();
  for (const [index, hasReached] of steps.entries()) {
    const version = `1.${index}.0`;
    const release = await gateway.pack(version, '--bundle', bundle);
    const before = {
      version: (await gateway.status()).version,
      events: await gateway.events(),
      readings: await gateway.readings(),
    };
    const applying = startPicket(['update', 'apply', release], { cwd: gateway.cwd });
    for (const end = Date.now() + 20_000; !(await hasReached(version)) && Date.now() < end; ) await sleep(1);
    applying.kill('SIGKILL');
    // Alternately the launcher alone, and its trial with it, as in a power cut.
    process.kill(index % 2 ? -agent.pid : agent.pid, 'SIGKILL');

    agent = startPicket(['run'], { cwd: gateway.cwd });
    const { code } = await gateway.settled(() => true).then(gateway.updates);
    expect([before.version, version]).toContain(code);
    await gateway.running(
      (status) => status.version === code && status.alarms.length === 1 && childrenOf(agent.pid) === '',
    );
    const events = await gateway.events();
    expect(events.slice(0, before.events.length)).toEqual(before.events);
    expect(events.filter(({ type }) => type === 'alarm.raised')).toHaveLength(1);
    expect((await gateway.readings()).slice(0, before.readings.length)).toEqual(before.readings);
  }
}, 180_000);

test('a confirmed release that keeps dying gives way to the installed program', async () => {
  const gateway = await site();
  const load = `require('node:module').createRequire(${JSON.stringify(realBundle())})(${JSON.stringify(realBundle())});`;
  const code = `if (JSON.parse(process.env.PICKET_RELEASE).trial) ${load} else process.exitCode = 9;`;
  await gateway.apply('1.0.0', '--bundle', gateway.write('code.cjs', code));
  for (let start = 0; start < 5; start++) expect((await gateway.run('run')).code).toBe(9);
  await gateway.start(({ version }) => version !== '1.0.0');
  expect(await gateway.updates()).toMatchObject({ failed: ['1.0.0'] });
}, 60_000);
