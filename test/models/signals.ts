import { MINUTE } from '../../foundation/duration.ts';
import { seededRandom } from '../../foundation/random.ts';
import { createPipeline } from '../../models/pipeline/pipeline.ts';
import { train } from '../../models/pipeline/train.ts';

export const EVERY = 15 * MINUTE;

/** A level near 2 m with a daily swing and a little noise. */
export function healthy(rows, seed = 1) {
  const random = seededRandom(seed);
  return Float64Array.from(
    { length: rows },
    (_, row) => 2 + 0.5 * Math.sin((2 * Math.PI * row) / 96) + 0.02 * random.normal(),
  );
}

export function tableOf(values, every = EVERY) {
  const columns = values.map((_, column) => 'abcdef'[column]);
  return { columns, times: values[0].map((_, row) => row * every), values };
}

export function trained(kind, values, settings = {}, every = EVERY) {
  return train([{ table: tableOf(values, every) }], { kind, settings }).model;
}

/** Pushes a row at a time, and gives the score and alarm state after each, and the message of each raise. */
export function replay(
  model,
  values,
  { pipeline = createPipeline(model), from = 0, to = values[0].length, every = model.interval } = {},
) {
  const result = { scores: [], alarms: [], messages: [] };
  for (let row = from; row < to; row++) {
    const wasInAlarm = pipeline.inAlarm;
    pipeline.push(
      row * every,
      values.map((column) => column[row]),
      NaN,
    );
    result.scores.push(pipeline.score);
    result.alarms.push(pipeline.inAlarm);
    if (pipeline.inAlarm && !wasInAlarm)
      result.messages.push(pipeline.explain(model.inputs.map((name) => ({ name, unit: 'm' }))).message);
  }
  return result;
}
