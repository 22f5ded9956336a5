import { DAY, type Milliseconds, parseDuration, SECOND } from '../../foundation/duration.ts';
import { calendarDay } from './date-order.ts';
import { NumberList } from './number-list.ts';
import { spellNumber } from './number-spelling.ts';
import type { ReadOptions } from './options.ts';
import { FileProblem, quoted, tidy } from './sheet.ts';
import { type TimeColumn, toInstants, UNDATED_START } from './time-column.ts';
import { spellTime } from './time-spelling.ts';

/** The years 1980 to 2100, in seconds since 1970 and in a spreadsheet's days. */
const EPOCH_SECONDS = { least: 315_532_800, most: 4_102_444_800 };
const SERIAL_DAYS = { least: 29_221, most: 73_051 };
const SERIAL_DAY_OF_1970 = 25_569;
const EPOCH_UNITS = [
  ['seconds', 1],
  ['milliseconds', 1e3],
  ['microseconds', 1e6],
  ['nanoseconds', 1e9],
] as const;

/** Times written as numbers. Their size, over the whole column, tells what they count. */
export function numericTimes(name: string, at: number, options: ReadOptions): TimeColumn {
  const list = new NumberList();
  let least = { value: Number.POSITIVE_INFINITY, line: 0 };
  let most = Number.NEGATIVE_INFINITY;
  return {
    add(row, cells, line) {
      const spelling = spellNumber(tidy(cells[at]));
      if (spelling.kind !== 'number') return false;
      const isThousands = spelling.unsure && options.decimal && options.decimal !== spelling.mark;
      const value = isThousands ? Math.round(spelling.value * 1000) : spelling.value;
      list.set(row, value);
      if (value < least.value) least = { value, line };
      most = Math.max(most, value);
      return true;
    },
    finish(rows, notes, series) {
      const numbers = list.take(rows);
      const isWithin = (range: typeof SERIAL_DAYS, scale = 1): boolean =>
        least.value >= range.least * scale && most <= range.most * scale;
      const readAs = (meaning: string): number => notes.push(`${quoted(name)} is read as ${meaning}.`);

      if (numbers.every((number) => !Number.isNaN(packedDigits(number)))) {
        readAs('digits of year, month, day and time');
        return toInstants(numbers.map(packedDigits), undefined, options.timezone, notes, series);
      }
      const epoch = EPOCH_UNITS.find(([, perSecond]) => isWithin(EPOCH_SECONDS, perSecond));
      const unit = unitInName(name);
      const mayBeElapsed = unit && Math.max(most, -least.value) * unit < 36_500 * DAY;
      // After four days, a logger's count of milliseconds is as large as the seconds since 1970.
      if (epoch && !(mayBeElapsed && unit < SECOND / epoch[1])) {
        readAs(`${epoch[0]} since 1970`);
        return { times: numbers.map((number) => Math.round(number * (SECOND / epoch[1]))), isDated: true };
      }
      if (mayBeElapsed) {
        readAs(`time elapsed since ${new Date(UNDATED_START).toISOString()}`);
        return { times: numbers.map((number) => UNDATED_START + Math.round(number * unit)), isDated: false };
      }
      if (isWithin(SERIAL_DAYS) && (/dat/i.test(name) || !numbers.every(Number.isInteger))) {
        readAs('spreadsheet day numbers, to the second');
        const walls = numbers.map((days) => Math.round(((days - SERIAL_DAY_OF_1970) * DAY) / SECOND) * SECOND);
        return toInstants(walls, undefined, options.timezone, notes, series);
      }
      throw new FileProblem(
        `${least.value} in column ${quoted(name)} is not a date, and its unit is not known. Put the unit in the header, as in "time (s)", or give the time between rows, as in --interval 1s.`,
        least.line,
      );
    },
  };
}

/** `20240305`, `2024030510`, `202403051015` or `20240305101500`; otherwise NaN. */
function packedDigits(number: number): number {
  const match = /^((?:19[89]|20\d)\d)(\d\d)(\d\d)(\d\d)?(\d\d)?(\d\d)?$/.exec(String(number));
  if (!match) return Number.NaN;
  const [, year, month, day, hour = '00', minute = '00', second = '00'] = match;
  const clock = spellTime(`${hour}:${minute}:${second}`)?.clock ?? Number.NaN;
  return calendarDay(Number(year), Number(month), Number(day)) + clock;
}

/** From `time (s)`, `t_ms` or `seconds`. */
function unitInName(name: string): Milliseconds | undefined {
  const lastWord = /([a-z]+)[\])]?$/i.exec(name)?.[1];
  return lastWord ? parseDuration(`1${lastWord}`) : undefined;
}
