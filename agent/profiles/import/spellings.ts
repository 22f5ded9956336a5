// How register lists spell types, tables, byte orders and numbers.
import type { Table } from '../../../drivers/modbus/request.ts';
import type { ByteOrder, ValueType } from '../../../drivers/modbus/value-codec.ts';

export type ListedType = ValueType | 'bit' | 'unsupported';

const TYPES: Readonly<Record<ListedType, RegExp>> = {
  int16: /^(s?int16|[si]16|int|integer|short|signed(16|int(16|eger)?|short|word)?|16signed(int|integer)?)$/,
  uint16:
    /^(uint16|u16|uint|word|ushort|unsigned(16|int(16|eger)?|short|word)?|16unsigned(int|integer)?|(enum|bitmap|bitfield)(16)?)$/,
  int32: /^(s?int32|[si]32|dint|long|signed(32|int32|long)|32signed(int|integer)?)$/,
  uint32:
    /^(uint32|u32|udint|dword|ulong|unsigned(32|int32|long)|32unsigned(int|integer)?|(enum|bitmap|bitfield|acc)32)$/,
  int64: /^(s?int64|[si]64|lint|signed(64|int64)|64signed(int|integer)?)$/,
  uint64: /^(uint64|u64|ulint|[lq]word|unsigned(64|int64)|64unsigned(int|integer)?|acc64)$/,
  float32: /^((32)?(ieee(754)?)?float(ingpoint)?(32)?|f32|fp32|real(32)?|single|ieee754)$/,
  float64: /^(64float(ingpoint)?|float64|f64|fp64|lreal|real64|double)$/,
  bit: /^(bit|bool|boolean|digital|coil)$/,
  unsupported: /^(str|ascii|char|text|utf8|bcd|date|time)/,
};

const TABLES: Readonly<Record<Table, RegExp>> = {
  coil: /^(coils?(status)?|0x+|fc0?1)$/,
  discrete: /^(discrete(inputs?)?|inputstatus|di|1x+|fc0?2)$/,
  holding: /^(holding(reg(isters?)?)?|hr|4x+|fc0?3)$/,
  input: /^(input(reg(isters?)?)?|ir|3x+|fc0?4)$/,
};

/** Digits are left out, because makers number the bytes from either end. */
const ORDERS: Readonly<Record<ByteOrder, RegExp>> = {
  ABCD: /^(abcd|ab|big(endian)?|be|highwordfirst|mswfirst)$/,
  CDAB: /^(cdab|wordswap(ped)?|lowwordfirst|lswfirst)$/,
  BADC: /^(badc|ba|byteswap(ped)?)$/,
  DCBA: /^dcba$/,
};

const squeezed = (cell: string): string => cell.toLowerCase().replace(/[^a-z\d]/g, '');

function lookUp<Word extends string>(spellings: Readonly<Record<Word, RegExp>>, text: string): Word | undefined {
  return (Object.keys(spellings) as Word[]).find((word) => spellings[word].test(text));
}

export function spellType(cell: string): ListedType | undefined {
  return lookUp(TYPES, squeezed(cell).replace(/(?<=\d)bits?/, ''));
}

/** Whether a type's name leaves its width to custom, as "int" does. */
export function isVagueType(cell: string): boolean {
  return /^((un)?signed)?(u?int(eger)?)?$/.test(squeezed(cell));
}

/** A bare 3 is holding as a function code but input as a prefix, so it counts only in a column of function codes. */
export function spellTable(cell: string, isFunctionCode = false): Table | undefined {
  const code = isFunctionCode ? /^(?:0x|fc ?)?0?([1-4])(?![\dx])/i.exec(cell)?.[1] : undefined;
  return lookUp(TABLES, code ? `fc${code}` : squeezed(cell));
}

export function spellOrder(cell: string): ByteOrder | undefined {
  return lookUp(ORDERS, squeezed(cell));
}

/** With a decimal point or comma. NaN for anything else, and for 1,000 and 1.000, which may be one or a thousand. */
export function spellDecimal(cell: string): number {
  const text = cell.replace('−', '-').replace(',', '.');
  if (/^[-+]?[1-9]\d{0,2}\.000$/.test(text)) return Number.NaN;
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : Number.NaN;
}

/** "Motor current (L1)" becomes motor-current-l1. One that can be a name already stays as it is. */
export function spellName(cell: string): string {
  const words = cell.normalize().match(/[\p{L}\p{N}][\p{L}\p{N}_]*/gu) ?? [];
  const name = words.join('-');
  return (name === cell ? name : name.toLowerCase()).slice(0, 56);
}
