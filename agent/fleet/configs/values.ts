// The sheet of per-site values: a header, then a row for each site.
import Papa from 'papaparse';
import { InputError } from '../../../foundation/errors.ts';
import { readUserFile } from '../../../foundation/files.ts';
import { NAME, NAME_RULE } from '../../config/name.ts';
import { FileProblem, isBlank, quoted, type Row, tidy } from '../../datafiles/sheet.ts';

const MOST_MIB = 16;
const MOST_TITLE_ROWS = 50;
const SEPARATORS = [',', ';', '\t', '|'];
/** In order of preference. */
const ID_COLUMNS = ['id', 'gatewayid', 'siteid', 'gateway', 'site'];

export interface Cell {
  readonly text: string;
  /** `sites.csv:7, column "high"` */
  readonly place: string;
}

export interface SiteRow {
  readonly id: string;
  /** By `columnKey`. */
  readonly cells: ReadonlyMap<string, Cell>;
}

export interface Values {
  readonly file: string;
  readonly columns: readonly string[];
  readonly rows: readonly SiteRow[];
  /** Spreadsheets save with semicolons where the decimal mark is a comma. */
  readonly hasSemicolons?: boolean;
}

/** `High level`, `high_level` and `high-level` are one column. */
export const columnKey = (name: string): string =>
  tidy(name)
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]/g, '');

function split(text: string, delimiter: string): Row[] {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: '\n' });
  const unclosed = errors.find(({ type }) => type === 'Quotes')?.row;
  let next = 1;
  return data.slice(0, unclosed === undefined ? undefined : unclosed + 1).map((cells, index) => {
    const line = next;
    next += cells.join('').split('\n').length;
    return { cells, line, isBroken: index === unclosed };
  });
}

/** Each way to read the file. Values may be all text, so only the header can tell which separator is meant. */
async function readings(file: string, sheet?: string): Promise<(Row & { isBroken?: boolean })[][]> {
  const bytes = readUserFile(file, MOST_MIB);
  if (['504b0304', 'd0cf11e0'].includes(bytes.toString('hex', 0, 4))) {
    const rows: Row[] = [];
    const opened = await (await import('../../datafiles/open-sheet.ts')).openSheet(file, { sheet });
    await opened.scan((cells, line) => rows.push({ cells, line }));
    return [rows];
  }
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  if (text.includes('\0')) throw new FileProblem('this is not UTF-8 text. Save it as "CSV UTF-8".');
  return SEPARATORS.map((separator) => split(text, separator));
}

function readRows(file: string, [header, ...body]: (Row & { isBroken?: boolean })[], wanted: string[]): Values {
  const columns = header.cells.map(tidy);
  const keys = columns.map(columnKey);
  const idAt = ID_COLUMNS.map((key) => keys.indexOf(key)).find((at) => at >= 0) ?? 0;
  const twice = keys.findIndex((key, at) => keys.indexOf(key) < at && (wanted.includes(key) || key === keys[idAt]));
  if (twice >= 0) throw new FileProblem(`there are two columns ${quoted(columns[twice])}. Remove one.`, header.line);
  const width = keys.findLastIndex(Boolean) + 1;
  const lines = new Map<string, number>();
  const rows = body.flatMap(({ cells, line, isBroken }) => {
    if (isBroken) throw new FileProblem('a quote (") on this row is not closed. Close or remove it.', line);
    const id = tidy(cells[idAt]);
    const isHeaderAgain = keys.every((key, at) => key === columnKey(cells[at] ?? ''));
    if (isBlank(cells) || isHeaderAgain || tidy(cells[0]).startsWith('#')) return [];
    // A surplus cell shifts the others, even when the one that it pushes out is blank.
    if (cells.slice(width).some(tidy) || cells.length > columns.length)
      throw new FileProblem('this row has more cells than the header. Put quotes around a value with a comma.', line);
    if (!NAME.test(id)) throw new FileProblem(`the id ${quoted(id)} ${NAME_RULE}.`, line);
    if (lines.has(id)) throw new FileProblem(`${id} is also on line ${lines.get(id)}. Keep one row.`, line);
    lines.set(id, line);
    const cellAt = (at: number): Cell => ({
      text: tidy(cells[at]),
      place: `${file}:${line}, column ${quoted(columns[at])}`,
    });
    return { id, cells: new Map(keys.map((key, at) => [key, cellAt(at)])).set('id', cellAt(idAt)) };
  });
  if (rows.length === 0) throw new FileProblem('there is no site below the header. Add a row for each.', header.line);
  return { file, columns, rows };
}

/** `wanted` are the keys of the columns that the template uses. The header is the row that names most of them. */
export async function readValues(file: string, wanted: string[], sheet?: string): Promise<Values> {
  try {
    let best: { rows: Row[]; score: number; hasSemicolons: boolean } | undefined;
    for (const [way, rows] of (await readings(file, sheet)).entries()) {
      for (const [index, { cells }] of rows.slice(0, MOST_TITLE_ROWS).entries()) {
        const keys = cells.map(columnKey);
        const score = keys.filter((key) => wanted.includes(key) || ID_COLUMNS.includes(key)).length;
        const hasId = keys.some((key) => ID_COLUMNS.includes(key));
        if (hasId && score > (best?.score ?? 0))
          best = { rows: rows.slice(index), score, hasSemicolons: SEPARATORS[way] === ';' };
      }
    }
    if (!best) throw new FileProblem('there is no header with a column "id". Add one that holds each gateway\'s id.');
    return { ...readRows(file, best.rows, wanted), hasSemicolons: best.hasSemicolons };
  } catch (error) {
    if (!(error instanceof FileProblem)) throw error;
    throw new InputError(`${file}${error.line ? `:${error.line}` : ''}: ${error.message}`);
  }
}
