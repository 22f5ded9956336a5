// Which column holds the addresses, and what it counts from. An address that is off by one still reads plausible
// numbers, so the base comes from the user or from proof in the list, never from custom.
import { type Place, parseRegister } from '../../../drivers/modbus/register-number.ts';
import { suggest } from '../../../foundation/suggestion.ts';
import { FileProblem, quoted, type Row } from '../../datafiles/sheet.ts';
import type { ImportOptions } from './options.ts';
import { type Column, cellOf, type RegisterList } from './register-list.ts';

export interface Addressing {
  readonly column: Column;
  readonly base: 0 | 1 | 'manual';
  /** The column headed "Offset", where it is added to values and is not another address. */
  readonly valueOffset?: Column;
}

interface ListedAddress {
  /** NaN where the cell is no number. */
  readonly number: number;
  /** What it would mean as a manual's number. */
  readonly manual?: Place;
  /** As written, up to any point. */
  readonly whole?: string;
  /** After a point, as in 40001.3. */
  readonly bit?: number;
}

const BASES = { 0: 0, 1: 1, 40001: 'manual', 400001: 'manual' } as const;
const HEXADECIMAL = /^(?:0x|16#|\$)([\da-f]+)$|^([\da-f]+) ?h$/i;
const GROUPED = /^[1-9]\d{0,2}[.,' ]\d{3}$/;

export function spellAddress(row: Row, column: Column): ListedAddress {
  // A range such as 40001-40002 starts at its first number.
  const [first] = cellOf(row, column).split(/ ?(?:[-–~]|\.\.+| to ) ?/);
  const marked = HEXADECIMAL.exec(first);
  const isHexColumn = /\bhex/.test(column.words);
  if (marked || isHexColumn) return { number: Number(`0x${marked?.[1] ?? marked?.[2] ?? first.replaceAll(' ', '')}`) };
  const [, whole, bit] = /^(.*?)(?:[.,](\d\d?))?$/.exec(GROUPED.test(first) ? first.replace(/\D/, '') : first) ?? [];
  const number = /^\d+$/.test(whole) ? Number(whole) : Number.NaN;
  return { number, whole, manual: parseRegister(whole ?? ''), bit: bit === undefined ? undefined : Number(bit) };
}

function addressesIn(rows: readonly Row[], column: Column): ListedAddress[] {
  return rows.map((row) => spellAddress(row, column)).filter(({ number, manual }) => manual || !Number.isNaN(number));
}

/** Whether every row with an address in the first column stands in this relation to the second. */
function agree(rows: readonly Row[], a: Column, b: Column, holds: (a: ListedAddress, b: number) => boolean): boolean {
  const listed = rows.filter((row) => addressesIn([row], a).length > 0);
  return listed.length > 0 && listed.every((row) => holds(spellAddress(row, a), spellAddress(row, b).number));
}

function provenBase(rows: readonly Row[], column: Column, others: readonly Column[]): Addressing['base'] | undefined {
  const addresses = addressesIn(rows, column);
  if (addresses.length > 0 && addresses.every(({ number }) => Number.isNaN(number))) return 'manual';
  if (others.some((other) => agree(rows, column, other, ({ manual }, wire) => manual?.address === wire)))
    return 'manual';
  if (/\bmodicon\b/.test(column.words)) return 'manual';
  if (/\b((0|zero) based|base 0|wire|pdu)\b/.test(column.words)) return 0;
  // With 40001 among them, either of these could still be a manual's numbering.
  if (addresses.some(({ manual }) => manual)) return undefined;
  if (/\b((1|one) based|base 1)\b/.test(column.words)) return 1;
  return addresses.some(({ number }) => number === 0) ? 0 : undefined;
}

function askForBase(rows: readonly Row[], column: Column): FileProblem {
  const row = rows.find((row) => addressesIn([row], column).length > 0);
  if (!row) return new FileProblem(`the column ${quoted(column.header)} holds no address.`);
  const { number, manual } = spellAddress(row, column);
  const choices = [
    ...(manual ? [`--base 40001 if it is ${manual.table} address ${manual.address} on the wire, as is usual`] : []),
    `--base 0 if it is ${number} on the wire`,
    `--base 1 if it is ${number - 1}`,
  ];
  const doubt = `the list does not say what ${quoted(cellOf(row, column))} counts from`;
  return new FileProblem(`${doubt}. See the manual, and add ${choices.join(', or ')}.`, row.line);
}

/** An address column that is called "Offset" runs in step with the other one, or only rises, as a count of bytes does. */
function isValueOffset(rows: readonly Row[], offset: Column, address?: Column): boolean {
  if (!address) return false;
  if (offset.words === 'value offset') return true;
  if (agree(rows, address, offset, ({ manual }, wire) => manual?.address === wire && wire > 0)) return false;
  const listed = rows.filter((row) => addressesIn([row], address).length > 0);
  const offsets = listed.map((row) => spellAddress(row, offset).number);
  if (offsets.length > 2 && offsets.every((number, at) => number > (offsets[at - 1] ?? -1))) return false;
  const steps = addressesIn(listed, address).map(({ number, manual }, at) => (manual?.address ?? number) - offsets[at]);
  return steps.length < 2 || steps.some((step) => step !== steps[0]);
}

export function findAddressing({ columns, rows }: RegisterList, options: ImportOptions): Addressing {
  const plain = columns.filter(({ role }) => role === 'address');
  const offset = columns.find(({ role }) => role === 'offset');
  const wanted = options.addressColumn;
  const picked = columns.find(({ header }) => header.toLowerCase() === wanted?.trim().toLowerCase());
  if (wanted !== undefined && !picked) {
    const headers = columns.map(({ header }) => header);
    throw new FileProblem(`no column is called ${quoted(wanted)}. ${suggest(wanted, headers)}`);
  }
  const valueOffset = offset && offset !== picked && isValueOffset(rows, offset, plain[0]) ? offset : undefined;
  const all = offset && !valueOffset ? [...plain, offset] : plain;
  const candidates = picked ? [picked] : all;
  const othersOf = (column: Column): Column[] => all.filter((other) => other !== column);

  const proofs = candidates.flatMap((column) => {
    const base = provenBase(rows, column, othersOf(column));
    return base === undefined ? [] : { column, base, valueOffset };
  });
  const given = options.base && BASES[options.base];
  const proof =
    proofs.find(({ base }) => base === (given ?? 'manual')) ?? (given === undefined ? proofs[0] : undefined);
  if (proof) return proof;

  const [column, ...rest] = candidates;
  if (!rest.every((other) => agree(rows, column, other, ({ number }, second) => number === second))) {
    const headers = candidates.map(({ header }) => quoted(header)).join(' and ');
    throw new FileProblem(`${headers} hold different addresses. Pick one with --address-column, and give its --base.`);
  }
  if (given === undefined) throw askForBase(rows, column);
  return { column, base: given, valueOffset };
}
