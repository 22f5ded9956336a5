import { type FaultyStretch, repairOf } from '../../models/repair/repair.ts';
import type { ReplayedFile } from './replay-file.ts';

export interface RepairedColumn {
  readonly name: string;
  readonly values: Float64Array;
  readonly isEstimate: Uint8Array;
}

/** A fault of the process is a true reading, so only a sensor's faults are replaced. */
function faultsOf({ result, model }: ReplayedFile, input: number): FaultyStretch[] {
  return result.changes.flatMap(({ isRaised, time, fault, blame, faultyRows }, index) => {
    const end = result.changes[index + 1];
    const { name, origin } = end?.fault ?? fault ?? {};
    if (!isRaised || !name || origin !== 'sensor' || !blame.includes(input)) return [];
    return { from: time - faultyRows * model.interval, to: end?.time ?? Infinity, fault: name };
  });
}

export function repairedColumns(replayed: ReplayedFile): RepairedColumn[] {
  const { columns, times, values } = replayed.table;
  return columns.map((name, input) => {
    const { estimateAt } = repairOf(times, values[input], faultsOf(replayed, input));
    const estimates = times.map(estimateAt);
    const isEstimate = Uint8Array.from(estimates, (estimate) => Number(!Number.isNaN(estimate)));
    return { name, isEstimate, values: values[input].map((value, row) => (isEstimate[row] ? estimates[row] : value)) };
  });
}
