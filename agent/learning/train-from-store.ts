import { DAY, formatDuration, MINUTE, type Milliseconds } from '../../foundation/duration.ts';
import type { LearningKind } from '../../models/detectors/detector.ts';
import { kindNamed } from '../../models/detectors/kinds.ts';
import type { Model } from '../../models/model.ts';
import { encodeModel } from '../../models/model-file.ts';
import { train, withGate } from '../../models/pipeline/train.ts';
import { parseSettings } from '../../models/pipeline/training-settings.ts';
import { openForReading } from '../store/database.ts';
import { ALL_TIME, FrameReader } from '../store/readings/frame-reader.ts';
import { trainAccepting } from './accepted-normal.ts';
import { type Level, levelOf } from './drift.ts';
import { collectRows, type HistoryRow, mostRows, splitIntoRuns, survey, trainingRun } from './history-rows.ts';
import type { Job, Outcome, Shortfall } from './job.ts';
import { meansSource, readingsSource, type SampleSource, selectInputs } from './stored-samples.ts';
import type { WatchedTime } from './watched-time.ts';

/** A little over a year, so that every season is in it. */
const LONGEST_HISTORY: Milliseconds = 400 * DAY;
/** The share of `learn` for which a gated machine must have run. */
const LEAST_RUNNING_SHARE = 0.02;
/** Fourteen days make rows of a minute. */
const ROWS_IN_LEARN = 20_160;
const LONGEST_INTERVAL: Milliseconds = 5 * MINUTE;
/** A machine's usual run must hold many rows, or blanking its start would leave none to judge. */
const LEAST_ROWS_IN_RUN = 20;
/** Means slow a model down, so they are used only where they add this much to the readings. */
const WORTHWHILE_GAIN = 1.33;
/** Rows are lost to gaps and blanked starts. */
const ROW_ALLOWANCE = 1.1;

interface History {
  readonly source: SampleSource;
  readonly stored: WatchedTime;
}

const longestIntervalFor = ({ running, starts }: WatchedTime): Milliseconds =>
  starts > 1 ? running / starts / LEAST_ROWS_IN_RUN : Infinity;

function chooseHistory(reader: FrameReader, job: Job, from: number, onWork: () => void): History | undefined {
  const selection = selectInputs(reader, job);
  if (!selection) return undefined;
  const measured = (source: SampleSource): History => ({ source, stored: survey(source, job, onWork) });
  const readings = measured(readingsSource(reader, job, selection, { ...ALL_TIME, from }));
  const source = meansSource(reader, job, selection, from);
  if (!source || source.span > (job.plan.interval ?? longestIntervalFor(readings.stored))) return readings;
  const means = measured(source);
  const gain = readings.stored.watched < job.plan.learn ? 1 : WORTHWHILE_GAIN;
  return means.stored.watched > gain * readings.stored.watched ? means : readings;
}

/** Never finer than the source: a model that learnt smooth means must be given equally smooth rows to judge. */
function chooseInterval({ source, stored }: History, { plan, inputs }: Job): Milliseconds {
  const rows = Math.min(ROWS_IN_LEARN, mostRows(inputs.length));
  const wanted = Math.min(plan.learn / rows, LONGEST_INTERVAL, longestIntervalFor(stored));
  return plan.interval ?? source.every * Math.max(1, Math.floor(wanted / source.every));
}

function latestLevels(rows: readonly HistoryRow[], count: number): Level[] {
  return Array.from(rows[0].values, (_, input) => {
    const column = rows.map(({ values }) => values[input]).filter(Number.isFinite);
    return levelOf(column.slice(-count));
  });
}

function trainOn(history: History, job: Job, onProgress: (share: number) => void): Outcome {
  const { source, stored } = history;
  const { learn, falseAlarmsPerMonth } = job.plan;
  const kind = kindNamed(job.kind) as LearningKind;
  const interval = chooseInterval(history, job);
  const settings = { ...job.plan.settings, falseAlarmsPerMonth, interval: `${interval}ms` };
  const leastRows = 2 * kind.leastRows(parseSettings(kind, settings), interval);
  const shortOf = (neededRunning: Milliseconds): Shortfall => ({
    stored: { watched: stored.watched, running: stored.running },
    neededRunning,
  });
  const neededRunning = Math.max(LEAST_RUNNING_SHARE * learn, leastRows * interval);
  if (stored.watched < learn || stored.running < neededRunning) return shortOf(neededRunning);

  const gated = (model: Model): Model => (job.gate ? withGate(model, job.gate) : model);
  const rows = collectRows(source, job, gated({ interval } as Model), () => onProgress(0));
  if (rows.length < leastRows && leastRows < mostRows(job.inputs.length) / 2) {
    return shortOf(stored.running * Math.min(2, (ROW_ALLOWANCE * leastRows) / rows.length));
  }

  const columns = job.inputs.map(({ name }) => name);
  const { model, notes } = trainAccepting(splitIntoRuns(rows), (runs) =>
    train(
      runs.map((run) => trainingRun(run, columns)),
      { kind, settings, onProgress },
    ),
  );
  if (source.span > 0) {
    notes.push(`Older readings are left only as summaries, so it judges means of ${formatDuration(interval)}.`);
  }
  const rowsInLearn = Math.ceil((learn / interval) * (stored.running / stored.watched));
  return {
    model: new TextDecoder().decode(encodeModel(gated(model))),
    watched: stored.watched,
    levels: latestLevels(rows, rowsInLearn),
    notes,
  };
}

/** Trains on all that the store holds of this baseline, or says how far that falls short. */
export function trainFromStore(job: Job, onProgress: (share: number) => void): Outcome {
  const nothing: Shortfall = { stored: { watched: 0, running: 0 }, neededRunning: 0 };
  const database = openForReading(job.dataDir);
  if (!database) return nothing;
  try {
    const reader = new FrameReader(database);
    const onWork = (): void => onProgress(0);
    const recent = chooseHistory(reader, job, job.now - Math.max(LONGEST_HISTORY, 2 * job.plan.learn), onWork);
    // What was watched under a wrong clock may seem to be years old.
    const isEnough = recent && recent.stored.watched >= job.plan.learn;
    const history = isEnough ? recent : chooseHistory(reader, job, ALL_TIME.from, onWork);
    return history ? trainOn(history, job, onProgress) : nothing;
  } finally {
    database.close();
  }
}
