import { join } from 'node:path';
import { type AccuracySet, countTrue, ONE_SIGNAL_KINDS, percent, readRecords, timeOf } from './data-set.ts';
import type { WrittenFile } from './workbench.ts';

const TRAINING_ROWS = 768;
const ROWS_AN_HOUR = 4;
/** Each fault is injected at this many places, spread evenly over the test rows. */
const PLACES = 9;
const LATEST_MINUTES = 60;
const LEAST_SHARE = 0.8;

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
    'each injected fault alarms within an hour and for 80% of its length at every place, with at most 5% of untouched rows in alarm',
  headings: [...FAULTS.map(({ name }) => `${name}: places met; delay; share in alarm`), 'Untouched rows in alarm'],
  prepare(folder, workbench) {
    const records = readRecords(join(folder, 'hsy-blominmaki.csv'));
    const levels = records.map(({ L1 }) => Number(L1));
    const write = (values: readonly number[]): WrittenFile =>
      workbench.write(
        ['L1'],
        values.map((level, row) => ({ time: timeOf(records[row]['Time stamp']), values: [level] })),
      );
    const training = write(levels.slice(0, TRAINING_ROWS));
    const whole = write(levels);

    return async (kind) => {
      const model = await workbench.train(kind, training);
      const untouched = await workbench.detect(model, whole);
      const replay = async (fault: Fault, start: number): Promise<Outcome> => {
        const alarms = (await workbench.detect(model, write(inject(levels, fault, start)))).slice(start);
        const share = countTrue(alarms) / alarms.length;
        return { minutes: share > 0 ? (60 * alarms.indexOf(true)) / ROWS_AN_HOUR : Infinity, share };
      };
      const outcomes = await Promise.all(
        FAULTS.map((fault) => Promise.all(placesFor(fault, untouched).map((start) => replay(fault, start)))),
      );
      const falseShare = countTrue(untouched.slice(TRAINING_ROWS)) / (levels.length - TRAINING_ROWS);
      const isMet = outcomes.every((places) => places.length > 0 && places.every(isInTime)) && falseShare <= 0.05;
      return [{ cells: [...outcomes.map(summarise), percent(falseShare)], isMet }];
    };
  },
};

interface Outcome {
  readonly minutes: number;
  readonly share: number;
}

function isInTime({ minutes, share }: Outcome): boolean {
  return minutes <= LATEST_MINUTES && share >= LEAST_SHARE;
}

/** The median, then the worst in brackets. */
function summarise(outcomes: readonly Outcome[]): string {
  if (outcomes.length === 0) return 'always in alarm';
  const delays = outcomes.map(({ minutes }) => minutes).sort((a, b) => a - b);
  const shares = outcomes.map(({ share }) => share).sort((a, b) => b - a);
  const [middle, last] = [outcomes.length >> 1, outcomes.length - 1];
  const delay = (at: number): string => (Number.isFinite(delays[at]) ? `${delays[at]} min` : 'never');
  const met = `${countTrue(outcomes.map(isInTime))} of ${outcomes.length}`;
  return `${met}; ${delay(middle)} (${delay(last)}); ${percent(shares[middle])} (${percent(shares[last])})`;
}

/** An alarm that stands anyway, at the start or in the first hour, would pass for a quick catch. */
function placesFor({ hours }: Fault, untouched: readonly boolean[]): number[] {
  const fits = (row: number): boolean => row >= TRAINING_ROWS && row + hours * ROWS_AN_HOUR <= untouched.length;
  const isQuiet = (row: number): boolean => !untouched.slice(row - 1, row + ROWS_AN_HOUR + 1).includes(true);
  const rows = [...untouched.keys()].filter((row) => fits(row) && isQuiet(row));
  const count = Math.min(PLACES, rows.length);
  return Array.from({ length: count }, (_, place) => rows[Math.floor(((place + 0.5) * rows.length) / count)]);
}

/** The levels up to the fault's end. */
function inject(levels: readonly number[], fault: Fault, start: number): number[] {
  const length = fault.hours * ROWS_AN_HOUR;
  return levels
    .slice(0, start + length)
    .map((real, row) => (row < start ? real : fault.level(real, levels[start], (row - start + 1) / length)));
}
