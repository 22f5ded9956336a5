import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SECOND } from '../../../foundation/duration.ts';
import { type Contender, periodOf, type Station } from './contender.ts';
import { Program } from './program.ts';

const EXECUTABLE = '/usr/sbin/collectd';

export const hasCollectd = (): boolean => existsSync(EXECUTABLE);

/** Its Modbus plugin makes a request for each value, and its MQTT plugin a message. Neither can batch. */
function configFor({ size, folder, modbusPort, brokerPort }: Station): string {
  const each = (length: number, text: (index: number) => string): string =>
    Array.from({ length }, (_, index) => text(index)).join('\n');
  const data = (point: number): string => `<Data "p${point}">
  RegisterBase ${2 * point}
  RegisterType Float
  Type gauge
  Instance "p${point}"
</Data>`;
  const host = (device: number): string => `<Host "d${device}">
  Address "127.0.0.1"
  Port "${modbusPort}"
  <Slave ${device + 1}>
${each(size.points, (point) => `    Collect "p${point}"`)}
  </Slave>
</Host>`;
  return `Hostname "bench"
FQDNLookup false
BaseDir "${folder}"
Interval ${periodOf(size) / SECOND}
LoadPlugin modbus
LoadPlugin mqtt
<Plugin modbus>
${each(size.points, data)}
${each(size.devices, host)}
</Plugin>
<Plugin mqtt>
  <Publish "office">
    Host "127.0.0.1"
    Port ${brokerPort}
  </Publish>
</Plugin>
`;
}

export const collectd: Contender = {
  name: 'collectd',
  topics: 'collectd/#',
  start(station) {
    const file = join(station.folder, 'collectd.conf');
    writeFileSync(file, configFor(station));
    return new Program(EXECUTABLE, ['-f', '-C', file], station.folder);
  },
  // SECONDS:VALUE
  deliveriesIn: (payload) => [{ time: SECOND * Number.parseFloat(payload), readings: payload.includes('nan') ? 0 : 1 }],
};
