// One row of a register list as the keys of a point.
import { type Place, registerNumber } from '../../../drivers/modbus/register-number.ts';
import { ADDRESS_COUNT, holdsBits, type Table } from '../../../drivers/modbus/request.ts';
import { BYTE_WIDTH, type ValueType } from '../../../drivers/modbus/value-codec.ts';
import { FileProblem, quoted, type Row } from '../../datafiles/sheet.ts';
import { buildPoint, doubtAddress, type TypedPoint } from '../../polling/modbus/point-schema.ts';
import { findAddressing, spellAddress } from './addressing.ts';
import type { ImportOptions } from './options.ts';
import { type Column, cellOf, type RegisterList, type Role } from './register-list.ts';
import { scaleReader } from './scale-column.ts';
import { isVagueType, spellDecimal, spellName, spellOrder, spellTable, spellType } from './spellings.ts';

export interface RowPoint {
  readonly name: string;
  readonly keys: TypedPoint & { readonly unit?: string };
  /** What was taken for granted, as a sentence. */
  readonly assumption?: string;
}

/** As in "0.1 V" or "0.1 1/min". Where more digits follow at once, as in "10-100 %" or "10E3 Wh", the first are no step. */
const SCALED_UNIT = /^(0[.,]0*[1-9]\d*|10+)(?: (?=1\/)|(?![\d/^.,])(?!(?:[^\p{L}%°]|e|to)*\p{N}) ?)(.+)$/iu;
const MOST_UNIT_CHARACTERS = 40;

export class RowReader {
  readonly #options: ImportOptions;
  readonly #columns: Map<Role | undefined, Column[]>;
  readonly #addressing: ReturnType<typeof findAddressing>;
  readonly #scaleOf: (row: Row) => number;
  /** The addresses that some row gives with a bit above 0, as in 40001.3. */
  readonly #splitIntoBits = new Set<string | undefined>();

  constructor(list: RegisterList, options: ImportOptions) {
    // A column headed "Type" may hold the table.
    const holdsTables = (column: Column): boolean =>
      list.rows.some((row) => /^(holding|input)$/.test(spellTable(cellOf(row, column)) ?? ''));
    this.#columns = Map.groupBy(list.columns, (column) =>
      column.role === 'type' && holdsTables(column) ? 'table' : column.role,
    );
    this.#options = options;
    this.#addressing = findAddressing(list, options);
    this.#scaleOf = scaleReader(list, options);
    for (const row of list.rows) {
      const { whole, bit } = spellAddress(row, this.#addressing.column);
      if (bit) this.#splitIntoBits.add(whole);
    }
  }

  /** The point, or why the row is left out. Throws a FileProblem where its meaning is unclear. */
  read(row: Row): RowPoint | string {
    const label = this.#cell(row, 'name') || this.#cell(row, 'description');
    if (!cellOf(row, this.#addressing.column) || row.cells.filter(Boolean).length === 1) return 'it is no register';
    if (/^(reserved|spare|unused|not used)$/i.test(label)) return 'it is unused';
    if (/^(w|wo|write( ?-?only)?)$/i.test(this.#cell(row, 'access'))) return 'it cannot be read';
    const typeCell = this.#cell(row, 'type');
    const listedType = typeCell ? spellType(typeCell) : 'uint16';
    if (listedType === 'unsupported') return `its type, ${quoted(typeCell)}, is not a binary number`;
    if (!listedType) throw this.#unclear(row, 'type', 'int16, uint16, int32, uint32, float32, float64 or bool');

    const place = this.#place(row);
    const isManual = this.#addressing.base === 'manual' || doubtAddress(place);
    const where = isManual ? { register: registerNumber(place) } : place;
    const name = spellName(label) || `${place.table}-${place.address}`;
    if (holdsBits(place.table)) return { name, keys: where };

    const bit = this.#bit(row, listedType === 'bit');
    const type = listedType === 'bit' ? 'uint16' : listedType;
    const keys = { ...where, ...(bit === undefined ? this.#number(row, type) : { bit }) };
    buildPoint({ ...keys, type, name }, (_key, message) => {
      throw new FileProblem(`${quoted(name)} ${message}`, row.line);
    });
    if (!typeCell && bit === undefined) return { name, keys, assumption: 'Registers with no type are read as uint16.' };
    if (BYTE_WIDTH[type] === 2 || ('order' in keys && keys.order)) return { name, keys };
    return { name, keys, assumption: 'Wide values with no byte order are read as ABCD; --order gives another.' };
  }

  #cell(row: Row, role: Role): string {
    return (this.#columns.get(role) ?? []).map((column) => cellOf(row, column)).find(Boolean) ?? '';
  }

  #unclear(row: Row, role: Role, examples: string): FileProblem {
    return new FileProblem(`the ${role} ${quoted(this.#cell(row, role))} is unclear. Write ${examples}.`, row.line);
  }

  #table(row: Row): Table | undefined {
    const column = this.#columns.get('table')?.find((column) => cellOf(row, column));
    const table = column && spellTable(cellOf(row, column), /\b(func|fc)/.test(column.words));
    if (column && !table) throw this.#unclear(row, 'table', 'holding, input, coil or discrete');
    return table;
  }

  #place(row: Row): Place {
    const { column, base } = this.#addressing;
    const { number, manual } = spellAddress(row, column);
    const problem = (text: string): FileProblem => new FileProblem(`${quoted(cellOf(row, column))} ${text}`, row.line);
    const listed = this.#table(row);
    if (base === 'manual') {
      // A spreadsheet drops the zeros in front of coil 00001. Beside 4x0010, 0x0010 is not hexadecimal.
      const coil = Number(/^0x(\d+)$/i.exec(cellOf(row, column))?.[1] ?? number);
      const isCoil = coil >= 1 && coil < 10_000 && (listed === 'coil' || spellType(this.#cell(row, 'type')) === 'bit');
      const place: Place | undefined = manual ?? (isCoil ? { table: 'coil', address: coil - 1 } : undefined);
      if (!place) throw problem('is not a number like 40001, 30001, 10001 or 00001. Mend it, or give another --base.');
      if (!listed || listed === place.table) return place;
      throw problem(`is in the ${place.table} table, but its row says ${listed}. Mend it, or give another --base.`);
    }
    if (Number.isNaN(number))
      throw problem('is not an address. If the column is hexadecimal, add "hex" to its header.');
    const address = number - base;
    if (address < 0 || address >= ADDRESS_COUNT)
      throw problem(`is out of range when counted from ${base}. Check --base.`);
    const table = listed ?? this.#options.table;
    if (table) return { table, address };
    throw new FileProblem('rows name no table. Add --table holding or --table input, or a "Table" column.');
  }

  #bit(row: Row, isBitType: boolean): number | undefined {
    const cell = this.#cell(row, 'bit');
    // A number column that was saved as 40001.0 names no bit, unless it stands beside 40001.1.
    const { whole, bit: suffix } = spellAddress(row, this.#addressing.column);
    const namesBit = isBitType || this.#splitIntoBits.has(whole);
    const bit = cell ? spellDecimal(cell) : namesBit ? suffix : undefined;
    if (bit === undefined || (Number.isInteger(bit) && bit >= 0 && bit <= 15)) return bit;
    throw new FileProblem('the bit of this row is not a number from 0 to 15.', row.line);
  }

  #checkWidth(row: Row, type: ValueType): void {
    const column = this.#columns.get('width')?.[0];
    const width = spellDecimal(cellOf(row, column));
    if (!column || Number.isNaN(width)) return;
    const bytes = BYTE_WIDTH[type];
    const isVague = isVagueType(this.#cell(row, 'type'));
    const mayBeBytes = /byte/.test(column.words) || (!/reg|word/.test(column.words) && !isVague);
    if (width === 8 * bytes || (mayBeBytes && width === bytes) || (!/byte/.test(column.words) && width === bytes / 2))
      return;
    const doubt = `${quoted(column.header)} is ${width}, which does not fit ${type}`;
    throw new FileProblem(`${doubt}. Give the exact type, such as int16, int32 or float32.`, row.line);
  }

  #number(row: Row, type: ValueType): RowPoint['keys'] {
    this.#checkWidth(row, type);
    const orderCell = this.#cell(row, 'order');
    const order = orderCell ? spellOrder(orderCell) : BYTE_WIDTH[type] > 2 ? this.#options.order : undefined;
    if (orderCell && !order) throw this.#unclear(row, 'order', 'ABCD, CDAB, BADC or DCBA');

    const unitCell = this.#cell(row, 'unit');
    const [, step = '1', unit = unitCell] = SCALED_UNIT.exec(unitCell) ?? [];
    if (unit.length > MOST_UNIT_CHARACTERS) throw this.#unclear(row, 'unit', 'a short one, such as m3/h');
    const scales = new Set([this.#scaleOf(row), spellDecimal(step)].filter((scale) => scale !== 1));
    if (scales.size > 1) throw new FileProblem('the unit and the scale give different steps. Keep one.', row.line);
    const [scale] = scales;

    const offset = spellDecimal(cellOf(row, this.#addressing.valueOffset) || '0');
    if (!Number.isFinite(offset)) throw this.#unclear(row, 'offset', 'a number, such as -40');
    // A profile would take ${...} for a reference to a secret.
    return { type, order, scale, offset: offset || undefined, unit: unit.replaceAll('${', () => '$${') || undefined };
  }
}
