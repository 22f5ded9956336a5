import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type AccuracySet, countTrue, MANY_SIGNAL_KINDS, percent, readRecords, timeOf } from './data-set.ts';

const TRAINING_ROWS = 400;
/** The fault-free run is judged in stretches about as long as a labelled run, each after its own training rows. */
const STRETCH_ROWS = 700;
const NOT_SIGNALS = ['datetime', 'anomaly', 'changepoint'];

export const skab: AccuracySet = {
  name: 'skab',
  kinds: MANY_SIGNAL_KINDS,
  target: 'F1 of 0.80 or more, with at most 6.7% of healthy rows in alarm',
  headings: ['F1', 'Healthy rows in alarm', 'Faulty rows in alarm', 'Fault-free run in alarm'],
  prepare(folder, workbench) {
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.csv'))
      .map((name) => readRecords(join(folder, name), ';'));
    const runOf = (records: (typeof files)[number]) => {
      const columns = Object.keys(records[0]).filter((name) => !NOT_SIGNALS.includes(name));
      const rows = records.map((record) => ({
        time: timeOf(record.datetime),
        values: columns.map((name) => record[name]),
      }));
      return {
        training: workbench.write(columns, rows.slice(0, TRAINING_ROWS)),
        whole: workbench.write(columns, rows),
        faulty: records.map(({ anomaly }) => Number(anomaly) !== 0),
      };
    };
    const runs = files.filter((records) => 'anomaly' in records[0]).map(runOf);
    const faultFree = files.find((records) => !('anomaly' in records[0])) ?? [];
    const stretches = Array.from({ length: (faultFree.length - TRAINING_ROWS) / STRETCH_ROWS }, (_, at) =>
      runOf(faultFree.slice(at * STRETCH_ROWS, (at + 1) * STRETCH_ROWS + TRAINING_ROWS)),
    );
    const faulty = runs.flatMap((run) => run.faulty.slice(TRAINING_ROWS));

    return async (kind) => {
      const alarmsIn = async (some: typeof runs): Promise<boolean[]> => {
        const replays = some.map(async ({ training, whole }) =>
          workbench.detect(await workbench.train(kind, training), whole),
        );
        return (await Promise.all(replays)).flatMap((replay) => replay.slice(TRAINING_ROWS));
      };
      const alarms = await alarmsIn(runs);
      const ofFaultFree = await alarmsIn(stretches);
      const faultFreeShare = stretches.length > 0 ? percent(countTrue(ofFaultFree) / ofFaultFree.length) : '-';
      const faults = countTrue(faulty);
      const hits = countTrue(alarms.filter((_, row) => faulty[row]));
      const f1 = (2 * hits) / (countTrue(alarms) + faults);
      const falseShare = (countTrue(alarms) - hits) / (faulty.length - faults);
      return [
        {
          cells: [f1.toFixed(3), percent(falseShare), percent(hits / faults), faultFreeShare],
          isMet: f1 >= 0.8 && falseShare <= 0.067,
        },
      ];
    };
  },
};
