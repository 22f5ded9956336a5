import { rmSync, writeFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { SECOND } from '../../foundation/duration.ts';
import { InputError, messageOf } from '../../foundation/errors.ts';
import { systemReason } from '../../foundation/files.ts';
import { printLines } from '../cli/output.ts';
import { loadConfig } from '../config/config.ts';
import { busLoads, COMFORTABLE_LOAD } from './bus-load.ts';
import { type InitOptions, type Site, siteOf } from './init-site.ts';
import { shellWord } from './target.ts';

const COMMENTS: Readonly<Record<string, string>> = {
  type: 'modbus-rtu, modbus-ascii, modbus-tcp, modbus-rtu-over-tcp, serial, sdi12',
  path: 'a name under /dev/serial/by-id survives replugging',
  baud: 'for Modbus, "picket scan PORT" finds the baud rate, parity and unit ids',
  parity: 'none, even or odd',
};

const scalar = (value: unknown): string => stringify(value, { lineWidth: 0, blockQuote: false }).trim();

export async function init(options: InitOptions): Promise<void> {
  const file = options.config;
  const site = siteOf(options);
  try {
    writeFileSync(file, starter(site), { flag: 'wx' });
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === 'EEXIST';
    throw new InputError(
      exists
        ? `${file} already exists. Edit it, or name a new file with -c.`
        : `Cannot write ${file}: ${systemReason(error)}.`,
    );
  }
  try {
    const { polling } = loadConfig(file);
    const [{ every }] = polling.devices;
    const [{ load = 0 }] = busLoads(polling);
    if (load > COMFORTABLE_LOAD)
      writeFileSync(file, starter({ ...site, every: `${Math.ceil((load * every) / COMFORTABLE_LOAD / SECOND)}s` }));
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

function starter({ id, bus, address, every, profile }: Site): string {
  const busName = 'path' in bus ? 'line' : 'plc';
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
  id: ${scalar(id)}   # names this gateway in alarms; unique in a fleet
  dataDir: data   # holds the database; paths start at this file

buses:
  ${busName}:
${busLines.join('\n')}

devices:
  sensor:   # its points are named sensor.NAME
    bus: ${busName}
${Object.entries({ ...address, every })
  .map(([key, value]) => `    ${key}: ${scalar(value)}`)
  .join('\n')}
${points}

# A device that falls silent raises an alarm by itself. Monitors raise the others.
# monitors:
#   high-level: { kind: limit, inputs: [sensor.level], above: 4.2, for: 30s, priority: high }

# Alarms wait in the database until an uplink takes them.
# uplinks:
#   office: { type: mqtt, url: "mqtts://broker.example.com" }
`;
}
