import type { Table } from '../../models/table.ts';
import { findColumn } from './column-names.ts';
import type { Layout } from './layout.ts';
import { MOST_ROWS, MOST_VALUES } from './limits.ts';
import { NumberColumn } from './number-column.ts';
import type { ReadOptions, Selection } from './options.ts';
import { checkPairedTimes } from './paired-times.ts';
import { QualityColumn } from './quality-column.ts';
import { scanReadings } from './reading-rows.ts';
import { FileProblem, quoted, type Sheet, tidy } from './sheet.ts';
import { putInTimeOrder } from './time-order.ts';
import { qualityColumnOf } from './wide-quality.ts';

export interface Reading {
  readonly table: Table;
  /** One array for each of the selection's flags, on the table's times. */
  readonly flags: readonly Float64Array[];
  /** What was assumed or left out, as sentences. */
  readonly notes: readonly string[];
  /** False if the file has no dates, so that the table's times only give the rows' spacing. */
  readonly isDated: boolean;
}

export const USUAL_SENTINELS = [-9999, -99999, -999999, -9999.9, -9999.99];
const ROW_COUNTER = /^(?:#|record|index|row|unnamed: 0)$/i;

/** The columns that may hold readings: not times, and not the row numbers that loggers and data frames add. */
export function valueColumns({ names, contents, time, header }: Layout): string[] {
  const isCounter = (at: number): boolean => ROW_COUNTER.test(names[at]) || (!!header && tidy(header.cells[at]) === '');
  return names.filter((_, at) => at !== time?.at && !['date', 'clock'].includes(contents[at]) && !isCounter(at));
}

/** Whether `picket export` wrote the file. The gateway has already emptied the cells that it holds to be invalid. */
export function isPicketExport({ names, sample }: Layout): boolean {
  const hasExportedTime = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/.test(sample[0]?.cells[0] ?? '');
  return hasExportedTime && names[0] === 'time' && names.slice(1).every((name) => /^[\w-]+\.[\w.-]+$/.test(name));
}

/** Reads a table that has one column for each signal. */
export async function readWideTable(
  sheet: Sheet,
  layout: Layout,
  selection: Selection,
  options: ReadOptions,
): Promise<Reading> {
  const { names } = layout;
  const notes: string[] = [];
  const flagsAt = (selection.flags ?? []).map((name) => findColumn(name, names));
  const candidatesAt =
    selection.columns?.map((name) => findColumn(name, names)) ??
    valueColumns(layout)
      .map((name) => names.indexOf(name))
      .filter((at) => !flagsAt.includes(at));
  const gradesAt = new Map([...candidatesAt, ...flagsAt].map((at) => [at, qualityColumnOf(at, layout)]));
  const allGradesAt = new Set(gradesAt.values());
  const inputsAt = selection.columns ? candidatesAt : candidatesAt.filter((at) => !allGradesAt.has(at));
  const positions = [...inputsAt, ...flagsAt];
  if (options.time === undefined && options.interval === undefined) checkPairedTimes(layout, positions);
  const columns = positions.map((at) => new NumberColumn(names[at]));
  const graded = positions.flatMap((position, index) => {
    const at = gradesAt.get(position);
    return at === undefined ? [] : [{ at, column: columns[index], quality: new QualityColumn(names[at]) }];
  });

  const mostRows = Math.min(MOST_ROWS, Math.floor(MOST_VALUES / columns.length));
  const { times, isDated } = await scanReadings(sheet, layout, options, notes, (row, cells, line) => {
    if (row >= mostRows) {
      throw new FileProblem(
        `${mostRows} rows is the limit for ${columns.length} column(s). Choose fewer --columns, or split the file.`,
        line,
      );
    }
    for (let index = 0; index < columns.length; index++) columns[index].add(row, cells[positions[index]], line);
    for (const { at, quality } of graded) quality.add(row, cells[at]);
    return 0;
  });

  const flags = columns.slice(inputsAt.length);
  const inputs = columns
    .slice(0, inputsAt.length)
    .filter((column) => selection.columns || column.holdsReadings(selection));
  const kept = [...inputs, ...flags];
  if (!selection.columns) {
    const used = new Set(kept.map((column) => column.name));
    const timesAt = Object.values(layout.time ?? {});
    const unused = names.filter((name, at) => !used.has(name) && !timesAt.includes(at));
    const listed = unused.slice(0, 12).map(quoted).join(', ') + (unused.length > 12 ? ', ...' : '');
    if (!inputs.some((column) => column.isNumeric))
      throw new FileProblem(`no column holds plain numbers${listed && ` (looked at ${listed})`}.`);
    if (unused.length > 0) notes.push(`Columns without readings are left out: ${listed}.`);
  }

  const fileMarks = new Set([...layout.marks, ...kept.flatMap((column) => [...column.marks])]);
  const missing = options.missing ?? (isPicketExport(layout) ? [] : USUAL_SENTINELS);
  const values = kept.map((column, index) =>
    column.finish(
      times.length,
      { decimal: options.decimal, fileMarks, missing, isFlag: index >= inputs.length },
      notes,
    ),
  );
  for (const { column, quality } of graded.filter(({ column }) => kept.includes(column))) {
    const readings = values[kept.indexOf(column)];
    for (const [row, isBad] of quality.finish(times.length, options.good, notes).entries()) {
      if (isBad) readings[row] = Number.NaN;
    }
  }
  const ordered = putInTimeOrder({ times, values }, notes);
  return {
    table: {
      columns: inputs.map(({ name }) => name),
      times: ordered.times,
      values: ordered.values.slice(0, inputs.length),
    },
    flags: ordered.values.slice(inputs.length),
    notes,
    isDated,
  };
}
