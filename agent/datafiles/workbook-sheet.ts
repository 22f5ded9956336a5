import { readFile } from 'node:fs/promises';
import readWorkbook, { type CellValue, type SheetData } from 'read-excel-file/node';
import { DAY, MINUTE, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { suggest } from '../../foundation/suggestion.ts';
import { matchNames } from './column-names.ts';
import { HEAD_ROWS, MOST_WORKBOOK_BYTES } from './limits.ts';
import type { ReadOptions } from './options.ts';
import { FileProblem, isBlank, quoted, type Row, type Sheet } from './sheet.ts';
import { checkWorkbookSize, workbookTooLarge } from './workbook-size.ts';

/** A time of day is stored as a time on day zero, in either of a workbook's two calendars. */
const DAYS_ZERO = [Date.UTC(1899, 11, 30), Date.UTC(1904, 0, 1)];

/** One sheet of an `.xlsx` workbook: the one named, or else the one with most rows of numbers. */
export async function openWorkbookSheet(path: string, size: number, options: ReadOptions): Promise<Sheet> {
  if (size > MOST_WORKBOOK_BYTES) throw workbookTooLarge();
  const sheets = await readSheets(await readFile(path));
  const names = sheets.map(({ sheet }) => sheet);
  const lengths = sheets.map(({ data }) => data.filter((row) => row.some((cell) => typeof cell === 'number')).length);
  const [name] = options.sheet ? matchNames(options.sheet, names) : [names[lengths.indexOf(Math.max(...lengths))]];
  if (name === undefined) {
    throw new FileProblem(`there is no sheet ${quoted(options.sheet ?? '')}. ${suggest(options.sheet ?? '', names)}`);
  }
  const { data } = sheets[names.indexOf(name)];
  const steps = (data[0] ?? []).map((_, at) => timeStep(data, at));
  function* rows(): Generator<Row> {
    for (const [index, row] of data.entries()) {
      const cells = row.map((cell, at) => textOf(cell, steps[at]));
      if (!isBlank(cells)) yield { cells, line: index + 1 };
    }
  }
  const others = names.filter((other) => other !== name).map(quoted);
  const isChoice = others.length > 0 && !options.sheet;
  return {
    head: rows().take(HEAD_ROWS).toArray(),
    notes: isChoice ? [`Sheet ${quoted(name)} is read, and not ${others.join(', ')}; --sheet changes that.`] : [],
    async scan(visit) {
      for (const { cells, line } of rows()) {
        visit(cells, line);
        if (line % HEAD_ROWS === 0) options.onProgress?.(line / data.length);
      }
      options.onProgress?.(1);
    },
  };
}

async function readSheets(zip: Buffer): Promise<{ sheet: string; data: SheetData }[]> {
  // The library reads a Strict Open XML workbook's times in the process's zone.
  const { TZ } = process.env;
  process.env.TZ = 'UTC';
  try {
    checkWorkbookSize(zip);
    // A sheet that holds only a chart has no data.
    return (await readWorkbook(zip)).filter(({ data }) => data);
  } catch (error) {
    if (error instanceof FileProblem) throw error;
    throw new FileProblem('this is a damaged workbook, or another kind of archive. Save it as .xlsx or CSV.');
  } finally {
    if (TZ === undefined) delete process.env.TZ;
    else process.env.TZ = TZ;
  }
}

/** What to round a column's times to. They are fractions of a day, so 10:00 may come back as 09:59:59.999. */
function timeStep(data: SheetData, at: number): Milliseconds {
  const times = data.flatMap((row) => (row[at] instanceof Date ? [row[at].getTime()] : []));
  // A series filled by dragging drifts further with each row.
  if (times.every((time, row) => row === 0 || Math.abs(time - times[row - 1]) > MINUTE / 2)) return SECOND;
  const fits = (step: Milliseconds): boolean =>
    times.every((time) => Math.abs(time - Math.round(time / step) * step) <= Math.max(1, step / 100));
  return [SECOND, 10].find(fits) ?? 1;
}

function textOf(cell: CellValue | null, step: Milliseconds): string {
  // A fourth decimal keeps 1.234 from being taken for a thousand.
  if (typeof cell === 'number') return String(cell).replace(/\.\d{3}$/, '$&0');
  if (!(cell instanceof Date) || Number.isNaN(cell.getTime())) return String(cell ?? '');
  const time = Math.round(cell.getTime() / step) * step;
  const written = new Date(time).toISOString().slice(0, -1);
  if (time === DAYS_ZERO[0] + DAY) return '24:00';
  return DAYS_ZERO.some((zero) => time >= zero && time < zero + DAY) ? written.slice(11) : written;
}
