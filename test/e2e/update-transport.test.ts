import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startMosquitto } from '../rigs/mosquitto.ts';
import { freePort, picket, scratchFolder, startPicket, until } from '../rigs/picket.ts';
import { startRelay } from '../rigs/relay.ts';
import { startReleaseServer } from '../rigs/release-server.ts';

vi.setConfig({ testTimeout: 90_000 });

async function succeed(cwd, command) {
  const outcome = await picket(command.split(' '), { cwd });
  expect(outcome, outcome.stderr).toMatchObject({ code: 0 });
  return outcome;
}

/** A folder with a trusted key, and a release of about 400 KB whose code does nothing. */
async function packed(signer = 'release') {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'picket.cjs'), `// ${randomBytes(400_000).toString('base64')}\n`);
  for (const name of new Set(['release', signer])) await succeed(cwd, `release keygen --out ${name}`);
  await succeed(cwd, `release pack --key ${signer}.key --version 99.0.0 --bundle picket.cjs --out next.release`);
  return { cwd, release: readFileSync(join(cwd, 'next.release')) };
}

async function configure(cwd, updates, rest = '') {
  const plant = `buses: { plc: { type: modbus-tcp, host: 127.0.0.1, port: ${await freePort()} } }
devices: { pump: { bus: plc, unitId: 1, points: { current: { table: holding, address: 0, type: int16 } } } }`;
  const config = `gateway: { id: ps-1 }\nupdates: { trustedKeys: [release.pub], ${updates} }\n${plant}\n${rest}\n`;
  writeFileSync(join(cwd, 'picket.yaml'), config);
}

async function linked(cwd) {
  const broker = await startMosquitto();
  onTestFinished(() => broker.close());
  const relay = await startRelay(broker.port);
  const office = await broker.subscribe();
  await configure(cwd, '', `uplinks: { office: { type: mqtt, url: "mqtt://127.0.0.1:${relay.port}" } }`);
  const run = () => startPicket(['run', '-c', 'picket.yaml'], { cwd });
  const send = () =>
    startPicket(['release', 'send', 'next.release', '--url', broker.url, '--gateway', 'ps-1'], { cwd });
  const agent = run();
  await until(() => office.json('status').length > 0);
  return { relay, office, agent, run, send };
}

test('a release crosses MQTT although the agent and the sender are both killed on the way', async () => {
  const { cwd, release } = await packed();
  const { relay, agent, run, send } = await linked(cwd);
  relay.bytesPerSecond = 100_000;
  const sender = send();
  await until(() => relay.bytes > 200_000);
  for (const program of [agent, sender]) program.kill('SIGKILL');
  await agent.exited;
  relay.bytesPerSecond = Infinity;
  run();
  expect(await send().exited).toMatchObject({ code: 0, stderr: expect.stringMatching(/staged release 99\.0\.0/) });
  expect(relay.bytes).toBeLessThan(release.length + 100_000);
});

test("a stranger's release costs only its head, and both ends hear why", async () => {
  const { cwd } = await packed('stranger');
  const { relay, office, send } = await linked(cwd);
  expect(await send().exited).toMatchObject({ code: 1, stderr: expect.stringMatching(/refused.*(key|sign)/) });
  await until(() => office.json('events').some(({ message }) => /over MQTT was refused/.test(message)));
  expect(relay.bytes).toBeLessThan(25_000);
});

test('update apply downloads a release through a link that keeps dropping', async () => {
  const { cwd, release } = await packed();
  const web = await startReleaseServer(release);
  web.mostBytes = 150_000;
  await configure(cwd, `url: "${web.url}", ca: "${web.caFile}"`);
  const { stdout, stderr } = await succeed(cwd, `update apply ${web.url} -c picket.yaml`);
  expect(stdout + stderr).toContain('99.0.0');
});

test('the agent fetches a release from updates.url and tries it', async () => {
  const { cwd, release } = await packed();
  const web = await startReleaseServer(release);
  await configure(cwd, `url: "${web.url}", ca: "${web.caFile}"`);
  startPicket(['run', '-c', 'picket.yaml'], { cwd });
  await until(async () => (await succeed(cwd, 'update status -c picket.yaml --json')).stdout.includes('99.0.0'));
  expect(web.sent).toBeGreaterThanOrEqual(release.length);
});
