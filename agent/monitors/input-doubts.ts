import { formatDuration } from '../../foundation/duration.ts';
import type { Model } from '../../models/model.ts';
import type { DeviceConfig } from '../polling/section.ts';

const UNIT_IN_NAME = /[([]\s*([^()[\]]+?)\s*[)\]]$/;
/** Polls may be a little slower than the training data without changing what a row means. */
const SLOWEST_POLL = 1.5;

/** Signs that a model's inputs are not like those it was trained on. Each follows `monitor "NAME"`. */
export function* doubtsAboutInputs(
  model: Model,
  inputs: readonly string[],
  devices: readonly DeviceConfig[],
): Generator<string> {
  for (const [column, input] of inputs.entries()) {
    const device = devices.find(({ name }) => input.startsWith(`${name}.`));
    if (!device) continue;
    const unit = device.points.find(({ name }) => input === `${device.name}.${name}`)?.unit;
    const trainedUnit = UNIT_IN_NAME.exec(model.inputs[column] ?? '')?.[1];
    if (unit && trainedUnit && unit.toLowerCase() !== trainedUnit.toLowerCase()) {
      yield `gets ${input} in ${unit}, but its model was trained on "${model.inputs[column]}". Scale the point, or retrain.`;
    }
    if (device.every > SLOWEST_POLL * model.interval) {
      const rates = `every ${formatDuration(device.every)}, but its model expects a reading every ${formatDuration(model.interval)}`;
      yield `gets ${input} ${rates}, and will miss faults. Poll faster, or retrain.`;
    }
  }
}
