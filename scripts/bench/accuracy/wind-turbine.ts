import { join } from 'node:path';
import { DAY, MINUTE } from '../../../foundation/duration.ts';
import { type AccuracySet, countTrue, percent, readRecords } from './data-set.ts';
import { episodesOf } from './episodes.ts';

const TRAINING_ENDS = Date.UTC(2018, 6, 1);
const ROWS_PER_MONTH = (30 * DAY) / (10 * MINUTE);
/** The file has no temperature. `icing` is told that training was mild and the rest frost: its worst case. */
const MILD = 3.1;
const FROST = -0.1;

const VARIANTS: Record<string, Record<string, string[]>> = {
  icing: { 'default, frost assumed': [], 'Task 19 rule, `band=1`, frost assumed': ['band=1'] },
  'wavelet-autoencoder': { 'semi-supervised': [], 'plain LSTM': ['levels=0'] },
};

export const windTurbine: AccuracySet = {
  name: 'wind-turbine',
  kinds: ['icing', 'wavelet-autoencoder'],
  target: 'at most 1 alarm a month; the file has no labels, so every alarm counts as false',
  headings: ['Variant', 'Alarms a month', 'Rows in alarm'],
  prepare(folder, workbench) {
    const rows = readRecords(join(folder, 'yalova-2018.csv')).map((record) => {
      const [day, month, year, hour, minute] = record['Date/Time'].split(/\D+/).map(Number);
      const time = Date.UTC(year, month - 1, day, hour, minute);
      return { time, values: [record['Wind Speed (m/s)'], record.ActivePower] };
    });
    const withAir = rows.map(({ time, values }) => ({
      time,
      values: [...values, time < TRAINING_ENDS ? MILD : FROST],
    }));
    const split = rows.findIndex(({ time }) => time >= TRAINING_ENDS);
    const halves = (columns: string[], all: typeof withAir) =>
      [all.slice(0, split), all.slice(split)].map((half) => workbench.write(columns, half));
    const measured = halves(['wind', 'power'], rows);
    const assumed = halves(['wind', 'power', 'temperature'], withAir);

    return (kind) => {
      const [training, rest] = kind === 'icing' ? assumed : measured;
      return Promise.all(
        Object.entries(VARIANTS[kind] ?? { default: [] }).map(async ([title, settings]) => {
          const alarms = await workbench.detect(await workbench.train(kind, training, settings), rest);
          const perMonth = episodesOf(alarms).length / (alarms.length / ROWS_PER_MONTH);
          const cells = [title, perMonth.toFixed(2), percent(countTrue(alarms) / alarms.length)];
          return { cells, isMet: perMonth <= 1 };
        }),
      );
    };
  },
};
