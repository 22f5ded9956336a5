import { BUS_FAULTS, type Fault, type FaultKind, type FaultName } from '../../drivers/simulator/modbus/faults.ts';
import { LINKS, type Link } from '../../drivers/simulator/modbus/links.ts';
import { formatDuration, HOUR, parseDuration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';
import { alignColumns, titledTable } from '../cli/output.ts';
import type { Plant } from './plants.ts';

export interface ChosenFaults {
  readonly bus: readonly Fault[];
  readonly plant: readonly string[];
}

const SYNTAX = /^([^:=@]+)(?::([^:=@]+))?(?:=([^:=@]+))?(?:@([^:=@]+))?$/;

/** Reads each `--fault NAME[:AMOUNT][=RATE][@UNIT]`. */
export function parseFaults(texts: readonly string[], link: Link, plantFaults: Plant['faults']): ChosenFaults {
  const bus: Fault[] = [];
  const plant: string[] = [];
  for (const text of texts) {
    const refuse = (reason: string): never => {
      throw new InputError(`--fault ${text}: ${reason}`);
    };
    const [, name, amount, rate, unit] =
      SYNTAX.exec(text.trim().toLowerCase()) ??
      refuse('write it as NAME[:AMOUNT][=RATE][@UNIT], such as late-reply:2s=0.1@3.');
    if (Object.hasOwn(plantFaults, name)) {
      if (amount ?? rate ?? unit) refuse('a fault of the plant is simply on. Give its name alone.');
      plant.push(name);
      continue;
    }
    if (!Object.hasOwn(BUS_FAULTS, name)) {
      const names = [...Object.keys(BUS_FAULTS), ...Object.keys(plantFaults)];
      refuse(`there is no such fault. ${suggest(name, names)} --list-faults describes them.`);
    }
    const kind = BUS_FAULTS[name as FaultName];
    if (!kind.links.includes(link)) refuse(`it does not happen on ${link}. Use --link ${kind.links.join(' or ')}.`);
    bus.push({
      name: name as FaultName,
      amount: amount === undefined ? undefined : parseAmount(amount, kind, refuse),
      rate: rate === undefined ? undefined : (parseRate(rate) ?? refuse('the rate must be 0 to 1, or 0% to 100%.')),
      unitId: unit === undefined ? undefined : (whole(unit, 255) ?? refuse('the unit must be an id from 0 to 255.')),
    });
  }
  return { bus, plant };
}

function whole(text: string, most: number): number | undefined {
  return /^\d+$/.test(text) && Number(text) <= most ? Number(text) : undefined;
}

function parseRate(text: string): number | undefined {
  if (!/^\d*\.?\d+%?$/.test(text)) return undefined;
  const rate = Number.parseFloat(text) / (text.endsWith('%') ? 100 : 1);
  return rate <= 1 ? rate : undefined;
}

function parseAmount(text: string, { amount }: FaultKind, refuse: (reason: string) => never): number {
  if (!amount) return refuse('it takes no amount. A rate goes after "=".');
  if (amount[0] !== 'ms') return whole(text, 65_535) ?? refuse(`the ${amount[0]} must be a number from 0 to 65535.`);
  const span = parseDuration(text);
  return span !== undefined && span <= HOUR ? span : refuse('the amount must be a duration up to 1h, such as 500ms.');
}

export function listFaults(plantFaults: Plant['faults']): string[] {
  const rows = Object.entries(BUS_FAULTS).map(([name, { effect, rate, amount, links }]) => [
    name,
    amount?.[0] === 'ms' ? formatDuration(amount[1]) : String(amount?.[1] ?? ''),
    String(rate),
    links.length === LINKS.length ? 'all' : links.map((link) => link.replace('modbus-', '')).join(', '),
    effect,
  ]);
  return [
    'Bus faults, as --fault NAME[:AMOUNT][=RATE][@UNIT], with their defaults:',
    ...alignColumns([['NAME', 'AMOUNT', 'RATE', 'LINKS', 'EFFECT'], ...rows], '  '),
    ...titledTable('Plant faults, as --fault NAME', Object.entries(plantFaults)),
  ];
}
