import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { instrumentOf } from '../../../agent/polling/device-instrument.ts';
import { readShipped, shippedNames } from '../../../agent/profiles/shipped.ts';
import { QUALITY_NAMES } from '../../../drivers/frame.ts';
import { type Served, startPymodbus } from '../../rigs/pymodbus.ts';
import { readYaml } from '../polling/read-yaml.ts';

/** Polls a profile against pymodbus. A missing value shows as its quality. */
async function connect(profile: string, contents: Served[]) {
  const server = await startPymodbus(contents);
  const { config, mistakes } = readYaml({
    buses: { lan: { type: 'modbus-tcp', host: '127.0.0.1', port: server.port } },
    devices: { d: { bus: 'lan', profile, timeout: '10s' } },
  });
  expect(mistakes).toBe('');
  const [[bus], [device]] = [config.buses, config.devices];
  const link = bus.driver.open(bus);
  onTestFinished(() => link.close());
  const instrument = instrumentOf(device, link.attach(device), () => 0);
  async function poll() {
    const { values, quality } = await instrument.poll();
    const shown = (at: number) => (quality[at] ? QUALITY_NAMES[quality[at]] : values[at]);
    return Object.fromEntries(instrument.points.map(({ name }, at) => [name, shown(at)]));
  }
  return { server, poll };
}

const serve = (keys: Omit<Served, 'address'>, values: Record<number, number | bigint>): Served[] =>
  Object.entries(values).map(([address, value]) => ({ ...keys, address: Number(address), value }));
/** Each register or float holds its own address. */
const counting = (keys: Omit<Served, 'address'>, first: number, count: number, step = 1): Served[] =>
  Array.from({ length: count }, (_, at) => ({ ...keys, address: first + step * at, value: first + step * at }));

test.each(shippedNames())('%s names its source and says that it is untested', (name) => {
  expect(parse(readShipped(name).toString())).toMatchObject({
    title: expect.any(String),
    source: expect.arrayContaining([expect.any(String)]),
    status: 'untested on hardware',
  });
});

test('the radar gives no level while it is flagged or set to feet', async () => {
  const words = { unitId: 246, table: 'input' } as const;
  const { server, poll } = await connect('vega-vegapuls-c21', [
    ...serve(words, { 100: 0, 104: 45, 2307: 0 }),
    ...serve({ ...words, type: 'float32', order: 'CDAB' }, { 106: 2.25 }),
    ...serve({ ...words, type: 'float32' }, { 2303: 3.75, 2305: 60, 2314: 40 }),
  ]);
  expect(await poll()).toMatchObject({ level: 2.25, distance: 3.75, echoAmplitude: 60, signalQuality: 40 });
  await server.set(serve(words, { 100: 1, 2307: 1 }));
  expect(await poll()).toMatchObject({ level: 'invalid', distance: 'invalid', condition: 1 });
  await server.set(serve(words, { 100: 0b1110, 2307: 4 }));
  expect(await poll()).toMatchObject({ level: 2.25, distance: 3.75 });
  await server.set(serve(words, { 104: 44 }));
  expect(await poll()).toMatchObject({ level: 'invalid', distance: 3.75 });
});

const EASTRON = counting({ table: 'input', type: 'float32' }, 0, 180, 2);
const PZEM_REPLY = [0x08d1, 0x006c, 0, 0x00f4, 0, 0x0026, 0, 0x01f4, 0x0064, 0];

test.each<[string, Served[], object]>([
  ['eastron-sdm630', EASTRON, { voltageL2: 2, currentL3: 10, power: 52, frequency: 70, totalEnergy: 342 }],
  ['eastron-sdm120', EASTRON, { current: 6, power: 12, powerFactor: 30, importEnergy: 72 }],
  [
    'banner-qm30vt2',
    [...counting({ table: 'holding' }, 5200, 22), ...serve({ table: 'holding', type: 'int16' }, { 5203: -525 })],
    { velocityRmsZ: 5.201, velocityRmsX: 5.205, temperature: -5.25, peakFrequencyZ: 520.8, highFrequencyRmsX: 5.221 },
  ],
  [
    'siemens-mag6000',
    [
      ...serve({ table: 'holding' }, { 601: 0xff }),
      ...serve({ table: 'holding', type: 'float32' }, { 3002: 12.5 }),
      ...serve({ table: 'holding', type: 'float64' }, { 3014: 123_456.789, 3018: 7 }),
    ],
    { flow: 12.5, total1: 123_456.789, total2: 7 },
  ],
  [
    'abb-b-series',
    [
      ...counting({ table: 'holding' }, 0x5b00, 64),
      ...serve({ table: 'holding', type: 'uint64' }, { 20480: 12_345n, 20484: 2n ** 64n - 1n }),
      ...serve({ table: 'holding', type: 'int32' }, { 23296: 2301, 23298: -1, 23316: -150, 23318: 2 ** 31 - 1 }),
    ],
    {
      importEnergy: 123.45,
      exportEnergy: 'invalid',
      voltageL1: 230.1,
      voltageL2: 'invalid',
      power: -1.5,
      powerL1: 'invalid',
    },
  ],
  [
    'peacefair-pzem-ac',
    serve({ table: 'input' }, { ...PZEM_REPLY }),
    { voltage: 225.7, current: 0.108, power: 24.4, energy: 38, frequency: 50, powerFactor: 1 },
  ],
  [
    'keller-acculevel',
    serve({ table: 'holding', type: 'float32' }, { 256: 0.25, 258: 11.5 }),
    { pressure: 0.25, temperature: 11.5 },
  ],
])('%s reads its documented map from pymodbus', async (profile, contents, expected) => {
  const values = await (await connect(profile, contents)).poll();
  expect(values).toMatchObject(expected);
  expect(Object.values(values)).not.toContain('refused');
});
