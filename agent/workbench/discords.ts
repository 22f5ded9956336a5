import { formatDuration, type Milliseconds, parseDuration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { formatQuantity } from '../../foundation/quantity.ts';
import {
  LONGEST_BRIDGE,
  LONGEST_WINDOW,
  MOST_TRAINED_SAMPLES,
  SHORTEST_WINDOW,
} from '../../models/detectors/discord/reference.ts';
import { topDiscords } from '../../models/detectors/discord/top.ts';
import { type DISTANCES, defaultBand } from '../../models/detectors/discord/warp.ts';
import { intervalOf } from '../../models/pipeline/training-rows.ts';
import type { DataOptions } from '../cli/data-options.ts';
import { alignColumns, printLines } from '../cli/output.ts';
import { openDataFile } from '../datafiles/data-file.ts';
import { printable } from '../log.ts';
import { printNotes, progressOf } from './progress.ts';
import { columnList, readOptionsOf } from './typed-options.ts';

export interface DiscordsOptions extends DataOptions {
  readonly columns?: string;
  readonly window?: string;
  readonly top: string;
  readonly distance: (typeof DISTANCES)[number];
  readonly band?: string;
  readonly repeats: string;
  readonly json?: boolean;
}

/** Readings at an even pace; a NaN stands for a gap that is too long to bridge. */
interface Paced {
  readonly times: number[];
  readonly values: Float64Array;
}

interface Stretch {
  readonly kind: 'flat' | 'shape';
  /** The times of its first and last rows. */
  readonly start: string;
  readonly end: string;
  readonly min: number;
  readonly max: number;
  readonly distance: number | null;
  readonly neighbours: { readonly start: string; readonly distance: number }[];
}

const DEFAULT_WINDOW = 24;
/** The work grows with the square of the rows. */
const MOST_ROWS = 6 * MOST_TRAINED_SAMPLES;

function parseCount(option: string, typed: string, most: number): number {
  const count = Number(typed);
  if (Number.isInteger(count) && count >= 1 && count <= most) return count;
  throw new InputError(`${option} "${typed}" must be a whole number from 1 to ${most}.`);
}

function rowsIn(option: string, typed: string, interval: Milliseconds, least: number, most: number): number {
  const span = parseDuration(typed);
  if (span === undefined)
    throw new InputError(`${option} "${typed}" must be a duration with its unit, such as 30m or 2h.`);
  const rows = Math.round(span / interval);
  if (rows >= least && rows <= most) return rows;
  throw new InputError(
    `${option} ${typed} is ${rows} rows at one every ${formatDuration(interval)}, and must be ${least} to ${most}.`,
  );
}

function paced(times: Float64Array, values: Float64Array, interval: Milliseconds): Paced {
  const kept: { times: number[]; values: number[] } = { times: [], values: [] };
  const add = (time: number, value: number): void => {
    kept.times.push(time);
    kept.values.push(value);
  };
  for (const [row, value] of values.entries()) {
    if (Number.isNaN(value)) continue;
    const lastTime = kept.times.at(-1) ?? -Infinity;
    const lastValue = kept.values.at(-1) ?? NaN;
    const steps = Math.round((times[row] - lastTime) / interval);
    // A reading that comes early is kept all the same: it may be the spike.
    if (steps > LONGEST_BRIDGE) add(times[row], NaN);
    else
      for (let step = 1; step < steps; step++)
        add(lastTime + step * interval, lastValue + ((value - lastValue) * step) / steps);
    add(times[row], value);
  }
  return { times: kept.times, values: Float64Array.from(kept.values) };
}

function tableOf(stretches: readonly Stretch[]): string[] {
  if (stretches.length === 0) return ['  Nothing stands out.'];
  const figure = (value: number): string => formatQuantity(value, undefined, 4);
  const rows = stretches.map(({ kind, start, end, min, max, distance, neighbours: [nearest] }, rank) => [
    String(rank + 1),
    start,
    end,
    kind === 'flat' ? `flat at ${figure(min)}` : `${figure(min)} to ${figure(max)}`,
    distance === null ? '-' : figure(distance),
    nearest ? `${nearest.start} (${figure(nearest.distance)})` : '-',
  ]);
  return alignColumns(
    [['#', 'From', 'To', 'Values', 'Distance, allowing --repeats', 'Nearest neighbour (distance)'], ...rows],
    '  ',
  );
}

export async function listDiscords(path: string, options: DiscordsOptions): Promise<void> {
  const top = parseCount('--top', options.top, 1000);
  const repeats = parseCount('--repeats', options.repeats, 20);
  if (options.band !== undefined && options.distance !== 'dtw')
    throw new InputError('--band is for time warping. Add --distance dtw.');
  const file = await openDataFile(path, { ...readOptionsOf(options), onProgress: progressOf(`Reading ${path}`) });
  const chosen = options.columns === undefined ? undefined : columnList(options.columns, file.columns);
  const { table, notes, isDated } = await file.read({ columns: chosen });
  printNotes(notes, path);
  const label = (time: number): string =>
    isDated ? new Date(time).toISOString() : `row ${table.times.findLastIndex((each) => each <= time) + 1}`;

  const tooShort: string[] = [];
  const columns = table.columns.flatMap((name, at) => {
    const interval = intervalOf([{ table: { columns: [name], times: table.times, values: [table.values[at]] } }]);
    const window =
      options.window === undefined || !interval
        ? DEFAULT_WINDOW
        : rowsIn('--window', options.window, interval, SHORTEST_WINDOW, LONGEST_WINDOW);
    const { times, values } = paced(table.times, table.values[at], interval);
    if (values.length > MOST_ROWS)
      throw new InputError(
        `Column "${name}" has ${values.length} rows, and at most ${MOST_ROWS} can be compared. Give a shorter period, or fewer rows for it.`,
      );
    if (!hasTwoWindows(values, window)) {
      tooShort.push(`Column "${name}" has no two unbroken stretches of ${window} rows to compare.`);
      return [];
    }
    const warping =
      options.band === undefined ? defaultBand(window) : rowsIn('--band', options.band, interval, 1, window - 1);
    const band = options.distance === 'dtw' ? warping : undefined;
    const discords = topDiscords(values, { window, band, top, repeats }).map(
      ({ kind, start, length, neighbours }): Stretch => {
        const sorted = values.slice(start, start + length).sort();
        return {
          kind,
          start: label(times[start]),
          end: label(times[start + length - 1]),
          min: sorted[0],
          max: sorted[length - 1],
          distance: neighbours.at(-1)?.distance ?? null,
          neighbours: neighbours.map((match) => ({ start: label(times[match.start]), distance: match.distance })),
        };
      },
    );
    return [{ name, interval, window, discords }];
  });
  if (columns.length === 0)
    throw new InputError(`${path}: ${tooShort.join(' ')} Give more data, or a shorter --window.`);
  printNotes(tooShort, path);
  if (options.json) return printLines([JSON.stringify({ distance: options.distance, columns })]);
  const lines = columns.flatMap(({ name, interval, window, discords }) => [
    '',
    `${name}, in stretches of ${formatDuration(window * interval)} (${window} rows)`,
    ...tableOf(discords),
  ]);
  await printLines(lines.slice(1).map((line) => printable(line)));
}

function hasTwoWindows(values: Float64Array, window: number): boolean {
  let windows = 0;
  let unbroken = 0;
  for (const value of values) {
    unbroken = Number.isNaN(value) ? 0 : unbroken + 1;
    if (unbroken > 0 && unbroken % window === 0) windows++;
  }
  return windows >= 2;
}
