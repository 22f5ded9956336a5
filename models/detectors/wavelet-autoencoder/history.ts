import type { Channel } from '../../neural/channel.ts';
import { type LabelledRun, valueIn } from '../detector.ts';
import { standardised } from './windows.ts';

/** A longer history is learnt from stretches spread across it, so that memory stays bounded. */
const MOST_VALUES = 2 ** 21;
const STRETCH_ROWS = 2048;

/** Rows on an even grid of time, and the windows in them that are fit to learn from, each by its first row. */
export interface History {
  readonly table: Float32Array;
  /** No row of these is labelled. */
  readonly healthy: readonly number[];
  /** The latest row of these is. */
  readonly faulty: readonly number[];
  /** Only an earlier row of these is. */
  readonly recovering: readonly number[];
}

/** As in scoring, a gap is a run of missing rows, and a window that ends just after a long one is mostly missing. */
export function historyOf(runs: readonly LabelledRun[], channels: readonly Channel[], window: number): History {
  const width = channels.length;
  const span = (steps: number): number => Math.min(window, Math.max(1, Math.round(steps)));
  const total = runs.reduce((sum, { rows }) => rows.reduce((part, { steps }) => part + span(steps), sum + window), 0);
  const keptShare = Math.min(1, MOST_VALUES / (total * width));
  const isKept = (stretch: number): boolean => Math.ceil((stretch + 1) * keptShare) > Math.ceil(stretch * keptShare);
  const kept: { run: LabelledRun; index: number; length: number }[] = [];
  let seen = 0;
  for (const run of runs) {
    for (let index = 0; index < run.rows.length; index += STRETCH_ROWS) {
      if (!isKept(seen++)) continue;
      const length = Math.min(STRETCH_ROWS, run.rows.length - index);
      const last = kept.at(-1);
      if (last?.run === run && last.index + last.length === index) last.length += length;
      else kept.push({ run, index, length });
    }
  }
  const stepsAt = (run: LabelledRun, first: number, row: number): number =>
    row === first ? window : span(run.rows[row].steps);
  let rowCount = 0;
  for (const { run, index, length } of kept) {
    for (let row = index; row < index + length; row++) rowCount += stepsAt(run, index, row);
  }

  const history = {
    table: new Float32Array(rowCount * width).fill(NaN),
    healthy: [] as number[],
    faulty: [] as number[],
    recovering: [] as number[],
  };
  let at = -1;
  let lastBreak = 0;
  let lastLabel = -Infinity;
  for (const { run, index, length } of kept) {
    for (let row = index; row < index + length; row++) {
      const steps = stepsAt(run, index, row);
      at += steps;
      if (steps === window) lastBreak = at;
      if (run.abnormal[row]) lastLabel = at;
      for (let input = 0; input < width; input++) {
        history.table[at * width + input] = standardised(valueIn(run.rows[row], input), channels[input]);
      }
      if (2 * (at - lastBreak + 1) < window) continue;
      if (lastLabel === at) history.faulty.push(at - window + 1);
      else if (at - lastLabel >= window) history.healthy.push(at - window + 1);
      else history.recovering.push(at - window + 1);
    }
  }
  return history;
}
