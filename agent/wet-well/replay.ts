import { formatDuration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import type { Table } from '../../models/table.ts';
import { pointsOf } from '../../models/wet-well/station.ts';
import { Well } from '../../models/wet-well/well.ts';
import { counted, printLines } from '../cli/output.ts';
import { readPoints } from '../config/points.ts';
import { ReleasedSource } from '../config/released-source.ts';
import { openDataFile } from '../datafiles/data-file.ts';
import { printable } from '../log.ts';
import { releasedFor } from '../updates/overview.ts';
import { columnsFor } from '../workbench/input-columns.ts';
import { checkOutput, writeWhole } from '../workbench/output-file.ts';
import { printNotes } from '../workbench/progress.ts';
import type { ReplayFileOptions } from '../workbench/replay-file.ts';
import type { SubjectOptions } from '../workbench/replay-subject.ts';
import { columnList, readOptionsOf } from '../workbench/typed-options.ts';
import { isWell, type WellConfig } from './section.ts';

type Options = ReplayFileOptions &
  SubjectOptions & { readonly scores?: string; readonly report?: string; readonly repair?: unknown };

const iso = (time: number): string => new Date(time).toISOString();

/** Yields the well and the time after each row that has a level, and adds its events to `lines`. */
function* replay({ name, station }: WellConfig, { times, values }: Table, lines: string[]): Generator<[Well, number]> {
  const standing = new Set<string>();
  let time = 0;
  const well = new Well(station, {
    stands: (condition) => standing.has(condition),
    raise(condition, message) {
      if (!standing.has(condition)) lines.push(`${iso(time)} raised  ${name}:${condition} ${message}`);
      standing.add(condition);
    },
    clear(condition, message) {
      if (standing.delete(condition)) lines.push(`${iso(time)} cleared ${name}:${condition} ${message}`);
    },
    record: (type, at, message) => lines.push(`${iso(at)} ${type} ${message}`),
    isInMaintenance: () => false,
  });
  for (let row = 0; row < times.length; row++) {
    time = times[row];
    for (let input = 0; input < values.length; input++) well.see(time, input, values[input][row]);
    if (!Number.isNaN(values[0][row])) yield [well, time];
  }
}

function* pointLines({ name, station }: WellConfig, steps: Iterable<[Well, number]>): Generator<string> {
  const headings = pointsOf(station.pumps).map((point) => `${name}.${point.name}`);
  let chunk = `time,${headings.join(',')}\n`;
  for (const [well, time] of steps) {
    chunk += `${iso(time)},${well.read(time).map((value) => (Number.isNaN(value) ? '' : value))}\n`;
    if (chunk.length < 2 ** 18) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

/** `picket detect` for a wet well. False if the options name something else. */
export async function detectInWell(path: string, options: Options): Promise<boolean> {
  const { monitor, scores, config: configPath = 'picket.yaml' } = options;
  if (monitor === undefined || options.model !== undefined) return false;
  const source = new ReleasedSource(configPath, releasedFor(configPath, () => {}) ?? { models: {} });
  if (!isWell(source, monitor)) return false;
  const config = source.finish(readPoints(source).wells.find(({ name }) => name === monitor));
  const unusable = (['report', 'repair', 'when'] as const).find((option) => options[option]);
  if (unusable) throw new InputError(`A wet-well monitor has no --${unusable}. Use --scores to write its points.`);
  if (scores !== undefined) checkOutput('--scores', scores, [path, configPath]);

  const file = await openDataFile(path, { ...readOptionsOf(options), assumedInterval: config.station.every });
  const notes: string[] = [];
  const { inputs } = config;
  const columns =
    options.columns === undefined
      ? columnsFor(inputs, { ...file, path }, notes)
      : columnList(options.columns, file.columns);
  if (columns.length !== inputs.length) {
    throw new InputError(
      `--columns names ${columns.length}, but the well takes ${inputs.length}: ${inputs.join(', ')}.`,
    );
  }
  const { table, notes: readNotes } = await file.read({ columns, flags: [] });
  printNotes([...notes, ...readNotes], path);
  const empty = table.columns.find((_, input) => table.values[input].every(Number.isNaN));
  if (empty) throw new InputError(`${path}: column "${empty}" has no readings, so the well cannot be judged.`);

  const lines: string[] = [];
  const steps = replay(config, table, lines);
  if (scores === undefined) while (!steps.next().done);
  else await writeWhole(scores, pointLines(config, steps));
  const alarms = counted(lines.filter((line) => line.split(' ')[1] === 'raised').length, 'alarm');
  const span = formatDuration(table.times[table.times.length - 1] - table.times[0]);
  await printLines([...lines.map(printable), `${alarms} in ${counted(table.times.length, 'row')} over ${span}.`]);
  return true;
}
