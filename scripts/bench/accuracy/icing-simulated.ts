import { type WindQuantity, windHistory } from '../../../drivers/simulator/wind-turbine/history.ts';
import { WindTurbine } from '../../../drivers/simulator/wind-turbine/plant.ts';
import { STEP } from '../../../drivers/simulator/wind-turbine/weather.ts';
import { DAY } from '../../../foundation/duration.ts';
import { type AccuracySet, countTrue, percent } from './data-set.ts';
import { anyWithin, episodesOf } from './episodes.ts';
import type { Workbench, WrittenFile } from './workbench.ts';

/** In kg on each blade: it costs a twelfth of the rotor's power. A row is iced whether or not the rotor turns. */
const ICED = 10;
const TRAINING_SEED = 100;
const TEST_SEEDS = [301, 302, 303];
const TRAINING_DAYS = 210;
const TEST_DAYS = 90;
/** An alarm this many rows from ice is not false. */
const REACH = 6;
/** All that the controller and the blade sensor report. */
const SIGNALS: readonly WindQuantity[] = [
  'wind',
  'power',
  'rotorSpeed',
  'pitch',
  'temperature',
  'vibration',
  'faulted',
  'curtailed',
  'frequency',
];

interface Variant {
  readonly title: string;
  readonly settings?: readonly string[];
  readonly isLabelled?: boolean;
}

const VARIANTS: Record<string, readonly Variant[]> = {
  icing: [{ title: 'default' }, { title: 'Task 19 rule, `band=1`', settings: ['band=1'] }],
  'wavelet-autoencoder': [
    { title: 'semi-supervised', settings: ['supervised=false'], isLabelled: true },
    { title: 'supervised', isLabelled: true },
    { title: 'plain LSTM, semi-supervised', settings: ['levels=0', 'supervised=false'], isLabelled: true },
  ],
};

function simulate(seed: number, start: number, days: number) {
  const history = windHistory(new WindTurbine(seed, start), start, days * DAY);
  const rows = [...history.times].map((time, row) => ({
    time,
    values: SIGNALS.map((name) => Number(history[name][row].toFixed(4))),
  }));
  return { rows, iced: [...history.iceMass].map((mass) => mass >= ICED) };
}

/** Returns the model's path. */
async function trainLabelled(
  workbench: Workbench,
  kind: string,
  { path }: WrittenFile,
  settings: readonly string[],
): Promise<string> {
  const model = `${path}.${kind}.${settings.join('.')}.model`;
  const sets = settings.flatMap((pair) => ['--set', pair]);
  await workbench.output(['train', path, '--kind', kind, '--label', 'iced', '--out', model, ...sets]);
  return model;
}

function resultOf(title: string, alarms: readonly boolean[], iced: readonly boolean[]) {
  const hits = countTrue(alarms.map((alarm, row) => alarm && iced[row]));
  const f1 = (2 * hits) / (countTrue(alarms) + countTrue(iced));
  const events = episodesOf(iced, REACH);
  const caught = events.filter(({ first, last }) => anyWithin(alarms, first, last));
  const unfounded = episodesOf(alarms).filter(({ first, last }) => !anyWithin(iced, first - REACH, last + REACH));
  const perMonth = unfounded.length / ((alarms.length * STEP) / (30 * DAY));
  const shares = [hits / Math.max(1, countTrue(alarms)), hits / countTrue(iced)].map(percent);
  return {
    cells: [title, f1.toFixed(3), ...shares, `${caught.length} of ${events.length}`, perMonth.toFixed(2)],
    isMet: f1 >= 0.9 && perMonth <= 1,
  };
}

export const icingSimulated: AccuracySet = {
  name: 'icing-simulated',
  isSimulated: true,
  kinds: Object.keys(VARIANTS),
  target: 'row-wise F1 of 0.9 with at most 1 false alarm a month, on simulated turbines that were not trained on',
  headings: ['Variant', 'F1', 'Precision', 'Recall', 'Icings caught', 'False alarms a month'],
  prepare(_folder, workbench) {
    const { rows, iced } = simulate(TRAINING_SEED, Date.UTC(2023, 7, 1), TRAINING_DAYS);
    const plain = workbench.write(SIGNALS, rows);
    const withLabels = rows.map(({ time, values }, row) => ({ time, values: [...values, Number(iced[row])] }));
    const labelled = workbench.write([...SIGNALS, 'iced'], withLabels);
    const winters = TEST_SEEDS.map((seed) => simulate(seed, Date.UTC(2024, 11, 1), TEST_DAYS));
    const files = winters.map((winter) => workbench.write(SIGNALS, winter.rows));
    const truth = winters.flatMap((winter) => winter.iced);

    return (kind) =>
      Promise.all(
        (VARIANTS[kind] ?? [{ title: 'default', isLabelled: true }]).map(
          async ({ title, settings = [], isLabelled }) => {
            const model = await (isLabelled
              ? trainLabelled(workbench, kind, labelled, settings)
              : workbench.train(kind, plain, settings));
            const alarms = await Promise.all(files.map((file) => workbench.detect(model, file)));
            return resultOf(title, alarms.flat(), truth);
          },
        ),
      );
  },
};
