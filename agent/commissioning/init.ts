import { rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { stringify } from 'yaml';
import { InputError, messageOf } from '../../foundation/errors.ts';
import { systemReason } from '../../foundation/files.ts';
import { printLines } from '../cli/output.ts';
import type { TargetOptions } from '../cli/target-options.ts';
import { loadConfig } from '../config/config.ts';
import { NAME } from '../config/name.ts';
import { busLoads, COMFORTABLE_LOAD } from './bus-load.ts';
import { listSerialPorts, stableNameOf } from './serial-ports.ts';
import { busOf, numeric, shellWord } from './target.ts';

export interface InitOptions extends TargetOptions {
  readonly config: string;
  readonly id?: string;
  readonly profile?: string;
}

const COMMENTS: Readonly<Record<string, string>> = {
  type: 'or modbus-rtu, modbus-ascii, modbus-tcp, modbus-rtu-over-tcp, serial, sdi12',
  path: 'a name under /dev/serial/by-id survives replugging',
  baud: '"picket scan PORT" finds the baud rate, parity and unit ids',
  parity: 'none, even or odd',
};

const scalar = (value: unknown): string => stringify(value, { lineWidth: 0, blockQuote: false }).trim();

export async function init(options: InitOptions): Promise<void> {
  const file = options.config;
  const bus = busOf(options.host === undefined ? { ...options, port: portOf(options) } : options);
  try {
    writeFileSync(file, starter(options, bus, 1), { flag: 'wx' });
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === 'EEXIST';
    throw new InputError(
      exists
        ? `${file} already exists. Edit it, or name a new file with -c.`
        : `Cannot write ${file}: ${systemReason(error)}.`,
    );
  }
  try {
    const [{ load = 0 }] = busLoads(loadConfig(file).polling);
    if (load > COMFORTABLE_LOAD) writeFileSync(file, starter(options, bus, Math.ceil(load / COMFORTABLE_LOAD)));
  } catch (error) {
    rmSync(file);
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${messageOf(error).replace(/^.*?:\d+: /gm, '')}\n${file} was not written.`);
  }
  const named = file === 'picket.yaml' ? '' : ` -c ${shellWord(file)}`;
  const next = options.profile
    ? 'Next:'
    : "Its one point is an example. Put in those from the instrument's manual, then:";
  await printLines([
    `Wrote ${file}. ${next}`,
    ...['check', 'read', 'run'].map((command) => `  picket ${command}${named}`),
  ]);
}

function portOf({ port }: InitOptions): string {
  if (port !== undefined) return /^\d+$/.test(port) ? port : stableNameOf(resolve(port));
  return listSerialPorts().find(({ stablePath }) => stablePath)?.stablePath ?? '/dev/ttyUSB0';
}

function starter({ id, unit = '1', profile }: InitOptions, bus: object, seconds: number): string {
  const machine = hostname().split('.')[0];
  const busName = 'path' in bus ? 'rs485' : 'plc';
  const busLines = Object.entries(bus).map(
    ([key, value]) => `    ${key}: ${scalar(value)}${key in COMMENTS ? `   # ${COMMENTS[key]}` : ''}`,
  );
  const points = profile
    ? `    profile: ${scalar(profile)}   # gives the points; "picket read" shows them`
    : `    # For an instrument in "picket profile list", write "profile: NAME" in place of the points.
    points:
      # "picket read sensor --register 40001" shows a register as every type and byte order.
      # Give "register" as the manual numbers it, or "table" and "address" counted from 0.
      value: { register: 40001, type: uint16 }
      # level: { table: input, address: 100, type: float32, order: CDAB, unit: m }
      # temp: { register: 30008, type: int16, scale: 0.1, invalid: [-32768], unit: °C }
      # tripped: { register: 40011, bit: 4 }`;
  return `# "picket check" finds mistakes in this file, and "picket read" polls it once.
gateway:
  id: ${scalar(id ?? (NAME.test(machine) ? machine : 'gateway'))}   # names this gateway in alarms; unique in a fleet
  dataDir: data   # holds the database; paths start at this file

buses:
  ${busName}:
${busLines.join('\n')}

devices:
  sensor:   # its points are named sensor.NAME
    bus: ${busName}
    unitId: ${scalar(numeric(unit))}
    every: ${seconds}s
${points}

# A device that falls silent raises an alarm by itself. Monitors raise the others.
# monitors:
#   high-level: { kind: limit, inputs: [sensor.level], above: 4.2, for: 30s, priority: high }

# Alarms wait in the database until an uplink takes them.
# uplinks:
#   office: { type: mqtt, url: "mqtts://broker.example.com" }
`;
}
