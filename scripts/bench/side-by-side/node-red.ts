import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Contender, periodOf, type Station } from './contender.ts';
import { Program } from './program.ts';

const PACKAGE = {
  private: true,
  dependencies: { 'node-red': '5.0.7', 'node-red-contrib-modbus': '5.60.2' },
  // The Modbus nodes ask for a fork that is not on npm.
  overrides: { '@openp4nr/modbus-serial': 'npm:modbus-serial@8.0.25' },
};
/** A Modbus request takes at most 125 registers. */
const MOST_FLOATS_A_READ = 62;

/** Its folder, or undefined if npm failed. */
export function installNodeRed(cache: string): string | undefined {
  const folder = join(cache, ['node-red', ...Object.values(PACKAGE.dependencies)].join('-'));
  if (existsSync(join(folder, 'node_modules/.package-lock.json'))) return folder;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify(PACKAGE, null, 2));
  const options = ['--ignore-scripts', '--no-audit', '--no-fund', '--prefix', folder];
  return spawnSync('npm', ['install', ...options], { stdio: ['ignore', 2, 2] }).status === 0 ? folder : undefined;
}

const decoder = (first: number): string => `
const { buffer } = msg.responseBuffer;
const values = {};
for (let index = 0; index < buffer.length / 4; index++) values['p' + (${first} + index)] = buffer.readFloatBE(4 * index);
return { topic: msg.topic, payload: { time: Date.now(), values } };`;

/** A connection for each device, the fewest reads that cover it, and one message for each read. */
function flowsFor({ size, modbusPort, brokerPort }: Station): object[] {
  const flows: object[] = [
    { id: 'tab', type: 'tab' },
    { id: 'broker', type: 'mqtt-broker', broker: '127.0.0.1', port: brokerPort, protocolVersion: 5 },
    { id: 'publish', z: 'tab', type: 'mqtt out', broker: 'broker', qos: '0', wires: [] },
  ];
  for (let device = 0; device < size.devices; device++) {
    // The editor's defaults.
    flows.push({
      id: `bus${device}`,
      type: 'modbus-client',
      clienttype: 'tcp',
      tcpHost: '127.0.0.1',
      tcpPort: modbusPort,
      tcpType: 'DEFAULT',
      unit_id: device + 1,
      bufferCommands: true,
      commandDelay: 1,
      clientTimeout: 1000,
      reconnectOnTimeout: true,
      reconnectTimeout: 2000,
      parallelUnitIdsAllowed: true,
    });
  }
  for (let first = 0; first < size.points; first += MOST_FLOATS_A_READ) {
    const decode = `decode${first}`;
    flows.push({ id: decode, z: 'tab', type: 'function', func: decoder(first), outputs: 1, wires: [['publish']] });
    for (let device = 0; device < size.devices; device++) {
      flows.push({
        id: `read${device}-${first}`,
        z: 'tab',
        type: 'modbus-read',
        server: `bus${device}`,
        topic: `node-red/d${device}`,
        unitid: device + 1,
        dataType: 'HoldingRegister',
        adr: 2 * first,
        quantity: 2 * Math.min(MOST_FLOATS_A_READ, size.points - first),
        rate: periodOf(size),
        rateUnit: 'ms',
        wires: [[decode], []],
      });
    }
  }
  return flows;
}

export const nodeRed = (installed: string): Contender => ({
  name: 'Node-RED',
  topics: 'node-red/#',
  start(station) {
    const { folder } = station;
    const settings = { uiHost: '127.0.0.1', uiPort: 0, flowFile: 'flows.json', telemetry: { enabled: false } };
    writeFileSync(join(folder, 'settings.js'), `module.exports = ${JSON.stringify(settings)};`);
    writeFileSync(join(folder, 'flows.json'), JSON.stringify(flowsFor(station)));
    const script = join(installed, 'node_modules/node-red/red.js');
    const options = ['--userDir', folder, '--settings', join(folder, 'settings.js'), '--no-telemetry'];
    return new Program(process.execPath, [script, ...options], folder);
  },
  deliveriesIn(payload) {
    const { time, values } = JSON.parse(payload);
    return [{ time, readings: Object.keys(values).length }];
  },
});
