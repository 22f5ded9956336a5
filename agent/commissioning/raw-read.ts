import { ModbusLink } from '../../drivers/modbus/link.ts';
import type { Place } from '../../drivers/modbus/register-number.ts';
import { ADDRESS_COUNT, type Failure, holdsBits } from '../../drivers/modbus/request.ts';
import { traced } from '../../drivers/ports/traced.ts';
import type { Milliseconds } from '../../foundation/duration.ts';
import { InputError, OperationError } from '../../foundation/errors.ts';
import { printLines } from '../cli/output.ts';
import type { TargetOptions } from '../cli/target-options.ts';
import { loadConfig } from '../config/config.ts';
import { BUS_SCHEMAS, type BusSettings } from '../polling/modbus/bus-schema.ts';
import { modbusDriver } from '../polling/modbus/driver.ts';
import { wireOf } from '../polling/modbus/wire.ts';
import { releasedFor } from '../updates/overview.ts';
import { heldPortAdvice } from './port-advice.ts';
import { describeRaw, nameOfPlace, rawAsJson } from './raw-report.ts';
import { deviceNamed, type ReadOptions } from './read.ts';
import { busOf, numeric, type PlaceOptions, parseOptions, placeOf } from './target.ts';
import { printingTrace } from './trace.ts';

export interface RawReadOptions extends ReadOptions, TargetOptions, PlaceOptions {
  readonly expect?: string;
  readonly timeout?: string;
}

interface Target {
  readonly bus: BusSettings;
  readonly unitId: number;
  readonly timeout: Milliseconds;
}

/** Enough for a 64-bit value. A device may refuse or ignore a read that runs past its own. */
const REGISTER_COUNTS = [4, 2, 1];
const LINE_OPTIONS = ['link', 'baud', 'parity', 'stopBits', 'dataBits'] as const;

export async function readRaw(device: string | undefined, options: RawReadOptions): Promise<void> {
  const place = placeOf(options);
  const expected = options.expect === undefined ? undefined : Number(options.expect);
  if (Number.isNaN(expected)) throw new InputError('--expect must be a number with no unit, such as 4.31.');
  const target = targetOf(device, options);

  const print = options.trace ? printingTrace() : undefined;
  let lastSent = 0;
  const wire = wireOf(target.bus);
  const connect = traced(wire.connect, (direction, bytes) => {
    if (direction === 'sent') lastSent = performance.now();
    print?.(direction, bytes);
  });
  const link = new ModbusLink({ ...wire, connect });
  try {
    const data = await readLongest(link, target, place);
    const latency = Math.round(10 * (performance.now() - lastSent)) / 10;
    if (!(data instanceof Uint8Array)) {
      const advice = await adviceOn(data, link, target, place);
      throw new OperationError([`Cannot read ${nameOfPlace(place)}: ${data.problem}.`, ...advice].join('\n'));
    }
    const raw = { unitId: target.unitId, ...place, data, latency, expected };
    await printLines(options.json ? [rawAsJson(raw)] : describeRaw(raw));
  } finally {
    await link.close();
  }
}

function targetOf(name: string | undefined, options: RawReadOptions): Target {
  const typed = parseOptions(modbusDriver.deviceSchema, { unitId: numeric(options.unit), timeout: options.timeout });
  if (options.port !== undefined || options.host !== undefined) {
    if (name !== undefined) throw new InputError(`Give either the device "${name}" or --port or --host, not both.`);
    const bus = busOf(options);
    if (typed.unitId === 0 && bus.type !== 'modbus-tcp')
      throw new InputError('--unit 0 is a broadcast, which nothing answers.');
    return { bus, unitId: typed.unitId, timeout: typed.timeout };
  }
  if (LINE_OPTIONS.some((key) => options[key] !== undefined)) {
    throw new InputError('The settings of a line go with --port or --host. A configured device has those of its bus.');
  }
  const { polling } = loadConfig(options.config, releasedFor(options.config));
  if (name === undefined && polling.devices.length > 1) {
    throw new InputError(`Name the device to read: ${polling.devices.map((device) => device.name).join(', ')}.`);
  }
  const device = deviceNamed(polling, name ?? polling.devices[0].name);
  const bus = polling.buses.find((candidate) => candidate.name === device.bus);
  if (!bus || !(bus.type in BUS_SCHEMAS) || !('unitId' in device)) {
    throw new InputError(
      `Device "${device.name}" is not on a Modbus bus, so it has no registers. --trace shows its bytes.`,
    );
  }
  return {
    bus: bus as unknown as BusSettings,
    unitId: options.unit === undefined ? Number(device.unitId) : typed.unitId,
    timeout: options.timeout === undefined ? device.timeout : typed.timeout,
  };
}

async function readLongest(link: ModbusLink, { unitId, timeout }: Target, place: Place): Promise<Uint8Array | Failure> {
  const counts = holdsBits(place.table)
    ? [1]
    : REGISTER_COUNTS.filter((count) => place.address + count <= ADDRESS_COUNT);
  for (let attempt = 0; ; attempt++) {
    const outcome = await link.read({ unitId, ...place, count: counts[attempt] }, timeout);
    if (outcome instanceof Uint8Array || outcome.quality === 'no-link' || attempt === counts.length - 1) return outcome;
  }
}

async function adviceOn(
  failure: Failure,
  link: ModbusLink,
  target: Target,
  { table, address }: Place,
): Promise<string[]> {
  if (failure.quality === 'no-link') return heldPortAdvice(failure.problem);
  if (failure.quality !== 'refused') return ['"picket scan" finds the unit id and the settings of the line.'];
  // The usual slips: the other table, and counting from 1.
  const twin = ({ holding: 'input', input: 'holding', coil: 'discrete', discrete: 'coil' } as const)[table];
  const neighbours: Place[] = [
    { table: twin, address },
    { table, address: address - 1 },
    { table, address: address + 1 },
  ];
  const advice: string[] = [];
  for (const place of neighbours.filter((other) => other.address >= 0 && other.address < ADDRESS_COUNT)) {
    if ((await readLongest(link, target, place)) instanceof Uint8Array)
      advice.push(`It does give ${nameOfPlace(place)}.`);
  }
  return advice;
}
