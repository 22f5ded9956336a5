import { expect, onTestFinished, test, vi } from 'vitest';
import { systemClock } from '../../../agent/clock.ts';
import { startPolling } from '../../../agent/polling/polling.ts';
import { type Frame, QUALITY_NAMES, Quality } from '../../../drivers/frame.ts';
import * as everyType from '../../drivers/modbus/every-type.ts';
import { freePort, scratchFolder, until } from '../../rigs/picket.ts';
import { startPtyPair } from '../../rigs/pty.ts';
import { startPymodbus } from '../../rigs/pymodbus.ts';
import { instrumentEnd } from '../../rigs/serial-instrument.ts';
import { readYaml } from './read-yaml.ts';

const LEVEL = { table: 'holding', address: 0, type: 'float32' } as const;
const tcp = (port: number) => ({ type: 'modbus-tcp', host: '127.0.0.1', port });
const rtu = (path: string) => ({ type: 'modbus-rtu', path });
const device = (settings = {}) => ({ bus: 'a', every: '10ms', timeout: '10s', points: { level: LEVEL }, ...settings });

function poll(buses: object, devices: object) {
  const { config, mistakes } = readYaml({ buses, devices });
  expect(mistakes).toBe('');
  const frames: Frame[] = [];
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const polling = startPolling(config, { clock: systemClock(), log, onFrame: (frame) => frames.push(frame) });
  onTestFinished(polling.stop);
  return { frames, polling };
}

test.each(['TCP', 'RTU'])('every table, type and order is read as pymodbus serves it over %s', async (link) => {
  const cable = await startPtyPair();
  const { port } = await startPymodbus(everyType.served, link === 'RTU' ? { path: cable.instrument } : {});
  const bus = link === 'RTU' ? rtu(cable.gateway) : tcp(port);
  const { frames } = poll({ a: bus }, { d: device({ points: everyType.points }) });
  const { points, values, quality, problem } = await until(() => frames[0]);
  const byName = (of: (index: number) => unknown) => Object.fromEntries(points.map(({ name }, at) => [name, of(at)]));
  expect(byName((index) => QUALITY_NAMES[quality[index]])).toEqual(everyType.quality);
  expect(byName((index) => (Number.isNaN(values[index]) ? null : values[index]))).toEqual(everyType.values);
  expect(problem).toContain('refused holding 2000 (exception 2');
});

test('each poll reads once, and follows a value that changes', async () => {
  const server = await startPymodbus([{ ...LEVEL, values: [1, 2, 3, 4] }]);
  const { frames } = poll({ a: tcp(server.port) }, { d: device() });
  await until(() => frames.length >= 5);
  expect(frames.slice(0, 5).map((frame) => frame.values[0])).toEqual([1, 2, 3, 4, 4]);
  expect(await server.remaining()).toBe(0);
  await server.set([{ ...LEVEL, value: 9.5 }]);
  await until(() => frames.at(-1)?.values[0] === 9.5);
});

test('a server that is absent at the start, or restarts, is found again', async () => {
  const port = await freePort();
  const { frames } = poll({ a: tcp(port) }, { d: device() });
  expect((await until(() => frames[0])).problem).toBe(`cannot connect to 127.0.0.1:${port} (connection refused)`);
  for (const value of [1, 2]) {
    const server = await startPymodbus([{ ...LEVEL, value }], { port });
    await until(() => frames.at(-1)?.values[0] === value);
    await server.stop();
    await until(() => frames.at(-1)?.quality[0] === Quality['no-link']);
  }
});

test('an adapter that is absent at the start, or is unplugged, is found again', async () => {
  const folder = scratchFolder();
  const { frames } = poll({ a: rtu(`${folder}/gateway`) }, { d: device({ timeout: '300ms' }) });
  expect((await until(() => frames[0])).problem).toContain('does not exist');
  for (const value of [1, 2]) {
    const cable = await startPtyPair(folder);
    await startPymodbus([{ ...LEVEL, value }], { path: cable.instrument });
    await until(() => frames.at(-1)?.values[0] === value);
    await cable.unplug();
    await until(() => frames.at(-1)?.quality[0] === Quality['no-link']);
  }
});

test('a silent bus holds up neither another bus nor the stop, and its port is locked meanwhile', async () => {
  const { port } = await startPymodbus([{ ...LEVEL, value: 1 }]);
  const cable = await startPtyPair();
  const asked = vi.fn();
  await instrumentEnd(cable.instrument, asked);
  const silent = rtu(cable.gateway);
  const devices = { dead: device({ timeout: '1m' }), live: device({ bus: 'b' }) };
  const { frames, polling } = poll({ a: silent, b: tcp(port) }, devices);
  await until(() => frames.length >= 20 && asked.mock.calls.length > 0);
  const rival = poll({ a: silent }, { d: device() });
  expect((await until(() => rival.frames[0])).problem).toContain('another program is using it');

  const count = frames.length;
  await polling.stop();
  expect(polling.health().map((health) => health.polls)).toEqual([0, count]);
  expect(frames).toHaveLength(count);
});
