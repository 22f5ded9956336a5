import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HOUR } from '../../../foundation/duration.ts';
import { type AccuracySet, countTrue, percent } from './data-set.ts';
import type { TimedRow } from './workbench.ts';

const PRECRITICAL_CYCLES = 30;
/** The files have no times, so their cycles are put an hour apart. */
const START = Date.UTC(2008, 0, 1);
/** A line holds the engine, the cycle, three operating settings, then the sensors. */
const FIRST_SENSOR = 5;
const SENSORS = Array.from({ length: 21 }, (_, sensor) => `s${sensor + 1}`);

function readLines(path: string): number[][] {
  const lines = readFileSync(path, 'utf8').trim().split('\n');
  return lines.map((line) => line.trim().split(/\s+/).map(Number));
}

function readEngines(path: string): TimedRow[][] {
  const engines = Map.groupBy(readLines(path), ([engine]) => engine);
  return [...engines.values()].map((lines) =>
    lines.map((line) => ({ time: START + line[1] * HOUR, values: line.slice(FIRST_SENSOR) })),
  );
}

function labelsOf(rows: readonly TimedRow[], cyclesLeft: number): boolean[] {
  return rows.map((_, row) => rows.length - row + cyclesLeft <= PRECRITICAL_CYCLES);
}

export const cmapss: AccuracySet = {
  name: 'cmapss',
  kinds: ['precritical-cuts'],
  target: '99% sensitivity and 93.15% specificity on the test engines',
  headings: ['Pre-critical cycles in alarm', 'Other cycles not in alarm'],
  prepare(folder, workbench) {
    const training = readEngines(join(folder, 'train_FD001.txt')).map((rows) => {
      const labels = labelsOf(rows, 0);
      const labelled = rows.map(({ time, values }, row) => ({ time, values: [...values, Number(labels[row])] }));
      return workbench.write([...SENSORS, 'precritical'], labelled).path;
    });
    const engines = readEngines(join(folder, 'test_FD001.txt'));
    const cyclesLeft = readLines(join(folder, 'RUL_FD001.txt')).flat();
    const files = engines.map((rows) => workbench.write(SENSORS, rows));
    const isPrecritical = engines.flatMap((rows, engine) => labelsOf(rows, cyclesLeft[engine]));

    return async (kind) => {
      const model = join(dirname(training[0]), `cmapss-${kind}.model`);
      await workbench.output(['train', ...training, '--kind', kind, '--label', 'precritical', '--out', model]);
      const alarms = (await Promise.all(files.map((file) => workbench.detect(model, file)))).flat();
      const caught = alarms.filter((_, row) => isPrecritical[row]);
      const quiet = alarms.filter((_, row) => !isPrecritical[row]).map((alarm) => !alarm);
      const shareOf = (part: boolean[]): number => countTrue(part) / part.length;
      const cells = [caught, quiet].map((part) => `${countTrue(part)} of ${part.length} (${percent(shareOf(part))})`);
      return [{ cells, isMet: shareOf(caught) >= 0.99 && shareOf(quiet) >= 0.9315 }];
    };
  },
};
