import { parse } from 'yaml';
import { DAY, parseDuration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import type { DataOptions } from '../cli/data-options.ts';
import { matchNames } from '../datafiles/column-names.ts';
import type { ReadOptions } from '../datafiles/options.ts';
import { openZone } from '../datafiles/time-zone.ts';

export function readOptionsOf(options: DataOptions): ReadOptions {
  const { time, interval, dateOrder, timezone, decimal, missing, encoding, sheet, tag, value, good } = options;
  // Refuses a misspelt zone before a long read, and whether or not this file needs one.
  if (timezone !== undefined) openZone(timezone);
  return {
    time,
    dateOrder,
    timezone,
    decimal,
    encoding,
    sheet,
    tag,
    value,
    good,
    interval: interval === undefined ? undefined : intervalOf(interval),
    missing: missing === undefined ? undefined : sentinelsOf(missing),
  };
}

function intervalOf(typed: string): number {
  const interval = parseDuration(typed);
  if (interval && interval <= 366 * DAY) return interval;
  throw new InputError(`--interval "${typed}" must be a duration from 1ms to 366d with its unit, such as 1s or 15m.`);
}

function sentinelsOf(typed: string): number[] {
  if (typed.toLowerCase() === 'none') return [];
  const numbers = typed.split(',').map((text) => (text.trim() === '' ? Number.NaN : Number(text)));
  if (numbers.every(Number.isFinite)) return numbers;
  throw new InputError(`--missing "${typed}" must be numbers separated by commas, such as -9999,32767, or "none".`);
}

/** Splits `--columns` at its commas, other than those inside a name that the file has. */
export function columnList(typed: string, known: readonly string[]): string[] {
  const pieces = typed.split(',');
  const names: string[] = [];
  while (pieces.length > 0) {
    const last = pieces.findLastIndex((_, at) => matchNames(pieces.slice(0, at + 1).join(','), known).length > 0);
    const name = pieces
      .splice(0, Math.max(last, 0) + 1)
      .join(',')
      .trim();
    if (name !== '') names.push(matchNames(name, known).length === 1 ? matchNames(name, known)[0] : name);
  }
  if (names.length === 0) throw new InputError('--columns is empty. Name columns, as in --columns level,flow.');
  const repeated = names.find((name, at) => names.indexOf(name) !== at);
  if (repeated) throw new InputError(`--columns names "${repeated}" twice.`);
  return names;
}

/** Each value is typed as it would be in the configuration file. */
export function settingsOf(pairs: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, key, value] = /^\s*([^=\s]+)\s*=(.+)$/s.exec(pair) ?? [];
      if (!key) throw new InputError(`--set "${pair}" must be key=value, as in --set falseAlarmsPerMonth=0.5.`);
      try {
        return [key, parse(value, { logLevel: 'error' })];
      } catch {
        throw new InputError(`--set ${key}: "${value}" cannot be read. Give a number, a word, a duration or a [list].`);
      }
    }),
  );
}
