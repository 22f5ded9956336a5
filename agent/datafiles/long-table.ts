import { findColumn, nameColumns } from './column-names.ts';
import type { Layout } from './layout.ts';
import { MOST_COLUMNS, MOST_ROWS, MOST_VALUES } from './limits.ts';
import { areStates, type LongLayout } from './long-layout.ts';
import { NumberColumn } from './number-column.ts';
import { NumberList } from './number-list.ts';
import type { ReadOptions, Selection } from './options.ts';
import { QualityColumn } from './quality-column.ts';
import { scanReadings } from './reading-rows.ts';
import { FileProblem, quoted, type Sheet, tidy } from './sheet.ts';
import { putInTimeOrder, type TimedColumns } from './time-order.ts';
import { type Reading, USUAL_SENTINELS } from './wide-table.ts';

interface Tag {
  readonly index: number;
  readonly name: string;
  readonly owners: readonly string[];
  readonly column: NumberColumn;
  /** The table's row for each of the tag's values. */
  readonly rows: NumberList;
  length: number;
  unit: string;
}

/** A long table's rows, sorted into their tags. */
export interface GatheredTags {
  readonly names: readonly string[];
  /** Hands the values over, so it works once. */
  take(selection: Selection): Reading;
}

/** Reads a table that has one row for each reading. Only its end shows its tags, or that it is wide after all. */
export async function gatherTags(
  sheet: Sheet,
  layout: Layout,
  long: LongLayout,
  options: ReadOptions,
): Promise<GatheredTags | undefined> {
  const { tagAt, valuesAt, ownersAt, qualityAt, unitAt } = long;
  const source = `${quoted(layout.names[tagAt])}, with its values from ${quoted(layout.names[valuesAt[0]])}`;
  const notes = sheet.isPicketExport ? [] : [`There is a column for each ${source}; --tag none changes that.`];
  const usedAt = [tagAt, ...valuesAt, ...ownersAt, qualityAt, unitAt, ...Object.values(layout.time ?? {})];
  const others = layout.names.filter((_, at) => !usedAt.includes(at)).map(quoted);
  if (others.length > 0) notes.push(`Other columns are left out: ${others.slice(0, 12).join(', ')}.`);
  const byKey = new Map<string, Tag>();
  const quality = qualityAt === undefined ? undefined : new QualityColumn(layout.names[qualityAt]);
  const cellAt = (cells: readonly string[], at: number | undefined): string =>
    at === undefined ? '' : tidy(cells[at]);

  let untaggedLine = 0;
  const { times, isDated, series } = await scanReadings(sheet, layout, options, notes, (row, cells, line) => {
    if (row >= MOST_ROWS) throw new FileProblem(`${MOST_ROWS} rows is the limit. Split the file.`, line);
    const name = tidy(cells[tagAt]);
    const value = cellAt(
      cells,
      valuesAt.find((at) => !/^(?:null)?$/i.test(tidy(cells[at]))),
    );
    if (name === '' && /\d/.test(value)) untaggedLine ||= line;
    let key = name;
    for (const at of ownersAt) key += `\n${tidy(cells[at])}`;
    let tag = byKey.get(key);
    if (!tag) {
      if (byKey.size === MOST_COLUMNS) throw new FileProblem(`there are more than ${MOST_COLUMNS} tags.`, line);
      const owners = ownersAt.map((at) => tidy(cells[at]));
      const column = new NumberColumn(dotted([...owners, name]));
      tag = { index: byKey.size, name, owners, column, rows: new NumberList(), length: 0, unit: '' };
      byKey.set(key, tag);
    }
    checkUnit(tag, cellAt(cells, unitAt), line);
    if (value !== '') quality?.add(row, cellAt(cells, qualityAt), tag.index);
    tag.column.add(tag.length, value, line);
    tag.rows.set(tag.length++, row);
    return tag.index;
  });

  const tags = [...byKey.values()].filter(({ name }) => name !== '');
  const words = tags.map(({ name }) => name);
  if (areStates(long, words, times, series)) return undefined;
  if (untaggedLine) throw new FileProblem('this row has a value but no tag. Add the tag.', untaggedLine);
  const isBad = quality?.finish(times.length, options.good, notes);
  const names = nameColumns(ownedNames(tags, long.mainOwner), tags.length);
  const fileMarks = new Set(tags.flatMap(({ column }) => [...column.marks]));
  const missing = options.missing ?? (sheet.isPicketExport ? [] : USUAL_SENTINELS);
  const decimal = sheet.isPicketExport ? 'point' : options.decimal;

  function seriesOf({ column, rows, length }: Tag, isFlag: boolean): TimedColumns {
    const values = column.finish(length, { decimal, fileMarks, missing, isFlag }, notes);
    const tableRows = rows.take(length);
    for (let at = 0; at < length; at++) if (isBad?.[tableRows[at]]) values[at] = Number.NaN;
    const findings: string[] = [];
    const series = putInTimeOrder({ times: tableRows.map((row) => times[row]), values: [values] }, findings);
    notes.push(...findings.filter((finding) => !notes.includes(finding)));
    return series;
  }

  function take(selection: Selection): Reading {
    const flagsAt = (selection.flags ?? []).map((name) => findColumn(name, names));
    const isInput = (at: number): boolean => !flagsAt.includes(at) && tags[at].column.holdsReadings(selection);
    const inputsAt = selection.columns?.map((name) => findColumn(name, names)) ?? [...names.keys()].filter(isInput);
    const wanted = [...inputsAt, ...flagsAt];
    if (!selection.columns) {
      if (inputsAt.length === 0) throw new FileProblem('no tag holds plain numbers.');
      const unused = names.filter((_, at) => !wanted.includes(at)).map(quoted);
      if (unused.length > 0) notes.push(`Tags without readings are left out: ${unused.slice(0, 12).join(', ')}.`);
    }
    const series = new Map([...new Set(wanted)].map((at) => [at, seriesOf(tags[at], flagsAt.includes(at))]));
    const allTimes = times.toSorted().filter((time, row, sorted) => time !== sorted[row - 1]);
    if (allTimes.length * wanted.length > MOST_VALUES) {
      throw new FileProblem(`${wanted.length} tags at ${allTimes.length} times is too many. Choose fewer --columns.`);
    }
    const spread = (at: number): Float64Array => spreadOver(allTimes, series.get(at) as TimedColumns);
    const table = { columns: inputsAt.map((at) => names[at]), times: allTimes, values: inputsAt.map(spread) };
    return { table, flags: flagsAt.map(spread), notes, isDated };
  }

  return { names, take };
}

const dotted = (parts: readonly string[]): string => parts.filter((part) => part !== '').join('.');

/** Each tag's name, after its main owner if that varies, or after as many owners as it takes to tell the tags apart. */
function ownedNames(tags: readonly Tag[], mainOwner: number): string[] {
  const varying = [...(tags[0]?.owners.keys() ?? [])].filter((at) =>
    tags.some(({ owners }) => owners[at] !== tags[0].owners[at]),
  );
  for (let count = 0; ; count++) {
    const shown = count === 0 ? varying.filter((at) => at === mainOwner) : varying.slice(0, count);
    const names = tags.map(({ owners, name }) => dotted([...shown.map((at) => owners[at]), name]));
    if (count >= varying.length || new Set(names).size === names.length) return names;
  }
}

function checkUnit(tag: Tag, unit: string, line: number): void {
  tag.unit ||= unit;
  if (unit === '' || unit.toLowerCase() === tag.unit.toLowerCase()) return;
  throw new FileProblem(
    `${quoted(tag.name)} changes its unit from ${quoted(tag.unit)} to ${quoted(unit)}. Convert it, or split the file.`,
    line,
  );
}

/** A series' values at its own times, and NaN at the others. */
function spreadOver(allTimes: Float64Array, { times, values: [values] }: TimedColumns): Float64Array {
  let next = 0;
  return allTimes.map((time) => (time === times[next] ? values[next++] : Number.NaN));
}
