import { join } from 'node:path';
import { type AccuracySet, countTrue, type Result, readRecords } from './data-set.ts';
import { episodesOf } from './episodes.ts';
import type { TimedRow, Workbench } from './workbench.ts';

const ICING_FROM = Date.UTC(2015, 10, 9, 21, 21);
const TRAINING_ROWS = 240;
const EXAMPLE_COLUMNS = ['Wind speed [m/s]', 'Ambient temperature [C]', 'output power [kW]'];

const VARIANTS: Record<string, Record<string, string[]>> = {
  icing: { default: [], 'Task 19 rule, `band=1`': ['band=1'] },
  'wavelet-autoencoder': { 'semi-supervised': [], 'plain LSTM': ['levels=0'] },
};

function numbersIn(text: string): number[] {
  return text.split(/\D+/).map(Number);
}

function competitionFile(path: string): { columns: string[]; rows: TimedRow[] } {
  const records = readRecords(path);
  const columns = Object.keys(records[0]).slice(1);
  const rows = records.map((record) => {
    const [year, month, day, hour, minute] = numbersIn(record.Time);
    return { time: Date.UTC(year, month - 1, day, hour, minute), values: columns.map((name) => record[name]) };
  });
  return { columns, rows };
}

function resultOf(title: string, file: string, alarms: readonly boolean[], iced: readonly boolean[]): Result {
  const [hit, other] = [true, false].map((side) => alarms.filter((_, row) => iced[row] === side));
  const counts = [hit, other].map((part) => (part.length > 0 ? `${countTrue(part)} of ${part.length}` : '-'));
  return { cells: [title, file, ...counts, String(episodesOf(alarms).length)], isMet: true };
}

/** The year that comes with Task 19's own program. Its ice detector is the label. */
function prepareExample(folder: string, workbench: Workbench) {
  const records = readRecords(join(folder, 'task19-example.csv'));
  const rows = records.map((record) => {
    const [day, month, year, hour, minute] = numbersIn(record.Timestamp);
    const flags = [record.Status !== 'OK' || record.State !== 'OK', record.IPS === 'ON'].map(Number);
    const values = [...EXAMPLE_COLUMNS.map((name) => record[name]), ...flags];
    return { time: Date.UTC(year, month - 1, day, hour, minute), values };
  });
  const file = workbench.write([...EXAMPLE_COLUMNS, 'status', 'heating'], rows);
  return { file, iced: records.map((record) => record['Ice detected'] === 'YES') };
}

export const bladeIcing: AccuracySet = {
  name: 'blade-icing',
  kinds: ['icing', 'wavelet-autoencoder', 'auto'],
  target: 'none; two real files of a few hours only show what each detector does',
  headings: ['Variant', 'File', 'Iced rows in alarm', 'Other rows in alarm', 'Alarms'],
  prepare(folder, workbench) {
    const example = prepareExample(folder, workbench);
    const cases = ['case1', 'normal'].map((name) => {
      const { columns, rows } = competitionFile(join(folder, `${name}.csv`));
      const iced = rows.slice(TRAINING_ROWS).map(({ time }) => name === 'case1' && time >= ICING_FROM);
      const training = workbench.write(columns, rows.slice(0, TRAINING_ROWS));
      return { name, iced, training, whole: workbench.write(columns, rows) };
    });

    return async (kind) => {
      const results: Result[] = [];
      for (const [title, settings] of Object.entries(VARIANTS[kind] ?? { default: [] })) {
        for (const { name, iced, training, whole } of cases) {
          try {
            const alarms = await workbench.detect(await workbench.train(kind, training, settings), whole);
            results.push(resultOf(title, name, alarms.slice(TRAINING_ROWS), iced));
          } catch (error) {
            if (!/m\/s/.test((error as Error).message)) throw error;
            results.push({ cells: [title, name, 'refused: not in physical units', '-', '-'], isMet: true });
          }
        }
        if (kind !== 'icing') continue;
        const alarms = await workbench.detect(await workbench.train(kind, example.file, settings), example.file);
        results.push(resultOf(title, 'task19-example', alarms, example.iced));
      }
      return results;
    };
  },
};
