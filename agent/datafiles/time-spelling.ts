import { HOUR, MINUTE, type Milliseconds, SECOND } from '../../foundation/duration.ts';

/** A date's three numbers as written. */
export interface DateSpelling {
  readonly parts: readonly [number, number, number];
  /** `settled`: the parts are year, month, day. `year-last`: day and month are in doubt. `short`: the year is too. */
  readonly form: 'settled' | 'year-last' | 'short';
}

export interface TimeSpelling {
  readonly date?: DateSpelling;
  /** Since midnight. */
  readonly clock?: Milliseconds;
  /** Ahead of UTC. */
  readonly offset?: Milliseconds;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const CLOCK =
  /(?:^|[ T_,])(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,:](\d+))?)? ?(?:([ap])\.?m\.?)? ?(z|utc|gmt|(?:utc|gmt)?[+-][\d:]+)?$/i;
const ISO = /^\d{4}-\d\d-\d\d[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3})?Z?$/;
const DOTTED_CLOCK = / (\d{1,2})\.(\d\d)(?:\.(\d\d))?$/;
const COMPACT = /^((?:19|20)\d\d)(\d\d)(\d\d)[T _](\d\d):?(\d\d):?(\d\d)?(z|[+-][\d:]+)?$/i;
const OFFSET = /^(?:z|(?:utc|gmt)? ?(?:([+-])(\d{1,2})(?::?([0-5]\d))?)?)$/i;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
const NUMERIC_DATE = /^(\d{4}|\d{1,2})([-/. ]) ?(\d{1,2})\2 ?(\d{4}|\d{1,2})\.?$/;
const DAY_FIRST = /^(\d{1,2}|\d{4})[-/. ]*([a-z]{3,9})[-/., ]*(\d{4}|\d{1,2})$/i;
const MONTH_FIRST = /^([a-z]{3,9})[-/. ]+(\d{1,2})(?:st|nd|rd|th)?[-/, ]+(\d{4}|\d\d)$/i;
const LONGEST_TIME = 64;
const ZERO = '0'.charCodeAt(0);

/** A date, a time of day, or both, from one tidied cell. */
export function spellTime(cell: string): TimeSpelling | undefined {
  if (cell.length > LONGEST_TIME) return undefined;
  if (ISO.test(cell)) return spellIso(cell);
  const text = cell.replace(/\s{2,}|[\u00a0\u202f]/g, ' ');
  const match = CLOCK.exec(text) ?? DOTTED_CLOCK.exec(text);
  if (!match) {
    const compact = COMPACT.exec(text);
    if (compact) {
      const [, year, month, day, hour, minute, second = '00', zone = ''] = compact;
      return spellTime(`${year}-${month}-${day} ${hour}:${minute}:${second}${zone}`);
    }
    const date = spellDate(text);
    return date && { date };
  }
  const clock = clockOf(match);
  const offset = match[6] === undefined ? undefined : spellOffset(match[6]);
  if (clock === undefined || (match[6] !== undefined && offset === undefined)) return undefined;
  if (match.index === 0) return { clock, offset };
  const date = spellDate(text.slice(0, match.index));
  return date && { date, clock, offset };
}

/** The commonest spelling has its digits in fixed places, so it is read without cutting it up. */
function spellIso(cell: string): TimeSpelling | undefined {
  const digit = (at: number): number => cell.charCodeAt(at) - ZERO;
  const pair = (at: number): number => 10 * digit(at) + digit(at + 1);
  const millisecond = cell[19] === '.' ? 10 * pair(20) + digit(22) : 0;
  const clock = pair(11) * HOUR + pair(14) * MINUTE + pair(17) * SECOND + millisecond;
  const date = spellDate(cell.slice(0, 10));
  return date && { date, clock, offset: cell[cell.length - 1] === 'Z' ? 0 : undefined };
}

/** `Z`, `UTC`, `+01:00`, `-0500` or `GMT+1`. */
export function spellOffset(text: string): Milliseconds | undefined {
  if (text === 'Z') return 0;
  const match = text === '' ? null : OFFSET.exec(text);
  if (!match) return undefined;
  const [, sign, hours = '0', minutes = '0'] = match;
  if (Number(hours) > 14) return undefined;
  return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
}

/** The zones of the US Geological Survey's `tz_cd` column, in hours ahead of UTC. */
const ZONE_HOURS = new Map(
  Object.entries({
    EST: -5,
    EDT: -4,
    CST: -6,
    CDT: -5,
    MST: -7,
    MDT: -6,
    PST: -8,
    PDT: -7,
    AKST: -9,
    AKDT: -8,
    HST: -10,
    AST: -4,
  }),
);

export function spellZone(text: string): Milliseconds | undefined {
  const hours = ZONE_HOURS.get(text);
  return hours === undefined ? spellOffset(text) : hours * HOUR;
}

/** Two-digit years as POSIX reads them: 69 to 99 are in the last century. */
export function fullYear(year: number): number {
  if (year >= 100) return year;
  return year + (year >= 69 ? 1900 : 2000);
}

function clockOf(match: RegExpExecArray): Milliseconds | undefined {
  let hour = Number(match[1]);
  const minute = Number(match[2]);
  const second = Number(match[3] ?? 0);
  const millisecond = match[4] === undefined ? 0 : Math.round(Number(`0.${match[4]}`) * SECOND);
  if (match[5] !== undefined) {
    if (hour > 12) return undefined;
    hour = (hour % 12) + (match[5].toLowerCase() === 'p' ? 12 : 0);
  }
  const clock = hour * HOUR + minute * MINUTE + second * SECOND + millisecond;
  // Loggers write 24:00 for the end of a day.
  return minute < 60 && second <= 60 && clock <= 24 * HOUR ? clock : undefined;
}

// Neighbouring rows nearly always share their date.
let latest: { text: string; date?: DateSpelling } = { text: '' };

function spellDate(text: string): DateSpelling | undefined {
  if (text !== latest.text) latest = { text, date: parseDate(text.replace(WEEKDAY, '').replace(/,$/, '')) };
  return latest.date;
}

function parseDate(text: string): DateSpelling | undefined {
  const numeric = NUMERIC_DATE.exec(text);
  if (numeric) {
    const [, first, , second, third] = numeric;
    const parts = [Number(first), Number(second), Number(third)] as const;
    if (first.length === 4) return third.length <= 2 ? { parts, form: 'settled' } : undefined;
    if (third.length === 1) return undefined;
    return { parts, form: third.length === 4 ? 'year-last' : 'short' };
  }
  const dayFirst = DAY_FIRST.exec(text);
  if (dayFirst) {
    const [, first, month, third] = dayFirst;
    return first.length === 4 ? namedDate(first, month, third) : namedDate(third, month, first);
  }
  const monthFirst = MONTH_FIRST.exec(text);
  return monthFirst ? namedDate(monthFirst[3], monthFirst[1], monthFirst[2]) : undefined;
}

function namedDate(year: string, monthName: string, day: string): DateSpelling | undefined {
  const month = MONTHS.findIndex((name) => name.startsWith(monthName.toLowerCase())) + 1;
  return month > 0 ? { parts: [fullYear(Number(year)), month, Number(day)], form: 'settled' } : undefined;
}
