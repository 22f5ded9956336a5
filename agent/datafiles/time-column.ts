import { DAY, formatDuration, HOUR, type Milliseconds } from '../../foundation/duration.ts';
import { type DateRun, settleDates } from './date-order.ts';
import type { Layout } from './layout.ts';
import { NumberList } from './number-list.ts';
import type { ReadOptions } from './options.ts';
import { FileProblem, quoted, tidy } from './sheet.ts';
import { spellTime, spellZone } from './time-spelling.ts';
import { openZone } from './time-zone.ts';

/** Gathers the rows' times, then settles what no single cell can. */
export interface TimeColumn {
  /** False if these cells hold no time; nothing is then kept. */
  add(row: number, cells: readonly string[], line: number): boolean;
  /** `series` numbers each row's tag, where the rows of several are mixed. */
  finish(rows: number, notes: string[], series?: Float64Array): RowTimes;
}

export interface RowTimes {
  /** Milliseconds since 1970 UTC, in file order. */
  readonly times: Float64Array;
  readonly isDated: boolean;
}

/** Where times start for a file that has no dates. */
export const UNDATED_START = Date.UTC(2000, 0, 1);

export function evenTimes(interval: Milliseconds): TimeColumn {
  return {
    add: () => true,
    finish(rows, notes) {
      const start = new Date(UNDATED_START).toISOString();
      notes.push(`Rows are taken as ${formatDuration(interval)} apart, from ${start}; --interval changes that.`);
      return { times: new Float64Array(rows).map((_, row) => UNDATED_START + row * interval), isDated: false };
    },
  };
}

/** Dates and times of day, perhaps with the zone in column `zoneAt`. */
export function writtenTimes(
  { at: dateAt, clockAt, halfAt }: NonNullable<Layout['time']>,
  zoneAt: number | undefined,
  options: ReadOptions,
): TimeColumn {
  const runs: DateRun[] = [];
  const clockList = new NumberList();
  const offsetList = new NumberList();
  return {
    add(row, cells, line) {
      const text = tidy(cells[dateAt]);
      const spelling = spellTime(text);
      const timeOfDay = clockAt === undefined ? spelling : spellTime(tidy(cells[clockAt]));
      if (!spelling?.date || !timeOfDay) return false;
      const { date } = spelling;
      const last = runs.at(-1)?.date;
      if (date !== last && date.parts.some((part, at) => part !== last?.parts[at])) {
        runs.push({ date, firstRow: row, text, line });
      }
      const { clock = 0 } = timeOfDay;
      clockList.set(row, halfAt === undefined ? clock : inHalfDay(clock, tidy(cells[halfAt]), line));
      const offset = timeOfDay.offset ?? (zoneAt === undefined ? undefined : spellZone(tidy(cells[zoneAt])));
      if (offset !== undefined) offsetList.set(row, offset);
      return true;
    },
    finish(rows, notes, series) {
      const times = clockList.take(rows);
      const days = settleDates(runs, times, options.dateOrder, notes);
      for (const [index, run] of runs.entries()) {
        const end = runs[index + 1]?.firstRow ?? rows;
        for (let row = run.firstRow; row < end; row++) times[row] += days[index];
      }
      return toInstants(times, offsetList.take(rows), options.timezone, notes, series);
    },
  };
}

/** A time of day, given the AM or PM beside it. */
function inHalfDay(clock: Milliseconds, half: string, line: number): Milliseconds {
  if (clock >= 13 * HOUR) return clock;
  if (clock >= HOUR && !/^[ap]/i.test(half))
    throw new FileProblem('this row has a time but no AM or PM. Add it.', line);
  return (clock % (12 * HOUR)) + (/^p/i.test(half) ? 12 * HOUR : 0);
}

/** Turns clock readings into instants, in place. A row's own offset, where it is not NaN, overrides the zone. */
export function toInstants(
  times: Float64Array,
  offsets: Float64Array | undefined,
  zoneName: string | undefined,
  notes: string[],
  series?: Float64Array,
): RowTimes {
  if (!offsets || offsets.some(Number.isNaN)) {
    notes.push(`Times without a zone are read as ${zoneName ?? 'UTC; --timezone changes that'}.`);
  }
  const zone = openZone(zoneName ?? 'UTC');
  const isNewestFirst = times[0] > times[times.length - 1];
  const latest: number[] = [];
  const isHourly: boolean[] = [];
  for (let step = 0; step < times.length; step++) {
    const row = isNewestFirst ? times.length - 1 - step : step;
    const offset = offsets?.[row] ?? Number.NaN;
    if (Number.isNaN(offset)) {
      const [earlier, later] = zone(times[row]);
      if (earlier === undefined) throw skippedTime(times[row], zoneName ?? 'UTC');
      times[row] = earlier;
      if (later !== undefined) {
        const tag = series?.[row] ?? 0;
        const previous = latest[tag] ?? Number.NEGATIVE_INFINITY;
        if (previous < earlier) isHourly[tag] = earlier - previous >= HOUR;
        // The clocks have gone back if the record has been past this reading. In a fast one, an equal time is a repeat.
        else if (previous === earlier ? isHourly[tag] : previous < later + HOUR) times[row] = later;
      }
    } else {
      times[row] -= offset;
    }
    latest[series?.[row] ?? 0] = times[row];
  }
  return { times, isDated: true };
}

function skippedTime(wall: number, zoneName: string): FileProblem {
  const shown = new Date(wall)
    .toISOString()
    .slice(0, wall % DAY === 0 ? 10 : 16)
    .replace('T', ' ');
  return new FileProblem(
    `${quoted(shown)} never happened in ${zoneName}: the clocks went forward. If the logger ignores summer time, give its offset, as in --timezone +01:00.`,
  );
}
