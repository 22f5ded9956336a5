import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DAY, MINUTE } from '../../../foundation/duration.ts';
import { type AccuracySet, countTrue, ONE_SIGNAL_KINDS, percent, readRecords, timeOf } from './data-set.ts';
import { anyWithin, type Episode, episodesOf } from './episodes.ts';
import type { Workbench, WrittenFile } from './workbench.ts';

const TRAINING_ROWS = 2016;
/** In rows: how near runs merge, how late an alarm may come, and how far a disturbance excuses one. */
const REACH = 8;
const ROWS_A_MONTH = (30 * DAY) / (15 * MINUTE);
const NO_READING = -9999;
const ENDS: Readonly<Record<string, string>> = { 'FranklinBasin2020.csv': '2020-04-01' };

interface Site {
  readonly training: WrittenFile;
  readonly whole: WrittenFile;
  readonly firstTestRow: number;
  /** These two count rows from the first test row. */
  readonly faults: readonly Episode[];
  readonly excused: readonly boolean[];
}

export const loganRiver: AccuracySet = {
  name: 'logan-river',
  kinds: ONE_SIGNAL_KINDS,
  target: '49 of 54 faults caught, with at most 0.5 false alarms a month and 1% of healthy rows in alarm',
  headings: ['Faults caught', 'False alarms a month', 'Healthy rows in alarm'],
  prepare(folder, workbench) {
    const sites = readdirSync(folder)
      .filter((name) => name.endsWith('.csv'))
      .map((name) => prepareSite(folder, name, workbench));
    const faults = sites.flatMap((site) => site.faults).length;
    const healthy = sites.flatMap((site) => site.excused.map((isExcused) => !isExcused));

    return async (kind) => {
      const replays = await Promise.all(
        sites.map(async (site) => {
          const model = await workbench.train(kind, site.training);
          return { ...site, alarms: (await workbench.detect(model, site.whole)).slice(site.firstTestRow) };
        }),
      );
      const caught = replays.flatMap(({ faults, alarms }) =>
        faults.filter(({ first, last }) => anyWithin(alarms, first, last + REACH)),
      ).length;
      const falseAlarms = replays.flatMap(({ alarms, excused }) =>
        episodesOf(alarms, REACH).filter(({ first, last }) => !anyWithin(excused, first, last)),
      ).length;
      const monthly = falseAlarms / (healthy.length / ROWS_A_MONTH);
      const onHealthyRows = replays.flatMap(({ alarms }) => alarms).filter((_, row) => healthy[row]);
      const share = countTrue(onHealthyRows) / onHealthyRows.length;
      const cells = [`${caught} of ${faults}`, monthly.toFixed(2), percent(share)];
      return [{ cells, isMet: caught / faults >= 49 / 54 && monthly <= 0.5 && share <= 0.01 }];
    };
  },
};

function prepareSite(folder: string, name: string, workbench: Workbench): Site {
  const records = readRecords(join(folder, name)).filter(({ datetime }) => !ENDS[name] || datetime < ENDS[name]);
  const rows = records.map(({ datetime, stage }) => ({ time: timeOf(datetime), values: [stage] }));
  const labelled = records.map(({ stage_qual }) => !['', 'NULL'].includes(stage_qual.trim()));
  const absent = records.map(({ stage }) => Number(stage) === NO_READING);
  const corrections = records.map(({ stage, stage_cor }) => Number(stage) - Number(stage_cor));
  const disturbed = corrections.map(
    (correction, row) => labelled[row] || absent[row] || Math.abs(correction - corrections[row - 1]) > 1,
  );
  const trainingRows = [...rows.keys()].filter((row) => !labelled[row] && !absent[row]).slice(0, TRAINING_ROWS);
  const firstTestRow = trainingRows[trainingRows.length - 1] + 1;
  return {
    training: workbench.write(
      ['stage'],
      trainingRows.map((row) => rows[row]),
    ),
    whole: workbench.write(['stage'], rows),
    firstTestRow,
    faults: episodesOf(labelled.slice(firstTestRow), REACH),
    excused: rows.map((_, row) => anyWithin(disturbed, row - REACH, row + REACH)).slice(firstTestRow),
  };
}
