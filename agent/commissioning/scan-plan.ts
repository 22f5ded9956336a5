import type { Span } from '../../drivers/modbus/request.ts';
import type { Milliseconds } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import type { TargetOptions } from '../cli/target-options.ts';
import type { BusSettings } from '../polling/modbus/bus-schema.ts';
import { modbusDriver } from '../polling/modbus/driver.ts';
import { busOf, parseOptions, placeOf } from './target.ts';

/** `baud` and `parity` are lists here. */
export interface ScanOptions extends TargetOptions {
  readonly units?: string;
  readonly register?: string;
  readonly timeout?: string;
}

/** One way to talk on the line. */
export interface Setting {
  readonly bus: BusSettings;
  /** The options that select it in `read` and `init`. */
  readonly options: TargetOptions;
}

export interface ScanPlan {
  /** Likeliest first, as are the ids. */
  readonly settings: readonly Setting[];
  readonly unitIds: readonly number[];
  readonly span: Span;
  readonly timeout: Milliseconds;
}

const BAUDS = '9600,19200,38400,115200,4800,57600,2400,1200';
const PARITIES = 'none,even,odd';
/** Factory settings, and the first ids that an installer gives. */
export const LIKELY_UNITS = [1, 246, 247, 2, 3];
const LAST_SERIAL_UNIT = 247;
/** What a device that is itself on Modbus TCP may answer to. */
const TCP_UNITS = [1, 255, 0];

const listOf = (typed: string): string[] => [...new Set(typed.split(',').map((item) => item.trim()))];
const range = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, at) => first + at);

export function parseUnits(typed: string, least: number): number[] {
  const ids = listOf(typed).flatMap((item) => {
    const [, first, last = first] = /^(\d{1,3})(?:\s*(?:-|\.\.)\s*(\d{1,3}))?$/.exec(item) ?? [];
    if (Number(first) >= least && Number(first) <= Number(last) && Number(last) <= 255)
      return range(Number(first), Number(last));
    throw new InputError(`--units must list ids from ${least} to 255, such as 1-10,246, not "${item}".`);
  });
  return [...new Set(ids)];
}

function serialChoices({ port, link, baud = BAUDS, parity = PARITIES }: ScanOptions): TargetOptions[] {
  const sizes = /ascii/i.test(link ?? '') ? ['7', '8'] : [undefined];
  const ranked = listOf(baud).flatMap((baud, baudRank) =>
    listOf(parity).flatMap((parity, parityRank) =>
      // Odd parity is rarer than any of the common rates.
      sizes.map((dataBits) => ({ rank: baudRank + parityRank ** 2, options: { port, link, baud, parity, dataBits } })),
    ),
  );
  return ranked.sort((a, b) => a.rank - b.rank).map(({ options }) => options);
}

export function planScan(options: ScanOptions): ScanPlan {
  const { port, host, link, baud, parity } = options;
  const choices = host === undefined ? serialChoices(options) : [{ port, host, link, baud, parity }];
  const settings = choices.map((choice) => ({ bus: busOf(choice), options: choice }));

  const isTcp = settings[0].bus.type === 'modbus-tcp';
  const likely = [...new Set([...(isTcp ? TCP_UNITS : []), ...LIKELY_UNITS])];
  const wanted =
    options.units === undefined ? [...likely, ...range(1, LAST_SERIAL_UNIT)] : parseUnits(options.units, isTcp ? 0 : 1);
  const unitIds = [...new Set([...likely.filter((unitId) => wanted.includes(unitId)), ...wanted])];

  const place = placeOf(options.register === undefined ? { address: '0' } : options);
  const { timeout } = parseOptions(modbusDriver.deviceSchema, {
    timeout: options.timeout ?? (host ? '200ms' : '50ms'),
  });
  return { settings, unitIds, span: { ...place, count: 1 }, timeout };
}
