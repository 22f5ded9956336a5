import { ADDRESS_COUNT } from '../../drivers/modbus/request.ts';
import { BYTE_WIDTH, type ByteOrder } from '../../drivers/modbus/value-codec.ts';
import type { Milliseconds } from '../../foundation/duration.ts';
import { suggest } from '../../foundation/suggestion.ts';
import type { ConfigSource, Path } from '../config/source.ts';
import type { PointCatalog } from '../polling/point-catalog.ts';
import type { ServedType } from './encoding.ts';
import { type Entry, modbusServerSchema } from './schema.ts';

export { modbusServerSchema };

const SECTION = 'modbusServer';
const KINDS = {
  bits: ['alarm', 'silent', 'priority'],
  registers: ['alarm', 'silent', 'priority', 'score', 'point', 'heartbeat'],
} as const;
type List = keyof typeof KINDS;

/** One value, at its address. */
export interface Pin {
  readonly address: number;
  /** In registers, or 1 for a bit. */
  readonly width: number;
  readonly kind: (typeof KINDS.registers)[number];
  /** The monitor, device, priority or point that `kind` speaks of. */
  readonly subject: string;
  /** Only scores and points have one. */
  readonly type?: ServedType;
  readonly multiply: number;
}

export interface ModbusServerConfig {
  readonly listen: { readonly host: string; readonly port: number };
  readonly order: ByteOrder;
  readonly bits: readonly Pin[];
  readonly registers: readonly Pin[];
  readonly maxConnections: number;
  readonly idleTimeout: Milliseconds;
}

interface Site {
  readonly monitors: readonly string[];
  readonly devices: readonly string[];
  readonly catalog: PointCatalog;
}

/** The optional `modbusServer` section. */
export function readModbusServer(source: ConfigSource, site: Site): ModbusServerConfig | undefined {
  if (!source.peek([SECTION])) return undefined;
  const settings = source.read([SECTION], modbusServerSchema);
  if (!settings) return undefined;
  if (settings.bits.length + settings.registers.length === 0) {
    source.reject([SECTION], 'The Modbus server has nothing to serve. List values under "bits" or "registers".');
  }
  const bits = readPins(source, 'bits', settings.bits, site);
  const registers = readPins(source, 'registers', settings.registers, site);
  return { ...settings, bits, registers };
}

function readPins(source: ConfigSource, list: List, entries: readonly Entry[], site: Site): Pin[] {
  const owners = new Map<number, Pin>();
  return entries.flatMap((entry, index) => {
    const path: Path = [SECTION, list, index];
    const reject = (mistake: string): void =>
      source.reject(path, `The Modbus server's ${list === 'bits' ? 'bit' : 'register'} ${entry.address} ${mistake}`);
    const kinds = KINDS[list].filter((kind) => entry[kind] !== undefined);
    if (kinds.length !== 1) {
      reject(`needs exactly one of: ${KINDS[list].join(', ')}.`);
      return [];
    }
    const pin = pinOf(entry, kinds[0]);
    const choices = choicesFor(pin, site);
    if (choices && !choices.includes(pin.subject)) {
      reject(`uses "${pin.subject}", which is not defined. ${suggest(pin.subject, choices)}`);
    }
    if (!pin.type && (entry.type || entry.multiply)) reject('takes "type" and "multiply" only for a score or a point.');
    if (pin.address + pin.width > ADDRESS_COUNT) reject(`takes ${pin.width} registers, which runs past the last one.`);

    const addresses = Array.from({ length: pin.width }, (_, word) => pin.address + word);
    const other = addresses.map((address) => owners.get(address)).find(Boolean);
    if (other) reject(`overlaps the value at ${other.address}, which is ${other.width} wide. Move one of them.`);
    for (const address of addresses) owners.set(address, pin);
    return [pin];
  });
}

function pinOf(entry: Entry, kind: Pin['kind']): Pin {
  const { address, multiply = 1 } = entry;
  const type = kind === 'score' || kind === 'point' ? (entry.type ?? 'float32') : undefined;
  return { address, width: type ? BYTE_WIDTH[type] / 2 : 1, kind, subject: String(entry[kind]), type, multiply };
}

function choicesFor({ kind, subject }: Pin, { monitors, devices, catalog }: Site): readonly string[] | undefined {
  if (kind === 'alarm' || kind === 'score') return monitors;
  if (kind === 'silent') return devices;
  return kind === 'point' && !catalog.names.has(subject) ? [...catalog.names] : undefined;
}
