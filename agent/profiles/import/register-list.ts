// Finds the header of a register list, and what each column is for.
import Papa from 'papaparse';
import { readUserFile } from '../../../foundation/files.ts';
import { FileProblem, isBlank, type Row, tidy } from '../../datafiles/sheet.ts';

const MOST_MIB = 4;
const MOST_ROWS = 20_000;
const MOST_TITLE_ROWS = 100;
const SEPARATORS = ['\t', ';', '|', ','];

/** Matched in this order against a header's lower-case words. */
const ROLES = {
  ignored: /\b(slave|station|ip|(unit|device) (id|address)|default|min|max|minimum|maximum|range|full scale)\b/,
  width: /\b(length|len|size|words|bytes|count|quantity|qty|registers|regs|länge)\b/,
  order: /\b(order|endian\w*|swap\w*|byteorder|wordorder)\b/,
  table: /\b(table|area|function code|fc|(register|reg|object|modbus) type)\b|^(modbus |read )?func(tion)?$/,
  type: /\b(type|datatype|format|datentyp|typ)\b/,
  name: /\b(name|tagname)\b|^(tag|point|signal|symbol|variable|label|parameter|bezeichnung)$/,
  description: /\b(description|desc|meaning|measurement|content|comments?|beschreibung)\b/,
  bit: /^bit( (no|nr|number|index|position|offset))?$/,
  scale: /\b(scal(e|ing)|factor|faktor|multipl\w+|divi[sd]\w+|resolution|gain|decimals|decimal places)\b/,
  offset: /^(value )?offset$/,
  address: /\b(address|addr|adresse|adr|register|reg|offset|hex|wire|modicon)\b|^dec(imal)?$/,
  unit: /\b(units?|uom|eu|einheit)\b/,
  access: /\b(access|r w|rw|read write)\b/,
} as const;

export type Role = keyof typeof ROLES;

export interface Column {
  readonly index: number;
  readonly header: string;
  /** The header in lower case, with single spaces between its words. */
  readonly words: string;
  readonly role?: Role;
}

export interface RegisterList {
  readonly columns: readonly Column[];
  readonly rows: readonly Row[];
}

/** Empty for a dash or the like, which lists put where nothing applies. */
export function cellOf(row: Row, column?: Column): string {
  const cell = column ? (row.cells[column.index] ?? '') : '';
  return /^([-–—/]+|n\/?a|none|null)$/i.test(cell) ? '' : cell;
}

function columnOf(header: string, index: number): Column {
  const spaced = header.slice(0, 100).replace(/([a-z])([A-Z])/g, '$1 $2');
  const words = (spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ');
  return { index, header, words, role: (Object.keys(ROLES) as Role[]).find((role) => ROLES[role].test(words)) };
}

function splitRows(text: string, delimiter: string): { rows: Row[]; unclosedAt?: number } {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: '\n', preview: MOST_ROWS + 1 });
  let line = 1;
  const rows = data.map((cells) => {
    const row = { cells: cells.map((cell) => tidy(cell).replace(/\s+/g, ' ')), line };
    line += cells.join('').split('\n').length;
    return row;
  });
  if (rows.length > MOST_ROWS) throw new FileProblem(`there are more than ${MOST_ROWS} rows. Split the list.`);
  const swallowing = errors.find(({ code, row = 0 }) => code === 'MissingQuotes' || data[row]?.join('').includes('\n'));
  return {
    rows: rows.filter(({ cells }) => !isBlank(cells)),
    unclosedAt: swallowing && rows[swallowing.row ?? 0].line,
  };
}

/** The header decides the separator, since a list of hexadecimal addresses may hold no plain number to go by. */
export function readRegisterList(file: string): RegisterList {
  const text = new TextDecoder().decode(readUserFile(file, MOST_MIB)).replace(/\r\n?/g, '\n');
  if (text.includes('\0')) throw new FileProblem('this is not UTF-8 text. Save it as "CSV UTF-8".');
  const candidates = SEPARATORS.flatMap((separator) => {
    const { rows, unclosedAt } = splitRows(text, separator);
    return rows.slice(0, MOST_TITLE_ROWS).flatMap(({ cells }, at) => {
      const columns = cells.slice(0, 200).map(columnOf);
      const roles = new Set(columns.flatMap(({ role }) => role ?? []));
      const isHeader = (roles.has('address') || roles.has('offset')) && (roles.has('name') || roles.has('description'));
      return isHeader ? { columns, rows, at, unclosedAt, known: roles.size } : [];
    });
  });
  const [best] = candidates.toSorted((a, b) => b.known - a.known);
  if (!best) {
    throw new FileProblem(
      'no header names a "Name" and an "Address" column. Add one, such as "Name,Address,Type,Unit".',
    );
  }
  const { columns, rows, at, unclosedAt } = best;
  if (unclosedAt) throw new FileProblem('a quote (") opens here and is not closed. Close or remove it.', unclosedAt);
  // A list copied from a manual repeats its header on each page.
  const header = rows[at].cells.join();
  const body = rows.slice(at + 1).filter(({ cells }) => cells.join() !== header);
  const overlong = body.find(({ cells }) => !isBlank(cells.slice(rows[at].cells.length)));
  if (overlong) {
    throw new FileProblem(
      'this row has more cells than the header. Put quotes around a cell with a comma.',
      overlong.line,
    );
  }
  return { columns, rows: body };
}
