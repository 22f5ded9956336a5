import { DAY, MINUTE } from '../../../foundation/duration.ts';
import { seededRandom } from '../../../foundation/random.ts';
import { type AccuracySet, countTrue, percent } from './data-set.ts';
import { episodesOf } from './episodes.ts';
import { HEALTHY_SIGNALS } from './healthy-signals.ts';

const START = Date.UTC(2025, 3, 1);
const INTERVAL = 15 * MINUTE;
const TRAINING_ROWS = (28 * DAY) / INTERVAL;
const TEST_DAYS = 730;
const RATES = [1, 4];

export const healthyYears: AccuracySet = {
  name: 'healthy-years',
  isSimulated: true,
  kinds: ['auto'],
  target: 'at most twice the false alarms asked for',
  headings: ['Simulated signal', 'Asked for, a month', 'Raised, a month', 'Rows in alarm'],
  prepare(_, workbench) {
    const assets = HEALTHY_SIGNALS.map(({ name, columns, start }, seed) => {
      const next = start(seededRandom(seed + 1));
      const rows = Array.from({ length: TRAINING_ROWS + (TEST_DAYS * DAY) / INTERVAL }, (_, row) => ({
        time: START + row * INTERVAL,
        values: next((row * INTERVAL) / DAY).map((value) => value.toFixed(4)),
      }));
      return {
        name,
        training: workbench.write(columns, rows.slice(0, TRAINING_ROWS)),
        whole: workbench.write(columns, rows),
      };
    });

    return (kind) =>
      Promise.all(
        assets.flatMap(({ name, training, whole }) =>
          RATES.map(async (rate) => {
            const model = await workbench.train(kind, training, [`falseAlarmsPerMonth=${rate}`]);
            const alarms = (await workbench.detect(model, whole)).slice(TRAINING_ROWS);
            const monthly = episodesOf(alarms).length / (TEST_DAYS / 30);
            const cells = [name, String(rate), monthly.toFixed(2), percent(countTrue(alarms) / alarms.length)];
            return { cells, isMet: monthly <= 2 * rate };
          }),
        ),
      );
  },
};
