import type { Milliseconds } from '../../foundation/duration.ts';

/** The arrays have an entry for each row. */
export interface LabelledRun {
  readonly times: Float64Array;
  /** Non-zero where the row is known to be abnormal. An unbroken stretch of such rows is one fault. */
  readonly abnormal: Uint8Array;
  readonly inAlarm: Uint8Array;
}

export interface TallyRules {
  /** How far outside a fault an alarm still belongs to it. It never changes a count of rows. */
  readonly grace: Milliseconds;
  /** The usual time between rows. A gap in the record counts as a few of these, not as healthy time. */
  readonly interval: Milliseconds;
}

/** Counts that add up across runs. */
export interface Tally {
  readonly faults: number;
  /** For each fault that was caught, the time from its start until an alarm stood. */
  readonly delays: readonly Milliseconds[];
  readonly alarms: number;
  readonly falseAlarms: number;
  readonly healthyTime: Milliseconds;
  /** These four count rows, each by itself. */
  readonly truePositives: number;
  readonly falsePositives: number;
  readonly falseNegatives: number;
  readonly trueNegatives: number;
}

interface Stretch {
  readonly from: number;
  readonly to: number;
}

const LONGEST_PAUSE_INTERVALS = 5;

function stretchesOf(times: Float64Array, flags: Uint8Array): Stretch[] {
  const stretches: Stretch[] = [];
  let from = 0;
  for (let row = 0; row < times.length; row++) {
    if (flags[row] && !flags[row - 1]) from = times[row];
    if (flags[row] && !flags[row + 1]) stretches.push({ from, to: times[row] });
  }
  return stretches;
}

function delaysOf(faults: readonly Stretch[], alarms: readonly Stretch[], grace: Milliseconds): Milliseconds[] {
  let next = 0;
  return faults.flatMap((fault) => {
    while (next < alarms.length && alarms[next].to < fault.from) next++;
    const isCaught = next < alarms.length && alarms[next].from <= fault.to + grace;
    return isCaught ? [Math.max(0, alarms[next].from - fault.from)] : [];
  });
}

/** An alarm is judged by when it was raised: standing until a fault comes along does not excuse it. */
function countFalse(faults: readonly Stretch[], alarms: readonly Stretch[], grace: Milliseconds): number {
  let next = 0;
  return alarms.filter(({ from: raised }) => {
    while (next < faults.length && faults[next].to + grace < raised) next++;
    return next === faults.length || raised < faults[next].from - grace;
  }).length;
}

export function tally({ times, abnormal, inAlarm }: LabelledRun, { grace, interval }: TallyRules): Tally {
  const rows = { truePositives: 0, falsePositives: 0, falseNegatives: 0, trueNegatives: 0 };
  let healthyTime = 0;
  for (let row = 0; row < times.length; row++) {
    if (abnormal[row]) {
      rows[inAlarm[row] ? 'truePositives' : 'falseNegatives']++;
      continue;
    }
    rows[inAlarm[row] ? 'falsePositives' : 'trueNegatives']++;
    healthyTime += row === 0 ? interval : Math.min(times[row] - times[row - 1], LONGEST_PAUSE_INTERVALS * interval);
  }
  const faults = stretchesOf(times, abnormal);
  const alarms = stretchesOf(times, inAlarm);
  return {
    faults: faults.length,
    delays: delaysOf(faults, alarms, grace),
    alarms: alarms.length,
    falseAlarms: countFalse(faults, alarms, grace),
    healthyTime,
    ...rows,
  };
}

/** Adds the counts, so that a short run weighs less than a long one. */
export function pool(tallies: readonly Tally[]): Tally {
  const total = (key: Exclude<keyof Tally, 'delays'>): number => tallies.reduce((sum, one) => sum + one[key], 0);
  return {
    faults: total('faults'),
    delays: tallies.flatMap(({ delays }) => delays),
    alarms: total('alarms'),
    falseAlarms: total('falseAlarms'),
    healthyTime: total('healthyTime'),
    truePositives: total('truePositives'),
    falsePositives: total('falsePositives'),
    falseNegatives: total('falseNegatives'),
    trueNegatives: total('trueNegatives'),
  };
}
