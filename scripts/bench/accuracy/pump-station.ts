import { join } from 'node:path';
import { type AccuracySet, countTrue, ONE_SIGNAL_KINDS, percent, readRecords, timeOf } from './data-set.ts';
import type { WrittenFile } from './workbench.ts';

const TRAINING_ROWS = 768;
const ROWS_AN_HOUR = 4;
/** Three days after training ends. */
const FAULT_START = TRAINING_ROWS + 72 * ROWS_AN_HOUR;

interface Fault {
  readonly name: string;
  readonly hours: number;
  /** `progress` reaches 1 in the fault's last row. */
  level(real: number, atStart: number, progress: number): number;
}

const FAULTS: readonly Fault[] = [
  { name: 'Zeros', hours: 48, level: () => 0 },
  { name: 'Rise', hours: 10, level: (real, _, progress) => real + 3 * progress },
  { name: 'Frozen', hours: 24, level: (_, atStart) => atStart },
];

export const pumpStation: AccuracySet = {
  name: 'pump-station',
  kinds: ONE_SIGNAL_KINDS,
  target:
    'each injected fault alarms within an hour and for 80% of its length, with at most 5% of untouched rows in alarm',
  headings: [...FAULTS.map(({ name }) => `${name}: delay, share in alarm`), 'Untouched rows in alarm'],
  prepare(folder, workbench) {
    const records = readRecords(join(folder, 'hsy-blominmaki.csv'));
    const levels = records.map(({ L1 }) => Number(L1));
    const write = (values: readonly number[]): WrittenFile =>
      workbench.write(
        ['L1'],
        values.map((level, row) => ({ time: timeOf(records[row]['Time stamp']), values: [level] })),
      );
    const training = write(levels.slice(0, TRAINING_ROWS));
    const files = [levels, ...FAULTS.map((fault) => inject(levels, fault))].map(write);

    return async (kind) => {
      const model = await workbench.train(kind, training);
      const [untouched, ...replays] = await Promise.all(files.map((file) => workbench.detect(model, file)));
      const outcomes = FAULTS.map(({ hours }, at) => {
        const alarms = replays[at].slice(FAULT_START, FAULT_START + hours * ROWS_AN_HOUR);
        const minutes = (60 * alarms.indexOf(true)) / ROWS_AN_HOUR;
        const share = countTrue(alarms) / alarms.length;
        return {
          text: share > 0 ? `${minutes} min, ${percent(share)}` : 'no alarm',
          isMet: share >= 0.8 && minutes <= 60,
        };
      });
      const falseShare = countTrue(untouched.slice(TRAINING_ROWS)) / (levels.length - TRAINING_ROWS);
      const cells = [...outcomes.map(({ text }) => text), percent(falseShare)];
      return [{ cells, isMet: outcomes.every(({ isMet }) => isMet) && falseShare <= 0.05 }];
    };
  },
};

function inject(levels: readonly number[], fault: Fault): number[] {
  return levels.map((real, row) => {
    const progress = (row - FAULT_START + 1) / (fault.hours * ROWS_AN_HOUR);
    return progress > 0 && progress <= 1 ? fault.level(real, levels[FAULT_START], progress) : real;
  });
}
