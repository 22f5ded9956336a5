import type { Milliseconds } from '../../foundation/duration.ts';
import type { LabelledRun, Row } from '../detectors/detector.ts';
import type { ModelGate } from '../model.ts';
import { labelledRowsOf, rowsOf, type TrainingRun } from './training-rows.ts';

/** The runs of a training as rows. */
export class TrainingHistory {
  /** The healthy rows, one run after another. */
  readonly rows: readonly Row[];
  private readonly healthy: readonly Row[][];
  private readonly makeLabelled: () => LabelledRun[] | undefined;
  private labelled: LabelledRun[] | undefined;

  constructor(runs: readonly TrainingRun[], interval: Milliseconds, gate?: ModelGate) {
    const hasLabels = runs.some((run) => run.abnormal);
    this.healthy = runs.map((run) => rowsOf(run, interval, gate));
    this.rows = runs.length === 1 ? this.healthy[0] : this.healthy.flat();
    this.makeLabelled = () => (hasLabels ? runs.map((run) => labelledRowsOf(run, interval, gate)) : undefined);
  }

  /** The labelled runs, up to the healthy row with this index. Made on demand, since few kinds want them. */
  labelledBefore(end: number): LabelledRun[] | undefined {
    this.labelled ??= this.makeLabelled();
    if (!this.labelled || end >= this.rows.length) return this.labelled;
    let run = 0;
    let place = end;
    while (place >= this.healthy[run].length) place -= this.healthy[run++].length;
    const { rows, abnormal } = this.labelled[run];
    const count = rows.findLastIndex(({ time }) => time < this.rows[end].time) + 1;
    const part = { rows: rows.slice(0, count), abnormal: abnormal.subarray(0, count) };
    return [...this.labelled.slice(0, run), ...(count > 0 ? [part] : [])];
  }
}
