import { formatDuration, type Milliseconds, MONTH } from '../../foundation/duration.ts';
import { formatQuantity } from '../../foundation/quantity.ts';
import { finiteOf, mean, quantile, sortedFinite } from '../statistics.ts';

/** Neighbouring scores are alike, so only the largest of each block counts as an observation. */
const SHORTEST_BLOCK = 16;
const MOST_BLOCKS = 400;
const TAIL_SHARE = 0.3;
/** A tail is trusted for this many times the history that it was fitted to. */
const FURTHEST_EXTRAPOLATION = 10;
/** A block this many times above the bulk, and above the kind's least threshold, holds a fault. */
const FAULT_RATIO = 3;
const BULK_SHARE = 0.75;
/** Few excesses say little of the shape: it is drawn towards the exponential as if by this many more, and capped. */
const SHAPE_PRIOR = 20;
const HEAVIEST_SHAPE = 0.3;
/** Fewer blocks than this show the bulk of the scores, but no tail. */
const FEWEST_TAIL_BLOCKS = 30;
/** The least threshold gives way once the held-out rows are long enough to hold this many of the false alarms allowed. */
const TELLING_ALARMS = 2;

export interface Budget {
  readonly falseAlarmsPerMonth: number;
  readonly interval: Milliseconds;
  readonly leastThreshold: number;
  readonly scalesItself?: boolean;
}

export interface Calibration {
  readonly threshold: number;
  /** The rate that the threshold is set for: the budget, unless the history is too short. */
  readonly supportedFalseAlarmsPerMonth: number;
  readonly notes: string[];
}

function blockMaxima(scores: Float64Array, blockLength: number): Float64Array {
  const maxima = new Float64Array(Math.ceil(scores.length / blockLength));
  scores.forEach((score, row) => {
    const block = Math.floor(row / blockLength);
    maxima[block] = Math.max(maxima[block], score);
  });
  return maxima.sort();
}

/** The level passed with this chance, from a generalised Pareto tail fitted by the method of moments. */
function tailLevel(sorted: Float64Array, chance: number): number {
  if (chance >= TAIL_SHARE) return quantile(sorted, Math.max(0.5, 1 - chance));
  const base = quantile(sorted, 1 - TAIL_SHARE);
  const excesses = sorted.filter((value) => value > base).map((value) => value - base);
  if (excesses.length === 0) return base;
  const average = mean(excesses);
  const variance = mean(excesses.map((excess) => (excess - average) ** 2));
  const weight = excesses.length / (excesses.length + SHAPE_PRIOR);
  const shape = Math.min(HEAVIEST_SHAPE, Math.max(0, weight * 0.5 * (1 - average ** 2 / variance)));
  const scale = average * (1 - shape);
  const rarity = TAIL_SHARE / chance;
  return base + scale * (shape > 0 ? (rarity ** shape - 1) / shape : Math.log(rarity));
}

/** The threshold that healthy data passes as seldom as the budget allows, from the scores of held-out rows. */
export function calibrate(heldOutScores: Float64Array, budget: Budget): Calibration {
  const { falseAlarmsPerMonth, interval, leastThreshold, scalesItself } = budget;
  const scores = finiteOf(heldOutScores);
  if (scores.length === 0) {
    return {
      threshold: leastThreshold,
      supportedFalseAlarmsPerMonth: MONTH / interval,
      notes: ['No held-out row could be scored, so the false-alarm rate is unknown.'],
    };
  }
  const notes: string[] = [];
  const blockLength = Math.max(SHORTEST_BLOCK, Math.ceil(scores.length / MOST_BLOCKS));
  const maxima = sortedFinite(blockMaxima(scores, blockLength));
  const faultLevel = Math.max(leastThreshold, FAULT_RATIO * quantile(maxima, BULK_SHARE));
  const healthy = maxima.filter((maximum) => maximum <= faultLevel);
  if (healthy.length < maxima.length) {
    notes.push(
      `${maxima.length - healthy.length} of ${maxima.length} held-out stretches look like faults, and were left out of the threshold. The like of them will alarm.`,
    );
  }

  const wantedRows = MONTH / falseAlarmsPerMonth / interval;
  const supportedRows = FURTHEST_EXTRAPOLATION * scores.length;
  const hasTail = !scalesItself || maxima.length >= FEWEST_TAIL_BLOCKS;
  if (wantedRows > supportedRows) {
    const rate = `${formatQuantity(falseAlarmsPerMonth)} false alarm${falseAlarmsPerMonth === 1 ? '' : 's'} a month`;
    const needed = formatDuration((2 * wantedRows * interval) / FURTHEST_EXTRAPOLATION);
    notes.push(
      `The history is too short to promise ${rate}: it supports at most one in ${formatDuration(supportedRows * interval)}, and the threshold ${hasTail ? 'is set for that' : 'is a default'}. Train on ${needed} or more.`,
    );
  }
  const chance = blockLength / Math.min(wantedRows, supportedRows);
  const supportedFalseAlarmsPerMonth = Math.max(falseAlarmsPerMonth, MONTH / (supportedRows * interval));
  const level = hasTail ? tailLevel(healthy, chance) : quantile(healthy, 0.5);
  const allowedAlarms = scores.length / wantedRows;
  const floor = leastThreshold * Math.min(1, TELLING_ALARMS / allowedAlarms);
  return { threshold: Math.max(floor, level), supportedFalseAlarmsPerMonth, notes };
}
