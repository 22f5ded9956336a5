// Turns command-line options into what a configuration would hold, checked by the same schemas.
import { isIPv6 } from 'node:net';
import { stringify } from 'yaml';
import type { z } from 'zod';
import type { Place } from '../../drivers/modbus/register-number.ts';
import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';
import type { TargetOptions } from '../cli/target-options.ts';
import { wordIssue } from '../config/issue-wording.ts';
import { BUS_SCHEMAS, type BusSettings, type BusType } from '../polling/modbus/bus-schema.ts';
import { buildPoint, pointSchema } from '../polling/modbus/point-schema.ts';

type Keys = Record<string, unknown>;

export interface PlaceOptions {
  readonly register?: string;
  readonly table?: string;
  readonly address?: string;
}

const SERIAL_LINKS = ['rtu', 'ascii'];
const NETWORK_LINKS = ['tcp', 'rtu-over-tcp'];
const OPTION_OF_KEY: Readonly<Record<string, string>> = {
  path: 'port',
  port: 'host: the port',
  unitId: 'unit',
  stopBits: 'stop-bits',
  dataBits: 'data-bits',
};

/** Text that is no whole number stays text, for a schema to refuse. */
export const numeric = (typed?: string): number | string | undefined =>
  typed !== undefined && /^(\d+|0x[\da-f]+)$/i.test(typed.trim()) ? Number(typed) : typed;

const given = (keys: Keys): Keys => Object.fromEntries(Object.entries(keys).filter(([, value]) => value !== undefined));

export function parseOptions<Value>(schema: z.ZodType<Value>, keys: Keys): Value {
  const { data, error } = schema.safeParse(given(keys), { error: wordIssue });
  if (!error) return data;
  const option = (key: unknown): string => `--${OPTION_OF_KEY[String(key)] ?? String(key)}`;
  const sentences = error.issues.map((issue) =>
    issue.code === 'unrecognized_keys'
      ? `${issue.keys.map(option).join(', ')} does not apply to a ${keys.type} link.`
      : `${option(issue.path[0])} ${issue.message.replace(/(?<![.?])$/, '.')}`,
  );
  throw new InputError(sentences.join('\n'));
}

function splitHost(typed: string): Keys {
  const [, host, port] = (!isIPv6(typed) && /^\[?(.*?)\]?(?::(\d+))?$/.exec(typed)) || ['', typed];
  return { host, port: numeric(port) };
}

/** The keys of a bus, unchecked. */
export function busKeysOf({ port, host, link, baud, parity, stopBits, dataBits }: TargetOptions): Keys {
  if (port !== undefined && /^\d+$/.test(port)) {
    throw new InputError(`--port is a serial port, such as /dev/ttyUSB0. For a TCP port, write --host HOST:${port}.`);
  }
  if ((port === undefined) === (host === undefined)) throw new InputError('Give either a serial port or --host.');
  const links = host === undefined ? SERIAL_LINKS : NETWORK_LINKS;
  const name = link?.toLowerCase().replace(/^modbus-/, '') ?? links[0];
  if (!links.includes(name)) {
    throw new InputError(
      `--link cannot be "${link}" with ${host ? '--host' : 'a serial port'}. ${suggest(name, links)}`,
    );
  }
  const line = { baud: numeric(baud), parity, dataBits: numeric(dataBits), stopBits: numeric(stopBits) };
  return given({ type: `modbus-${name}`, ...(host === undefined ? { path: port } : splitHost(host)), ...line });
}

export function busOf(options: TargetOptions): BusSettings {
  const keys = busKeysOf(options);
  return parseOptions<BusSettings>(BUS_SCHEMAS[keys.type as BusType], keys);
}

export function placeOf({ register, table, address }: PlaceOptions): Place {
  if ((register === undefined) === (address === undefined)) {
    throw new InputError('Give either --register, as a manual numbers it (40101), or --address, counted from 0.');
  }
  // A register's leading zeros name its table.
  const keys = register === undefined ? { table: table ?? 'holding', address: numeric(address) } : { register, table };
  const point = buildPoint({ ...parseOptions(pointSchema, keys), name: 'raw' }, (_key, message) => {
    throw new InputError(`The point ${message}`);
  });
  return { table: point.table, address: point.address };
}

/** A mapping on one line, quoted where YAML needs it. */
export function flowYaml(keys: object): string {
  return stringify(keys, { collectionStyle: 'flow', lineWidth: 0 }).trim();
}

/** A word that is safe to paste into a shell. */
export function shellWord(word: string): string {
  return /^[\w/.:@%+,=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
