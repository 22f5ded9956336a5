import { calibrate } from '../calibration/threshold.ts';
import type { FitContext, LearningKind } from '../detectors/detector.ts';
import type { Model } from '../model.ts';
import type { TrainingHistory } from './training-history.ts';
import type { SharedSettings } from './training-settings.ts';
import { Vote } from './vote.ts';

const ROWS_PER_REPORT = 4096;
/** The shares of the work that are done after the trial fit, and after scoring with it. */
const TRIAL_FITTED = 0.3;
const TRIAL_SCORED = 0.45;

export interface Fitted {
  readonly parameters: unknown;
  readonly threshold: number;
  readonly supportedFalseAlarmsPerMonth: number;
  readonly notes: string[];
}

/** Fits the earlier half, sets the threshold from how the later half scores, then fits the whole. */
export function fitWithThreshold(
  kind: LearningKind,
  history: Pick<TrainingHistory, 'rows' | 'labelledBefore'>,
  settings: SharedSettings,
  { inputs, interval, onProgress, vote }: Pick<FitContext, 'inputs' | 'interval' | 'onProgress'> & Pick<Model, 'vote'>,
): Fitted {
  const { rows } = history;
  const { falseAlarmsPerMonth, seed } = settings;
  const notes: string[] = [];
  const fit = (end: number, doneBefore: number, doneAfter: number): unknown =>
    kind.fit(end < rows.length ? rows.slice(0, end) : rows, settings, {
      inputs,
      interval,
      seed,
      isTrial: end < rows.length,
      onProgress: (share) => onProgress?.(doneBefore + share * (doneAfter - doneBefore)),
      note: (text) => end === rows.length && notes.push(text),
      get labelled() {
        return history.labelledBefore(end);
      },
    });

  if (kind.ownThreshold) {
    const parameters = fit(rows.length, 0, 1);
    const threshold = kind.ownThreshold(parameters);
    return { parameters, threshold, supportedFalseAlarmsPerMonth: falseAlarmsPerMonth, notes };
  }

  const split = rows.length >> 1;
  const trial = kind.detector(fit(split, 0, TRIAL_FITTED), { interval, threshold: Infinity });
  const voter = vote && new Vote(vote, interval);
  const scores = new Float64Array(rows.length - split).map((_, index, { length }) => {
    if (index % ROWS_PER_REPORT === 0) onProgress?.(TRIAL_FITTED + ((TRIAL_SCORED - TRIAL_FITTED) * index) / length);
    const score = trial.score(rows[split + index]);
    return voter ? voter.take(score) : score;
  });
  const { leastThreshold, scalesItself } = kind;
  const calibration = calibrate(scores, { falseAlarmsPerMonth, interval, leastThreshold, scalesItself });
  notes.push(...calibration.notes);
  return { ...calibration, parameters: fit(rows.length, TRIAL_SCORED, 1), notes };
}
