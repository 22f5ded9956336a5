import { DAY } from '../../foundation/duration.ts';
import { DATE_ORDERS, type DateOrder } from './options.ts';
import { FileProblem, quoted } from './sheet.ts';
import { type DateSpelling, fullYear } from './time-spelling.ts';

/** Consecutive rows with one date. */
export interface DateRun {
  readonly date: DateSpelling;
  readonly firstRow: number;
  readonly text: string;
  readonly line: number;
}

const ORDER_NAMES = { dmy: 'day/month/year', mdy: 'month/day/year', ymd: 'year/month/day' };
const LEAP = 300 * DAY;
/** A year has two digits, and a record of 1 January or 31 December alone does go from year to year. */
const YEAR_LAST = /^\D*(?:\d\D|01.01|31.12)/;

/** The UTC midnight of each run, in the one order of day and month that the whole column allows. */
export function settleDates(
  runs: readonly DateRun[],
  clocks: Float64Array,
  given: DateOrder | undefined,
  notes: string[],
): number[] {
  const doubtful = runs.find((run) => run.date.form !== 'settled');
  const orders = given || !doubtful ? [given ?? 'ymd'] : DATE_ORDERS;
  const all = orders.map((order) => ({ order, days: runs.map((run) => midnight(run.date, order)) }));
  let readings = all.filter(({ days }) => !days.some(Number.isNaN));
  if (readings.length === 0) {
    const run = runs[Math.max(...all.map(({ days }) => days.findIndex(Number.isNaN)))];
    const reason =
      run.date.form === 'settled'
        ? 'in the calendar'
        : given
          ? `as ${ORDER_NAMES[given]}`
          : 'in the order of the rows above';
    throw new FileProblem(`${quoted(run.text)} is not a date ${reason}. Correct it, or check --date-order.`, run.line);
  }
  if (given || !doubtful) return readings[0].days;

  // A record that runs through midnight does so in the right order only: the wrong one leaps a month or a year there.
  const crossings = readings.map(({ days }) => countMidnightCrossings(runs, days, clocks));
  const most = Math.max(...crossings);
  readings = readings.filter((_, index) => 2 * crossings[index] >= most);
  if (readings.length > 1 && readings.at(-1)?.order === 'ymd') {
    // A day taken for the year makes the record leap from year to year.
    const leaps = readings.map(({ days }) => days.filter((day, at) => Math.abs(day - days[at - 1]) > LEAP).length);
    const yearFirst = leaps.pop() as number;
    const yearLast = Math.min(...leaps);
    if (yearLast < yearFirst || runs.every(({ text }) => YEAR_LAST.test(text))) readings.pop();
    else if (yearLast > 2 * yearFirst) readings = readings.slice(-1);
    // Hardly anyone writes a short year first with dots.
    else if (/^\d+\./.test(doubtful.text)) readings.pop();
  }

  const [{ order, days }] = readings;
  const disputed = runs.find((_, index) => readings.some((rival) => rival.days[index] !== days[index]));
  if (disputed) {
    const meanings = readings.map((reading) => ORDER_NAMES[reading.order]).join(' or ');
    const options = readings.map((reading) => `--date-order ${reading.order}`).join(' or ');
    throw new FileProblem(
      `${quoted(disputed.text)} could be ${meanings}, and no other row settles it. Add ${options}.`,
      disputed.line,
    );
  }
  notes.push(`Dates are read as ${ORDER_NAMES[order]}.`);
  return days;
}

/** NaN if the calendar has no such day. */
function midnight({ parts, form }: DateSpelling, order: DateOrder): number {
  const [first, second, third] = parts;
  if (form === 'settled') return calendarDay(first, second, third);
  if (order === 'ymd') return form === 'short' ? calendarDay(fullYear(first), second, third) : Number.NaN;
  return order === 'dmy' ? calendarDay(fullYear(third), second, first) : calendarDay(fullYear(third), first, second);
}

export function calendarDay(year: number, month: number, day: number): number {
  const date = new Date(Date.UTC(year, month - 1, day));
  const exists = date.getUTCFullYear() === year && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return exists ? date.getTime() : Number.NaN;
}

function countMidnightCrossings(runs: readonly DateRun[], days: readonly number[], clocks: Float64Array): number {
  let crossings = 0;
  for (let index = 1; index < runs.length; index++) {
    const row = runs[index].firstRow;
    const step = days[index] + clocks[row] - (days[index - 1] + clocks[row - 1]);
    if (Math.abs(step) < DAY) crossings += 1;
  }
  return crossings;
}
