import { HOUR } from '../../foundation/duration.ts';
import { findColumn, nameColumns } from './column-names.ts';
import { spellNumber } from './number-spelling.ts';
import type { DecimalMark } from './options.ts';
import { FileProblem, type Row, tidy } from './sheet.ts';
import { spellTime } from './time-spelling.ts';

export type Content = 'date' | 'clock' | 'number' | 'text' | 'empty';

/** Where the table is in a sheet, and what its columns hold. */
export interface Layout {
  /** Absent if the file has none. */
  readonly header?: Row;
  readonly names: readonly string[];
  readonly contents: readonly Content[];
  /** The column of dates or numeric times, and those with the time of day and with AM or PM if they are separate. */
  readonly time?: { readonly at: number; readonly clockAt?: number; readonly halfAt?: number };
  /** The decimal marks that the first rows prove. */
  readonly marks: ReadonlySet<DecimalMark>;
  /** The first rows of readings. */
  readonly sample: readonly Row[];
}

export const TIME_NAME =
  /^[#_ ]*(?:t|ts|t_stamp|dt|zeit|datum|fecha|seconds|(?:date|time|unix|epoch|elapsed|utc)(?:[-_ /&]*(?:time|stamp|epoch|unix|utc|local))*)(?:[-_ ]+(?:[mun]?s|secs?|seconds|min|minutes|h|hours|days)| ?[([].*)?$/i;
const UNIT =
  /^(?:[([].*[)\]]|.*[°%].*|\w{1,6}\/\w{1,6}|[cmk]?m|ft|k?pa|m?bar|psi|m?[av]|[km]?w|hz|rpm|deg ?[cf]?|s|-|units?|utc|ts|rn|smp|avg|\d+[sdn])$/i;
/** The dates that Access, spreadsheets and databases put before a time of day. */
const DAY_ZERO = /\b(?:1899|190[04]|12\/30\/99|1\/0\/00)\b.*:/;
const SAMPLE_ROWS = 60;
const SETTLED_RUN = 3;

export function findLayout(head: readonly Row[], timeName: string | undefined): Layout {
  if (head.length === 0) throw new FileProblem('the file is empty.');
  // The end of the head lies below any preamble, so it shows what a row of readings looks like.
  const tail = head.slice(-Math.min(SAMPLE_ROWS, Math.ceil(head.length / 2)));
  const tailWidth = Math.max(...tail.map((row) => row.cells.length));
  const contents = Array.from({ length: tailWidth }, (_, at) => usualContent(tail, at));
  const isReading = head.map((row) => isReadingRow(row, contents));
  if (!isReading.includes(true)) {
    throw new FileProblem('there are no rows of readings. Expected a header, then a time and numbers on each line.');
  }
  const runStart = isReading.findIndex((_, row) => isReading.slice(row, row + SETTLED_RUN).every(Boolean));
  const above = head.slice(0, runStart >= 0 ? runStart : isReading.lastIndexOf(true));
  const header = findHeader(above, isReading, contents);
  const sample = head.filter((row, index) => isReading[index] && row.line > (header?.line ?? 0));

  const width = header?.cells.length ?? tailWidth;
  const names = nameColumns(header?.cells ?? [], width);
  const isClock = names.map((_, at) => contents[at] === 'date' && isMostly(sample, at, DAY_ZERO));
  const hasDays = names.some((name, at) => !isClock[at] && (contents[at] === 'date' || /^date$/i.test(name)));
  const allContents = names.map((_, at) => (hasDays && isClock[at] ? 'clock' : (contents[at] ?? 'empty')));
  const found = findTime(names, allContents, sample, timeName);
  const time = found && { ...found, halfAt: findHalfDay(names, sample, found.clockAt ?? found.at) };
  return { header, names, contents: allContents, time, marks: provenMarks(sample.slice(0, SAMPLE_ROWS)), sample };
}

export function contentOf(cell: string | undefined): Content {
  const text = tidy(cell);
  const { kind } = spellNumber(text);
  if (kind === 'missing') return 'empty';
  if (kind === 'number' || kind === 'state') return 'number';
  const time = spellTime(text);
  return time?.date ? 'date' : time ? 'clock' : 'text';
}

function usualContent(rows: readonly Row[], at: number): Content {
  const seen = rows.map((row) => contentOf(row.cells[at]));
  const count = (content: Content): number => seen.filter((other) => other === content).length;
  const [commonest] = (['date', 'clock', 'number'] as const).toSorted((one, other) => count(other) - count(one));
  if (count(commonest) > 0) return commonest;
  return seen.includes('text') ? 'text' : 'empty';
}

function isReadingRow({ cells }: Row, contents: readonly Content[]): boolean {
  const dateAt = contents.indexOf('date');
  if (dateAt >= 0) return contentOf(cells[dateAt]) === 'date';
  const seen = contents.flatMap((content, at) => (content === 'number' ? [contentOf(cells[at])] : []));
  const count = (content: Content): number => seen.filter((other) => other === content).length;
  return count('number') > count('text') && !TIME_NAME.test(tidy(cells[0]));
}

/** Of titles, group names, names and units, the header is the row with most distinct names for the columns. */
function findHeader(
  rows: readonly Row[],
  isReading: readonly boolean[],
  contents: readonly Content[],
): Row | undefined {
  let best: { row: Row; score: number } | undefined;
  for (const [index, row] of rows.entries()) {
    if (isReading[index]) continue;
    const cells = row.cells.map(tidy);
    // A Campbell logger's first line describes the logger, in as many cells as a small table has.
    if (cells[0] === 'TOA5') continue;
    const words = cells.slice(0, contents.length).filter((cell) => contentOf(cell) === 'text');
    const names = new Set(words.filter((cell) => !UNIT.test(cell)));
    const namesTime = cells.some((cell, at) => contents[at] === 'date' && /time|date/i.test(cell) && cell.length < 40);
    const fits = row.cells.length >= contents.findLastIndex((content) => content !== 'empty') + 1;
    const score = names.size + new Set(words).size / 2 + (namesTime ? 2 : 0) + (fits ? contents.length : 0);
    // Between equals, a row straight below the names describes them; one further down follows a preamble.
    const describesBest = best !== undefined && row.line === best.row.line + 1 && contents.length > 1;
    // Words among the first readings are a note, unless they make a far better header.
    const followsReadings = best !== undefined && isReading[rows.indexOf(best.row) + 1];
    const lead = score - (best?.score ?? 0) - (followsReadings ? 1 : 0);
    if (!best || lead > 0 || (lead === 0 && !describesBest)) best = { row, score };
  }
  return best?.row;
}

function findTime(
  names: readonly string[],
  contents: readonly Content[],
  sample: readonly Row[],
  timeName: string | undefined,
): Layout['time'] {
  const columns = [...names.keys()];
  const dates = columns.filter((at) => contents[at] === 'date');
  const hasClock = (at: number): boolean => sample.some((row) => spellTime(tidy(row.cells[at]))?.clock);
  const clocks = columns.filter((at) => contents[at] === 'clock');
  const isNamedTime = (at: number): boolean => TIME_NAME.test(names[at]);
  // A lone "T" or "dt" is more often a temperature or a difference, unless it leads the table.
  const isNumericTime = (at: number): boolean =>
    contents[at] === 'number' && isNamedTime(at) && (names[at].length > 2 || (at === 0 && names[at] !== 'T'));
  const timed = dates.filter(hasClock);
  const named = dates.find(isNamedTime);
  const at =
    timeName === undefined
      ? (timed.find(isNamedTime) ??
        (named !== undefined && (clocks.length > 0 || isDaily(sample, named, timed[0] ?? dates[0]))
          ? named
          : undefined) ??
        timed[0] ??
        dates[0] ??
        columns.find(isNumericTime))
      : findColumn(timeName, names);
  if (at === undefined) return undefined;
  if (contents[at] === 'clock' && dates.length > 0) return { at: dates[0], clockAt: at };
  return {
    at,
    clockAt: contents[at] === 'date' && !hasClock(at) ? (clocks.find(isNamedTime) ?? clocks[0]) : undefined,
  };
}

/** Whether the dates tell the rows apart, and the other column times something else, such as yesterday's maximum. */
function isDaily(sample: readonly Row[], dateAt: number, otherAt: number): boolean {
  const distinct = (at: number): number => new Set(sample.map(({ cells }) => cells[at])).size;
  const dayIn = (cell: string): string => {
    const parts = spellTime(tidy(cell))?.date?.parts;
    return String(parts?.map((part) => part % 100).toSorted());
  };
  return (
    distinct(dateAt) >= distinct(otherAt) && sample.some(({ cells }) => dayIn(cells[dateAt]) !== dayIn(cells[otherAt]))
  );
}

export function isMostly(sample: readonly Row[], at: number, spelling: RegExp): boolean {
  return 2 * sample.filter(({ cells }) => spelling.test(tidy(cells[at]))).length > sample.length;
}

/** The column of AM and PM that goes with the times of day in `clockAt`. Beside a 24-hour clock, they name a shift. */
function findHalfDay(names: readonly string[], sample: readonly Row[], clockAt: number): number | undefined {
  const latest = Math.max(...sample.map(({ cells }) => spellTime(tidy(cells[clockAt]))?.clock ?? 0));
  const isHalfDay = (at: number): boolean =>
    /^am.?pm/i.test(names[at])
      ? latest < 13 * HOUR || isMostly(sample, at, /^[ap]/i)
      : latest < 13 * HOUR && !/shift/i.test(names[at]) && isMostly(sample, at, /^[ap]\W*m\.?$/i);
  return latest > 0 ? [clockAt + 1, ...names.keys()].find(isHalfDay) : undefined;
}

function provenMarks(rows: readonly Row[]): Set<DecimalMark> {
  const marks = new Set<DecimalMark>();
  for (const cell of rows.flatMap((row) => row.cells)) {
    const spelling = spellNumber(tidy(cell));
    if (spelling.kind === 'number' && spelling.mark && !spelling.unsure) marks.add(spelling.mark);
  }
  return marks;
}
