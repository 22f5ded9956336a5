import type { Model } from '../../models/model.ts';
import type { Explanation, InputLabel } from '../../models/pipeline/contract.ts';
import { createPipeline } from '../../models/pipeline/pipeline.ts';
import type { Table } from '../../models/table.ts';

const ROWS_PER_REPORT = 1024;

export interface AlarmChange extends Explanation {
  readonly time: number;
  readonly isRaised: boolean;
  /** How many of the model's rows earlier the fault began. */
  readonly faultyRows: number;
}

/** The arrays have an entry for each row of the table. */
export interface Replay {
  /** NaN where the row made no score. */
  readonly scores: Float64Array;
  readonly inAlarm: Uint8Array;
  readonly changes: readonly AlarmChange[];
}

export interface ReplayOptions {
  readonly labels: readonly InputLabel[];
  readonly gate?: Float64Array;
  readonly onProgress?: (share: number) => void;
}

/** Feeds a table to a pipeline row by row, as a monitor would have. */
export function replay(model: Model, { times, values }: Table, { labels, gate, onProgress }: ReplayOptions): Replay {
  const pipeline = createPipeline(model);
  const scores = new Float64Array(times.length);
  const inAlarm = new Uint8Array(times.length);
  const changes: AlarmChange[] = [];
  const readings = new Float64Array(values.length);
  for (let row = 0; row < times.length; row++) {
    if (row % ROWS_PER_REPORT === 0) onProgress?.(row / times.length);
    for (let input = 0; input < values.length; input++) readings[input] = values[input][row];
    const wasInAlarm = pipeline.inAlarm;
    pipeline.push(times[row], readings, gate ? gate[row] : Number.NaN);
    scores[row] = pipeline.score;
    inAlarm[row] = pipeline.inAlarm ? 1 : 0;
    if (pipeline.inAlarm === wasInAlarm) continue;
    changes.push({
      time: times[row],
      isRaised: pipeline.inAlarm,
      faultyRows: pipeline.faultyRows,
      ...pipeline.explain(labels),
    });
  }
  onProgress?.(1);
  return { scores, inAlarm, changes };
}
