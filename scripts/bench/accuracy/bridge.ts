import { join } from 'node:path';
import { HOUR } from '../../../foundation/duration.ts';
import { type AccuracySet, countTrue, MANY_SIGNAL_KINDS, readRecords } from './data-set.ts';

const TRAINING_ROWS = 144;
/** The file has no times, so its rows are put an hour apart. */
const START = Date.UTC(2008, 0, 1);

export const bridge: AccuracySet = {
  name: 'bridge',
  kinds: MANY_SIGNAL_KINDS,
  target: '23 of 24 damaged rows in alarm, and at most 1 of 48 healthy rows',
  headings: ['Damaged rows in alarm', 'Healthy rows in alarm'],
  prepare(folder, workbench) {
    const records = readRecords(join(folder, 'yonghe.csv'));
    const columns = Object.keys(records[0]).filter((name) => name !== 'damaged');
    const rows = records.map((record, row) => ({
      time: START + row * HOUR,
      values: columns.map((name) => record[name]),
    }));
    const training = workbench.write(columns, rows.slice(0, TRAINING_ROWS));
    const whole = workbench.write(columns, rows);
    const isDamaged = records.slice(TRAINING_ROWS).map(({ damaged }) => Number(damaged) !== 0);

    return async (kind) => {
      const alarms = (await workbench.detect(await workbench.train(kind, training), whole)).slice(TRAINING_ROWS);
      const damaged = alarms.filter((_, row) => isDamaged[row]);
      const healthy = alarms.filter((_, row) => !isDamaged[row]);
      const cells = [damaged, healthy].map((part) => `${countTrue(part)} of ${part.length}`);
      return [{ cells, isMet: countTrue(damaged) >= 23 && countTrue(healthy) <= 1 }];
    };
  },
};
