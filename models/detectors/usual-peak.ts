import { z } from 'zod';
import { quantile, sortedFinite } from '../statistics.ts';

const BLOCKS = 32;
const SHORTEST_BLOCK = 16;
const ROUTINE_BLOCKS = 6;
const ROUTINE_RATIO = 2;
/** One in this many blocks with an alarm is learnt: a spell of faults moves nothing, yet a new normal gets in at last. */
const ALARMED_BLOCK_STRIDE = 8;

/**
 * How high a quantity usually gets: a quantile of its maxima over the latest blocks of rows. It follows the seasons,
 * and a few faults do not move it.
 */
export const usualPeakSchema = z.strictObject({
  level: z.number().nonnegative(),
  share: z.number().min(0).max(1),
  blockRows: z.int().positive(),
  maxima: z.array(z.number().nonnegative()).max(BLOCKS),
  openMaximum: z.number().nonnegative(),
  openRows: z.int().nonnegative(),
  openAlarmed: z.boolean(),
  alarmedBlocks: z.int().nonnegative(),
});

export type UsualPeak = z.infer<typeof usualPeakSchema>;

/** It remembers about `rows` rows, and its level is reached or passed in `1 - share` of their blocks. */
export function newUsualPeak(rows: number, share: number): UsualPeak {
  const blockRows = Math.max(SHORTEST_BLOCK, Math.floor(rows / BLOCKS));
  return { level: 0, share, blockRows, maxima: [], openMaximum: 0, openRows: 0, openAlarmed: false, alarmedBlocks: 0 };
}

/**
 * For the end of training. What towered over the usual in six blocks or more is routine, such as a pump's starts,
 * rather than a few faults: from now on the level takes it in.
 */
export function admitRoutine(peak: UsualPeak): void {
  const sorted = sortedFinite(peak.maxima);
  const routine = sorted[sorted.length - ROUTINE_BLOCKS];
  if (!(routine > ROUTINE_RATIO * peak.level)) return;
  peak.share = 1 - (ROUTINE_BLOCKS - 2) / sorted.length;
  peak.level = quantile(sorted, peak.share);
}

export function observe(peak: UsualPeak, value: number, alarmed = false): void {
  peak.openAlarmed ||= alarmed;
  if (value > peak.openMaximum) peak.openMaximum = Math.min(value, Number.MAX_VALUE);
  if (++peak.openRows < peak.blockRows) return;
  if (!peak.openAlarmed || ++peak.alarmedBlocks % ALARMED_BLOCK_STRIDE === 0) {
    if (peak.maxima.push(peak.openMaximum) > BLOCKS) peak.maxima.shift();
    peak.level = quantile(sortedFinite(peak.maxima), peak.share);
  }
  peak.openAlarmed = false;
  peak.openMaximum = 0;
  peak.openRows = 0;
}
