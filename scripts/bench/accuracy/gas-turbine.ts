import { globSync } from 'node:fs';
import { basename, join } from 'node:path';
import { HOUR } from '../../../foundation/duration.ts';
import { type AccuracySet, countTrue, percent, type Result, readRecords } from './data-set.ts';

/** The files have no times, so their rows are put an hour apart. */
const START = Date.UTC(2011, 0, 1);
const PERIOD = 200;
/** Each fault lies in the middle of its 200 rows. */
const FAULT_START = 100;
const FAULT_ROWS = 10;
const GRACE_ROWS = 10;
const YIELD_LEFT = 0.97;

interface Tally {
  readonly name: string;
  /** For each fault, whether it was caught; for each other row, whether it was in alarm. */
  readonly caught: boolean[];
  readonly others: boolean[];
}

function resultOf({ name, caught, others }: Tally): Result {
  const caughtShare = countTrue(caught) / caught.length;
  const falseShare = countTrue(others) / others.length;
  return {
    cells: [name, `${countTrue(caught)} of ${caught.length} (${percent(caughtShare)})`, percent(falseShare)],
    isMet: caughtShare >= 0.93 && falseShare <= 0.04,
  };
}

export const gasTurbine: AccuracySet = {
  name: 'gas-turbine',
  kinds: ['symbolic-hmm'],
  target: '93% of injected 3% losses of yield caught, with at most 4% of other rows in alarm',
  headings: ['Year', 'Losses caught', 'Other rows in alarm'],
  prepare(folder, workbench) {
    const years = globSync(join(folder, '*.csv'))
      .sort()
      .map((path) => {
        const records = readRecords(path);
        const columns = Object.keys(records[0]).filter((name) => name !== 'CO' && name !== 'NOX');
        const half = records.length >> 1;
        const starts: number[] = [];
        for (let row = half + FAULT_START; row + FAULT_ROWS <= records.length; row += PERIOD) starts.push(row);
        const follows = (row: number, rows: number): boolean => starts.some((at) => row >= at && row < at + rows);
        const rows = records.map((record, row) => ({
          time: START + row * HOUR,
          values: columns.map((name) =>
            name === 'TEY' && follows(row, FAULT_ROWS) ? YIELD_LEFT * Number(record[name]) : record[name],
          ),
        }));
        const training = workbench.write(columns, rows.slice(0, half));
        const whole = workbench.write(columns, rows);
        return async (kind: string): Promise<Tally> => {
          const alarms = await workbench.detect(await workbench.train(kind, training), whole);
          return {
            name: basename(path, '.csv'),
            caught: starts.map((at) => alarms.slice(at, at + FAULT_ROWS + GRACE_ROWS).includes(true)),
            others: alarms.filter((_, row) => row >= half && !follows(row, FAULT_ROWS + GRACE_ROWS)),
          };
        };
      });

    return async (kind) => {
      const tallies = await Promise.all(years.map((measure) => measure(kind)));
      const caught = tallies.flatMap((tally) => tally.caught);
      const others = tallies.flatMap((tally) => tally.others);
      return [...tallies, { name: 'all', caught, others }].map(resultOf);
    };
  },
};
