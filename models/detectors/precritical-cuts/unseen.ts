import type { Milliseconds } from '../../../foundation/duration.ts';
import { quantile, sortedFinite } from '../../statistics.ts';
import { CLEARS_AFTER, type Unseen } from './parameters.ts';

/** A run as judged by cuts that were fitted without it. */
export interface HeldOutRun {
  readonly fold: number;
  readonly abnormal: readonly boolean[];
  /** How far each row lies beyond all cuts, before any margin; -Infinity if the screen clears it. */
  readonly depths: readonly number[];
}

/** The margin that takes in this share of the dangerous rows. It is never 0, which would lose the nearest one. */
export function marginFor(runs: readonly HeldOutRun[], sensitivity: number): number {
  const depths = sortedFinite(runs.flatMap(({ depths, abnormal }) => depths.filter((_, row) => abnormal[row])));
  return Math.max(0, -quantile(depths, 1 - sensitivity) || 0) + 1e-6;
}

/** Alarms as the pipeline would raise them. No run has a say in the margin that it is judged with. */
export function measure(runs: readonly HeldOutRun[], sensitivity: number, interval: Milliseconds): Unseen {
  const margins = new Map<number, number>();
  for (const fold of new Set(runs.map((run) => run.fold))) {
    const others = runs.filter((run) => run.fold !== fold);
    margins.set(fold, marginFor(others, sensitivity));
  }
  const rows = { dangerous: 0, caught: 0, safe: 0, quiet: 0 };
  const warnings: Milliseconds[] = [];
  for (const { fold, depths, abnormal } of runs) {
    const margin = margins.get(fold) ?? 0;
    let calmRows = Infinity;
    let alarmRows = 0;
    depths.forEach((depth, row) => {
      calmRows = depth + margin > 0 ? 0 : calmRows + 1;
      const inAlarm = calmRows < CLEARS_AFTER;
      alarmRows = inAlarm ? alarmRows + 1 : 0;
      rows[abnormal[row] ? 'dangerous' : 'safe']++;
      if (inAlarm === abnormal[row]) rows[inAlarm ? 'caught' : 'quiet']++;
      if (abnormal[row] && !abnormal[row + 1]) warnings.push(inAlarm ? (alarmRows - 1) * interval : NaN);
    });
  }
  const given = sortedFinite(warnings);
  return {
    runs: runs.length,
    sensitivity: rows.caught / rows.dangerous,
    specificity: rows.quiet / rows.safe,
    faults: warnings.length,
    missedFaults: warnings.length - given.length,
    medianWarning: quantile(given, 0.5) || 0,
    shortestWarning: given[0] ?? 0,
  };
}
