import { MINUTE } from '../../foundation/duration.ts';
import { foldName } from './column-names.ts';
import { type Layout, TIME_NAME } from './layout.ts';
import { NumberList } from './number-list.ts';
import { spellNumber } from './number-spelling.ts';
import { numericTimes } from './numeric-times.ts';
import type { ReadOptions } from './options.ts';
import { FileProblem, isBlank, quoted, type Sheet, tidy } from './sheet.ts';
import { evenTimes, type RowTimes, type TimeColumn, writtenTimes } from './time-column.ts';
import { spellTime } from './time-spelling.ts';

const ASSUMED_INTERVAL = MINUTE;
const HEADER_ZONE = /(?<![a-z])(?:GMT|UTC)(?: ?[+\u2212-] ?\d[\d:]*)?/i;
const SUMMARY =
  /^(?:grand |sub)?(?:totals?|sum|summe|average|avg|mean|median|min(?:imum)?|max(?:imum)?|count|std ?dev):?$/i;

/**
 * Visits the rows that hold readings, passing over units, notes and totals, and returns their times in file order.
 * A row with numbers and no readable time is an error, never skipped.
 * `visit` returns the number of the row's tag: 0 in a wide table.
 */
export async function scanReadings(
  sheet: Sheet,
  layout: Layout,
  options: ReadOptions,
  notes: string[],
  visit: (row: number, cells: readonly string[], line: number) => number,
): Promise<RowTimes & { readonly series?: Float64Array }> {
  const times = openTimes(layout, options);
  const width = layout.names.length;
  const headerLine = layout.header?.line ?? 0;
  // Some programs leave off empty cells at the end. Where rows are full, a short one has been cut or has slipped.
  const fullRows = layout.sample.filter(({ cells }) => cells.length >= width).length;
  const areRowsFull = fullRows >= 0.75 * layout.sample.length;
  const passedOver = { count: 0, firstLine: 0 };
  const isEvenlySpaced = options.interval !== undefined || !layout.time;
  let series: NumberList | undefined;
  let rows = 0;
  // Harmless above a closing table of totals.
  let otherHeaderLine = 0;
  await sheet.scan((cells, line) => {
    if (line <= headerLine) return;
    const isTimed = (!isEvenlySpaced || !isRemark(cells, layout)) && times.add(rows, cells, line);
    if (isTimed) {
      if (otherHeaderLine) throw otherHeader(otherHeaderLine);
      if (cells.length > width && !isBlank(cells.slice(width))) throw tooManyCells(cells.length, width, line);
      if (cells.length < width && cells.length > 1 && areRowsFull) throw tooFewCells(cells.length, width, line);
      const tag = visit(rows, cells, line);
      if (tag > 0) {
        series ??= new NumberList();
        series.set(rows, tag);
      }
      rows += 1;
      return;
    }
    if (isOtherHeader(cells, layout, line)) otherHeaderLine ||= line;
    const timeCell = tidy(cells[layout.time?.at ?? 0]);
    const describesColumns = rows === 0 && !/\d/.test(timeCell);
    if (!describesColumns && !isRemark(cells, layout)) {
      throw otherHeaderLine ? otherHeader(otherHeaderLine) : unreadableTime(cells, layout, line);
    }
    passedOver.count += 1;
    passedOver.firstLine ||= line;
  });
  if (rows === 0) throw new FileProblem('there are no rows of readings below the header.');
  if (passedOver.count > 0) {
    notes.push(
      `${passedOver.count} row(s) of units, notes or totals are left out, the first on line ${passedOver.firstLine}.`,
    );
  }
  const tags = series?.take(rows).map((tag) => tag || 0);
  return { ...times.finish(rows, notes, tags), series: tags };
}

function openTimes({ time, names, contents, sample, marks }: Layout, options: ReadOptions): TimeColumn {
  if (options.interval !== undefined) return evenTimes(options.interval);
  if (!time) {
    const [{ cells, line }] = sample;
    // Times in an unknown spelling must not pass for a file that has none.
    const isTimeLike = (at: number): boolean =>
      TIME_NAME.test(names[at]) || /\d:\d\d|\d[-/.]\w+[-/.]\d/.test(cells[at]);
    const at = contents.findIndex((content, at) => content === 'clock' || (content === 'text' && isTimeLike(at)));
    if (at < 0) return evenTimes(options.assumedInterval ?? ASSUMED_INTERVAL);
    throw new FileProblem(
      `${quoted(tidy(cells[at]))} is not a date, and no other column holds dates. Write times as 2027-01-31 14:05:00, or give the time between rows, as in --interval 15m.`,
      line,
    );
  }
  const zoneInHeader = HEADER_ZONE.exec(`${names[time.clockAt ?? time.at]},${names[time.at]}`)?.[0];
  const timezone = options.timezone ?? zoneInHeader?.replaceAll(' ', '').replace('\u2212', '-');
  if (contents[time.at] === 'number') {
    const decimal = options.decimal ?? (marks.size === 1 ? [...marks][0] : undefined);
    return numericTimes(names[time.at], time.at, { timezone, decimal });
  }
  const zoneAt = names.indexOf('tz_cd');
  return writtenTimes(time, zoneAt < 0 ? undefined : zoneAt, { ...options, timezone });
}

/** A comment, a total, or a row with words and no number. */
function isRemark(cells: readonly string[], { contents }: Layout): boolean {
  const texts = cells.map(tidy);
  if (texts.some((text, at) => contents[at] === 'date' && spellTime(text)?.date) && !contents.includes('clock')) {
    return false;
  }
  const kinds = texts.map((text) => spellNumber(text).kind);
  if (texts[0].startsWith('#') && kinds[0] !== 'missing') return true;
  if (texts.some((text) => SUMMARY.test(text))) return true;
  const hasValue = kinds.some((kind) => kind === 'number' || kind === 'state');
  // Without dates a row's place is its time, so a row of NaN or Bad must keep its place.
  const saysMissing = texts.some((text, at) => kinds[at] === 'missing' && /[a-z]/i.test(text));
  const isGap = !contents.includes('date') && (saysMissing || kinds.every((kind) => kind === 'missing'));
  return !hasValue && !isGap;
}

/** Files joined end to end repeat their header, which is harmless while the columns stay the same. */
function isOtherHeader(cells: readonly string[], { header, sample, time }: Layout, line: number): boolean {
  if (!header || line < sample[0].line) return false;
  const written = cells.map((cell) => foldName(tidy(cell)));
  const expected = header.cells.map((cell) => foldName(tidy(cell)));
  const firstName = expected[time?.at ?? 0];
  const changed = written.filter((name, at) => name !== (expected[at] ?? ''));
  const moved = changed.filter((name) => name !== '' && expected.includes(name));
  return moved.length > 1 || (firstName !== '' && written.includes(firstName) && changed.length > 0);
}

function otherHeader(line: number): FileProblem {
  return new FileProblem('a second header, with other columns, starts here. Split the file at this line.', line);
}

function unreadableTime(cells: readonly string[], { time }: Layout, line: number): FileProblem {
  const written = [time?.at, time?.clockAt]
    .map((at) => (at === undefined ? '' : tidy(cells[at])))
    .join(' ')
    .trim();
  const problem = written === '' ? 'this row has readings but no time' : `${quoted(written)} is not a time`;
  return new FileProblem(`${problem}. Write it as 2027-01-31 14:05:00, or remove the row.`, line);
}

function tooManyCells(count: number, width: number, line: number): FileProblem {
  return new FileProblem(
    `this row has ${count} cells, but the header has ${width}. Name every column, and put quotes around any value that contains the separator, such as a decimal comma.`,
    line,
  );
}

function tooFewCells(count: number, width: number, line: number): FileProblem {
  return new FileProblem(
    `this row has ${count} cells, but the others have ${width}. Remove it if it was cut off, or add separators for its empty cells.`,
    line,
  );
}
