import { FileProblem, quoted, type Row } from '../../datafiles/sheet.ts';
import type { ImportOptions } from './options.ts';
import { type Column, cellOf, type RegisterList } from './register-list.ts';
import { spellDecimal } from './spellings.ts';

type Use = 'multiply' | 'divide' | 'decimals';

const DIVISION = /^(?:1 ?\/|\/|÷|:) ?/;
const TIMES = /^[x×*] ?| ?[x×]$/i;

/** Some makers write 10 for a value that was multiplied by ten, and others for one that must be. */
function useOf(rows: readonly Row[], column: Column, given?: Use): Use {
  if (/\bdecimal/.test(column.words)) return 'decimals';
  if (given) return given;
  if (/\bdivi/.test(column.words)) return 'divide';
  if (/\b(multipl|resolution)/.test(column.words)) return 'multiply';
  const factorOf = (row: Row): number => spellDecimal(cellOf(row, column).replace(TIMES, ''));
  const power = rows.find((row) => Number.isInteger(factorOf(row)) && factorOf(row) < 0);
  if (power) {
    const doubt = `${quoted(cellOf(power, column))} under ${quoted(column.header)} may be a power of ten`;
    throw new FileProblem(`${doubt}. If so, write it like 0.01; if not, add --scale multiply.`, power.line);
  }
  const large = rows.find((row) => factorOf(row) > 1);
  if (!large || rows.some((row) => factorOf(row) > 0 && factorOf(row) < 1)) return 'multiply';
  const doubt = `${quoted(cellOf(large, column))} under ${quoted(column.header)} may multiply or divide the raw value`;
  throw new FileProblem(`${doubt}. Add --scale multiply or --scale divide.`, large.line);
}

function scaleIn(row: Row, column: Column, use: Use): number {
  const cell = cellOf(row, column);
  if (!cell) return 1;
  const number = spellDecimal(cell.replace(DIVISION, '').replace(TIMES, ''));
  const divisor = use === 'decimals' ? 10 ** number : number;
  const scale = use === 'multiply' && !DIVISION.test(cell) ? number : 1 / divisor;
  if (Number.isFinite(scale) && scale !== 0) return scale;
  throw new FileProblem(`the scale ${quoted(cell)} is unclear. Write it like 0.1, 1000 or /10.`, row.line);
}

/** Gives the number that multiplies a row's raw value. */
export function scaleReader({ columns, rows }: RegisterList, options: ImportOptions): (row: Row) => number {
  const uses = columns
    .filter(({ role }) => role === 'scale')
    .map((column) => ({ column, use: useOf(rows, column, options.scale) }));
  return (row) => {
    const scales = uses.map(({ column, use }) => scaleIn(row, column, use)).filter((scale) => scale !== 1);
    if (new Set(scales).size > 1) throw new FileProblem('two columns give different scales. Remove one.', row.line);
    return scales[0] ?? 1;
  };
}
