import { DAY, formatDuration, HOUR, type Milliseconds } from '../../foundation/duration.ts';
import { type DateRun, settleDates } from './date-order.ts';
import { NumberList } from './number-list.ts';
import type { ReadOptions } from './options.ts';
import { FileProblem, quoted, tidy } from './sheet.ts';
import { spellTime } from './time-spelling.ts';
import { openZone } from './time-zone.ts';

/** Gathers the rows' times, then settles what no single cell can. */
export interface TimeColumn {
  /** False if these cells hold no time; nothing is then kept. */
  add(row: number, cells: readonly string[], line: number): boolean;
  /** Milliseconds since 1970 UTC, in file order. */
  finish(rows: number, notes: string[]): Float64Array;
}

/** Where times start for a file that has no dates. */
export const UNDATED_START = Date.UTC(2000, 0, 1);

export function evenTimes(interval: Milliseconds): TimeColumn {
  return {
    add: () => true,
    finish(rows, notes) {
      notes.push(`Rows are taken as ${formatDuration(interval)} apart, from ${new Date(UNDATED_START).toISOString()}.`);
      return new Float64Array(rows).map((_, row) => UNDATED_START + row * interval);
    },
  };
}

/** Dates in column `dateAt`, with the time of day there or in column `clockAt`. */
export function writtenTimes(
  name: string,
  dateAt: number,
  clockAt: number | undefined,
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
      if (spelling.date !== runs.at(-1)?.date) runs.push({ date: spelling.date, firstRow: row, text, line });
      clockList.set(row, timeOfDay.clock ?? 0);
      if (timeOfDay.offset !== undefined) offsetList.set(row, timeOfDay.offset);
      return true;
    },
    finish(rows, notes) {
      const times = clockList.take(rows);
      const days = settleDates(runs, times, options.dateOrder, notes);
      for (const [index, run] of runs.entries()) {
        const end = runs[index + 1]?.firstRow ?? rows;
        for (let row = run.firstRow; row < end; row++) times[row] += days[index];
      }
      const zoneInHeader = /\b(?:GMT|UTC)(?: ?[+-]\d[\d:]*)?/i.exec(name)?.[0];
      return toInstants(times, offsetList.take(rows), options.timezone ?? zoneInHeader, notes);
    },
  };
}

/** Turns clock readings into instants, in place. A row's own offset, where it is not NaN, overrides the zone. */
export function toInstants(
  times: Float64Array,
  offsets: Float64Array | undefined,
  zoneName: string | undefined,
  notes: string[],
): Float64Array {
  if (!offsets || offsets.some(Number.isNaN)) {
    notes.push(`Times without a zone are read as ${zoneName ?? 'UTC; --timezone changes that'}.`);
  }
  const zone = openZone(zoneName ?? 'UTC');
  const isNewestFirst = times[0] > times[times.length - 1];
  let previous = Number.NEGATIVE_INFINITY;
  for (let step = 0; step < times.length; step++) {
    const row = isNewestFirst ? times.length - 1 - step : step;
    const offset = offsets?.[row] ?? Number.NaN;
    if (Number.isNaN(offset)) {
      const [earlier, later] = zone(times[row]);
      if (earlier === undefined) throw skippedTime(times[row], zoneName ?? 'UTC');
      // The clocks have gone back if the record has already been past this reading.
      const isSecondPass = later !== undefined && previous >= earlier && previous < later + HOUR;
      times[row] = isSecondPass ? later : earlier;
    } else {
      times[row] -= offset;
    }
    previous = times[row];
  }
  return times;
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
