import { writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { startAgent } from '../../../agent/agent.ts';
import { fastClock } from '../../../agent/clock.ts';
import { loadConfig } from '../../../agent/config/config.ts';
import { responderOf } from '../../../drivers/simulator/modbus/responder.ts';
import { serveModbusTcp } from '../../../drivers/simulator/modbus/tcp-server.ts';
import { unitOf } from '../../../drivers/simulator/modbus/unit.ts';
import { InputError } from '../../../foundation/errors.ts';
import { configFile, quietLog } from '../../rigs/agent-parts.ts';
import { freePort, until } from '../../rigs/picket.ts';

const A = 'a: { table: holding, address: 0 }';
const B = 'b: { table: holding, address: 1 }';
const device = (name, points, every = '20ms') =>
  `  ${name}: { bus: plc, every: ${every}, timeout: 20s, points: { ${points} } }\n`;

async function run(sections) {
  const values = { a: 1, b: 100, step: 0 };
  const unit = unitOf([
    { table: 'holding', address: 0, value: () => values.a },
    { table: 'holding', address: 1, value: () => values.b },
  ]);
  const plc = await serveModbusTcp(responderOf(new Map([[1, unit]])));
  onTestFinished(plc.close);
  const text = (rest, id = 'ps-1') =>
    `gateway: { id: ${id} }\nbuses:\n  plc: { type: modbus-tcp, host: 127.0.0.1, port: ${plc.port} }\ndevices:\n${rest}`;
  const file = configFile(text(sections));
  const frames = [];
  const events = [];
  const agent = await startAgent(loadConfig(file), {
    clock: { ...fastClock(Date.now(), 1), wall: (time) => time + values.step },
    log: quietLog,
    onFrame: (frame) => frames.push(frame),
    onEvent: (event) => events.push(event),
  });
  onTestFinished(agent.stop);
  const reload = (rest, id?) => {
    writeFileSync(file, text(rest, id));
    return agent.reload(loadConfig(file));
  };
  const value = (name) => agent.status().points.find(({ point }) => point === name)?.value;
  const morePolls = () => {
    const count = frames.length + 10;
    return until(() => frames.length > count);
  };
  return { agent, values, frames, events, reload, value, morePolls };
}

test('a monitor follows its point to another position, and raises nothing on the way', async () => {
  const monitor = 'monitors:\n  high: { kind: limit, inputs: [d.a], above: 50 }';
  const site = await run(device('d', `${A}, ${B}`) + monitor);
  for (const points of [`${B}, ${A}`, `${A}, ${B}`, `${B}, ${A}`]) {
    await site.morePolls();
    await site.reload(device('d', points) + monitor);
  }
  await site.morePolls();
  expect(site.events.filter(({ type }) => type.startsWith('alarm'))).toEqual([]);
  expect(site.agent.status().points).toHaveLength(2);
  site.values.a = 60;
  await until(() => site.events.some(({ type }) => type === 'alarm.raised'));
});

test('when derived points change, counts survive a stepped clock and a daily value stays in use', async () => {
  const sections = `${device('fast', A)}${device('slow', B, '1d')}derived:
  sum: fast.a + slow.b
  count: increase(fast.a, 1h)
`;
  const site = await run(sections);
  await until(() => site.value('derived.count') === 0);
  site.values.step = 7_200_000;
  site.values.a = 4;
  await until(() => site.value('derived.count') === 3 && site.value('derived.sum') === 104);
  const before = site.frames.length;
  await site.reload(`${sections}  double: 2 * slow.b\n`);
  await site.morePolls();
  const derived = site.frames.slice(before).filter((frame) => frame.device === 'derived');
  expect(new Set(derived.flatMap(({ values }) => [...values]))).toEqual(new Set([104, 3]));
  expect(site.agent.status().points).toHaveLength(5);
  expect(site.agent.isPolling()).toBe(true);
});

test('a change of gateway is refused whole', async () => {
  const site = await run(device('d', A));
  const refused = site.reload(device('other', A), 'ps-2');
  await expect(refused).rejects.toThrow(InputError);
  await expect(refused).rejects.toThrow('gateway.id needs a restart');
  expect(site.agent.status().devices.map(({ name }) => name)).toEqual(['d']);
});

test('reloads take turns, and none follows a stop', async () => {
  const url = `mqtt://127.0.0.1:${await freePort()}`;
  const site = await run(device('d', A));
  await Promise.all([
    site.reload(`${device('d', A)}uplinks:\n  office: { type: mqtt, url: "${url}", telemetry: raw }`),
    site.reload(device('e', A)),
    site.reload(device('e', A)),
  ]);
  await Promise.all([site.agent.stop(), site.reload(device('f', A))]);
  expect(site.events.filter(({ type }) => type === 'config.reloaded').map(({ message }) => message)).toEqual([
    'The config was reloaded: added uplink office',
    'The config was reloaded: added device e; removed device d, uplink office',
    'The config was reloaded: nothing has changed',
  ]);
});
