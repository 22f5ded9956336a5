import { formatDuration } from '../../foundation/duration.ts';
import type { Model } from '../../models/model.ts';
import type { PointCatalog } from '../polling/point-catalog.ts';

const UNIT_IN_NAME = /[([]\s*([^()[\]]+?)\s*[)\]]$/;
/** Polls may be a little slower than the training data without changing what a row means. */
const SLOWEST_POLL = 1.5;

/** Signs that a model's inputs are not like those it was trained on. Each follows `monitor "NAME"`. */
export function* doubtsAboutInputs(model: Model, inputs: readonly string[], catalog: PointCatalog): Generator<string> {
  for (const [column, input] of inputs.entries()) {
    const { unit, every = 0 } = catalog.find(input) ?? {};
    const trainedUnit = UNIT_IN_NAME.exec(model.inputs[column] ?? '')?.[1];
    if (unit && trainedUnit && unit.toLowerCase() !== trainedUnit.toLowerCase()) {
      yield `gets ${input} in ${unit}, but its model was trained on "${model.inputs[column]}". Scale the point, or retrain.`;
    }
    if (every > SLOWEST_POLL * model.interval) {
      const rates = `every ${formatDuration(every)}, but its model expects a reading every ${formatDuration(model.interval)}`;
      yield `gets ${input} ${rates}, and will miss faults. Poll faster, or train a model on readings this far apart.`;
    }
  }
}
