import type { RowValues } from '../detectors/detector.ts';
import type { InputNormal } from '../model.ts';
import { columnOf, countOf, QUARTILE_WIDTH, quantile } from '../statistics.ts';

const END_SHARE = 0.01;

/** What each input looked like in these rows. */
export function normalsOf(rows: readonly RowValues[], inputCount: number): InputNormal[] {
  return Array.from({ length: inputCount }, (_, input) => {
    const sorted = columnOf(rows, input).sort();
    // NaN sorts last.
    const seen = sorted.subarray(0, countOf(sorted, Number.isFinite));
    const at = (share: number): number => quantile(seen, share) || 0;
    const spread = (at(0.75) - at(0.25)) / QUARTILE_WIDTH;
    return { median: at(0.5), spread, low: at(END_SHARE), high: at(1 - END_SHARE) };
  });
}
