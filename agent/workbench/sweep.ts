import type { Milliseconds } from '../../foundation/duration.ts';
import { measuresOf } from '../../models/evaluation/measures.ts';
import { pool, type Tally, tally } from '../../models/evaluation/tally.ts';
import { alignColumns, printLines } from '../cli/output.ts';
import { cellsOf, footnotesOf, MEASURE_HEADINGS } from './measure-table.ts';
import { printNotes, progressOf } from './progress.ts';
import { replay } from './replay.ts';
import { replayFile } from './replay-file.ts';
import type { Subject } from './replay-subject.ts';
import { jsonKey, shownValue, sweepPoints } from './sweep-axes.ts';
import { type SweepModelOptions, sweepModels } from './sweep-models.ts';

export interface SweepOptions extends SweepModelOptions {
  readonly sweep?: readonly string[];
  readonly json?: boolean;
}

/** Replays the files in full for each combination, because what a detector learns as it goes depends on its threshold. */
export async function sweepOnFiles(
  paths: readonly string[],
  subject: Subject,
  grace: Milliseconds,
  options: SweepOptions,
): Promise<void> {
  const { names, points } = sweepPoints(options.sweep ?? [], subject.model);
  const models = await sweepModels(subject.model, { names, points }, options);
  const tallies: Tally[][] = models.map(() => []);
  for (const path of paths) {
    const { model, table, labels, running, abnormal, interval } = await replayFile(path, subject, options);
    const onProgress = progressOf(`Sweeping ${path}`);
    models.forEach((variant, at) => {
      const { inAlarm } = replay({ ...variant, gate: model.gate }, table, { labels, gate: running });
      tallies[at].push(tally({ times: table.times, abnormal, inAlarm }, { grace, interval }));
      onProgress?.((at + 1) / models.length);
    });
  }
  const measures = tallies.map((files) => measuresOf(pool(files)));
  if (measures[0].faults === 0) printNotes([`"${options.label}" marks no fault, so only false alarms are measured.`]);

  if (options.json) {
    const sweep = points.map((point, at) => ({
      ...Object.fromEntries(names.map((name) => [jsonKey(name), point[name]])),
      threshold: models[at].threshold,
      ...measures[at],
    }));
    return printLines([JSON.stringify({ graceMs: grace, sweep }, null, 2)]);
  }
  const rows = points.map((point, at) => [
    ...names.map((name) => shownValue(name, point[name] as number, subject.model.interval)),
    ...cellsOf(measures[at]),
  ]);
  await printLines([
    ...alignColumns([[...names, ...MEASURE_HEADINGS], ...rows]),
    '',
    ...footnotesOf(grace, measures[0]),
    'The best row flatters itself: confirm a choice on other files.',
  ]);
}
