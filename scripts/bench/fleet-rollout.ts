// Changes one threshold on real gateways that differ, some of them offline, and then pushes a bad release.
// Usage: npm run bench:fleet-rollout -- [EXECUTABLE] [SITES]
import assert from 'node:assert/strict';
import { type ChildProcess, spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { askAgent } from '../../agent/control/socket.ts';
import type { RolloutResult } from '../../agent/fleet/rollout/result.ts';
import type { Status } from '../../agent/status/status.ts';
import { responderOf } from '../../drivers/simulator/modbus/responder.ts';
import { serveModbusTcp } from '../../drivers/simulator/modbus/tcp-server.ts';
import { unitOf } from '../../drivers/simulator/modbus/unit.ts';
import { MINUTE, SECOND } from '../../foundation/duration.ts';
import { seededRandom } from '../../foundation/random.ts';
import { startMosquitto } from '../../test/rigs/mosquitto.ts';
import { executableToMeasure } from './executable.ts';

const executable = executableToMeasure(process.argv[2]);
const ids = Array.from({ length: Number(process.argv[3] ?? 60) }, (_, index) => `ps-${index + 1}`);
const offline = ids.filter((_, index) => index % 12 === 1);
const folder = mkdtempSync(join(tmpdir(), 'picket-rollout-'));
const random = seededRandom(1);
let level = 1;
const unitAt = (index: number): ReturnType<typeof unitOf> =>
  unitOf([
    { table: 'holding', address: 10 * index, value: () => level },
    { table: 'holding', address: 10 * index + 1, value: () => Math.round(1000 + 10 * index + 10 * random.normal()) },
  ]);
const plant = await serveModbusTcp(responderOf(new Map(ids.map((_, index) => [index + 1, unitAt(index)]))));
const broker = await startMosquitto();
/** The sites that go offline reach the broker through this, and go on running while it is cut. */
const weakLink = { isCut: false, sockets: [] as Socket[] };
const relay = createServer((near) => {
  weakLink.sockets.push(near);
  if (weakLink.isCut) near.destroy();
  else pipeline(near, connect(broker.port, '127.0.0.1'), near, () => {});
}).listen(0, '127.0.0.1');
await once(relay, 'listening');
const heard = await broker.subscribe('picket/+/events');
const agents: ChildProcess[] = [];

const template = (threshold: number): string => `gateway: { id: <<id>>, dataDir: data }
updates: { trustedKeys: [../release.pub], trial: 15s }
buses:
  plc: { type: modbus-tcp, host: 127.0.0.1, port: ${plant.port} }
devices:
  pump:
    bus: plc
    unitId: <<unit>>
    every: 500ms
    timeout: 20s
    points:
      level: { table: holding, address: <<level>>, unit: m }
      current: { table: holding, address: <<current>> }
monitors:
  high-level: { kind: limit, inputs: [pump.level], above: ${threshold}, priority: high }
  overload: { kind: limit, inputs: [pump.current], above: <<rated>>, priority: high }
  dry: { kind: limit, inputs: [pump.level], below: 0.5 }
  shape: { kind: auto, inputs: [pump.current], learn: 20s }
uplinks:
  office: { type: mqtt, url: "mqtt://127.0.0.1:<<port>>" }
`;

async function picket(command: string, cwd = folder): Promise<{ code: number; stdout: string; stderr: string }> {
  const child = spawn(executable, command.split(' '), { cwd, env: { ...process.env, PICKET_URL: broker.url } });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr };
}

async function succeed(command: string, cwd?: string): Promise<string> {
  const { code, stdout, stderr } = await picket(command, cwd);
  assert.equal(code, 0, `${command}: ${stderr}`);
  return stdout;
}

/** Waits until the condition has held at each site, and gives the status that met it. */
async function everywhere(
  what: string,
  holds: (status: Status, id: string) => unknown,
  sites = ids,
): Promise<Status[]> {
  const deadline = performance.now() + 4 * MINUTE;
  const statuses: Status[] = [];
  for (const id of sites) {
    for (;;) {
      const status = await askAgent<Status>(join(folder, id, 'data'), 'status').catch(() => undefined);
      if (status && holds(status, id) && statuses.push(status)) break;
      assert(performance.now() < deadline, `${id} is still not ${what}: ${JSON.stringify(status)}`);
      await sleep(SECOND);
    }
  }
  return statuses;
}

async function timed<Result>(what: string, work: () => Promise<Result>): Promise<Result> {
  const start = performance.now();
  const result = await work();
  console.log(`${what}: ${((performance.now() - start) / SECOND).toFixed(1)} s`);
  return result;
}

const alarmOf = ({ alarms }: Status, name: string): unknown => alarms.find(({ monitor }) => monitor === name);
const shapeOf = ({ monitors }: Status): Status['monitors'][number] | undefined =>
  monitors.find(({ name }) => name === 'shape');
const sitesIn = ({ sites }: RolloutResult, state: string): string[] => ids.filter((id) => sites[id].state === state);
const told = (id: string, type: string, version: string): boolean =>
  heard.json(`${id}/events`).some((event) => event.type === type && event.message.includes(version));

/** What an update must leave as it was. */
async function keepsakes(): Promise<unknown[]> {
  const isReady = (status: Status): unknown =>
    shapeOf(status)?.trained && alarmOf(status, 'overload') && status.silences.length === 1;
  return (await everywhere('trained, shelved and in alarm', isReady)).map((status) => ({
    model: hash('sha256', readFileSync(join(folder, status.gateway, 'data/models/shape.model'))),
    trained: shapeOf(status)?.trained,
    shelves: status.silences,
    alarm: status.alarms.filter(({ monitor }) => monitor === 'overload').map(({ alarm, since }) => [alarm, since]),
  }));
}

async function install(): Promise<void> {
  const rows = ids.map((id, index) => {
    const port = offline.includes(id) ? (relay.address() as AddressInfo).port : broker.port;
    return [id, index + 1, 10 * index, 10 * index + 1, 500 + index, port].join();
  });
  writeFileSync(join(folder, 'sites.csv'), ['id,unit,level,current,rated,port', ...rows].join('\n'));
  writeFileSync(join(folder, 'site.yaml'), template(4));
  await succeed('release keygen --out release');
  await succeed('fleet render --template site.yaml --values sites.csv --out rendered');
  for (const id of ids) {
    const cwd = join(folder, id);
    mkdirSync(cwd);
    copyFileSync(join(folder, 'rendered', `${id}.yaml`), join(cwd, 'picket.yaml'));
    agents.push(spawn(executable, ['run'], { cwd, stdio: 'ignore', detached: true }));
  }
  await everywhere('connected', ({ uplinks }) => uplinks[0].connected);
  await succeed('fleet shelve ps-* dry --for 8h --key release.key');
}

async function changeThreshold(): Promise<void> {
  const before = await timed('Installing and learning', () => install().then(keepsakes));
  weakLink.isCut = true;
  for (const socket of weakLink.sockets) socket.destroy();
  await everywhere('offline', ({ uplinks }) => !uplinks[0].connected, offline);
  writeFileSync(join(folder, 'site.yaml'), template(2));
  const push = 'fleet push --template site.yaml --values sites.csv --key release.key --json';
  const result: RolloutResult = JSON.parse(await timed('Pushing the threshold', () => succeed(push)));
  assert.deepEqual(sitesIn(result, 'waiting'), offline);
  assert.equal(sitesIn(result, 'confirmed').length, ids.length - offline.length);

  weakLink.isCut = false;
  const hasConfirmed = (_: Status, id: string): boolean => told(id, 'update.confirmed', '0.0.1');
  await timed(`${offline.length} sites catching up`, () => everywhere('caught up', hasConfirmed, offline));
  assert.deepEqual(await keepsakes(), before);
  await everywhere('quiet below the threshold', (status) => !alarmOf(status, 'high-level'));
  level = 3;
  await everywhere('alarming between the old threshold and the new', (status) => alarmOf(status, 'high-level'));
  console.log(`${ids.length} sites run the new threshold, with their models, shelves and standing alarms intact.`);
}

async function pushBadRelease(): Promise<void> {
  writeFileSync(join(folder, 'bad.cjs'), 'process.exit(3);\n');
  await succeed('release pack --key release.key --version 9.0.0 --bundle bad.cjs --out bad.release');
  const { code, stderr } = await timed('Halting a bad release', () => picket('fleet push bad.release'));
  assert.equal(code, 1, stderr);
  await sleep(5 * SECOND);
  await everywhere('on its former code', ({ version, uplinks }) => version !== '9.0.0' && uplinks[0].connected);
  const reached = ids.filter((id) => told(id, 'update.started', '9.0.0'));
  assert(reached.length >= 1 && reached.length <= 3);
  console.log(`It reached ${reached.join(', ')}. ${stderr.trim().split('\n').at(-1)}`);
}

try {
  await changeThreshold();
  await pushBadRelease();
} finally {
  for (const { pid, exitCode } of agents) if (pid && exitCode === null) process.kill(-pid, 'SIGKILL');
  relay.close();
  await Promise.all([broker.close(), plant.close()]);
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
