// The commands that read a user's files.
import { existsSync } from 'node:fs';
import { KIND_NAMES } from '../../../models/detectors/kinds.ts';
import { count, jsonFile, longFile, made, plantFile, registerList, turbineFile, wellFile } from './data-files.ts';
import type { Case } from './growth.ts';
import type { Meter } from './meter.ts';

/** A month at 5 min. */
const MONTH = 8640;
const COLUMNS = 3;
/** Their inputs are fixed, so they cannot grow by columns. */
const FIXED_INPUTS = ['icing'];
/** These relate their inputs to each other, so they are also tried at a tenth of their limit, and near it. */
const WIDE = { auto: 25, 'moving-pca': 25, 'neural-network': 25, 'precritical-cuts': 6 };
const RULES = ['limit', 'state', 'wet-well'];

const rulesConfig = (): string =>
  made('rules.yaml', () => [
    'gateway: { id: bench }',
    'buses: { plc: { type: modbus-tcp, host: 127.0.0.1 } }',
    'devices:',
    '  plant:',
    '    { bus: plc, every: 10s, points: { s0: { table: holding, address: 0 }, running: { table: coil, address: 0 } } }',
    'monitors:',
    '  limit: { kind: limit, inputs: [plant.s0], above: 1.9 }',
    '  state: { kind: state, inputs: [plant.running], is: true }',
    '  wet-well: { kind: wet-well, level: plant.s0, pumps: [plant.running], diameter: 3, overflow: 4.5 }',
  ]);

export function fileCases(meter: Meter): Case[] {
  const command = (name: string, grows: string, usual: number, line: (size: number) => string | Promise<string>) => ({
    name,
    grows,
    usual,
    run: async (size: number) => meter.command(await line(size)),
  });
  const data = (kind: string, rows: number, columns: number, seed = 1): string =>
    kind === 'icing' ? turbineFile(rows, seed) : plantFile(rows, columns, seed);
  const modelName = (kind: string, rows: number, columns: number): string => `${kind}-${rows}x${columns}.model`;
  // This kind learns from several runs, each with a fault of its own.
  const history = (kind: string, rows: number, columns: number): string =>
    kind === 'precritical-cuts'
      ? count(4, (run) => plantFile(rows / 4, columns, run + 3)).join(' ')
      : data(kind, rows, columns);
  const train = (kind: string, rows: number, columns: number): string =>
    `train ${history(kind, rows, columns)} --kind ${kind} --label fault --out ${modelName(kind, rows, columns)}`;
  const model = async (kind: string, columns = COLUMNS): Promise<string> => {
    if (!existsSync(modelName(kind, MONTH, columns))) await meter.command(train(kind, MONTH, columns));
    return modelName(kind, MONTH, columns);
  };
  const detect = async (kind: string, rows: number, columns = COLUMNS): Promise<string> =>
    `detect ${data(kind, rows, columns, 2)} --model ${await model(kind, columns)}`;
  const evaluate = async (files: string): Promise<string> =>
    `evaluate ${files} --label fault --model ${await model('auto')}`;
  const weeks = (files: number): string => count(files, (file) => plantFile(2016, COLUMNS, file + 1)).join(' ');

  const kinds = KIND_NAMES.filter((name) => !RULES.includes(name));
  const byKind = kinds.flatMap((kind) => [
    command(`train ${kind}`, 'rows', MONTH, (rows) => train(kind, rows, COLUMNS)),
    command(`detect ${kind}`, 'rows', MONTH, (rows) => detect(kind, rows)),
    ...(FIXED_INPUTS.includes(kind)
      ? []
      : [
          command(`train ${kind}`, 'columns', COLUMNS, (columns) => train(kind, MONTH, columns)),
          command(`detect ${kind}`, 'columns', COLUMNS, (columns) => detect(kind, MONTH, columns)),
        ]),
  ]);
  const replay = (name: string, options: string): Case =>
    command(name, 'rows', 5 * MONTH, async (rows) => `${await detect('sensor-check', rows)} ${options}`);
  return [
    command('inspect', 'rows', 100_000, (rows) => `inspect ${plantFile(rows, COLUMNS)}`),
    command('inspect', 'columns', 30, (columns) => `inspect ${plantFile(MONTH, columns)}`),
    command('inspect, a row a reading', 'times', MONTH, (rows) => `inspect ${longFile(rows, 10)}`),
    command('inspect, a row a reading', 'tags', 30, (columns) => `inspect ${longFile(2016, columns)}`),
    command('inspect, JSON lines', 'rows', 5 * MONTH, (rows) => `inspect ${jsonFile(rows)}`),
    ...byKind,
    ...RULES.map((rule) =>
      command(
        `detect ${rule}`,
        'rows',
        5 * MONTH,
        (rows) => `detect ${wellFile(rows)} -c ${rulesConfig()} --monitor ${rule}`,
      ),
    ),
    command('train auto, a long history', 'rows', 100_000, (rows) => train('auto', rows, COLUMNS)),
    ...Object.entries(WIDE).flatMap(([kind, usual]) => [
      command(`train ${kind}, a wide file`, 'columns', usual, (columns) => train(kind, MONTH, columns)),
      command(`detect ${kind}, a wide file`, 'columns', usual, (columns) => detect(kind, MONTH, columns)),
    ]),
    command('train auto', 'files', 4, (files) => `train ${weeks(files)} --label fault --out files.model`),
    replay('detect --scores', '--scores scores.csv'),
    replay('detect --repair', '--scores scores.csv --repair'),
    replay('detect --report', '--report report.html'),
    command('evaluate', 'rows', MONTH, (rows) => evaluate(plantFile(rows, COLUMNS, 2))),
    command('evaluate', 'files', 4, (files) => evaluate(weeks(files))),
    command('evaluate --sweep', 'values', 4, async (values) => {
      const thresholds = count(values, (value) => 1 + value / 10);
      return `${await evaluate(plantFile(MONTH, COLUMNS, 2))} --sweep threshold=${thresholds}`;
    }),
    command('model show', 'columns', COLUMNS, async (columns) => `model show ${await model('discord', columns)}`),
    ...['euclidean', 'dtw'].map((distance) =>
      command(
        `discords, ${distance}`,
        'rows',
        MONTH,
        (rows) => `discords ${plantFile(rows, COLUMNS)} --distance ${distance}`,
      ),
    ),
    command('discords', 'columns', COLUMNS, (columns) => `discords ${plantFile(MONTH, columns)}`),
    command(
      'profile import',
      'registers',
      500,
      (rows) => `profile import ${registerList(rows)} --base 0 --table holding`,
    ),
  ];
}
